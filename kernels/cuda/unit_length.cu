// Scales each row to a length of 1.
#include "warp_row.cuh"

namespace unit_length {

template <int N, class T>
DEVICE float dot(const WarpRow<N>& row, const T* a, const T* b) {
    return row.sum([&](u32 column) {
        const Floats<N> left = row.read(a, column), right = row.read(b, column);
        return each<N>([&](int i) { return left[i] * right[i]; });
    });
}

template <class T>
struct Forward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T* x;
    T* y;
    u32 rows, width;
    float least;

    DEVICE void run() const {
        const WarpRow<N> row(THREADS, width);
        if (row.number >= rows) return;
        const float inverse = rsqrtf(fmaxf(dot(row, x, x), least * least));
        row.write(y, [&](u32 column) {
            const Floats<N> values = row.read(x, column);
            return each<N>([&](int i) { return values[i] * inverse; });
        });
    }
};

template <class T>
struct Backward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T *x, *dy;
    T* dx;
    u32 rows, width;
    float least;

    DEVICE void run() const {
        const WarpRow<N> row(THREADS, width);
        if (row.number >= rows) return;
        const float inverse = rsqrtf(fmaxf(dot(row, x, x), least * least));
        const float along = dot(row, x, dy) * inverse;
        row.write(dx, [&](u32 column) {
            const Floats<N> values = row.read(x, column), gradients = row.read(dy, column);
            return each<N>(
                [&](int i) { return (gradients[i] - values[i] * inverse * along) * inverse; });
        });
    }
};

#define KERNELS(T) \
    KERNEL(unit_length_forward_##T, Forward<T>) KERNEL(unit_length_backward_##T, Backward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace unit_length
