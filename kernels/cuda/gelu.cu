// The Gaussian error linear unit.
#include "gelu.cuh"
#include "pack.cuh"

namespace gelu_op {

template <class T, bool TANH>
struct Forward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T* x;
    T* y;
    u64 length;

    DEVICE void run() const {
        const Run<N> run(THREADS, length);
        const Floats<N> values = run.read(x);
        run.write(y, each<N>([&](int i) { return TANH ? tanh_gelu(values[i]) : gelu(values[i]); }));
    }
};

template <class T, bool TANH>
struct Backward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T *x, *dy;
    T* dx;
    u64 length;

    DEVICE void run() const {
        const Run<N> run(THREADS, length);
        const Floats<N> values = run.read(x), gradients = run.read(dy);
        run.write(dx, each<N>([&](int i) {
                      return gradients[i] *
                             (TANH ? tanh_gelu_slope(values[i]) : gelu_slope(values[i]));
                  }));
    }
};

#define KERNELS(T)                                       \
    KERNEL(gelu_forward_normal_##T, Forward<T, false>)   \
    KERNEL(gelu_forward_tanh_##T, Forward<T, true>)      \
    KERNEL(gelu_backward_normal_##T, Backward<T, false>) \
    KERNEL(gelu_backward_tanh_##T, Backward<T, true>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace gelu_op
