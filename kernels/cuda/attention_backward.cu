// The gradient of self-attention, in three passes that each compute the scores again. So nothing is
// kept from the forward pass, and every sum has one owner and a fixed order.
#include "distances.cuh"
#include "fragment.cuh"
#include "team.cuh"

namespace attention_backward {

// In the first two a token's query meets every key, and in the last its key meets every query.
enum class Pass { SOFTMAX, QUERIES, KEYS };

// What the first pass learns of a query: its largest score, the reciprocal of its weights' sum, and
// the mean gradient of its weights.
struct alignas(16) Softmax {
    float top, share, mean, unused;
};

// Gathers a Softmax from scores that come in any order.
struct Tally {
    float top = -infinity(), total = 0, weighted = 0;

    DEVICE void raise(float score, float scale) {
        const float next = fmaxf(top, score), kept = approximate_exp2((top - next) * scale);
        top = next, total *= kept, weighted *= kept;
    }

    DEVICE void add(float score, float dweight, float scale) {
        const float weight = approximate_exp2((score - top) * scale);
        total += weight, weighted += weight * dweight;
    }

    DEVICE Softmax result() const { return {top, 1 / total, weighted / total, 0}; }
};

// A block takes a run of one sequence's tokens, in one head.
template <class T>
struct Heads {
    const T *qkv, *dy;
    T* dqkv;
    Softmax* softmaxes;
    const u32* starts;
    Divisor runs, count;
    u32 depth;
    // These turn a product of a query and a key into a score, and into a power of two.
    float inverse_root, scale;
    Distances distances;

    struct Job {
        // The first token's. Its key and value follow its query at `width` and twice that.
        const T *tokens, *dy;
        T* results;
        Softmax* softmaxes;
        u32 width, length, run, head;

        // A token's query and its result's gradient, or its key and its value.
        template <bool AS_KEY>
        DEVICE const T* operand(u32 token, u32 which) const {
            if constexpr (AS_KEY) return tokens + (3 * token + 1 + which) * width;
            else return which == 0 ? tokens + 3 * token * width : dy + token * width;
        }
    };

    DEVICE Job job() const {
        const auto [rest, run] = runs.divide(blockIdx.x);
        const auto [sequence, head] = count.divide(rest);
        const u32 start = starts[sequence], length = starts[sequence + 1] - start,
                  width = count.value * depth;
        const u32 first = start * 3 * width + head * depth;
        return {qkv + first,  dy + start * width + head * depth,
                dqkv + first, softmaxes + start * count.value + head * length,
                width,        length,
                run,          head};
    }

    template <bool AS_KEY>
    DEVICE float bias(const Job& job, u32 token, u32 other) const {
        if (!distances.bias) return 0;
        return distances.of(job.head, AS_KEY ? other : token, AS_KEY ? token : other);
    }

    DEVICE float weight(float score, const Softmax& softmax) const {
        return approximate_exp2((score - softmax.top) * scale) * softmax.share;
    }
};

// For any dtype, depth and alignment: a warp for each token, and no tensor cores.
template <class T, Pass PASS>
struct Plain {
    static constexpr u32 THREADS = 128;
    static constexpr int N = 4;
    static constexpr bool IS_KEY = PASS == Pass::KEYS;

    Heads<T> heads;

    DEVICE void run() const {
        const auto job = heads.job();
        const WarpTeam warp{32};
        const u32 token = warp.of(job.run * THREADS + threadIdx.x), channel = warp.lane() * N;
        const int available = heads.depth - channel;
        if (token >= job.length) return;
        const auto read = [&](const T* row) { return load<N>(row + channel, available); };
        const auto dot = [&](const Floats<N>& a, const Floats<N>& b) {
            return warp.reduce(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3], Sum{});
        };
        const Floats<N> own[2] = {read(job.template operand<IS_KEY>(token, 0)),
                                  read(job.template operand<IS_KEY>(token, 1))};
        Floats<N> sums[2] = {};
        Tally tally;
        NO_UNROLL
        for (u32 other = 0; other < job.length; other++) {
            const Floats<N> theirs[2] = {read(job.template operand<!IS_KEY>(other, 0)),
                                         read(job.template operand<!IS_KEY>(other, 1))};
            const float score =
                dot(own[0], theirs[0]) + heads.template bias<IS_KEY>(job, token, other);
            const float dweight = dot(own[1], theirs[1]);
            if constexpr (PASS == Pass::SOFTMAX) {
                tally.raise(score, heads.scale);
                tally.add(score, dweight, heads.scale);
            } else {
                const Softmax softmax = job.softmaxes[IS_KEY ? other : token];
                const float weight = heads.weight(score, softmax);
                const float dscore = weight * (dweight - softmax.mean) * heads.inverse_root;
                sums[0] = each<N>([&](int i) { return sums[0][i] + dscore * theirs[0][i]; });
                sums[1] = each<N>([&](int i) { return sums[1][i] + weight * theirs[1][i]; });
            }
        }
        T* results = job.results + 3 * token * job.width + channel;
        if constexpr (PASS == Pass::SOFTMAX) {
            if (warp.lane() == 0) job.softmaxes[token] = tally.result();
        } else if constexpr (PASS == Pass::QUERIES) {
            store(results, available, sums[0]);
        } else {
            store(results + job.width, available, sums[0]);
            store(results + 2 * job.width, available, sums[1]);
        }
    }
};

