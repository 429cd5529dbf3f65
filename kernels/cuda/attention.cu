// Self-attention within each sequence. The scores never reach memory: a query keeps the largest
// score so far, and scales down what it has summed when a larger one comes.
#include "distances.cuh"
#include "fragment.cuh"
#include "team.cuh"

namespace attention {

// A block takes a run of one sequence's queries, in one head.
template <class T>
struct Heads {
    const T* qkv;
    T* y;
    const u32* starts;
    Divisor runs, count;
    u32 depth;
    // Turns a product of a query and a key into a power of two.
    float scale;
    Distances distances;

    struct Job {
        // The first token's query and result. Its key and value follow at `width` and twice that.
        const T* tokens;
        T* y;
        u32 width, length, run, head;
    };

    DEVICE Job job() const {
        const auto [rest, run] = runs.divide(blockIdx.x);
        const auto [sequence, head] = count.divide(rest);
        const u32 start = starts[sequence], width = count.value * depth;
        return {qkv + start * 3 * width + head * depth,
                y + start * width + head * depth,
                width,
                starts[sequence + 1] - start,
                run,
                head};
    }
};

// For any dtype, depth and alignment: a warp for each query, and no tensor cores.
template <class T>
struct Plain {
    static constexpr u32 THREADS = 128;
    static constexpr int N = 4;

    Heads<T> heads;

    DEVICE void run() const {
        const auto [tokens, y, width, length, run, head] = heads.job();
        const WarpTeam warp{32};
        const u32 query = warp.of(run * THREADS + threadIdx.x), channel = warp.lane() * N;
        const int available = heads.depth - channel;
        if (query >= length) return;
        const Floats<N> q = load<N>(tokens + query * 3 * width + channel, available);
        Floats<N> sums = {};
        float top = -infinity(), total = 0;
        NO_UNROLL
        for (u32 key = 0; key < length; key++) {
            const T* other = tokens + key * 3 * width + channel;
            const Floats<N> k = load<N>(other + width, available);
            const Floats<N> v = load<N>(other + 2 * width, available);
            float score = warp.reduce(q[0] * k[0] + q[1] * k[1] + q[2] * k[2] + q[3] * k[3], Sum{});
            if (heads.distances.bias) score += heads.distances.of(head, query, key);
            const float next = fmaxf(top, score),
                        kept = approximate_exp2((top - next) * heads.scale);
            const float weight = approximate_exp2((score - next) * heads.scale);
            top = next;
            total = total * kept + weight;
            sums = each<N>([&](int i) { return sums[i] * kept + weight * v[i]; });
        }
        store(y + query * width + channel, available,
              each<N>([&](int i) { return sums[i] / total; }));
    }
};

// For 16-bit heads of a usual depth, on the tensor cores. A warp has two strips of 16 queries, so
// that each key that it reads from shared memory is used twice. Three warps and a last step of 16
// keys waste little on the 257 tokens of a picture, or on the dozen of a short text.
template <class T, u32 DEPTH, bool BIASED>
struct Tiled {
    static constexpr u32 THREADS = 96, STRIPS = 2, QUERIES = THREADS / 32 * STRIPS * 16, KEYS = 64;
    using Job = typename Heads<T>::Job;

    Heads<T> heads;

    // The spare elements put eight rows in different banks.
    struct alignas(16) Tile {
        T keys[KEYS][DEPTH + 8], values[KEYS][DEPTH + 8];
    };
    struct Tiles {
        Tile at[2];
    };

    // A thread's share of 16 queries. It has two rows, and the totals of its own columns.
    struct Strip {
        u32 queries[DEPTH / 16][4];
        float sums[DEPTH / 8][4], tops[2], totals[2];
    };

    // The head, the first query and the first key of a step.
    struct Corner {
        u32 head, query, key;
    };

