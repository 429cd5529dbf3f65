// The Gaussian error linear unit, x Φ(x), where Φ is the normal distribution.
#pragma once

#include <hardware.cuh>

// Φ(-t). Its logarithm is nearly a parabola, so it takes one exponential and no division.
DEVICE float normal_tail(float t) {
    const float far = (-0.00048809647f * t + 0.007198686f) * t - 0.052146565f;
    return approximate_exp2(((far * t - 0.4595959f) * t - 1.1510005f) * t - 1);
}

// Within 6e-7. A NaN passes through.
DEVICE float gelu(float x) {
    const float t = fabsf(x);
    return fmaxf(x, 0) - t * normal_tail(t);
}

DEVICE float gelu_slope(float x) {
    constexpr float PEAK_DENSITY = 0.3989423f, HALF_LOG2_E = 0.7213475f;
    const float t = fabsf(x);
    const float below_zero =
        normal_tail(t) - t * PEAK_DENSITY * approximate_exp2(-HALF_LOG2_E * t * t);
    return x < 0 ? below_zero : 1 - below_zero;
}

// Some networks have a hyperbolic tangent in the place of Φ. Doubled like this, its terms are those
// of a logistic function.
constexpr float TANH_LINEAR = 1.5957691f, TANH_CUBIC = 0.071354816f;

DEVICE float tanh_tail(float t) {
    return approximate_reciprocal(
        1 + approximate_exp2(1.442695f * t * (TANH_LINEAR + TANH_CUBIC * t * t)));
}

DEVICE float tanh_gelu(float x) {
    const float t = fabsf(x);
    return fmaxf(x, 0) - t * tanh_tail(t);
}

DEVICE float tanh_gelu_slope(float x) {
    const float t = fabsf(x), tail = tanh_tail(t);
    const float below_zero = tail - t * tail * (1 - tail) * (TANH_LINEAR + 3 * TANH_CUBIC * t * t);
    return x < 0 ? below_zero : 1 - below_zero;
}
