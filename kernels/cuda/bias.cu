// A constant per channel.
#include "column_sums.cuh"

namespace bias {

template <class T>
struct Forward {
    static constexpr u32 THREADS = 256;

    const float* bias;
    T* y;
    Divisor channels;
    u32 length;

    DEVICE void run() const {
        const u64 i = thread_in_grid(THREADS);
        if (i < length) y[i] = narrow<T>(widen(y[i]) + bias[channels.divide(i).remainder]);
    }
};

template <class T>
struct Backward {
    static constexpr u32 THREADS = ColumnSums::THREADS;
    static constexpr int N = VECTOR<T>;

    const T* dy;
    ColumnSums dbias;

    DEVICE void run() const {
        dbias.gather<N, 1>([&](u32 row, u32 column, int available, Floats<N>(&sums)[1]) {
            const Floats<N> terms = load<N>(dy + row * dbias.columns + column, available);
            sums[0] = each<N>([&](int i) { return sums[0][i] + terms[i]; });
        });
    }
};

#define KERNELS(T)                       \
    KERNEL(bias_forward_##T, Forward<T>) \
    KERNEL(bias_backward_##T, Backward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace bias
