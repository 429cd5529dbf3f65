// Where the tensor cores leave their sums, and how those become 128-bit accesses.
#pragma once

#include "pack.cuh"

// A thread has sums in two rows, eight apart, and in two neighbouring columns out of every eight.
struct Fragment {
    u32 row = threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4, lane = threadIdx.x % 4;

    DEVICE static u32 index(u32 half, u32 octet) { return 4 * octet + 2 * half; }
};

// Lane i of each four gets word i of all four.
DEVICE void transpose_among_four_lanes(u32 (&words)[4]) {
    UNROLL
    for (u32 gap = 1; gap < 4; gap *= 2) {
        const bool upper = threadIdx.x & gap;
        UNROLL
        for (u32 i = 0; i < 4; i++) {
            if (i & gap) continue;
            const u32 received = shuffle_xor(upper ? words[i] : words[i + gap], gap);
            words[i] = upper ? received : words[i];
            words[i + gap] = upper ? words[i + gap] : received;
        }
    }
}
