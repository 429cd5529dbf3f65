// Looks tokens up in a table.
#include "pixels.cuh"

namespace embedding {

template <class T>
struct Forward {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    const float *words, *places;
    const u32 *word_ids, *place_ids;
    T* y;
    ChannelVectors<T> outputs;
    u32 last_word, last_place;

    DEVICE void run() const {
        const auto [token, channel, available] = outputs.place(thread_in_grid(THREADS));
        const u32 width = outputs.channels;
        const u32 word = min(word_ids[token], last_word), place = min(place_ids[token], last_place);
        const Floats<N> a = load<N>(words + word * width + channel, available);
        const Floats<N> b = load<N>(places + place * width + channel, available);
        store(y + token * width + channel, available, each<N>([&](int i) { return a[i] + b[i]; }));
    }
};

#define KERNELS(T) KERNEL(embedding_##T, Forward<T>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace embedding