// For 16-bit heads of a usual depth, on the tensor cores. A warp holds a strip of 16 tokens in its
// registers, while the others pass through shared memory.
template <class T, u32 DEPTH, Pass PASS>
struct Tiled {
    static constexpr u32 THREADS = 96, TOKENS = THREADS / 32 * 16, OTHERS = 48;
    static constexpr bool IS_KEY = PASS == Pass::KEYS;
    using Job = typename Heads<T>::Job;

    Heads<T> heads;

    // The spare elements put eight rows in different banks.
    struct alignas(16) Tile {
        T operands[2][OTHERS][DEPTH + 8];
        Softmax softmaxes[OTHERS];
    };
    struct Tiles {
        Tile at[2];
    };

    // A thread's share of 16 tokens: two rows, and two columns out of every eight.
    struct Strip {
        u32 operands[2][DEPTH / 16][4];
        float sums[2][DEPTH / 8][4];
        Softmax softmaxes[2];
        Tally tallies[2];
    };

    DEVICE void run() const {
        const Job job = heads.job();
        if (job.run * TOKENS >= job.length) return;
        const u32 first = job.run * TOKENS + threadIdx.x / 32 * 16;
        Tiles& tiles = block_shared<Tiles>();
        fetch(job, 0, tiles.at[0]);
        Strip strip = start(job, first);
        NO_UNROLL
        for (u32 other = 0; other < job.length; other += OTHERS) {
            wait_for_copies();
            sync_block();
            const u32 left = job.length - other, turn = other / OTHERS % 2;
            if (left > OTHERS) fetch(job, other + OTHERS, tiles.at[1 - turn]);
            if (first >= job.length) continue;
            NO_UNROLL
            for (u32 row = 0; row < min(left, OTHERS); row += 16)
                step(strip, tiles.at[turn], row, left - row, [&](u32 own, u32 theirs) {
                    return heads.template bias<IS_KEY>(job, first + own, other + row + theirs);
                });
        }
        if (first < job.length) write(job, first, strip);
    }

    // The last token stands in for those past the end, which get no weight.
    DEVICE static void fetch(const Job& job, u32 first, Tile& tile) {
        constexpr u32 PACKS = DEPTH / 8;
        const u32 rows = min(OTHERS, (job.length - first + 15) / 16 * 16),
                  column = threadIdx.x % PACKS * 8;
        NO_UNROLL
        for (u32 row = threadIdx.x / PACKS; row < rows; row += THREADS / PACKS) {
            const u32 token = min(first + row, job.length - 1);
            UNROLL
            for (u32 which = 0; which < 2; which++)
                copy_async(&tile.operands[which][row][column],
                           job.template operand<!IS_KEY>(token, which) + column);
            if (IS_KEY && column == 0) copy_async(&tile.softmaxes[row], job.softmaxes + token);
        }
    }

    DEVICE static Strip start(const Job& job, u32 first) {
        Strip strip = {};
        UNROLL
        for (u32 half = 0; half < 2; half++) {
            const u32 token = min(first + 8 * half + threadIdx.x % 32 / 4, job.length - 1);
            if constexpr (PASS == Pass::QUERIES) strip.softmaxes[half] = job.softmaxes[token];
            UNROLL
            for (u32 i = 0; i < 2 * DEPTH / 8; i++) {
                const u32 which = i % 2, octet = i / 2;
                const T* from = job.template operand<IS_KEY>(token, which) + threadIdx.x % 4 * 2;
                strip.operands[which][octet / 2][octet % 2 * 2 + half] =
                    load_pack<2>(from + 8 * octet).words[0];
            }
        }
        return strip;
    }

