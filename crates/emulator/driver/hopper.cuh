// Stands in for kernels/cuda/hopper.cuh, after the PTX manual, for 16-bit floats and swizzled
// lines. A box is poison from when it is asked for until it is waited for, and a product reads its
// operands only when it is waited for, so a stage that is read early or freed early shows.
#pragma once

#include <deque>
#include <vector>

#include "hardware.cuh"
#include "tensor_map.h"

template <class Op>
struct WithMaps : Op {
    void run() const { Op::run(this->maps); }
};

#define HOPPER_KERNEL(name, ...) KERNEL(name, WithMaps<__VA_ARGS__>)

inline u32 shared_address(const void* shared) {
    return static_cast<const char*>(shared) - dynamic_shared<char>();
}

// A line has 64 or 128 bytes.
inline u16& swizzled(char* shared, u32 address, u32 line) {
    return *reinterpret_cast<u16*>(shared + (address ^ (address >> 3 & (line - 16))));
}

template <class T>
T& aligned_shared() {
    return *dynamic_shared<T>();
}

inline u32 warpgroup() { return threadIdx.x / 128; }

template <int COUNT>
void give_up_registers() {}

template <int COUNT>
void claim_registers() {}

struct Box {
    const void* barrier;
    u32 address;
    const TensorMap* map;
    int corner[4];

    u32 length() const { return map->box[0] * map->box[1] * map->box[2] * map->box[3]; }

    u32 line() const { return map->box[0] * sizeof(u16); }

    u16 element(u32 index) const {
        u64 bytes = 0;
        for (int axis = 0; axis < 4; index /= map->box[axis++]) {
            const u64 at = i64(corner[axis]) + index % map->box[axis];
            if (at >= map->sizes[axis]) return 0;
            bytes += at * (axis ? map->byte_strides[axis - 1] : sizeof(u16));
        }
        return map->elements[bytes / sizeof(u16)];
    }
};

inline thread_local std::vector<Box> boxes_in_flight;

struct Barrier {
    u8 arrivals, missing, phase;
    int bytes;

    void start(u32 count) { *this = {u8(count), u8(count), 0, 0}; }

    void arrive() {
        machine::require(missing-- > 0, "a barrier has too many arrivals");
        settle();
    }

    void arrive_expecting(u32 more) {
        bytes += more;
        arrive();
    }

    void wait(u32 parity) {
        while (phase == parity && !land_boxes()) machine::wait();
    }

    bool settle() {
        if (missing || bytes) return false;
        missing = arrivals;
        phase ^= 1;
        machine::wake();
        return true;
    }

    bool land_boxes() {
        char* shared = dynamic_shared<char>();
        for (auto box = boxes_in_flight.begin(); box != boxes_in_flight.end();) {
            if (box->barrier != this) {
                ++box;
                continue;
            }
            for (u32 i = 0; i < box->length(); i++) {
                swizzled(shared, box->address + i * sizeof(u16), box->line()) = box->element(i);
            }
            bytes -= box->length() * sizeof(u16);
            box = boxes_in_flight.erase(box);
        }
        return settle();
    }
};

inline void fetch_box(void* shared, Barrier& landed, const TensorMap& map, int a, int b, int c,
                      int d) {
    const Box box{&landed, shared_address(shared), &map, {a, b, c, d}};
    machine::require(box.address % (8 * box.line()) == 0,
                     "a box does not start its swizzle's pattern");
    memset(shared, 0xff, box.length() * sizeof(u16));
    boxes_in_flight.push_back(box);
    machine::wake();
}

// A matrix descriptor, and whether its operand is transposed.
struct Descriptor {
    u64 bits;
    bool transposed;

    u32 field(int shift) const { return (bits >> shift & 0x3fff) * 16; }

    template <class T>
    void read(char* shared, u32 outer, float (&values)[16]) const {
        const bool is_wide = bits >> 46 == 1 << 16 && !transposed;
        machine::require(is_wide || bits >> 46 == 2 << 16, "an operand's swizzle is not emulated");
        const u32 line = is_wide ? 128 : 64;
        const u32 start = field(0), leading = field(16), stride = field(32);
        for (u32 k = 0; k < 16; k++) {
            const u32 offset =
                transposed ? outer / 32 * leading + outer % 32 * 2 + k / 8 * stride + k % 8 * 64
                           : outer / 8 * stride + outer % 8 * line + k * 2;
            values[k] = widen_bits<T>(swizzled(shared, start + offset, line));
        }
    }
};

struct Product {
    float* sums;
    Descriptor left, right;
    void (Product::*finish)() const;

    template <class T, u32 WIDTH>
    void add() const {
        char* shared = dynamic_shared<char>();
        const u32 thread = threadIdx.x % 128, row = thread / 32 * 16 + thread % 32 / 4;
        float upper[16], lower[16], column[16];
        left.read<T>(shared, row, upper);
        left.read<T>(shared, row + 8, lower);
        for (u32 i = 0; i < WIDTH / 4; i++) {
            right.read<T>(shared, i / 2 * 8 + thread % 4 * 2 + i % 2, column);
            float above = 0, below = 0;
            for (u32 k = 0; k < 16; k++)
                above += upper[k] * column[k], below += lower[k] * column[k];
            sums[i / 2 * 4 + i % 2] += above;
            sums[i / 2 * 4 + i % 2 + 2] += below;
        }
    }
};

// This thread's unfinished batches, the open one last.
inline std::deque<std::vector<Product>>& batches() {
    static thread_local std::deque<std::vector<Product>> of_thread[1024];
    return of_thread[threadIdx.x];
}

inline void begin_products() { batches().emplace_back(); }

inline void end_products() {}

template <int IN_FLIGHT>
void wait_for_products() {
    for (auto& mine = batches(); mine.size() > IN_FLIGHT; mine.pop_front()) {
        for (const Product& product : mine.front()) (product.*product.finish)();
    }
    shuffle_xor(0, 0);  // The warp goes on together.
}

template <class T, u32 WIDTH>
struct Sums {
    float at[WIDTH / 2];

    template <bool LEFT_TRANSPOSED, bool RIGHT_TRANSPOSED>
    void add_product(u64 left, u64 right) {
        machine::require(!batches().empty(), "a product starts without its fence");
        batches().back().push_back(
            {at, {left, LEFT_TRANSPOSED}, {right, RIGHT_TRANSPOSED}, &Product::add<T, WIDTH>});
    }

    void pin() {}
};