    DEVICE void run() const {
        const Job job = heads.job();
        if (job.run * QUERIES >= job.length) return;
        const u32 first = job.run * QUERIES + threadIdx.x / 32 * STRIPS * 16;
        Tiles& tiles = block_shared<Tiles>();
        fetch(job, 0, tiles.at[0]);
        Strip strips[STRIPS];
        UNROLL
        for (u32 s = 0; s < STRIPS; s++) strips[s] = start(job, first + 16 * s);
        NO_UNROLL
        for (u32 key = 0; key < job.length; key += KEYS) {
            wait_for_copies();
            sync_block();
            const u32 left = job.length - key, turn = key / KEYS % 2;
            if (left > KEYS) fetch(job, key + KEYS, tiles.at[1 - turn]);
            if (first >= job.length) continue;
            // A whole tile's biases would not fit in the registers.
            if (left >= KEYS && !BIASED) {
                step<KEYS>(strips, tiles.at[turn], 0, KEYS, {job.head, first, key});
                continue;
            }
            NO_UNROLL
            for (u32 row = 0; row < (BIASED ? min(left, KEYS) : left); row += 16)
                step<16>(strips, tiles.at[turn], row, left - row, {job.head, first, key + row});
        }
        UNROLL
        for (u32 s = 0; s < STRIPS; s++) write(job, first + 16 * s, strips[s]);
    }

    // The last token stands in for those past the end, which get no weight.
    DEVICE static void fetch(const Job& job, u32 first, Tile& tile) {
        constexpr u32 PACKS = DEPTH / 8;
        const u32 rows = min(KEYS, (job.length - first + 15) / 16 * 16),
                  column = threadIdx.x % PACKS * 8;
        NO_UNROLL
        for (u32 row = threadIdx.x / PACKS; row < rows; row += THREADS / PACKS) {
            const T* token = job.tokens + min(first + row, job.length - 1) * 3 * job.width + column;
            copy_async(&tile.keys[row][column], token + job.width);
            copy_async(&tile.values[row][column], token + 2 * job.width);
        }
    }

    DEVICE static Strip start(const Job& job, u32 first) {
        Strip strip = {{}, {}, {-infinity(), -infinity()}, {}};
        UNROLL
        for (u32 half = 0; half < 2; half++) {
            const u32 query = min(first + 8 * half + threadIdx.x % 32 / 4, job.length - 1);
            const T* from = job.tokens + query * 3 * job.width + threadIdx.x % 4 * 2;
            UNROLL
            for (u32 octet = 0; octet < DEPTH / 8; octet++) {
                strip.queries[octet / 2][octet % 2 * 2 + half] =
                    load_pack<2>(from + 8 * octet).words[0];
            }
        }
        return strip;
    }

    // Attends to COUNT keys from `row` on, of which only `real` exist.
    template <u32 COUNT>
    DEVICE void step(Strip (&strips)[STRIPS], const Tile& tile, u32 row, u32 real,
                     Corner corner) const {
        const u32 lane = threadIdx.x % 32;
        float scores[STRIPS][COUNT / 8][4] = {};
        u32 pairs[4];
        UNROLL
        for (u32 i = 0; i < DEPTH / 16 * (COUNT / 16); i++) {
            const u32 d = i / (COUNT / 16), k = i % (COUNT / 16);
            load_matrices<false>(
                pairs, &tile.keys[row + 16 * k + lane / 16 * 8 + lane % 8][16 * d + (lane & 8)]);
            UNROLL
            for (u32 j = 0; j < 2 * STRIPS; j++) {
                add_product(T{}, scores[j / 2][2 * k + j % 2], strips[j / 2].queries[d],
                            pairs + j % 2 * 2);
            }
        }
        if constexpr (BIASED) {
            UNROLL
            for (u32 i = 0; i < STRIPS * COUNT / 2; i++) {
                const u32 strip = i / (COUNT / 2), octet = i % (COUNT / 2) / 4;
                scores[strip][octet][i % 4] += heads.distances.of(
                    corner.head, corner.query + 16 * strip + i % 4 / 2 * 8 + lane / 4,
                    corner.key + 8 * octet + lane % 4 * 2 + i % 2);
            }
        }
        u32 weights[STRIPS][COUNT / 16][4];
        UNROLL
        for (u32 j = 0; j < 2 * STRIPS; j++)
            weigh<COUNT>(strips[j / 2], j % 2, scores[j / 2], real, weights[j / 2]);
        UNROLL
        for (u32 i = 0; i < COUNT / 16 * (DEPTH / 16); i++) {
            const u32 k = i / (DEPTH / 16), d = i % (DEPTH / 16);
            load_matrices<true>(pairs,
                                &tile.values[row + 16 * k + lane % 16][16 * d + lane / 16 * 8]);
            UNROLL
            for (u32 j = 0; j < 2 * STRIPS; j++) {
                add_product(T{}, strips[j / 2].sums[2 * d + j % 2], weights[j / 2][k],
                            pairs + j % 2 * 2);
            }
        }
    }

