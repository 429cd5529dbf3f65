// The Gaussian error linear unit.
#include "gelu.cuh"
#include "pack.cuh"

namespace gelu_op {

template <class T>
struct Forward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T* x;
    T* y;
    u64 length;

    DEVICE void run() const {
        const Run<N> run(THREADS, length);
        const Floats<N> values = run.read(x);
        run.write(y, each<N>([&](int i) { return gelu(values[i]); }));
    }
};

template <class T>
struct Backward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T *x, *dy;
    T* dx;
    u64 length;

    DEVICE void run() const {
        const Run<N> run(THREADS, length);
        const Floats<N> values = run.read(x), gradients = run.read(dy);
        run.write(dx, each<N>([&](int i) { return gradients[i] * gelu_slope(values[i]); }));
    }
};

#define KERNELS(T) KERNEL(gelu_forward_##T, Forward<T>) KERNEL(gelu_backward_##T, Backward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace gelu_op
