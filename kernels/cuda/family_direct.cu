// The GSMax family for sizes that are powers of two, in aligned tensors. A thread's vector holds
// whole groups of SIZE, or else a team's vectors hold one group, so nothing leaves the registers.
#include "family.cuh"

namespace family {

template <class T, class Pass, int SIZE>
struct Direct {
    static constexpr int N = VECTOR<T>, GROUPS = N / SIZE;
    // A pass that writes little needs more reads in flight to keep the memory busy.
    static constexpr u32 THREADS = 256, VECTORS = Pass::OUTPUT == Per::GROUP ? 4 : 2;

    Tensors<T> tensors;
    u64 length;
    WarpTeam given_team;

    struct Loaded {
        Pack<T, N> x, dy;
        Pack<T, GROUPS> group_dy;
    };

    DEVICE WarpTeam team() const { return GROUPS == 1 ? given_team : WarpTeam{1}; }
    DEVICE u64 first_group(u64 at) const { return team().of(at / SIZE); }

    DEVICE void run() const {
        const u64 first = (u64(blockIdx.x) * VECTORS * THREADS + threadIdx.x) * N;
        Loaded loaded[VECTORS] = {};
        UNROLL
        for (u32 v = 0; v < VECTORS; v++) {
            const u64 at = first + v * THREADS * N;
            if (at >= length) continue;
            loaded[v].x = load_pack<N>(tensors.x + at);
            if (Pass::DY == Per::CHANNEL) loaded[v].dy = load_pack<N>(tensors.dy + at);
            if (Pass::DY == Per::GROUP)
                loaded[v].group_dy = load_pack<GROUPS>(tensors.dy + first_group(at));
        }
        const Pass pass = pass_of<Pass>(tensors);
        UNROLL
        for (u32 v = 0; v < VECTORS; v++) finish(pass, loaded[v], first + v * THREADS * N);
    }

    // Threads past the end write nothing, but still join the reductions.
    DEVICE void finish(Pass pass, const Loaded& loaded, u64 at) const {
        const Floats<N> x = loaded.x.floats(), dy = loaded.dy.floats();
        const Floats<GROUPS> group_dy = loaded.group_dy.floats();
        Floats<N> elements;
        Floats<GROUPS> summaries;
        UNROLL
        for (int group = 0; group < GROUPS; group++) {
            const auto part = [&](const Floats<N>& vector) {
                return each<SIZE>([&](int i) { return vector[group * SIZE + i]; });
            };
            const Result<SIZE> result =
                in_registers(pass, team(), part(x), part(dy), group_dy[group]);
            summaries[group] = result.summary;
            UNROLL
            for (int i = 0; i < SIZE; i++) elements[group * SIZE + i] = result.elements[i];
        }
        if (at >= length) return;
        if (Pass::OUTPUT == Per::CHANNEL) store_pack(tensors.output + at, Pack<T, N>::of(elements));
        else if (team().lane() == 0)
            store_pack(tensors.output + first_group(at), Pack<T, GROUPS>::of(summaries));
    }
};

// clang-format off
#define DIRECT(T, SIZE) FOR_EACH_PASS(direct, SIZE##_##T, Direct, T, SIZE)
#define KERNELS(T) DIRECT(T, 1) DIRECT(T, 2) DIRECT(T, 4)
FOR_EACH_FLOAT(KERNELS)
DIRECT(f16, 8) DIRECT(bf16, 8)
// clang-format on

}  // namespace family
