// The divisor of the logits.
#pragma once

#include "pack.cuh"

constexpr float LOG2_E = 1.44269504f, LN_2 = 0.693147181f;

struct Temperature {
    float value, inverse, log2_e_inverse;

    // exp(x / T) as one instruction after a multiplication. Subtracting a shift before this, not
    // after, keeps large logits exact.
    DEVICE float weight(float x) const { return approximate_exp2(x * log2_e_inverse); }
};

struct TemperatureSource {
    Temperature fixed;
    // Takes the place of `fixed`, unless it is null.
    const float* stored;

    DEVICE Temperature now() const {
        if (!stored) return fixed;
        float value = __ldg(stored);
        // A kernel cannot report an error, so it spoils every result.
        if (!(value >= 1e-30f && value <= 1e30f)) value = not_a_number();
        // One step of Newton's method leaves only the last rounding.
        const float rough = approximate_reciprocal(value);
        const float inverse = fmaf(rough, fmaf(-value, rough, 1), rough);
        return {value, inverse, LOG2_E * inverse};
    }
};
