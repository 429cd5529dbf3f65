// Affine maps of images, with changes of colour. A thread takes a pixel.
#include "pixels.cuh"
#include "rng.cuh"

namespace warp {

struct Entry {
    float a, b, c, d, e, f, gain, grey, offset;
};

// The pixels on either side of a place, and how far it lies from the first.
struct Between {
    u32 before, after;
    float part;

    DEVICE Between(float wanted, u32 length) {
        const float place = fminf(fmaxf(wanted, 0.f), float(length - 1));
        before = min(u32(place), length - 1);
        after = min(before + 1, length - 1);
        part = place - before;
    }
};

template <class T>
struct Forward {
    static constexpr u32 THREADS = 256;

    Rng rng;
    const u32* step;
    const Entry* table;
    const T* x;
    T* y;
    Plane plane;
    u32 channels, pixels, entries, first;

    DEVICE void run() const {
        const u64 number = thread_in_grid(THREADS);
        if (number >= pixels) return;
        const Pixel to = plane.pixel(number);
        const Entry map = table[rng.fork(*step).below(first + to.image, entries)];
        const Between rows(map.a * to.row + map.b * to.column + map.c, plane.height.value);
        const Between columns(map.d * to.row + map.e * to.column + map.f, plane.width.value);
        const auto value = [&](u32 channel) {
            const auto along = [&](u32 row) {
                const T* line = x + plane.number({to.image, row, 0}) * channels + channel;
                const float left = widen(line[columns.before * channels]);
                return left + columns.part * (widen(line[columns.after * channels]) - left);
            };
            const float top = along(rows.before);
            return top + rows.part * (along(rows.after) - top);
        };
        float sum = 0;
        NO_UNROLL
        for (u32 channel = 0; channel < channels; channel++) sum += value(channel);
        const float shift = map.grey * sum / channels + map.offset;
        NO_UNROLL
        for (u32 channel = 0; channel < channels; channel++)
            y[number * channels + channel] = narrow<T>(map.gain * value(channel) + shift);
    }
};

#define KERNELS(T) KERNEL(warp_##T, Forward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace warp
