// Takes rows of a table by their numbers.
#include "pixels.cuh"

namespace gather {

template <class T>
struct Forward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T* table;
    const u32* ids;
    T* y;
    ChannelVectors<T> outputs;
    u32 last_row;

    DEVICE void run() const {
        const auto [row, channel, available] = outputs.place(thread_in_grid(THREADS));
        const T* source = table + min(ids[row], last_row) * outputs.channels + channel;
        store(y + row * outputs.channels + channel, available, load<N>(source, available));
    }
};

// The table's rows are dealt into buckets. A thread has a few channels of one bucket and looks
// through all the ids, so each sum keeps their order and needs no atomics.
template <class T>
struct Backward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<float>;

    const u32* ids;
    const T* dy;
    float* dtable;
    // Their number is a power of two.
    ChannelVectors<float> buckets;
    u32 count, last_row;

    DEVICE void run() const {
        const auto [bucket, channel, available] = buckets.place(thread_in_grid(THREADS));
        if (available <= 0) return;
        const u32 width = buckets.channels;
        for (u32 row = bucket; row <= last_row; row += buckets.pixels)
            store(dtable + row * width + channel, available, Floats<N>{});
        for (u32 at = 0; at < count; at++) {
            const u32 row = min(ids[at], last_row);
            if ((row & (buckets.pixels - 1)) != bucket) continue;
            float* own = dtable + row * width + channel;
            const Floats<N> sums = load<N>(own, available);
            const Floats<N> terms = load<N>(dy + at * width + channel, available);
            store(own, available, each<N>([&](int i) { return sums[i] + terms[i]; }));
        }
    }
};

#define KERNELS(T) KERNEL(gather_forward_##T, Forward<T>) KERNEL(gather_backward_##T, Backward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace gather
