// The element types, under their Rust names. The 16-bit floats are storage only.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;
using f32 = float;

struct f16 {
    u16 bits;
};

struct bf16 {
    u16 bits;
};

template <class T>
constexpr bool IS_BF16 = false;
template <>
inline constexpr bool IS_BF16<bf16> = true;

// Expands KERNELS(T) for each floating-point type.
#define FOR_EACH_FLOAT(KERNELS) KERNELS(f32) KERNELS(f16) KERNELS(bf16)
