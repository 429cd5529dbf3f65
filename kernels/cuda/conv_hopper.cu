// The convolutions that take most of a WRN-28-10 step, on Hopper's tensor cores: bf16, 3×3, stride
// 1, padding 1, and widths that are multiples of 160, which cuDNN's tiles divide badly.
//
// A tile is whole rows of pixels. It is fetched with the row above and the row below, and the copy
// engine supplies the padding, so one fetch serves the three taps of a kernel's column.
#include "fragment.cuh"
#include "pipeline.cuh"

namespace conv_hopper {

// A product is STRIP × WIDTH and STEP deep.
constexpr u32 STRIP = 64, WIDTH = 160, STEP = 16;
constexpr u32 WARPGROUP = 128, TAPS = 3;
using Sums = ::Sums<bf16, WIDTH>;

// The innermost extent of every box. The copy engine swizzles each eight lines.
constexpr u32 LINE = 32;
struct Line {
    bf16 at[LINE];
};

// Lines in shared memory, as a matrix descriptor, whose fields count 16 bytes.
struct Operand {
    u32 low;

    // A transposed operand is wider than a line, and goes on `pitch` lines later.
    DEVICE static Operand at(const Line* start, u32 pitch = 0) {
        return {shared_address(start) / 16 + (pitch * LINE / 8 << 16)};
    }

    DEVICE u64 skipping(u32 lines, u32 elements = 0) const {
        constexpr u64 SWIZZLE_64_BYTES = 2, EIGHT_LINES = 8 * sizeof(Line) / 16;
        return SWIZZLE_64_BYTES << 62 | EIGHT_LINES << 32 |
               (low + lines * (LINE / 8) + elements / 8);
    }
};

// A pass's input as images, and its other input as a matrix.
struct Maps {
    TensorMap images, matrix;
};

// The images of a batch, cut into tiles of PIXELS: rows of one image, or else whole images.
template <u32 PIXELS>
struct Tiles {
    // The most lines that a tile takes with its extra rows.
    static constexpr u32 LINES = PIXELS + 64;

    u32 width, area, count, lines;

    // Calls `use(image, row)` with where a tile starts.
    template <class Use>
    DEVICE void locate(u32 tile, Use use) const {
        use(int(tile * PIXELS / area), int(tile * PIXELS % area / width));
    }

    // The line that a pixel of the tile meets at this row of the kernel.
    DEVICE u32 line_of(u32 pixel, u32 tap) const {
        return pixel + (pixel / area * 2 + tap) * width;
    }
};

// The forward pass, or the input's gradient: the same sum, with the filters flipped and transposed.
// A block works through tiles of 256 pixels × 160 outputs.
template <bool BACKWARD>
struct Convolve {
    static constexpr u32 READERS = 2, STRIPS = 2, PIXELS = READERS * STRIPS * STRIP;
    static constexpr u32 THREADS = (1 + READERS) * WARPGROUP;

    // One line's worth of inputs, under one column of the kernel.
    struct Stage {
        Line pixels[Tiles<PIXELS>::LINES], filters[TAPS][WIDTH];
    };
    using Ring = Pipeline<Stage, 4, READERS * WARPGROUP / 32>;

    // The matrix is filters × (taps × channels).
    Maps maps;
    Tiles<PIXELS> tiles;
    bf16* output;
    u32 pixels, inputs, outputs;

    DEVICE void run(const Maps& maps) const {
        Ring& ring = Ring::start();
        if (const u32 group = warpgroup(); group == 0) {
            give_up_registers<40>();
            if (threadIdx.x == 0) fill(ring, maps);
        } else {
            claim_registers<232>();
            multiply(ring, (group - 1) * STRIPS * STRIP);
        }
    }

    // Calls `visit(tile, first output, first turn)` for each of this block's jobs.
    template <class Visit>
    DEVICE void for_each_job(Visit visit) const {
        const u32 across = outputs / WIDTH;
        NO_UNROLL
        for (u32 job = blockIdx.x, turn = 0; job < tiles.count * across; job += gridDim.x) {
            visit(job / across, job % across * WIDTH, turn);
            turn += stages();
        }
    }

