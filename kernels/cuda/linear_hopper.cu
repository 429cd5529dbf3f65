// A whole linear layer on Hopper's tensor cores, in f16 or bf16.
//
// A transformer's layers are shallow, so a tile's epilogue takes about as long as its product. Two
// warpgroups therefore take turns: while one multiplies, the other writes its last tile and loads
// the bias and the addend of its next one into its sums.
#include "epilogue.cuh"
#include "fragment.cuh"
#include "pipeline.cuh"

namespace linear_hopper {

// A tile is HEIGHT × WIDTH, in strips. A stage is one LINE deep, and a product one STEP.
constexpr u32 STRIP = 64, STRIPS = 2, HEIGHT = STRIPS * STRIP, WIDTH = 192, LINE = 64, STEP = 16;
constexpr u32 WARPGROUP = 128, WARPS = WARPGROUP / 32, READERS = 2;

// The copy engine swizzles each eight lines.
struct Line {
    u16 at[LINE];
};

struct Stage {
    Line x[HEIGHT], w[WIDTH];
};

using Ring = Pipeline<Stage, 5, WARPS>;

struct Shared {
    Ring ring;
    // Each warpgroup's ends a phase when the other has begun its last stage.
    Barrier batons[READERS];
};

// The matrix descriptor of some lines, from so many elements into them. Its fields count 16 bytes.
DEVICE u64 operand(const Line* start, u32 depth) {
    constexpr u64 SWIZZLE_128_BYTES = 1, EIGHT_LINES = 8 * sizeof(Line) / 16;
    return SWIZZLE_128_BYTES << 62 | EIGHT_LINES << 32 | (shared_address(start) / 16 + depth / 8);
}

struct Maps {
    TensorMap x, w;
};

template <class T, Epilogue EPILOGUE>
struct Forward {
    static constexpr u32 THREADS = (1 + READERS) * WARPGROUP;
    using Tile = Sums<T, WIDTH>[STRIPS];

    Maps maps;
    T* y;
    Ending<T> ending;
    Divisor across;
    u32 rows, outputs, stages, tiles;

    DEVICE void run(const Maps& maps) const {
        Shared& shared = aligned_shared<Shared>();
        if (threadIdx.x < READERS) shared.batons[threadIdx.x].start(WARPS);
        Ring::start();
        if (const u32 group = warpgroup(); group == 0) {
            give_up_registers<24>();
            if (threadIdx.x == 0) fill(shared.ring, maps);
        } else {
            claim_registers<240>();
            multiply(shared, group - 1);
        }
    }

    // Calls `visit(job, top, edge)` for every `step`th of this block's tiles. Blocks that run
    // together lie side by side, so each row of x comes from memory once.
    template <class Visit>
    DEVICE void for_each_tile(u32 job, u32 step, Visit visit) const {
        NO_UNROLL
        for (; blockIdx.x + job * gridDim.x < tiles; job += step) {
            const auto [down, right] = across.divide(blockIdx.x + job * gridDim.x);
            visit(job, down * HEIGHT, right * WIDTH);
        }
    }

    DEVICE void fill(Ring& ring, const Maps& maps) const {
        for_each_tile(0, 1, [&](u32 job, u32 top, u32 edge) {
            NO_UNROLL
            for (u32 i = 0; i < stages; i++) {
                ring.fill(job * stages + i, sizeof(Stage), [&](Stage& stage, Barrier& full) {
                    fetch_box(stage.x, full, maps.x, i * LINE, top, 0, 0);
                    fetch_box(stage.w, full, maps.w, i * LINE, edge, 0, 0);
                });
            }
        });
    }

    DEVICE void multiply(Shared& shared, u32 reader) const {
        for_each_tile(reader, READERS, [&](u32 job, u32 top, u32 edge) {
            Tile sums;
            start(sums, top, edge);
            for (auto& strip : sums) strip.pin();
            shared.batons[reader].wait((job / READERS + reader + 1) % 2);
            u32 left = stages;
            shared.ring.drain(job * stages, stages, [&](const Stage& stage) {
                UNROLL
                for (u32 depth = 0; depth < LINE; depth += STEP) {
                    UNROLL
                    for (u32 strip = 0; strip < STRIPS; strip++) {
                        sums[strip].template add_product<false, false>(
                            operand(stage.x + strip * STRIP, depth), operand(stage.w, depth));
                    }
                }
                if (--left == 0 && threadIdx.x % 32 == 0) shared.batons[1 - reader].arrive();
            });
            for (auto& strip : sums) strip.pin();
            write(sums, top, edge);
        });
    }

    // Calls `visit(sums, row, column)` for each run of 32 columns in each of this thread's rows.
    // Its four pairs are at `sums + 4 i`, and transposed they are the eight values at `column`.
    template <class Visit>
    DEVICE static void for_each_run(Tile& sums, u32 top, u32 edge, Visit visit) {
        const Fragment fragment{};
        UNROLL
        for (u32 i = 0; i < 2 * STRIPS; i++) {
            UNROLL
            for (u32 octet = 0; octet < WIDTH / 8; octet += 4) {
                visit(sums[i / 2].at + Fragment::index(i % 2, octet),
                      top + i / 2 * STRIP + i % 2 * 8 + fragment.row,
                      edge + 8 * (octet + fragment.lane));
            }
        }
    }

    // What lies outside the output starts from its last row or column, and is never written.
    DEVICE void start(Tile& sums, u32 top, u32 edge) const {
        if constexpr (EPILOGUE == Epilogue::ADD) {
            for_each_run(sums, top, edge, [&](float* pairs, u32 row, u32 column) {
                const T* addend = ending.addend_row(min(row, rows - 1), outputs);
                Pack<T, 8> pack = load_pack<8>(addend + min(column, outputs - 8));
                transpose_among_four_lanes(pack.words);
                const Floats<8> values = pack.floats();
                UNROLL
                for (u32 i = 0; i < 8; i++) pairs[i / 2 * 4 + i % 2] = values[i];
            });
        }
        UNROLL
        for (u32 octet = 0; octet < WIDTH / 8; octet++) {
            const u32 column = min(edge + 8 * octet + threadIdx.x % 4 * 2, outputs - 2);
            const Floats<2> pair = load_pack<2>(ending.bias + column).floats();
            UNROLL
            for (u32 i = 0; i < 4 * STRIPS; i++) {
                float& sum = sums[i / 4].at[4 * octet + i % 4];
                sum = EPILOGUE == Epilogue::ADD ? sum + pair[i % 2] : pair[i % 2];
            }
        }
    }

    DEVICE void write(Tile& sums, u32 top, u32 edge) const {
        for_each_run(sums, top, edge, [&](const float* pairs, u32 row, u32 column) {
            Pack<T, 8> pack = Pack<T, 8>::of(each<8>([&](int i) {
                const float sum = pairs[i / 2 * 4 + i % 2];
                return EPILOGUE == Epilogue::GELU ? gelu(sum) : sum;
            }));
            transpose_among_four_lanes(pack.words);
            if (row < rows && column < outputs) store_pack(y + row * outputs + column, pack);
        });
    }
};

#define KERNELS(T)                                                          \
    HOPPER_KERNEL(linear_hopper_nothing_##T, Forward<T, Epilogue::NOTHING>) \
    HOPPER_KERNEL(linear_hopper_gelu_##T, Forward<T, Epilogue::GELU>)       \
    HOPPER_KERNEL(linear_hopper_add_##T, Forward<T, Epilogue::ADD>)
KERNELS(f16)
KERNELS(bf16)

}  // namespace linear_hopper
