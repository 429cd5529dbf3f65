// GSMax across planes. A thread takes a vector of places in each plane of one group, so
// neighbouring threads read neighbouring memory, and it reads them twice: the second time from the
// cache.
#include "groups.cuh"
#include "gsmax.cuh"

namespace planar_gsmax {

// A thread's places: `planes` runs, `plane` elements apart.
struct Column {
    u64 first;
    u32 planes;
    i64 available;
};

// Kahan's sum: one thread adds up a whole group, however large.
struct Sum {
    float value = 0.f, excess = 0.f;

    DEVICE void add(float term) {
        const float due = term - excess, next = value + due;
        excess = (next - value) - due;
        value = next;
    }

    DEVICE void scale(float factor) { value *= factor, excess *= factor; }
};

template <class T>
struct Planar {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    Groups groups;
    u64 plane, vectors, threads;

    DEVICE Column column() const {
        const u64 thread = thread_in_grid(THREADS);
        if (thread >= threads) return {0, 0, 0};
        const u64 slab = thread / vectors, place = (thread - slab * vectors) * N;
        const auto [row_start, group] = groups.origin(slab);
        const Span span = groups.span(group);
        return {(row_start + span.begin) * plane + place, span.size, i64(plane - place)};
    }

    DEVICE Floats<N> read(const T* tensor, Column at, u32 channel) const {
        return load<N>(tensor + at.first + channel * plane, at.available);
    }

    DEVICE void write(T* tensor, Column at, u32 channel, const Floats<N>& values) const {
        store(tensor + at.first + channel * plane, at.available, values);
    }
};

template <class T>
struct Forward : Planar<T> {
    static constexpr int N = VECTOR<T>;

    const T* x;
    T* y;
    Boltzmann weight;

    DEVICE void run() const {
        const Column at = this->column();
        // The ground state comes first. The total is rescaled whenever the shift rises.
        Floats<N> shift = each<N>([](int) { return 0.f; });
        Sum total[N];
        UNROLL
        for (int i = 0; i < N; i++) total[i].value = 1.f;
        for (u32 channel = 0; channel < at.planes; channel++) {
            const Floats<N> logits = this->read(x, at, channel);
            UNROLL
            for (int i = 0; i < N; i++) {
                const float raised = fmaxf(shift[i], logits[i]);
                total[i].scale(weight(shift[i] - raised));
                total[i].add(weight(logits[i] - raised));
                shift[i] = raised;
            }
        }
        const Floats<N> share =
            each<N>([&](int i) { return approximate_reciprocal(total[i].value); });
        for (u32 channel = 0; channel < at.planes; channel++) {
            const Floats<N> logits = this->read(x, at, channel);
            const auto result = [&](int i) { return weight(logits[i] - shift[i]) * share[i]; };
            this->write(y, at, channel, each<N>(result));
        }
    }
};

template <class T>
struct Backward : Planar<T> {
    static constexpr int N = VECTOR<T>;

    const T *y, *dy;
    T* dx;
    GsmaxBackward formula;

    DEVICE void run() const {
        const Column at = this->column();
        Sum expected[N];
        for (u32 channel = 0; channel < at.planes; channel++) {
            const Floats<N> shares = this->read(y, at, channel),
                            slopes = this->read(dy, at, channel);
            UNROLL
            for (int i = 0; i < N; i++) expected[i].add(shares[i] * slopes[i]);
        }
        for (u32 channel = 0; channel < at.planes; channel++) {
            const Floats<N> shares = this->read(y, at, channel),
                            slopes = this->read(dy, at, channel);
            const auto result = [&](int i) {
                return formula.gradient(shares[i], slopes[i], expected[i].value);
            };
            this->write(dx, at, channel, each<N>(result));
        }
    }
};

#define KERNELS(T)                               \
    KERNEL(planar_gsmax_forward_##T, Forward<T>) \
    KERNEL(planar_gsmax_backward_##T, Backward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace planar_gsmax
