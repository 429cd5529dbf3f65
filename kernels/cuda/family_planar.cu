// The GSMax family across planes. A thread takes a vector of places in each plane of one group, so
// neighbouring threads read neighbouring memory, and it reads them twice: the second time from the
// cache. With planes of one value, this is also the plain kernel for rows.
#include "family.cuh"
#include "groups.cuh"

namespace family {

template <class T, class Pass>
struct Planar {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    Tensors<T> tensors;
    Groups groups;
    u64 plane, vectors, threads;

    DEVICE void run() const {
        const u64 thread = thread_in_grid(THREADS);
        if (thread >= threads) return;
        const u64 slab = thread / vectors, place = (thread - slab * vectors) * N;
        const auto [row_start, group] = groups.origin(slab);
        const Span span = groups.span(group);
        const u64 first = (row_start + span.begin) * plane + place, end = first + span.size * plane;
        const u64 pooled = slab * plane + place;
        const i64 available = plane - place;
        const auto read_dy = [&](Per per, u64 at) {
            return Pass::DY == per ? load<N>(tensors.dy + at, available) : Floats<N>{};
        };

        const Pass pass = pass_of<Pass>(tensors);
        RunningSum<Pass> sums[N];
        for (u64 at = first; at < end; at += plane) {
            const Floats<N> x = load<N>(tensors.x + at, available), dy = read_dy(Per::CHANNEL, at);
            UNROLL
            for (int i = 0; i < N; i++) sums[i].add(pass, Floats<1>{x[i]}, Floats<1>{dy[i]});
        }
        const Floats<N> group_dy = read_dy(Per::GROUP, pooled);
        const Floats<N> summaries =
            each<N>([&](int i) { return pass.summary(sums[i].shift, sums[i].sum, group_dy[i]); });
        if (Pass::OUTPUT == Per::GROUP) write(pooled, available, summaries);
        for (u64 at = first; Pass::OUTPUT == Per::CHANNEL && at < end; at += plane) {
            const Floats<N> x = load<N>(tensors.x + at, available), dy = read_dy(Per::CHANNEL, at);
            const auto element = [&](int i) {
                return element_again(pass, x[i] - sums[i].shift, dy[i], summaries[i]);
            };
            write(at, available, each<N>(element));
        }
    }

    DEVICE void write(u64 at, i64 available, const Floats<N>& values) const {
        T* to = tensors.output + at;
        if (is_whole_pack<N>(to, available)) store_words(to, Pack<T, N>::of(values).words);
        else store(to, min(available, i64(N)), values);
    }
};

#define KERNELS(T) FOR_EACH_PASS(planar, T, Planar, T)
FOR_EACH_FLOAT(KERNELS)

}  // namespace family
