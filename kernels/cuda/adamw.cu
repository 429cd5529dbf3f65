// AdamW's whole step over the flat buffers. Only the gradients' norm, if they are clipped, must be
// known before it starts.
#include "team.cuh"

namespace adamw {

constexpr u32 RUN = 64;

// Each block writes one part of the sum of the squared gradients.
struct Squares {
    static constexpr u32 THREADS = 1024;
    static constexpr int N = 4;

    const float* gradients;
    float* parts;
    u64 length;

    DEVICE void run() const {
        float sum = 0;
        for (u64 first = thread_in_grid(THREADS) * N; first < length;
             first += u64(gridDim.x) * THREADS * N) {
            const Floats<N> values = load<N>(gradients + first, length - first);
            UNROLL
            for (int i = 0; i < N; i++) sum += values[i] * values[i];
        }
        sum = BlockTeam{{THREADS}}.reduce(sum, Sum{});
        if (threadIdx.x == 0) parts[blockIdx.x] = sum;
    }
};

struct Update {
    static constexpr u32 THREADS = 256;
    static constexpr int N = 4;

    const float *rates, *runs, *gradients, *parts;
    const u32* step;
    float *means, *squares, *parameters;
    bf16* rounded;
    u64 length, last_rate;
    // 0 if the gradients are not clipped.
    u32 part_count;
    float betas[2], log_betas[2], epsilon, clip, least_norm;

    DEVICE float clipping() const {
        if (part_count == 0) return 1;
        const WarpTeam warp{32};
        float sum = 0;
        for (u32 part = warp.lane(); part < part_count; part += 32) sum += parts[part];
        return fminf(1, clip / (sqrtf(warp.reduce(sum, Sum{})) + least_norm));
    }

    DEVICE void run() const {
        const Run<N> run(THREADS, length);
        Floats<N> gradient = run.read(gradients), mean = run.read(means),
                  square = run.read(squares), value = run.read(parameters);
        const float factor = clipping();
        if (run.available <= 0) return;
        const float* own = runs + run.first / RUN * 2;
        const float rate = rates[min(u64(*step), last_rate)] * own[0], decay = own[1];
        const float steps = float(*step) + 1;
        const Floats<2> corrections =
            each<2>([&](int i) { return -1 / expm1f(steps * log_betas[i]); });
        UNROLL
        for (int i = 0; i < N; i++) {
            gradient[i] *= factor;
            mean[i] = betas[0] * mean[i] + (1 - betas[0]) * gradient[i];
            square[i] = betas[1] * square[i] + (1 - betas[1]) * gradient[i] * gradient[i];
            const float root = sqrtf(square[i] * corrections[1]) + epsilon;
            value[i] -= rate * (decay * value[i] + mean[i] * corrections[0] / root);
        }
        run.write(means, mean);
        run.write(squares, square);
        run.write(parameters, value);
        if (rounded) run.write(rounded, value);
    }
};

KERNEL(adamw_squares, Squares)
KERNEL(adamw_update, Update)

}  // namespace adamw
