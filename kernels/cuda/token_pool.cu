// One row for each sequence: the mean of its first `most` tokens.
#include "pixels.cuh"

namespace token_pool {

template <class T>
struct Forward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T* x;
    T* y;
    const u32* starts;
    ChannelVectors<T> outputs;
    u32 most;

    DEVICE void run() const {
        const auto [sequence, channel, available] = outputs.place(thread_in_grid(THREADS));
        const u32 start = starts[sequence], count = min(starts[sequence + 1] - start, most);
        Floats<N> sum = {};
        for (u32 token = start; token < start + count; token++) {
            const Floats<N> values = load<N>(x + token * outputs.channels + channel, available);
            sum = each<N>([&](int i) { return sum[i] + values[i]; });
        }
        store(y + sequence * outputs.channels + channel, available,
              each<N>([&](int i) { return sum[i] / count; }));
    }
};

template <class T>
struct Backward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T* dy;
    T* dx;
    const u32* starts;
    ChannelVectors<T> outputs;
    u32 most;

    DEVICE void run() const {
        const auto [sequence, channel, available] = outputs.place(thread_in_grid(THREADS));
        const u32 start = starts[sequence], end = starts[sequence + 1],
                  count = min(end - start, most);
        const Floats<N> whole = load<N>(dy + sequence * outputs.channels + channel, available);
        const Floats<N> share = each<N>([&](int i) { return whole[i] / count; });
        T* own = dx + channel;
        for (u32 token = start; token < start + count; token++)
            store(own + token * outputs.channels, available, share);
        for (u32 token = start + count; token < end; token++)
            store(own + token * outputs.channels, available, Floats<N>{});
    }
};

#define KERNELS(T) KERNEL(token_pool_##T, Forward<T>) KERNEL(token_pool_backward_##T, Backward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace token_pool
