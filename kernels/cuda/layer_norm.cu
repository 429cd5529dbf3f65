// Normalises each row by its own mean and variance. A team holds a whole row in its registers.
#include "team.cuh"

namespace layer_norm {

// With WHOLE, every access is an aligned pack, so all of a thread's loads are in flight at once.
template <class T, bool WHOLE>
struct Forward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = 8, PACKS = 4;

    const T* x;
    T* y;
    const float* affine;
    BlockTeam team;
    u32 rows, width;
    float epsilon;

    DEVICE u32 column(int pack) const { return (pack * team.lanes + team.lane()) * N; }

    template <class Element>
    DEVICE static Floats<N> read(const Element* from, int available) {
        if constexpr (!WHOLE) return load<N>(from, available);
        else return (available > 0 ? load_pack<N>(from) : Pack<Element, N>{}).floats();
    }

    DEVICE void run() const {
        const u64 row = team.of(thread_in_grid(THREADS));
        const auto available = [&](int pack) { return row < rows ? int(width - column(pack)) : 0; };
        Floats<N> values[PACKS];
        UNROLL
        for (int p = 0; p < PACKS; p++) values[p] = read(x + row * width + column(p), available(p));
        float sum = 0, squares = 0;
        UNROLL
        for (int i = 0; i < PACKS * N; i++) sum += values[i / N][i % N];
        const float mean = team.reduce(sum, Sum{}) / width;
        UNROLL
        for (int i = 0; i < PACKS * N; i++) {
            const float centred = values[i / N][i % N] -= mean;
            if ((WHOLE ? 0 : i % N) < available(i / N)) squares += centred * centred;
        }
        const float inverse = rsqrtf(team.reduce(squares, Sum{}) / width + epsilon);
        UNROLL
        for (int p = 0; p < PACKS; p++) {
            if (available(p) <= 0) break;
            const Floats<N> scales = read(affine + column(p), available(p));
            const Floats<N> shifts = read(affine + width + column(p), available(p));
            const Floats<N> result =
                each<N>([&](int i) { return values[p][i] * inverse * scales[i] + shifts[i]; });
            if constexpr (WHOLE) store_pack(y + row * width + column(p), Pack<T, N>::of(result));
            else store(y + row * width + column(p), available(p), result);
        }
    }
};

#define KERNELS(T) \
    KERNEL(layer_norm_whole_##T, Forward<T, true>) KERNEL(layer_norm_any_##T, Forward<T, false>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace layer_norm
