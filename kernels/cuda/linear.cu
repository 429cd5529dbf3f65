// The end of a linear layer, where a library or conv.cu has made the product.
#include "epilogue.cuh"
#include "pixels.cuh"

namespace linear {

template <class T, Epilogue EPILOGUE>
struct Finish {
    static constexpr u32 THREADS = 256;
    static constexpr int N = VECTOR<T>;

    T* y;
    ChannelVectors<T> outputs;
    Ending<T> ending;

    DEVICE void run() const {
        const auto [row, column, available] = outputs.place(thread_in_grid(THREADS));
        T* own = y + row * outputs.channels + column;
        const Floats<N> products = load<N>(own, available),
                        biases = load<N>(ending.bias + column, available);
        Floats<N> added = {};
        if constexpr (EPILOGUE == Epilogue::ADD) {
            added = load<N>(ending.addend_row(row, outputs.channels) + column, available);
        }
        store(own, available, each<N>([&](int i) {
                  const float sum = products[i] + biases[i];
                  return EPILOGUE == Epilogue::GELU ? gelu(sum) : sum + added[i];
              }));
    }
};

#define KERNELS(T)                                           \
    KERNEL(linear_nothing_##T, Finish<T, Epilogue::NOTHING>) \
    KERNEL(linear_gelu_##T, Finish<T, Epilogue::GELU>)       \
    KERNEL(linear_add_##T, Finish<T, Epilogue::ADD>)
FOR_EACH_FLOAT(KERNELS)

}  // namespace linear
