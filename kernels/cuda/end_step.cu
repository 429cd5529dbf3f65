// Notes the step's mean loss and advances the step counter.
#include "team.cuh"

namespace end_step {

struct Update {
    static constexpr u32 THREADS = 128;

    const float* losses;
    float* history;
    u32* step;
    u64 history_length;
    u32 rows;

    DEVICE void run() const {
        float sum = 0;
        for (u32 row = threadIdx.x; row < rows; row += THREADS) sum += losses[row];
        sum = BlockTeam{{THREADS}}.reduce(sum, Sum{});
        if (threadIdx.x > 0) return;
        if (*step < history_length) history[*step] = sum / rows;
        *step += 1;
    }
};

KERNEL(end_step_update, Update)

}  // namespace end_step
