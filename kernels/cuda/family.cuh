// GSMax and its relatives, forward and backward. Each direction of each member is a pass: a few
// formulas that any of the kernels in family_*.cu can run. All passes are bound by memory, so those
// kernels are ways of bringing whole groups into registers by coalesced 128-bit accesses.
//
// A pass sums one term over each group, and makes a summary of that sum. Its result is either the
// summary, or an element for each channel.
#pragma once

#include "team.cuh"
#include "temperature.cuh"

namespace family {

// How many values a tensor has.
enum class Per { NOTHING, CHANNEL, GROUP };

template <class T>
struct Tensors {
    // The logits or, for a Summing pass, the saved result.
    const T* x;
    const T* dy;
    T* output;
    TemperatureSource temperature;
};

// The terms are the weights of the logits, after a shift by the largest. A NaN, or +inf less
// itself, reaches the whole group through their sum.
template <bool HAS_GROUND, Per DY_, Per OUTPUT_>
struct Weighing {
    static constexpr bool WEIGHS = true;
    static constexpr Per DY = DY_, OUTPUT = OUTPUT_;

    Temperature temperature;

    // The ground state's logit, or else what keeps a group of nothing but -inf from turning NaN.
    DEVICE static float least_shift() { return HAS_GROUND ? 0 : -3.40282347e38f; }
    // Stands in for the elements that a thread lacks.
    DEVICE static float padding() { return -infinity(); }

    DEVICE float term(float shifted, float) const { return temperature.weight(shifted); }
    DEVICE float element(float, float weight, float factor) const { return weight * factor; }
};

struct GsmaxForward : Weighing<true, Per::NOTHING, Per::CHANNEL> {
    DEVICE float summary(float shift, float sum, float) const {
        return approximate_reciprocal(sum + temperature.weight(-shift));
    }
};

struct LogGsmaxForward : Weighing<true, Per::NOTHING, Per::CHANNEL> {
    // The approximation may dip below zero just above 1, and a NaN must survive the clamp.
    DEVICE float summary(float shift, float sum, float) const {
        const float log2_total = approximate_log2(sum + temperature.weight(-shift));
        return log2_total < 0 ? 0 : log2_total * LN_2;
    }
    DEVICE float element(float shifted, float, float log_total) const {
        return fmaf(shifted, temperature.inverse, -log_total);
    }
};

struct GroundForward : Weighing<true, Per::NOTHING, Per::GROUP> {
    DEVICE float summary(float shift, float sum, float) const {
        const float ground = temperature.weight(-shift);
        return ground * approximate_reciprocal(sum + ground);
    }
};

struct GroundBackward : Weighing<true, Per::GROUP, Per::CHANNEL> {
    DEVICE float summary(float shift, float sum, float dy) const {
        const float ground = temperature.weight(-shift),
                    share = approximate_reciprocal(sum + ground);
        return -dy * temperature.inverse * (ground * share * share);
    }
};

struct LogOddsForward : Weighing<false, Per::NOTHING, Per::GROUP> {
    DEVICE float summary(float shift, float sum, float) const {
        return fmaf(approximate_log2(sum) * LN_2, temperature.value, shift);
    }
};

struct LogOddsBackward : Weighing<false, Per::GROUP, Per::CHANNEL> {
    DEVICE float summary(float, float sum, float dy) const {
        return sum == 0 ? 0 : dy * approximate_reciprocal(sum);
    }
};

// The gradients that start from a saved result: (term[i] - chance[i] Σ term[k]) / T.
struct Summing {
    static constexpr bool WEIGHS = false;
    static constexpr Per DY = Per::CHANNEL, OUTPUT = Per::CHANNEL;

    Temperature temperature;

    DEVICE static float least_shift() { return 0; }
    DEVICE static float padding() { return 0; }

