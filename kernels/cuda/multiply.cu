// Scaling, and the product of two tensors element by element.
#include "divisor.cuh"
#include "pack.cuh"

namespace multiply {

template <class T>
struct Repeating {
    static constexpr int N = VECTOR<T>;

    // Null stands for ones.
    const T* values;
    Divisor length;

    DEVICE Floats<N> read(u32 first) const {
        if (!values) return each<N>([](int) { return 1.f; });
        const u32 start = length.divide(first).remainder;
        if (start + N <= length.value) return load<N>(values + start, N);
        return each<N>([&](int i) { return widen(values[length.divide(start + i).remainder]); });
    }
};

template <class T>
struct Forward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    Repeating<T> a, b;
    T* y;
    u32 length;
    float factor;

    DEVICE void run() const {
        const Run<N> run(THREADS, length);
        if (run.available <= 0) return;
        const Floats<N> left = a.read(run.first), right = b.read(run.first);
        run.write(y, each<N>([&](int i) { return factor * left[i] * right[i]; }));
    }
};

#define KERNELS(T) KERNEL(multiply_##T, Forward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace multiply