    // Meets the 16 tokens from `row` on, of which only `real` exist.
    template <class Bias>
    DEVICE void step(Strip& strip, const Tile& tile, u32 row, u32 real, Bias bias) const {
        const u32 lane = threadIdx.x % 32;
        // The scores, and the gradients of their weights.
        float products[2][2][4] = {};
        u32 pairs[4];
        UNROLL
        for (u32 i = 0; i < 2 * DEPTH / 16; i++) {
            const u32 which = i % 2, d = i / 2;
            load_matrices<false>(
                pairs, &tile.operands[which][row + lane / 16 * 8 + lane % 8][16 * d + (lane & 8)]);
            add_product(T{}, products[which][0], strip.operands[which][d], pairs);
            add_product(T{}, products[which][1], strip.operands[which][d], pairs + 2);
        }
        // The gradients of the scores, and the weights.
        u32 factors[2][4];
        UNROLL
        for (u32 half = 0; half < 2; half++) {
            const auto column = [&](int i) { return i / 2 * 8 + lane % 4 * 2 + i % 2; };
            const Floats<4> scores = each<4>([&](int i) {
                const float score =
                    products[0][i / 2][2 * half + i % 2] + bias(8 * half + lane / 4, column(i));
                return column(i) < real ? score : -infinity();
            });
            const Floats<4> dweights =
                each<4>([&](int i) { return products[1][i / 2][2 * half + i % 2]; });
            if constexpr (PASS == Pass::SOFTMAX) {
                const float top = fmaxf(fmaxf(scores[0], scores[1]), fmaxf(scores[2], scores[3]));
                strip.tallies[half].raise(WarpTeam{4}.reduce(top, Max{}), heads.scale);
                UNROLL
                for (int i = 0; i < 4; i++)
                    strip.tallies[half].add(scores[i], dweights[i], heads.scale);
            } else {
                Floats<4> weights, dscores;
                UNROLL
                for (int i = 0; i < 4; i++) {
                    Softmax softmax = strip.softmaxes[half];
                    if constexpr (IS_KEY) softmax = tile.softmaxes[row + column(i)];
                    weights[i] = heads.weight(scores[i], softmax);
                    dscores[i] = weights[i] * (dweights[i] - softmax.mean) * heads.inverse_root;
                }
                UNROLL
                for (int octet = 0; octet < 2; octet++) {
                    factors[0][2 * octet + half] =
                        narrow_pair(T{}, dscores[2 * octet], dscores[2 * octet + 1]);
                    factors[1][2 * octet + half] =
                        narrow_pair(T{}, weights[2 * octet], weights[2 * octet + 1]);
                }
            }
        }
        if constexpr (PASS != Pass::SOFTMAX) {
            UNROLL
            for (u32 i = 0; i < (IS_KEY ? 2 : 1) * DEPTH / 16; i++) {
                const u32 which = i / (DEPTH / 16), d = i % (DEPTH / 16);
                load_matrices<true>(pairs,
                                    &tile.operands[which][row + lane % 16][16 * d + lane / 16 * 8]);
                add_product(T{}, strip.sums[which][2 * d], factors[which], pairs);
                add_product(T{}, strip.sums[which][2 * d + 1], factors[which], pairs + 2);
            }
        }
    }

    DEVICE static void write(const Job& job, u32 first, const Strip& strip) {
        UNROLL
        for (u32 half = 0; half < 2; half++) {
            const u32 token = first + 8 * half + threadIdx.x % 32 / 4;
            if constexpr (PASS == Pass::SOFTMAX) {
                Tally tally = strip.tallies[half];
                tally.total = WarpTeam{4}.reduce(tally.total, Sum{});
                tally.weighted = WarpTeam{4}.reduce(tally.weighted, Sum{});
                if (token < job.length && threadIdx.x % 4 == 0)
                    job.softmaxes[token] = tally.result();
            } else {
                UNROLL
                for (u32 part = 0; part < (IS_KEY ? 2 : 1) * DEPTH / 32; part++) {
                    const u32 which = part / (DEPTH / 32), octet = part % (DEPTH / 32) * 4;
                    Pack<T, 8> pack = Pack<T, 8>::of(each<8>(
                        [&](int i) { return strip.sums[which][octet + i / 2][2 * half + i % 2]; }));
                    transpose_among_four_lanes(pack.words);
                    if (token >= job.length) continue;
                    T* row = job.results + (3 * token + IS_KEY + which) * job.width;
                    store_words(row + 8 * (octet + threadIdx.x % 4), pack.words);
                }
            }
        }
    }
};

#define KERNELS(T)                                                        \
    KERNEL(attention_backward_plain_softmax_##T, Plain<T, Pass::SOFTMAX>) \
    KERNEL(attention_backward_plain_queries_##T, Plain<T, Pass::QUERIES>) \
    KERNEL(attention_backward_plain_keys_##T, Plain<T, Pass::KEYS>)
FOR_EACH_FLOAT(KERNELS)

#if __CUDA_ARCH__ >= 800
#define TILED(DEPTH)                                                                     \
    KERNEL(attention_backward_##DEPTH##_softmax_bf16, Tiled<bf16, DEPTH, Pass::SOFTMAX>) \
    KERNEL(attention_backward_##DEPTH##_queries_bf16, Tiled<bf16, DEPTH, Pass::QUERIES>) \
    KERNEL(attention_backward_##DEPTH##_keys_bf16, Tiled<bf16, DEPTH, Pass::KEYS>)
TILED(32)
TILED(64)
#endif

}  // namespace attention_backward