    DEVICE u32 stages() const { return inputs / LINE * TAPS; }

    DEVICE void fill(Ring& ring, const Maps& maps) const {
        const u32 bytes = (tiles.lines + TAPS * WIDTH) * sizeof(Line);
        for_each_job([&](u32 tile, u32 first_output, u32 turn) {
            tiles.locate(tile, [&](int image, int row) {
                NO_UNROLL
                for (u32 i = 0; i < stages(); i++) {
                    const int input = i / TAPS * LINE, column = i % TAPS;
                    ring.fill(turn + i, bytes, [&](Stage& stage, Barrier& full) {
                        fetch_box(stage.pixels, full, maps.images, input, column - 1, row - 1,
                                  image);
                        UNROLL
                        for (u32 tap = 0; tap < TAPS; tap++) {
                            fetch_tap(stage.filters[tap], full, maps.matrix, tap * TAPS + column,
                                      input, first_output);
                        }
                    });
                }
            });
        });
    }

    DEVICE void fetch_tap(Line* to, Barrier& full, const TensorMap& filters, u32 tap, u32 input,
                          u32 first_output) const {
        if (!BACKWARD)
            return fetch_box(to, full, filters, tap * inputs + input, first_output, 0, 0);
        const u32 flipped = (TAPS * TAPS - 1 - tap) * outputs + first_output;
        UNROLL
        for (u32 i = 0; i < WIDTH; i += LINE) {
            fetch_box(to + i, full, filters, flipped + i, input, 0, 0);
        }
    }

    DEVICE void multiply(Ring& ring, u32 first_pixel) const {
        const u32 tops[] = {tiles.line_of(first_pixel, 0), tiles.line_of(first_pixel + STRIP, 0)};
        for_each_job([&](u32 tile, u32 first_output, u32 turn) {
            Sums sums[STRIPS] = {};
            for (Sums& strip : sums) strip.pin();
            ring.drain(turn, stages(), [&](const Stage& stage) {
                const Operand left = Operand::at(stage.pixels);
                const Operand right = Operand::at(stage.filters[0], BACKWARD ? LINE : 0);
                UNROLL
                for (u32 i = 0; i < TAPS * LINE; i += STEP) {
                    const u32 tap = i / LINE, depth = i % LINE;
                    const u64 filters = BACKWARD ? right.skipping(tap * WIDTH + depth)
                                                 : right.skipping(tap * WIDTH, depth);
                    UNROLL
                    for (u32 strip = 0; strip < STRIPS; strip++) {
                        const u64 pixels = left.skipping(tops[strip] + tap * tiles.width, depth);
                        sums[strip].add_product<false, BACKWARD>(pixels, filters);
                    }
                }
            });
            UNROLL
            for (u32 strip = 0; strip < STRIPS; strip++) {
                sums[strip].pin();
                write(sums[strip], tile * PIXELS + first_pixel + strip * STRIP, first_output);
            }
        });
    }

    DEVICE void write(const Sums& sums, u32 first_pixel, u32 first_output) const {
        if (first_pixel >= pixels) return;
        const Fragment fragment{};
        UNROLL
        for (u32 half = 0; half < 2; half++) {
            bf16* to = output + u64(first_pixel + fragment.row + 8 * half) * outputs + first_output;
            UNROLL
            for (u32 octet = 0; octet < WIDTH / 8; octet += 4) {
                Pack<bf16, 8> pack;
                UNROLL
                for (u32 i = 0; i < 4; i++) {
                    const float* pair = sums.at + Fragment::index(half, octet + i);
                    pack.words[i] = narrow_pair(bf16{}, pair[0], pair[1]);
                }
                transpose_among_four_lanes(pack.words);
                store_pack(to + 8 * (octet + fragment.lane), pack);
            }
        }
    }
};

// The filters' gradient. A row of a kernel is a run of lines, column after column. A block sums two
// of those lines × 160 filters over its slice of the pixels, with a warpgroup for each row.
struct FilterGradient {
    static constexpr u32 PIXELS = 128, PAIR = STRIP / LINE, THREADS = TAPS * WARPGROUP + 32;
    static constexpr u32 LINES = Tiles<PIXELS>::LINES;

