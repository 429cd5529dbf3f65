// What follows the product in a linear layer.
#pragma once

#include "divisor.cuh"
#include "gelu.cuh"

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
