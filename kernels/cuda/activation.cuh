// What can follow a batch norm in the same kernel. An activation sees N columns of one row.
#pragma once

#include "columns.cuh"
#include "dropout.cuh"
#include "family.cuh"
#include "groups.cuh"

// A ReLU and dropout, or nothing. Backward works both masks out again, which saves reading y.
struct Rectifier {
    static constexpr bool NEEDS_OUTPUT = false;
    static constexpr int ROWS_IN_FLIGHT = 4;

    Mask mask;
    u32 rectify;

    DEVICE Rectifier now() const { return {mask.now(), rectify}; }

    template <int N>
    DEVICE Floats<N> forward(const Columns<N>&, u32 index, const Floats<N>& z) const {
        return mask.apply(index, each<N>([&](int i) { return rectify && z[i] < 0 ? 0 : z[i]; }));
    }

    template <int N>
    DEVICE Floats<N> backward(const Columns<N>&, u32 index, const Floats<N>& z,
                              const Floats<N>& dy) const {
        return mask.apply(index, each<N>([&](int i) { return !rectify || z[i] > 0 ? dy[i] : 0; }));
    }
};

// GSMax, for a slab that is the whole row. Groups cross threads, so they meet in shared memory.
struct Gsmax {
    static constexpr bool NEEDS_OUTPUT = true;
    static constexpr int ROWS_IN_FLIGHT = 2;

    Groups groups;
    WarpTeam team;
    Temperature temperature;

    DEVICE Gsmax now() const { return *this; }

    // Lays the block's rows out, has teams call `change(for_each)` on each group, and reads back.
    template <int N, class Change>
    DEVICE Floats<N> by_group(const Columns<N>& columns, const Floats<N>& values,
                              Change change) const {
        float* scratch = block_shared<ColumnScratch<N>>().at;
        // A gap after every 32 values puts neighbouring groups in different banks.
        const auto element = [&](u32 i) -> float& { return scratch[i + i / 32]; };
        UNROLL
        for (int i = 0; i < N; i++) element(threadIdx.x * N + i) = values[i];
        sync_block();
        const u32 count = columns.slots * groups.count.value;
        NO_UNROLL
        for (u32 round = 0; round < count; round += team.of(Slabs::THREADS)) {
            const u32 group = round + team.of(threadIdx.x);
            const Span span = group < count ? groups.span(group) : Span{};
            change([&](auto visit) {
                NO_UNROLL
                for (u32 i = team.lane(); i < span.size; i += team.lanes)
                    visit(element(span.begin + i));
            });
        }
        sync_block();
        return each<N>([&](int i) { return element(threadIdx.x * N + i); });
    }

    template <int N>
    DEVICE Floats<N> forward(const Columns<N>& columns, u32, const Floats<N>& z) const {
        const family::GsmaxForward pass{{temperature}};
        return by_group(columns, z, [&](auto for_each) {
            float shift = 0, total = 0;
            for_each([&](float& x) { shift = fmaxf(shift, x); });
            shift = team.reduce(shift, Max{});
            for_each([&](float& x) { total += x = pass.term(x - shift, 0); });
            const float share = pass.summary(shift, team.reduce(total, Sum{}), 0);
            for_each([&](float& x) { x *= share; });
        });
    }

    template <int N>
    DEVICE Floats<N> backward(const Columns<N>& columns, u32, const Floats<N>& y,
                              const Floats<N>& dy) const {
        const family::GsmaxBackward pass{{temperature}};
        const Floats<N> products = each<N>([&](int i) { return pass.term(y[i], dy[i]); });
        const Floats<N> expected = by_group(columns, products, [&](auto for_each) {
            float total = 0;
            for_each([&](float& product) { total += product; });
            total = team.reduce(total, Sum{});
            for_each([&](float& product) { product = total; });
        });
        return each<N>([&](int i) { return pass.element(y[i], products[i], expected[i]); });
    }
};