    struct Stage {
        Line x[PAIR][LINES], dy[WIDTH / LINE][PIXELS];
    };
    using Ring = Pipeline<Stage, 3, TAPS * WARPGROUP / 32>;

    // The matrix is the output's gradient, pixels × filters.
    Maps maps;
    Tiles<PIXELS> tiles;
    // One gradient for each slice.
    float* results;
    u32 channels, filters, slices;

    struct Job {
        u32 first_value, first_filter, slice, stages;
    };

    DEVICE void run(const Maps& maps) const {
        Ring& ring = Ring::start();
        const u32 pairs = (TAPS * channels + STRIP - 1) / STRIP, across = filters / WIDTH;
        const u32 slice = blockIdx.x / pairs / across;
        const Job job{blockIdx.x % pairs * STRIP, blockIdx.x / pairs % across * WIDTH, slice,
                      (tiles.count - slice + slices - 1) / slices};
        if (const u32 tap = warpgroup(); tap < TAPS) multiply(ring, job, tap);
        else if (threadIdx.x % 32 == 0) fill(ring, maps, job);
    }

    DEVICE void fill(Ring& ring, const Maps& maps, const Job& job) const {
        const u32 bytes = PAIR * tiles.lines * sizeof(Line) + sizeof(Stage::dy);
        NO_UNROLL
        for (u32 turn = 0; turn < job.stages; turn++) {
            const u32 tile = turn * slices + job.slice;
            tiles.locate(tile, [&](int image, int row) {
                ring.fill(turn, bytes, [&](Stage& stage, Barrier& full) {
                    UNROLL
                    for (u32 i = 0; i < PAIR; i++) {
                        const u32 value = job.first_value + i * LINE;
                        const int channel = value % channels, column = value / channels;
                        fetch_box(stage.x[i], full, maps.images, channel, column - 1, row - 1,
                                  image);
                    }
                    UNROLL
                    for (u32 i = 0; i < WIDTH / LINE; i++) {
                        fetch_box(stage.dy[i], full, maps.matrix, job.first_filter + i * LINE,
                                  tile * PIXELS, 0, 0);
                    }
                });
            });
        }
    }

    DEVICE void multiply(Ring& ring, const Job& job, u32 tap) const {
        const u32 tops[] = {tiles.line_of(0, tap), tiles.line_of(STRIP, tap)};
        Sums sums = {};
        sums.pin();
        ring.drain(0, job.stages, [&](const Stage& stage) {
            const Operand x = Operand::at(stage.x[0], LINES), dy = Operand::at(stage.dy[0], PIXELS);
            UNROLL
            for (u32 pixel = 0; pixel < PIXELS; pixel += STEP) {
                const u32 line = tops[pixel / STRIP] + pixel % STRIP;
                sums.add_product<true, true>(x.skipping(line), dy.skipping(pixel));
            }
        });
        sums.pin();
        write(sums, job, tap);
    }

    // An odd count of lines leaves the last block a spare one, whose sums are dropped.
    DEVICE void write(const Sums& sums, const Job& job, u32 tap) const {
        const Fragment fragment{};
        const u32 row_length = TAPS * channels, value = job.first_value + fragment.row;
        if (value >= row_length) return;
        const u64 filter = job.slice * filters + job.first_filter + 2 * fragment.lane;
        float* to = results + (filter * TAPS + tap) * row_length + value;
        UNROLL
        for (u32 octet = 0; octet < WIDTH / 8; octet++) {
            UNROLL
            for (u32 i = 0; i < 4; i++) {
                const u32 half = i / 2, next = i % 2;
                to[(8 * octet + next) * TAPS * row_length + 8 * half] =
                    sums.at[Fragment::index(half, octet) + next];
            }
        }
    }
};

HOPPER_KERNEL(conv_hopper_forward, Convolve<false>)
HOPPER_KERNEL(conv_hopper_backward_data, Convolve<true>)
HOPPER_KERNEL(conv_hopper_backward_filter, FilterGradient)

}  // namespace conv_hopper
