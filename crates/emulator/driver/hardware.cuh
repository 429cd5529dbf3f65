// Stands in for kernels/cuda/hardware.cuh, so that a C++ compiler can build the same kernels.
#pragma once

#include <cmath>
#include <cstring>

#include "machine.h"
#include "types.cuh"

#define __CUDA_ARCH__ 900
#define DEVICE inline
#define UNROLL
#define NO_UNROLL

#define KERNEL(name, ...)                                                                        \
    extern "C" const machine::Kernel emulated_##name = {                                         \
        [](const void* op) { static_cast<const __VA_ARGS__*>(op)->run(); }, sizeof(__VA_ARGS__), \
        __VA_ARGS__::THREADS};

#define threadIdx (machine::Index{machine::place.thread})
#define blockIdx (machine::Index{machine::place.block})
#define gridDim (machine::Index{machine::place.blocks})

template <class To, class From>
To same_bits(From from) {
    return __builtin_bit_cast(To, from);
}

template <class T>
T min(T a, T b) {
    return b < a ? b : a;
}

template <class T>
T max(T a, T b) {
    return a < b ? b : a;
}

template <class T>
T __ldg(const T* address) {
    return *address;
}

inline float __uint_as_float(u32 bits) { return same_bits<float>(bits); }
inline u32 __float_as_uint(float value) { return same_bits<u32>(value); }
inline u32 __umulhi(u32 a, u32 b) { return u64(a) * b >> 32; }
inline int __clz(u32 bits) { return bits ? __builtin_clz(bits) : 32; }
inline float rsqrtf(float x) { return 1 / std::sqrt(x); }

inline float flush_subnormal(float x) { return std::fabs(x) < 0x1p-126f ? 0 : x; }
inline float approximate_exp2(float x) { return flush_subnormal(std::exp2(x)); }
inline float approximate_log2(float x) { return std::log2(flush_subnormal(x)); }
inline float approximate_reciprocal(float x) { return flush_subnormal(1 / x); }

inline float widen(f16 x) { return same_bits<_Float16>(x); }

inline u32 narrow_pair(f16, float low, float high) {
    return same_bits<u16>(_Float16(low)) | u32(same_bits<u16>(_Float16(high))) << 16;
}

#include "software_bf16.cuh"

inline void store_words(void* global, const u32 (&words)[4]) {
    machine::require(uintptr_t(global) % 16 == 0, "a 128-bit store is misaligned");
    memcpy(global, words, sizeof(words));
}

template <class T>
T shuffle_xor(T value, u32 lanes) {
    return same_bits<T>(machine::shuffle_xor(same_bits<u32>(value), lanes));
}

// Has `use` read what each lane of the warp offers.
template <class T, class Use>
void exchange(const T& offer, Use use) {
    static thread_local T offers[1024];
    offers[threadIdx.x] = offer;
    shuffle_xor(0, 0);
    use(offers + threadIdx.x / 32 * 32, threadIdx.x % 32);
    shuffle_xor(0, 0);
}

template <bool TRANSPOSED>
void load_matrices(u32 (&pairs)[4], const void* row) {
    machine::require(uintptr_t(row) % 16 == 0, "a row of a matrix is misaligned");
    exchange(static_cast<const u16*>(row), [&](const u16* const* rows, u32 lane) {
        for (u32 i = 0; i < 4; i++, rows += 8) {
            const auto at = [&](u32 column) -> u32 {
                return TRANSPOSED ? rows[column][lane / 4] : rows[lane / 4][column];
            };
            pairs[i] = at(lane % 4 * 2) | at(lane % 4 * 2 + 1) << 16;
        }
    });
}

template <class T>
float widen_bits(u16 bits) {
    return IS_BF16<T> ? __uint_as_float(u32(bits) << 16) : widen(f16{bits});
}

template <class T>
void add_product(T, float (&sums)[4], const u32 (&left)[4], const u32* right) {
    struct Operands {
        float left[4][2], right[2][2];
    } own;
    for (u32 i = 0; i < 8; i++) own.left[i / 2][i % 2] = widen_bits<T>(left[i / 2] >> i % 2 * 16);
    for (u32 i = 0; i < 4; i++) own.right[i / 2][i % 2] = widen_bits<T>(right[i / 2] >> i % 2 * 16);
    exchange(own, [&](const Operands* lanes, u32 lane) {
        for (u32 i = 0; i < 4; i++) {
            const Operands *row = lanes + lane / 4 * 4,
                           *column = lanes + (lane % 4 * 2 + i % 2) * 4;
            for (u32 k = 0; k < 16; k++) {
                sums[i] += row[k % 8 / 2].left[k / 8 * 2 + i / 2][k % 2] *
                           column[k % 8 / 2].right[k / 8][k % 2];
            }
        }
    });
}

using machine::copy_async;
using machine::sync_block;
using machine::sync_grid;
using machine::wait_for_copies;

template <class T>
T& block_shared() {
    static const char identity = 0;
    return *static_cast<T*>(machine::block_shared(&identity, sizeof(T)));
}

template <class T>
T* dynamic_shared() {
    return static_cast<T*>(machine::dynamic_shared());
}
