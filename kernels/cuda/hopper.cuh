// What only Hopper can do: its copy engine and its asynchronous tensor cores. Like hardware.cuh,
// this has a stand-in in the emulator.
#pragma once

#include <hardware.cuh>

// The arguments start with tensor maps, which the copy engine must read where they lie. Taking
// that address in C++ would turn every other argument from a constant into a load.
#define HOPPER_KERNEL(name, ...)                                          \
    extern "C" __global__ void __launch_bounds__(__VA_ARGS__::THREADS, 1) \
        name(const __VA_ARGS__ op) {                                      \
        const decltype(op.maps)* maps;                                    \
        asm("cvta.param.u64 %0, " #name "_param_0;" : "=l"(maps));        \
        op.run(*maps);                                                    \
    }

// A four-dimensional tensor and the size of a box in it, as the driver encodes them.
struct alignas(64) TensorMap {
    u64 opaque[16];
};

DEVICE u32 shared_address(const void* shared) { return u32(__cvta_generic_to_shared(shared)); }

// The launch's shared memory, aligned for any swizzle.
template <class T>
DEVICE T& aligned_shared() {
    extern __shared__ __align__(1024) u8 swizzled_shared[];
    return *reinterpret_cast<T*>(swizzled_shared);
}

// Which 128 threads this is one of. The shuffle tells the compiler that a warp agrees on it.
DEVICE u32 warpgroup() { return __shfl_sync(0xffffffff, threadIdx.x / 128, 0); }

template <int COUNT>
DEVICE void give_up_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}

template <int COUNT>
DEVICE void claim_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}

// A phase ends when all arrivals have been made and all expected bytes have landed.
struct Barrier {
    u64 state;

    DEVICE void start(u32 arrivals) {
        asm volatile(
            "mbarrier.init.shared::cta.b64 [%0], %1;"
            "fence.proxy.async.shared::cta;" ::"r"(shared_address(this)),
            "r"(arrivals)
            : "memory");
    }

    DEVICE void arrive() {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this))
                     : "memory");
    }

    DEVICE void arrive_expecting(u32 bytes) {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
            "r"(bytes)
            : "memory");
    }

    // Waits until the current phase no longer has this parity.
    DEVICE void wait(u32 parity) {
        asm volatile(
            "{ .reg .pred ended; AGAIN:"
            "mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;"
            "@!ended bra AGAIN; }" ::"r"(shared_address(this)),
            "r"(parity)
            : "memory");
    }
};

// Starts copying the box at this corner, innermost axis first. What lies outside the tensor is 0.
DEVICE void fetch_box(void* shared, Barrier& landed, const TensorMap& map, int a, int b, int c,
                      int d) {
    asm volatile(
        "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4, %5}], [%6];" ::"r"(shared_address(shared)),
        "l"(&map), "r"(a), "r"(b), "r"(c), "r"(d), "r"(shared_address(&landed))
        : "memory");
}

DEVICE void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

DEVICE void end_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits until at most IN_FLIGHT batches of products are unfinished.
template <int IN_FLIGHT>
DEVICE void wait_for_products() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(IN_FLIGHT) : "memory");
}

// clang-format off
#define FOUR(i) "+f"(at[i]), "+f"(at[i + 1]), "+f"(at[i + 2]), "+f"(at[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
#define EIGHTY SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48), SIXTEEN(64)
#define FIRST_EIGHTY \
    "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19," \
    "%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39," \
    "%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59," \
    "%60,%61,%62,%63,%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"
#define PRODUCT_160(T) \
    "wgmma.mma_async.sync.aligned.m64n160k16.f32." #T "." #T " {" FIRST_EIGHTY \
    "}, %80, %81, 1, 1, 1, %82, %83;" : EIGHTY
#define PRODUCT_192(T) \
    "wgmma.mma_async.sync.aligned.m64n192k16.f32." #T "." #T " {" FIRST_EIGHTY \
    ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95" \
    "}, %96, %97, 1, 1, 1, %98, %99;" : EIGHTY, SIXTEEN(80)
#define OPERANDS "l"(left), "l"(right), "n"(int(LEFT_TRANSPOSED)), "n"(int(RIGHT_TRANSPOSED))
// clang-format on

// One thread's share of a warpgroup's 64 × WIDTH sums.
template <class T, u32 WIDTH>
struct Sums {
    static_assert(WIDTH == 192 || (WIDTH == 160 && IS_BF16<T>));
    float at[WIDTH / 2];

    // Starts adding the product of a 64 × 16 and a 16 × WIDTH matrix in shared memory. In an
    // operand that is not transposed, the axis of 16 is the contiguous one.
    template <bool LEFT_TRANSPOSED, bool RIGHT_TRANSPOSED>
    DEVICE void add_product(u64 left, u64 right) {
        if constexpr (WIDTH == 160) asm volatile(PRODUCT_160(bf16) : OPERANDS);
        else if constexpr (IS_BF16<T>) asm volatile(PRODUCT_192(bf16) : OPERANDS);
        else asm volatile(PRODUCT_192(f16) : OPERANDS);
    }

    // Keeps the compiler from moving other uses of the sums across this point.
    DEVICE void pin() {
        if constexpr (WIDTH == 160) asm volatile("" : EIGHTY);
        else asm volatile("" : EIGHTY, SIXTEEN(80));
    }
};
