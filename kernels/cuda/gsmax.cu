// GSMax, forward and backward. Both are bound by memory, so each kernel is a way of bringing whole
// groups into registers while global memory sees only coalesced 128-bit accesses.
#include "groups.cuh"
#include "gsmax.cuh"
#include "tile.cuh"

namespace gsmax {

// Sizes that are powers of two, in aligned tensors. A thread's vector holds whole groups of SIZE,
// or else a team's vectors hold one group, so nothing leaves the registers.
template <class T, class Pass, int SIZE>
struct Direct {
    static constexpr u32 THREADS = 256, VECTORS = 2;
    static constexpr int N = VECTOR<T>, INPUTS = Pass::INPUTS;

    const T* inputs[INPUTS];
    T* output;
    Pass pass;
    u64 length;
    WarpTeam team;

    DEVICE void run() const {
        const u64 first = (u64(blockIdx.x) * VECTORS * THREADS + threadIdx.x) * N;
        Pack<T, N> packs[VECTORS][INPUTS] = {};
        UNROLL
        for (u32 v = 0; v < VECTORS; v++) {
            const u64 at = first + v * THREADS * N;
            UNROLL
            for (int input = 0; input < INPUTS; input++) {
                if (at < length) packs[v][input] = load_pack<N>(inputs[input] + at);
            }
        }
        UNROLL
        for (u32 v = 0; v < VECTORS; v++) {
            const u64 at = first + v * THREADS * N;
            const Floats<N> result = transform(packs[v]);
            if (at < length) store_pack(output + at, Pack<T, N>::of(result));
        }
    }

    DEVICE Floats<N> transform(const Pack<T, N> (&packs)[INPUTS]) const {
        Floats<N> result;
        UNROLL
        for (int begin = 0; begin < N; begin += SIZE) {
            Floats<SIZE> group[INPUTS];
            UNROLL
            for (int input = 0; input < INPUTS; input++) {
                const Floats<N> vector = packs[input].floats();
                group[input] = each<SIZE>([&](int i) { return vector[begin + i]; });
            }
            const Floats<SIZE> done = pass(SIZE == N ? team : WarpTeam{1}, group);
            UNROLL
            for (int i = 0; i < SIZE; i++) result[begin + i] = done[i];
        }
        return result;
    }
};

// How the teams of a tiled kernel share out the groups. Each lane takes `chunk` neighbours; an odd
// chunk spreads the lanes over the banks of shared memory.
struct Sharing {
    Groups groups;
    BlockTeam team;
    u32 chunk;
};

// Any groups that need at most SLOTS elements per lane.
template <int SLOTS_>
struct AnySize {
    static constexpr int SLOTS = SLOTS_;

    DEVICE static Sharing known(const Sharing& given) { return given; }
};

// One size, as constants, which folds away the bounds checks and the table.
template <u32 SIZE, u32 LANES = 1>
struct FixedSize {
    static constexpr int SLOTS = (SIZE + LANES - 1) / LANES;

    DEVICE static Sharing known(const Sharing&) {
        return {{nullptr, {}, SIZE, SIZE}, {{LANES}}, SLOTS};
    }
};

// A block brings a run of whole groups into shared memory, transforms it there and writes it out.
template <class T, class Pass, class Size>
struct Tiled {
    static constexpr u32 THREADS = 256;
    static constexpr int SLOTS = Size::SLOTS, INPUTS = Pass::INPUTS;

    const T* inputs[INPUTS];
    T* output;
    Pass pass;
    Sharing given;
    u64 group_count;
    u32 groups_per_tile;
    // The elements from one input's tile to the next; whole vectors, with room for the skew.
    u32 tile_pitch;

    DEVICE void run() const {
        const auto [groups, team, chunk] = Size::known(given);
        const u64 first_group = u64(blockIdx.x) * groups_per_tile;
        const u32 count = u32(min(u64(groups_per_tile), group_count - first_group));
        const auto [row_start, column] = groups.origin(first_group);
        const u32 begin = groups.span(column).begin;
        const u32 length = groups.span(column + count).begin - begin;
        const u64 first = row_start + begin;

        const u32 skew = skew_of(output + first);
        T* tile = dynamic_shared<T>() + skew;
        UNROLL
        for (int input = 0; input < INPUTS; input++) {
            fetch_tile<THREADS>(tile + input * tile_pitch, inputs[input] + first, length, skew);
        }
        wait_for_copies();
        sync_block();

        // A spare team takes no elements but still joins the reductions.
        NO_UNROLL
        for (u32 round = 0; round < count; round += team.of(THREADS)) {
            const u32 group = round + team.of(threadIdx.x), skipped = team.lane() * chunk;
            if (team.lanes == 1 && group >= count) break;
            const Span span = groups.span(column + min(group, count - 1));
            const int mine = team.lanes == 1 ? span.size
                             : group < count ? min(int(span.size - skipped), int(chunk))
                                             : 0;
            transform(team, tile + (span.begin - begin + skipped), mine);
        }
        sync_block();
        flush_tile<THREADS>(output + first, tile, length);
    }

