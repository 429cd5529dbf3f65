// Everything that only a GPU can do. The emulator has a header of the same name, so this is the
// one source file that it does not check: keep it small.
#pragma once

#include "types.cuh"

#define DEVICE __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

// A kernel is a struct of arguments with a block size, THREADS, and a method, run.
#define KERNEL(name, ...)                                              \
    extern "C" __global__ void __launch_bounds__(__VA_ARGS__::THREADS) \
        name(const __VA_ARGS__ op) {                                   \
        op.run();                                                      \
    }

DEVICE float approximate_exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

DEVICE float approximate_log2(float x) {
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

DEVICE float approximate_reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

DEVICE float widen(f16 x) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
}

#if __CUDA_ARCH__ >= 800
// Rounds two values into one word. This runs at four times the rate of a single conversion.
DEVICE u32 narrow_pair(f16, float low, float high) {
    u32 word;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
    return word;
}

DEVICE u32 narrow_pair(bf16, float low, float high) {
    u32 word;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
    return word;
}

// Starts a copy of 16 aligned bytes that passes by the registers.
DEVICE void copy_async(void* shared, const void* global) {
    const u32 to = u32(__cvta_generic_to_shared(shared));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(global) : "memory");
}

// Waits for this thread's copies.
DEVICE void wait_for_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }
#else
DEVICE u32 narrow_pair(f16, float low, float high) {
    u16 halves[2];
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(halves[0]) : "f"(low));
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(halves[1]) : "f"(high));
    return halves[0] | u32(halves[1]) << 16;
}

#include "software_bf16.cuh"

DEVICE void copy_async(void* shared, const void* global) {
    *static_cast<uint4*>(shared) = *static_cast<const uint4*>(global);
}

DEVICE void wait_for_copies() {}
#endif

// One 128-bit store, for where the compiler would forget the alignment and make four.
DEVICE void store_words(void* global, const u32 (&words)[4]) {
    asm volatile("st.global.v4.u32 [%0], {%1,%2,%3,%4};" ::"l"(global), "r"(words[0]),
                 "r"(words[1]), "r"(words[2]), "r"(words[3])
                 : "memory");
}

// All 32 lanes must call this together.
template <class T>
DEVICE T shuffle_xor(T value, u32 lanes) {
    return __shfl_xor_sync(0xffffffff, value, lanes);
}

// Loads four 8 × 8 matrices of 16-bit values from shared memory, a pair of each into each lane.
// Each lane gives the address of one row. All 32 lanes must call this together.
template <bool TRANSPOSED>
DEVICE void load_matrices(u32 (&pairs)[4], const void* row) {
#define LOAD(suffix)                                                                       \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" suffix ".shared.b16 {%0,%1,%2,%3}, [%4];" \
                 : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])          \
                 : "r"(u32(__cvta_generic_to_shared(row)))                                 \
                 : "memory")
    if constexpr (TRANSPOSED) LOAD(".trans");
    else LOAD("");
#undef LOAD
}

// Adds the product of a warp's 16 × 16 and 16 × 8 matrices to its sums, on the tensor cores.
#define ADD_PRODUCT(T)                                                                    \
    DEVICE void add_product(T, float (&sums)[4], const u32(&left)[4], const u32* right) { \
        asm("mma.sync.aligned.m16n8k16.row.col.f32." #T "." #T                            \
            ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                  \
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                  \
            : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]),      \
              "r"(right[1]));                                                             \
    }
ADD_PRODUCT(f16)
ADD_PRODUCT(bf16)
#undef ADD_PRODUCT

DEVICE void sync_block() { __syncthreads(); }

// Needs a cooperative launch and a word that starts as 0. The blocks' shares add up to 2^31, so the
// last to arrive flips the top bit and leaves the others clear for next time.
DEVICE void sync_grid(u32* arrivals) {
    __syncthreads();
    if (threadIdx.x == 0) {
        const u32 share = blockIdx.x == 0 ? 0x80000000 - (gridDim.x - 1) : 1;
        u32 before, now;
        asm volatile("atom.add.release.gpu.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(arrivals), "r"(share)
                     : "memory");
        do {
            asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(now) : "l"(arrivals) : "memory");
        } while ((before ^ now) >> 31 == 0);
    }
    __syncthreads();
}

// The block's one instance of T in shared memory.
template <class T>
DEVICE T& block_shared() {
    __shared__ T instance;
    return instance;
}

// The shared memory that the launch asked for.
template <class T>
DEVICE T* dynamic_shared() {
    extern __shared__ __align__(16) u8 launch_shared[];
    return reinterpret_cast<T*>(launch_shared);
}
