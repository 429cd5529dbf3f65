// Cuts pictures into the tokens of a vision transformer.
#include "pixels.cuh"

namespace patches {

template <class T>
struct Forward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const u8* pixels;
    T* y;
    ChannelVectors<T> outputs;
    // A run is the bytes of one row of pixels in one patch.
    Divisor tokens, across, run_bytes;
    u32 patch;
    // The rows before a picture's patches.
    u32 classes;
    float centre;

    DEVICE void run() const {
        const auto place = outputs.place(thread_in_grid(THREADS));
        const Division token = tokens.divide(place.pixel),
                       at = across.divide(max(token.remainder, classes) - classes);
        const u32 top = (token.quotient * across.value + at.quotient) * patch;
        store(y + place.pixel * outputs.channels + place.channel, place.available,
              each<N>([&](int i) {
                  const auto [row, byte] = run_bytes.divide(place.channel + i);
                  if (token.remainder < classes || row >= patch) return 0.0f;
                  return pixels[((top + row) * across.value + at.remainder) * run_bytes.value +
                                byte] -
                         centre;
              }));
    }
};

#define KERNELS(T) KERNEL(patches_##T, Forward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace patches
