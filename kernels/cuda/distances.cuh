// The bias that attention adds to a score, by how far its key lies from its query.
#pragma once

#include "divisor.cuh"

struct Distances {
    // Null if there is none.
    const float* bias;
    // A head has so many values on either side of its middle one.
    u32 reach;
    // Turns a bias into the units of a product of a query and a key.
    float root;

    DEVICE float of(u32 head, u32 query, u32 key) const {
        const u32 at = min(max(query + reach, key) - key, 2 * reach);
        return root * bias[head * (2 * reach + 1) + at];
    }
};
