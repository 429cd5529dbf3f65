// Takes rows of a table by their numbers.
#include "pixels.cuh"
#include "warp_row.cuh"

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

// The table's rows are dealt into buckets. A warp has one bucket and looks through all the ids, 32
// at a time, so each sum keeps their order and needs no atomics.
template <class T>
struct Backward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<float>;

    const u32* ids;
    const T* dy;
    float* dtable;
    // The number of buckets is a power of two.
    u32 buckets, width, count, last_row;

    DEVICE u32 row_of(u32 at) const { return min(ids[at], last_row); }

    // A bit for each of the 32 ids from `first` on that falls into the bucket.
    DEVICE u32 members(u32 bucket, u32 first) const {
        const u32 lane = threadIdx.x % 32;
        u32 bits = u32(first + lane < count && (row_of(first + lane) & (buckets - 1)) == bucket)
                   << lane;
        UNROLL
        for (u32 gap = 1; gap < 32; gap *= 2) bits |= shuffle_xor(bits, gap);
        return bits;
    }

    DEVICE void run() const {
        const WarpRow<N> bucket(THREADS, width);
        if (bucket.number >= buckets) return;
        for (u32 row = bucket.number; row <= last_row; row += buckets) {
            bucket.for_each([&](u32 column, int available) {
                store(dtable + row * width + column, available, Floats<N>{});
            });
        }
        for (u32 first = 0; first < count; first += 32) {
            for (u32 left = members(bucket.number, first); left != 0; left &= left - 1) {
                const u32 at = first + 31 - __clz(left & (0 - left));
                bucket.for_each([&](u32 column, int available) {
                    float* own = dtable + row_of(at) * width + column;
                    const Floats<N> sums = load<N>(own, available),
                                    terms = load<N>(dy + at * width + column, available);
                    store(own, available, each<N>([&](int i) { return sums[i] + terms[i]; }));
                });
            }
        }
    }
};

#define KERNELS(T) KERNEL(gather_forward_##T, Forward<T>) KERNEL(gather_backward_##T, Backward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace gather
