// The GSMax family for any groups that fit a block's registers. A block brings a run of whole
// groups into shared memory, transforms it there and writes it out.
#include "family.cuh"
#include "groups.cuh"
#include "tile.cuh"

namespace family {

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

template <class T, class Pass, class Size>
struct Tiled {
    static constexpr u32 THREADS = 256;
    static constexpr int SLOTS = Size::SLOTS;

    Tensors<T> tensors;
    Sharing given;
    u64 group_count;
    u32 groups_per_tile;
    // The elements from the tile of x to that of dy; whole vectors, with room for the skew.
    u32 tile_pitch;

    DEVICE void run() const {
        const auto [groups, team, chunk] = Size::known(given);
        const u64 first_group = u64(blockIdx.x) * groups_per_tile;
        const u32 count = u32(min(u64(groups_per_tile), group_count - first_group));
        const auto [row_start, column] = groups.origin(first_group);
        const u32 begin = groups.span(column).begin;
        const u32 length = groups.span(column + count).begin - begin;
        const u64 first = row_start + begin;

        const u32 skew =
            skew_of((Pass::OUTPUT == Per::CHANNEL ? tensors.output : tensors.x) + first);
        T *tile = dynamic_shared<T>() + skew, *dy = tile + tile_pitch;
        fetch_tile<THREADS>(tile, tensors.x + first, length, skew);
        if (Pass::DY == Per::CHANNEL) fetch_tile<THREADS>(dy, tensors.dy + first, length, skew);
        if (Pass::DY == Per::GROUP) {
            const u32 own_skew = skew_of(tensors.dy + first_group);
            dy = dynamic_shared<T>() + tile_pitch + own_skew;
            fetch_tile<THREADS>(dy, tensors.dy + first_group, count, own_skew);
        }
        const Pass pass = pass_of<Pass>(tensors);
        wait_for_copies();
        sync_block();

        // A spare team takes no elements but still joins the reductions.
        NO_UNROLL
        for (u32 round = 0; round < count; round += team.of(THREADS)) {
            const u32 group = round + team.of(threadIdx.x), skipped = team.lane() * chunk;
            if (team.lanes == 1 && group >= count) break;
            const u32 real = min(group, count - 1);
            const Span span = groups.span(column + real);
            const int mine = team.lanes == 1 ? span.size
                             : group < count ? min(int(span.size - skipped), int(chunk))
                                             : 0;
            const u32 at = span.begin - begin + skipped;
            const float summary =
                transform(pass, team, tile + at, dy + (Pass::DY == Per::GROUP ? real : at), mine);
            if (Pass::OUTPUT == Per::GROUP && group < count && team.lane() == 0)
                tensors.output[first_group + group] = narrow<T>(summary);
        }
        if (Pass::OUTPUT == Per::GROUP) return;
        sync_block();
        flush_tile<THREADS>(tensors.output + first, tile, length);
    }

    // Overwrites a lane's `count` elements with their results, and returns the group's summary.
    DEVICE float transform(Pass pass, BlockTeam team, T* elements, const T* dy, int count) const {
        const auto read = [&](const T* from) {
            const T padding = narrow<T>(Pass::padding());
            return each<SLOTS>([&](int i) { return widen(i < count ? from[i] : padding); });
        };
        const Result<SLOTS> result = in_registers(
            pass, team, read(elements), Pass::DY == Per::CHANNEL ? read(dy) : Floats<SLOTS>{},
            Pass::DY == Per::GROUP ? widen(*dy) : 0);
        UNROLL
        for (int i = 0; i < SLOTS; i++) {
            if (Pass::OUTPUT == Per::CHANNEL && i < count)
                elements[i] = narrow<T>(result.elements[i]);
        }
        return result.summary;
    }
};

#define FIXED(T, SIZE, LANES) \
    FOR_EACH_PASS(tiled, fixed##SIZE##_##T, Tiled, T, FixedSize<SIZE, LANES>)
#define ANY(T, SLOTS) FOR_EACH_PASS(tiled, any##SLOTS##_##T, Tiled, T, AnySize<SLOTS>)

// clang-format off
#define KERNELS(T)                                                                  \
    FIXED(T, 3, 1) FIXED(T, 5, 1) FIXED(T, 6, 1) FIXED(T, 7, 1) FIXED(T, 9, 1)      \
    FIXED(T, 10, 1) FIXED(T, 11, 1) FIXED(T, 12, 1) FIXED(T, 13, 1) FIXED(T, 14, 1) \
    FIXED(T, 15, 1) FIXED(T, 50, 4)                                                 \
    ANY(T, 4) ANY(T, 8) ANY(T, 12) ANY(T, 17)
FOR_EACH_FLOAT(KERNELS)
// clang-format on

}  // namespace family
