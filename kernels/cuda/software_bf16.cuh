// Rounding to bf16 where there is no instruction for it: before Ampere, and in the emulator.
#pragma once

DEVICE u32 narrow_pair(bf16, float low, float high) {
    const auto round = [](float x) {
        const u32 bits = __float_as_uint(x);
        return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    };
    return round(low) | round(high) << 16;
}
