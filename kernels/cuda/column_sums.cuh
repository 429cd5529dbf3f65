// Sums down the columns of a matrix, in a fixed order. A block has a slab of columns and a slice of
// the rows, and another kernel adds up the slices.
#pragma once

#include "divisor.cuh"
#include "pack.cuh"

struct ColumnSums {
    static constexpr u32 THREADS = 256, LANES = 8, SLOTS = THREADS / LANES;

    // For each slice, a row for each kind of sum.
    float* results;
    Divisor slabs;
    u32 rows, columns, slices;

    template <int WIDTH>
    struct Partials {
        float at[SLOTS][WIDTH + 1];
    };

    // `add(row, column, available, sums)` adds the terms of one vector to each of the KINDS of
    // sums.
    template <int N, int KINDS, class Add>
    DEVICE void gather(Add add) const {
        constexpr u32 SLAB = LANES * N;
        const auto [slice, slab] = slabs.divide(blockIdx.x);
        const u32 lane = threadIdx.x % LANES, slot = threadIdx.x / LANES,
                  column = slab * SLAB + lane * N;
        Floats<N> sums[KINDS] = {};
        if (column < columns) {
            for (u32 row = slice * SLOTS + slot; row < rows; row += slices * SLOTS)
                add(row, column, int(columns - column), sums);
        }
        auto& partials = block_shared<Partials<KINDS * SLAB>>().at;
        UNROLL
        for (int i = 0; i < KINDS * N; i++)
            partials[slot][i / N * SLAB + lane * N + i % N] = sums[i / N][i % N];
        sync_block();
        const u32 kind = threadIdx.x / SLAB, own = slab * SLAB + threadIdx.x % SLAB;
        if (kind >= KINDS || own >= columns) return;
        float total = 0;
        for (u32 other = 0; other < SLOTS; other++) total += partials[other][threadIdx.x];
        results[(slice * KINDS + kind) * columns + own] = total;
    }
};