    DEVICE void transform(BlockTeam team, T* elements, int count) const {
        Floats<SLOTS> values[INPUTS];
        UNROLL
        for (int input = 0; input < INPUTS; input++) {
            const T* from = elements + input * tile_pitch;
            const T padding = narrow<T>(Pass::padding());
            values[input] =
                each<SLOTS>([&](int i) { return widen(i < count ? from[i] : padding); });
        }
        const Floats<SLOTS> result = pass(team, values);
        UNROLL
        for (int i = 0; i < SLOTS; i++) {
            if (i < count) elements[i] = narrow<T>(result[i]);
        }
    }
};

// Groups too large for a block's registers: a block reads its group twice.
template <class T, class Pass>
struct Wide {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const T* inputs[Pass::INPUTS];
    T* output;
    Pass pass;
    Groups groups;

    DEVICE void run() const { stream(pass, BlockTeam{{THREADS}}); }

    // Calls `visit(index, available)` for runs that break where the output's vectors do.
    template <class Visit>
    DEVICE void for_each_run(Visit visit) const {
        const auto [row_start, column] = groups.origin(blockIdx.x);
        const Span span = groups.span(column);
        const u64 first = row_start + span.begin;
        const int size = span.size, skew = skew_of(output + first);
        NO_UNROLL
        for (int at = threadIdx.x * N - skew; at < size; at += THREADS * N) {
            visit(first + max(at, 0), min(at + N, size) - max(at, 0));
        }
    }

    DEVICE void stream(GsmaxForward forward, BlockTeam team) const {
        const Boltzmann weight = forward.weight;
        float peak = 0, total = 0;
        for_each_run([&](u64 at, int available) {
            const Floats<N> x = load<N>(inputs[0] + at, available, forward.padding());
            const float old_peak = peak;
            UNROLL
            for (int i = 0; i < N; i++) peak = fmaxf(peak, x[i]);
            total *= weight(old_peak - peak);
            UNROLL
            for (int i = 0; i < N; i++) total += weight(x[i] - peak);
        });
        const float shift = team.reduce(peak, Max{});
        total = team.reduce(total * weight(peak - shift), Sum{});
        const float share = approximate_reciprocal(total + weight(-shift));
        for_each_run([&](u64 at, int available) {
            const Floats<N> x = load<N>(inputs[0] + at, available);
            store(output + at, available,
                  each<N>([&](int i) { return weight(x[i] - shift) * share; }));
        });
    }

    DEVICE void stream(GsmaxBackward backward, BlockTeam team) const {
        float expected = 0;
        for_each_run([&](u64 at, int available) {
            const Floats<N> y = load<N>(inputs[0] + at, available),
                            dy = load<N>(inputs[1] + at, available);
            UNROLL
            for (int i = 0; i < N; i++) expected += y[i] * dy[i];
        });
        expected = team.reduce(expected, Sum{});
        for_each_run([&](u64 at, int available) {
            const Floats<N> y = load<N>(inputs[0] + at, available),
                            dy = load<N>(inputs[1] + at, available);
            store(output + at, available,
                  each<N>([&](int i) { return backward.gradient(y[i], dy[i], expected); }));
        });
    }
};

#define BOTH_WAYS(variant, T, Kernel, ...)                                        \
    KERNEL(gsmax_forward_##variant##_##T, Kernel<T, GsmaxForward, ##__VA_ARGS__>) \
    KERNEL(gsmax_backward_##variant##_##T, Kernel<T, GsmaxBackward, ##__VA_ARGS__>)
#define DIRECT(T, SIZE) BOTH_WAYS(direct_##SIZE, T, Direct, SIZE)
#define FIXED(T, SIZE, LANES) BOTH_WAYS(fixed##SIZE, T, Tiled, FixedSize<SIZE, LANES>)
#define TILED(T, SLOTS) BOTH_WAYS(tiled##SLOTS, T, Tiled, AnySize<SLOTS>)

// clang-format off
#define KERNELS(T)                                                                           \
    DIRECT(T, 1) DIRECT(T, 2) DIRECT(T, 4)                                                   \
    FIXED(T, 3, 1) FIXED(T, 5, 1) FIXED(T, 6, 1) FIXED(T, 7, 1) FIXED(T, 9, 1)               \
    FIXED(T, 10, 1) FIXED(T, 11, 1) FIXED(T, 12, 1) FIXED(T, 13, 1) FIXED(T, 14, 1)          \
    FIXED(T, 15, 1) FIXED(T, 50, 4)                                                          \
    TILED(T, 4) TILED(T, 8) TILED(T, 12) TILED(T, 17)                                        \
    BOTH_WAYS(wide, T, Wide)
FOR_EACH_FLOAT(KERNELS)
DIRECT(f16, 8) DIRECT(bf16, 8)
// clang-format on

}  // namespace gsmax