    // Turns the scores of one of a thread's rows into the left operand of the next product.
    template <u32 COUNT>
    DEVICE void weigh(Strip& strip, u32 half, const float (&scores)[COUNT / 8][4], u32 real,
                      u32 (&weights)[COUNT / 16][4]) const {
        const Floats<COUNT / 4> own = each<COUNT / 4>([&](int i) {
            const bool exists = COUNT == KEYS || i / 2 * 8 + threadIdx.x % 4 * 2 + i % 2 < real;
            return exists ? scores[i / 2][2 * half + i % 2] : -infinity();
        });
        float top = strip.tops[half];
        UNROLL
        for (u32 i = 0; i < COUNT / 4; i++) top = fmaxf(top, own[i]);
        top = WarpTeam{4}.reduce(top, Max{});
        const float shift = -top * heads.scale;
        const float kept = approximate_exp2((strip.tops[half] - top) * heads.scale);
        strip.tops[half] = top;
        strip.totals[half] *= kept;
        UNROLL
        for (u32 i = 0; i < DEPTH / 4; i++) strip.sums[i / 2][2 * half + i % 2] *= kept;
        UNROLL
        for (u32 octet = 0; octet < COUNT / 8; octet++) {
            const float low = approximate_exp2(own[2 * octet] * heads.scale + shift);
            const float high = approximate_exp2(own[2 * octet + 1] * heads.scale + shift);
            strip.totals[half] += low + high;
            weights[octet / 2][octet % 2 * 2 + half] = narrow_pair(T{}, low, high);
        }
    }

    DEVICE static void write(const Job& job, u32 first, const Strip& strip) {
        if (first >= job.length) return;
        UNROLL
        for (u32 half = 0; half < 2; half++) {
            const u32 query = first + 8 * half + threadIdx.x % 32 / 4;
            const float share =
                approximate_reciprocal(WarpTeam{4}.reduce(strip.totals[half], Sum{}));
            UNROLL
            for (u32 octet = 0; octet < DEPTH / 8; octet += 4) {
                Pack<T, 8> pack = Pack<T, 8>::of(each<8>(
                    [&](int i) { return strip.sums[octet + i / 2][2 * half + i % 2] * share; }));
                transpose_among_four_lanes(pack.words);
                if (query < job.length)
                    store_words(job.y + query * job.width + 8 * (octet + threadIdx.x % 4),
                                pack.words);
            }
        }
    }
};

#define KERNELS(T) KERNEL(attention_plain_##T, Plain<T>)
FOR_EACH_FLOAT(KERNELS)
#if __CUDA_ARCH__ >= 800
#define TILED(T)                                  \
    KERNEL(attention_32_##T, Tiled<T, 32, false>) \
    KERNEL(attention_64_##T, Tiled<T, 64, false>) \
    KERNEL(attention_64_biased_##T, Tiled<T, 64, true>)
TILED(f16)
TILED(bf16)
#endif

}  // namespace attention
