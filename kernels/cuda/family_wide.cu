// The GSMax family for groups too large for a block's registers: a block reads its group twice.
#include "family.cuh"
#include "groups.cuh"
#include "tile.cuh"

namespace family {

template <class T, class Pass>
struct Wide {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    Tensors<T> tensors;
    Groups groups;

    DEVICE void run() const {
        const Pass pass = pass_of<Pass>(tensors);
        const BlockTeam team{{THREADS}};
        RunningSum<Pass> own;
        for_each_run(
            [&](u64, int, const Floats<N>& x, const Floats<N>& dy) { own.add(pass, x, dy); });
        float shift = own.shift;
        if constexpr (Pass::WEIGHS) {
            shift = team.reduce(shift, Max{});
            own.sum *= pass.temperature.weight(own.shift - shift);
        }
        const float group_dy = Pass::DY == Per::GROUP ? widen(tensors.dy[blockIdx.x]) : 0;
        const float summary = pass.summary(shift, team.reduce(own.sum, Sum{}), group_dy);
        if (Pass::OUTPUT == Per::GROUP) {
            if (threadIdx.x == 0) tensors.output[blockIdx.x] = narrow<T>(summary);
            return;
        }
        for_each_run([&](u64 at, int available, const Floats<N>& x, const Floats<N>& dy) {
            const auto element = [&](int i) {
                return element_again(pass, x[i] - shift, dy[i], summary);
            };
            store(tensors.output + at, available, each<N>(element));
        });
    }

    // Calls `visit(index, available, x, dy)` for runs that break where the vectors of x do.
    template <class Visit>
    DEVICE void for_each_run(Visit visit) const {
        const auto [row_start, column] = groups.origin(blockIdx.x);
        const Span span = groups.span(column);
        const u64 first = row_start + span.begin;
        const int size = span.size, skew = skew_of(tensors.x + first);
        NO_UNROLL
        for (int place = threadIdx.x * N - skew; place < size; place += THREADS * N) {
            const u64 at = first + max(place, 0);
            const int available = min(place + N, size) - max(place, 0);
            visit(at, available, load<N>(tensors.x + at, available, Pass::padding()),
                  Pass::DY == Per::CHANNEL ? load<N>(tensors.dy + at, available) : Floats<N>{});
        }
    }
};

#define KERNELS(T) FOR_EACH_PASS(wide, T, Wide, T)
FOR_EACH_FLOAT(KERNELS)

}  // namespace family
