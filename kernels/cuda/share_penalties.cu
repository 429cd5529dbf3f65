// The balance and neighbour terms. They join all rows of a small batch, so one block does them.
#include "pooled.cuh"
#include "rng.cuh"

namespace share_penalties {

constexpr float EPSILON = 1e-8f;

struct Neighbours {
    Rng rng;
    const u32 *step, *items, *table;
    // Null when the term is off.
    float* memory;
    u32 known, nearest, draws;
    float weight;
};

struct Loss {
    static constexpr u32 THREADS = 256;

    Groups groups;
    Neighbours neighbours;
    const float* logits;
    const u32* labels;
    // Null when all neurons are to have the same share.
    const float* target;
    float *losses, *dlogits;
    // Scratch: `largest` shares for each row, and the balance term's slope in each neuron's mean.
    float *shares, *slopes;
    u32 rows;
    float temperature, balance;

    // Calls `visit(row, span of its class, its shares)` for this thread's labelled rows.
    template <class Visit>
    DEVICE void for_each_row(Visit visit) const {
        NO_UNROLL
        for (u32 row = threadIdx.x; row < rows; row += THREADS) {
            if (labels[row] >= groups.count.value) continue;
            visit(row, groups.span(labels[row]), shares + row * groups.largest);
        }
    }

    DEVICE float divergence_from_target() const {
        float divergence = 0;
        const u64 slots = u64(groups.count.value) * groups.largest;
        NO_UNROLL
        for (u64 slot = threadIdx.x; slot < slots; slot += THREADS) {
            const u32 label = slot / groups.largest, i = slot % groups.largest;
            const Span span = groups.span(label);
            if (i >= span.size) continue;
            float mean = 0;
            for (u32 row = 0; row < rows; row++) {
                if (labels[row] == label) mean += shares[row * groups.largest + i];
            }
            mean /= rows;
            const float ratio = target ? mean / target[span.begin + i] : groups.width * mean;
            const float log_ratio = logf(ratio + EPSILON);
            divergence += mean * log_ratio;
            slopes[span.begin + i] = log_ratio + ratio / (ratio + EPSILON);
        }
        return BlockTeam{{THREADS}}.reduce(divergence, Sum{});
    }

    DEVICE static float dot(const float* a, const float* b, u32 size) {
        float sum = 0;
        NO_UNROLL
        for (u32 i = 0; i < size; i++) sum += a[i] * b[i];
        return sum;
    }

    // Adds the gradient of `weight` times the batch's mean of `q · direction`.
    DEVICE void push(u32 row, Span span, const float* q, const float* direction,
                     float weight) const {
        const float expected = dot(q, direction, span.size), scale = weight / (rows * temperature);
        float* to = dlogits + row * groups.width + span.begin;
        NO_UNROLL
        for (u32 i = 0; i < span.size; i++) to[i] += scale * q[i] * (direction[i] - expected);
    }

    DEVICE u32 item_of(u32 row) const { return min(neighbours.items[row], neighbours.known - 1); }

    DEVICE void pull_toward_neighbours(u32 row, Span span, const float* q) const {
        const Rng rng = neighbours.rng.fork(*neighbours.step);
        const u32* nearest = neighbours.table + item_of(row) * neighbours.nearest;
        const float weight = neighbours.weight / neighbours.draws;
        NO_UNROLL
        for (u32 draw = 0; draw < neighbours.draws; draw++) {
            const u32 other = nearest[rng.below(row * neighbours.draws + draw, neighbours.nearest)];
            const float* theirs =
                neighbours.memory + min(other, neighbours.known - 1) * groups.largest;
            const float agreement = dot(q, theirs, span.size) + EPSILON;
            losses[row] -= weight * logf(agreement);
            push(row, span, q, theirs, -weight / agreement);
        }
    }

    DEVICE void run() const {
        for_each_row([&](u32 row, Span span, float* q) {
            const Group<float> group{logits + row * groups.width + span.begin, span.size, {1}};
            const Softmax softmax = group.softmax(temperature);
            group.for_each([&](u32 i, float x) { q[i] = softmax.share(x); });
        });
        sync_block();
        const float divergence = divergence_from_target();
        sync_block();
        for_each_row([&](u32 row, Span span, const float* q) {
            losses[row] += balance * divergence;
            push(row, span, q, slopes + span.begin, balance);
            if (neighbours.memory) pull_toward_neighbours(row, span, q);
        });
        if (!neighbours.memory) return;
        sync_block();
        for_each_row([&](u32 row, Span span, const float* q) {
            float* to = neighbours.memory + item_of(row) * groups.largest;
            NO_UNROLL
            for (u32 i = 0; i < span.size; i++) to[i] = q[i];
        });
    }
};

KERNEL(share_penalties_loss, Loss)

}  // namespace share_penalties
