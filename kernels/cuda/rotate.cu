// Turns queries and keys by their places. A warp takes a token.
#include "divisor.cuh"
#include "pack.cuh"

namespace rotate {

template <class T>
struct Forward {
    static constexpr u32 THREADS = 256;

    const T* qkv;
    T* y;
    const float* angles;
    const u32* starts;
    // Half of a head's channels.
    Divisor half;
    u32 sequences, tokens, width;
    // Of the sines.
    float sign;

    DEVICE u32 place_of(u32 token) const {
        u32 low = 0, high = sequences;
        while (high - low > 1) {
            const u32 middle = (low + high) / 2;
            (starts[middle] <= token ? low : high) = middle;
        }
        return token - starts[low];
    }

    DEVICE void run() const {
        const u32 token = blockIdx.x * (THREADS / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
        if (token >= tokens) return;
        const float* own = angles + place_of(token) * 2 * half.value;
        const T* from = qkv + token * 3 * width;
        T* to = y + token * 3 * width;
        for (u32 pair = lane; pair < width; pair += 32) {
            const auto [head, at] = half.divide(pair);
            const u32 first = 2 * head * half.value + at, second = first + half.value;
            const float a = widen(from[first]), b = widen(from[second]);
            const float cosine = own[at], sine = sign * own[half.value + at];
            store(to + first, 1, Floats<1>{a * cosine - b * sine});
            store(to + second, 1, Floats<1>{b * cosine + a * sine});
        }
        for (u32 value = 2 * width + lane; value < 3 * width; value += 32) to[value] = from[value];
    }
};

#define KERNELS(T) KERNEL(rotate_##T, Forward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace rotate
