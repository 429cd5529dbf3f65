// A warp that has one row of any width to itself. Each pass after the first finds it in cache.
#pragma once

#include "team.cuh"

template <int N>
struct WarpRow {
    u32 number, width;

    DEVICE WarpRow(u32 threads, u32 width) : number(thread_in_grid(threads) / 32), width(width) {}

    // Calls `visit(column, available)` for each of this thread's vectors.
    template <class Visit>
    DEVICE void for_each(Visit visit) const {
        NO_UNROLL
        for (u32 column = threadIdx.x % 32 * N; column < width; column += 32 * N)
            visit(column, int(width - column));
    }

    // The sum over the row of what `terms(column)` gives.
    template <class Terms>
    DEVICE float sum(Terms terms) const {
        float total = 0;
        for_each([&](u32 column, int available) {
            const Floats<N> own = terms(column);
            UNROLL
            for (int i = 0; i < N; i++) total += i < available ? own[i] : 0;
        });
        return WarpTeam{32}.reduce(total, Sum{});
    }

    template <class T>
    DEVICE Floats<N> read(const T* matrix, u32 column) const {
        return load<N>(matrix + number * width + column, width - column);
    }

    // Fills the row with what `values(column)` gives.
    template <class T, class Values>
    DEVICE void write(T* matrix, Values values) const {
        for_each([&](u32 column, int available) {
            store(matrix + number * width + column, available, values(column));
        });
    }
};
