// What follows the product in a linear layer.
#pragma once

#include "divisor.cuh"

enum class Epilogue { NOTHING, GELU, ADD };

template <class T>
struct Ending {
    const float* bias;
    const T* addend;
    Divisor addend_rows;

    // The addend's rows repeat.
    DEVICE const T* addend_row(u32 row, u32 outputs) const {
        return addend + addend_rows.divide(row).remainder * outputs;
    }
};

// x Φ(x), as max(x, 0) - |x| Φ(-|x|). The logarithm of that tail is nearly a parabola, so one
// exponential and no division give it within 6e-7. A NaN passes through.
DEVICE float gelu(float x) {
    const float t = fabsf(x);
    const float far = (-0.00048809647f * t + 0.007198686f) * t - 0.052146565f;
    const float log2_tail = ((far * t - 0.4595959f) * t - 1.1510005f) * t - 1;
    return fmaxf(x, 0) - t * approximate_exp2(log2_tail);
}