    DEVICE float summary(float, float sum, float) const { return sum; }
    DEVICE float gradient(float chance, float term, float sum) const {
        return fmaf(-chance, sum, term) * temperature.inverse;
    }
};

struct GsmaxBackward : Summing {
    DEVICE float term(float y, float dy) const { return y * dy; }
    DEVICE float element(float y, float term, float sum) const { return gradient(y, term, sum); }
};

struct LogGsmaxBackward : Summing {
    DEVICE float term(float, float dy) const { return dy; }
    DEVICE float element(float y, float dy, float sum) const {
        return gradient(approximate_exp2(y * LOG2_E), dy, sum);
    }
};

template <class Pass, class T>
DEVICE Pass pass_of(const Tensors<T>& tensors) {
    Pass pass;
    pass.temperature = tensors.temperature.now();
    return pass;
}

// A group's result. A kernel uses only the part that its pass puts out.
template <int N>
struct Result {
    float summary;
    Floats<N> elements;
};

// Runs a pass on a group that a team holds in registers.
template <class Pass, class Team, int N>
DEVICE Result<N> in_registers(Pass pass, Team team, const Floats<N>& x, const Floats<N>& dy,
                              float group_dy) {
    float shift = Pass::least_shift();
    if constexpr (Pass::WEIGHS) {
        UNROLL
        for (int i = 0; i < N; i++) shift = fmaxf(shift, x[i]);
        shift = team.reduce(shift, Max{});
    }
    const Floats<N> terms = each<N>([&](int i) { return pass.term(x[i] - shift, dy[i]); });
    float sum = terms[0];
    UNROLL
    for (int i = 1; i < N; i++) sum += terms[i];
    const float summary = pass.summary(shift, team.reduce(sum, Sum{}), group_dy);
    return {summary, each<N>([&](int i) { return pass.element(x[i] - shift, terms[i], summary); })};
}

// A sum of terms that come one by one. It is rescaled whenever its shift rises.
template <class Pass>
struct RunningSum {
    float shift = Pass::least_shift(), sum = 0;
    // As in Kahan's sum, since one thread may add up a whole group, however large.
    float excess = 0;

    template <int N>
    DEVICE void add(Pass pass, const Floats<N>& x, const Floats<N>& dy) {
        if constexpr (Pass::WEIGHS) {
            const float old_shift = shift;
            UNROLL
            for (int i = 0; i < N; i++) shift = fmaxf(shift, x[i]);
            const float factor = pass.temperature.weight(old_shift - shift);
            sum *= factor, excess *= factor;
        }
        float due = -excess;
        UNROLL
        for (int i = 0; i < N; i++) due += pass.term(x[i] - shift, dy[i]);
        const float next = sum + due;
        excess = (next - sum) - due;
        sum = next;
    }
};

// A channel's result, when its term was not kept.
template <class Pass>
DEVICE float element_again(Pass pass, float shifted, float dy, float summary) {
    return pass.element(shifted, pass.term(shifted, dy), summary);
}

}  // namespace family

// Declares a kernel for each pass, such as family_direct_ground_forward_4_f32 for the `kind` direct
// and the `suffix` 4_f32.
#define PASS(kind, name, suffix, Kernel, T, Pass, ...) \
    KERNEL(family_##kind##_##name##_##suffix, Kernel<T, Pass, ##__VA_ARGS__>)
#define FOR_EACH_PASS(kind, suffix, Kernel, T, ...)                                    \
    PASS(kind, gsmax_forward, suffix, Kernel, T, GsmaxForward, ##__VA_ARGS__)          \
    PASS(kind, gsmax_backward, suffix, Kernel, T, GsmaxBackward, ##__VA_ARGS__)        \
    PASS(kind, log_gsmax_forward, suffix, Kernel, T, LogGsmaxForward, ##__VA_ARGS__)   \
    PASS(kind, log_gsmax_backward, suffix, Kernel, T, LogGsmaxBackward, ##__VA_ARGS__) \
    PASS(kind, ground_forward, suffix, Kernel, T, GroundForward, ##__VA_ARGS__)        \
    PASS(kind, ground_backward, suffix, Kernel, T, GroundBackward, ##__VA_ARGS__)      \
    PASS(kind, log_odds_forward, suffix, Kernel, T, LogOddsForward, ##__VA_ARGS__)     \
    PASS(kind, log_odds_backward, suffix, Kernel, T, LogOddsBackward, ##__VA_ARGS__)
