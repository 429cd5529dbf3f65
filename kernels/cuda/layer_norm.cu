// Normalises each row by its own mean and variance.
#include "column_sums.cuh"
#include "warp_row.cuh"

namespace layer_norm {

// A team holds a whole row in its registers.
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

// The gradient of x. It leaves each row's mean and inverse deviation for the next kernel.
template <class T>
struct InputGradient {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T *x, *dy;
    const float* affine;
    T* dx;
    float* statistics;
    u32 rows, width;
    float epsilon;

    DEVICE void run() const {
        const WarpRow<N> row(THREADS, width);
        if (row.number >= rows) return;
        const float mean = row.sum([&](u32 column) { return row.read(x, column); }) / width;
        const auto centred = [&](u32 column) {
            const Floats<N> values = row.read(x, column);
            return each<N>([&](int i) { return values[i] - mean; });
        };
        const auto scaled = [&](u32 column) {
            const Floats<N> gradients = row.read(dy, column),
                            scales = load<N>(affine + column, width - column);
            return each<N>([&](int i) { return gradients[i] * scales[i]; });
        };
        const auto mean_product = [&](auto left, auto right) {
            const auto products = [&](u32 column) {
                const Floats<N> a = left(column), b = right(column);
                return each<N>([&](int i) { return a[i] * b[i]; });
            };
            return row.sum(products) / width;
        };
        const float inverse = rsqrtf(mean_product(centred, centred) + epsilon);
        const float level = row.sum(scaled) / width;
        const float along = mean_product(scaled, centred) * inverse * inverse;
        row.write(dx, [&](u32 column) {
            const Floats<N> gradients = scaled(column), values = centred(column);
            return each<N>(
                [&](int i) { return (gradients[i] - level - along * values[i]) * inverse; });
        });
        if (threadIdx.x % 32 == 0)
            store_pack(statistics + 2 * row.number, Pack<float, 2>::of({{mean, inverse}}));
    }
};

template <class T>
struct AffineGradient {
    static constexpr u32 THREADS = ColumnSums::THREADS;
    static constexpr int N = VECTOR<T>;

    const T *x, *dy;
    const float* statistics;
    ColumnSums daffine;

    DEVICE void run() const {
        daffine.gather<N, 2>([&](u32 row, u32 column, int available, Floats<N>(&sums)[2]) {
            const u32 index = row * daffine.columns + column;
            const Floats<N> values = load<N>(x + index, available),
                            gradients = load<N>(dy + index, available);
            const float mean = statistics[2 * row], inverse = statistics[2 * row + 1];
            UNROLL
            for (int i = 0; i < N; i++) {
                sums[0][i] += gradients[i] * (values[i] - mean) * inverse;
                sums[1][i] += gradients[i];
            }
        });
    }
};

#define KERNELS(T)                                          \
    KERNEL(layer_norm_whole_##T, Forward<T, true>)          \
    KERNEL(layer_norm_any_##T, Forward<T, false>)           \
    KERNEL(layer_norm_backward_input_##T, InputGradient<T>) \
    KERNEL(layer_norm_backward_affine_##T, AffineGradient<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace layer_norm
