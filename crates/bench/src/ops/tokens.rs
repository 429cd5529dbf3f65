//! The ops of a transformer. The usual shapes are those of DINOv2-small at 224 pixels.

use gsmax_core::DType::{BF16, F32, U32};
use gsmax_core::backend::Factors;
use gsmax_core::ops::linear::Rounding::{self, Bits8, Bits16};
use gsmax_core::ops::linear::{self, Epilogue, Layer};
use gsmax_core::ops::matmul::{self, Transposed};
use gsmax_core::ops::token_pool::{self, Pooling};
use gsmax_core::ops::{Op, attention, embedding, gather, layer_norm, patches, rotate, unit_length};
use gsmax_core::rng::Rng;
use gsmax_core::{Error, Result};

use crate::benchmark::{Axes, Benchmark, Scale, Shape};
use crate::workload::{Call, Setup};

const WIDTH: usize = 384;
const TOKENS: usize = 257;
const WORDS: usize = 30_522;

const PRODUCT: Axes = Axes::of(&["rows", "inputs", "outputs"]).folding(0);
const QKV: Shape = (PRODUCT, |scale| vec![pictures(scale) * TOKENS, WIDTH, 3 * WIDTH]);
const EXPANSION: Shape = (PRODUCT, |scale| vec![pictures(scale) * TOKENS, WIDTH, 4 * WIDTH]);
const CONTRACTION: Shape = (PRODUCT, |scale| vec![pictures(scale) * TOKENS, 4 * WIDTH, WIDTH]);
const MATRICES: Axes = Axes::of(&["rows", "terms", "columns"]).folding(0);
const OUTPUT: Shape = (MATRICES, |scale| vec![pictures(scale) * TOKENS, WIDTH, 4 * WIDTH]);
const INPUT_GRADIENT: Shape = (MATRICES, |scale| vec![pictures(scale) * TOKENS, 4 * WIDTH, WIDTH]);
const WEIGHT_GRADIENT: Shape = (MATRICES, |scale| vec![4 * WIDTH, pictures(scale) * TOKENS, WIDTH]);
const WEIGHTS: Shape = (Axes::of(&["inputs", "outputs"]), |_| vec![WIDTH, 4 * WIDTH]);
const ROWS: Shape =
    (Axes::of(&["rows", "channels"]).folding(0), |scale| vec![pictures(scale) * TOKENS, WIDTH]);
const SEQUENCES: Shape =
    (Axes::of(&["sequences", "tokens", "channels"]), |scale| vec![pictures(scale), TOKENS, WIDTH]);
const HEADS: Shape = (Axes::of(&["sequences", "tokens", "heads", "head_width"]), |scale| {
    vec![pictures(scale), TOKENS, 6, 64]
});
const PATCHES: Shape = (Axes::of(&["pictures", "patches_across", "patch_pixels"]), |scale| {
    vec![pictures(scale), 16, 14]
});

/// As many as fill the device.
fn pictures(scale: Scale) -> usize {
    if scale.is_gpu { 256 } else { 6 }
}

pub fn all() -> Vec<Benchmark> {
    let product = |shape, prepare: fn(&mut Setup) -> Result<Call>| {
        Benchmark::new(matmul::Forward::NAME, shape, prepare).only_in(&[F32, BF16])
    };
    vec![
        Benchmark::new(linear::Pack::NAME, WEIGHTS, pack),
        Benchmark::new(linear::Forward::NAME, QKV, |setup| linear(setup, Then::Nothing, Bits16)),
        Benchmark::new(linear::Forward::NAME, EXPANSION, |setup| linear(setup, Then::Gelu, Bits16))
            .with("gelu"),
        Benchmark::new(linear::Forward::NAME, CONTRACTION, |setup| {
            linear(setup, Then::Add, Bits16)
        })
        .with("add"),
        Benchmark::new(linear::Forward::NAME, EXPANSION, |setup| linear(setup, Then::Gelu, Bits8))
            .with("gelu, int8")
            .only_in(&[F32]),
        Benchmark::new(linear::Forward::NAME, CONTRACTION, |setup| linear(setup, Then::Add, Bits8))
            .with("add, int8")
            .only_in(&[F32]),
        product(OUTPUT, |setup| matmul(setup, Transposed::Right)).with("right"),
        product(INPUT_GRADIENT, |setup| matmul(setup, Transposed::Neither)),
        product(WEIGHT_GRADIENT, |setup| matmul(setup, Transposed::Left)).with("left"),
        Benchmark::new(attention::Forward::NAME, HEADS, |setup| attention(setup, false)),
        Benchmark::new(attention::Forward::NAME, HEADS, |setup| attention(setup, true))
            .with("rounded")
            .only_in(&[F32]),
        Benchmark::new(rotate::Forward::NAME, HEADS, rotate),
        Benchmark::new(attention::Backward::NAME, HEADS, attention_backward),
        Benchmark::new(layer_norm::Forward::NAME, ROWS, layer_norm),
        Benchmark::new(layer_norm::Backward::NAME, ROWS, layer_norm_backward),
        Benchmark::new(unit_length::Forward::NAME, ROWS, unit_length),
        Benchmark::new(unit_length::Backward::NAME, ROWS, unit_length_backward),
        Benchmark::new(gather::Forward::NAME, ROWS, gather),
        Benchmark::new(gather::Backward::NAME, ROWS, gather_backward),
        Benchmark::new(embedding::Forward::NAME, ROWS, embedding),
        Benchmark::new(patches::Forward::NAME, PATCHES, patches),
        Benchmark::new(token_pool::Forward::NAME, SEQUENCES, token_pool),
        Benchmark::new(token_pool::Backward::NAME, SEQUENCES, token_pool_backward),
    ]
}

fn pack(setup: &mut Setup) -> Result<Call> {
    let [inputs, outputs] = setup.shape();
    let layer = Layer { inputs, outputs, dtype: setup.dtype, rounding: Bits8 };
    let (w, mut packed) =
        (setup.tensor_of(F32, inputs * outputs)?, setup.device.allocate(U32, layer.packed_len())?);
    setup.bytes += 2 * inputs * outputs;
    Ok(Box::new(move |device| {
        device.run(linear::Pack { layer, w: w.view(), packed: packed.view_mut() })
    }))
}

#[derive(Clone, Copy, PartialEq)]
enum Then {
    Nothing,
    Gelu,
    Add,
}

fn linear(setup: &mut Setup, then: Then, rounding: Rounding) -> Result<Call> {
    let [rows, inputs, outputs] = setup.shape();
    let layer = Layer { inputs, outputs, dtype: setup.dtype, rounding };
    (setup.operations, setup.factors) =
        (2 * rows * inputs * outputs, Factors::Rounded(setup.dtype, rounding));
    let (w, mut packed) =
        (setup.uncounted(F32, inputs * outputs)?, setup.device.allocate(U32, layer.packed_len())?);
    setup.device.run(linear::Pack { layer, w: w.view(), packed: packed.view_mut() })?;
    setup.bytes += 2 * inputs * outputs;
    let (bias, x, mut y) = (
        setup.tensor_of(F32, outputs)?,
        setup.tensor(rows * inputs)?,
        setup.tensor(rows * outputs)?,
    );
    let addend = setup.tensor(if then == Then::Add { rows * outputs } else { 0 })?;
    Ok(Box::new(move |device| {
        let epilogue = match then {
            Then::Nothing => Epilogue::Nothing,
            Then::Gelu => Epilogue::Gelu,
            Then::Add => Epilogue::Add(addend.view()),
        };
        let (packed, bias, x, y) = (packed.view(), bias.view(), x.view(), y.view_mut());
        device.run(linear::Forward { layer, packed, bias, epilogue, x, y })
    }))
}

fn matmul(setup: &mut Setup, transposed: Transposed) -> Result<Call> {
    let [rows, terms, columns] = setup.shape();
    let shape = matmul::Shape { rows, terms, columns };
    let (a, b) = (setup.tensor(rows * terms)?, setup.tensor(terms * columns)?);
    let mut y = setup.tensor_of(transposed.result(setup.dtype), rows * columns)?;
    (setup.operations, setup.factors) = (2 * rows * terms * columns, Factors::Floats(setup.dtype));
    Ok(Box::new(move |device| {
        let (a, b, y) = (a.view(), b.view(), y.view_mut());
        device.run(matmul::Forward { shape, transposed, a, b, shift: None, y })
    }))
}

fn attention(setup: &mut Setup, rounded: bool) -> Result<Call> {
    let [count, tokens, heads, head_width] = setup.shape();
    let len = count * tokens * heads * head_width;
    let (qkv, mut y) = (setup.tensor(3 * len)?, setup.tensor(len)?);
    let sequences = setup.device.sequences(&vec![tokens; count])?;
    setup.operations = 4 * len * tokens;
    if rounded {
        setup.factors = Factors::Rounded(setup.dtype, Bits16);
    }
    Ok(Box::new(move |device| {
        device.run(attention::Forward {
            sequences: &sequences,
            heads,
            bias: None,
            rounded,
            qkv: qkv.view(),
            y: y.view_mut(),
        })
    }))
}

fn attention_backward(setup: &mut Setup) -> Result<Call> {
    let [count, tokens, heads, head_width] = setup.shape();
    let len = count * tokens * heads * head_width;
    let (qkv, dy, mut dqkv) = (setup.tensor(3 * len)?, setup.tensor(len)?, setup.tensor(3 * len)?);
    let sequences = setup.device.sequences(&vec![tokens; count])?;
    setup.operations = 10 * len * tokens;
    Ok(Box::new(move |device| {
        let (qkv, dy, dqkv) = (qkv.view(), dy.view(), dqkv.view_mut());
        device.run(attention::Backward { sequences: &sequences, heads, bias: None, qkv, dy, dqkv })
    }))
}

fn rotate(setup: &mut Setup) -> Result<Call> {
    let [count, tokens, heads, head_width] = setup.shape();
    let len = 3 * count * tokens * heads * head_width;
    let (qkv, mut y) = (setup.tensor(len)?, setup.tensor(len)?);
    let angles = setup.tensor_of(F32, tokens * head_width)?;
    let sequences = setup.device.sequences(&vec![tokens; count])?;
    Ok(Box::new(move |device| {
        let (angles, qkv, y) = (angles.view(), qkv.view(), y.view_mut());
        device.run(rotate::Forward { sequences: &sequences, heads, angles, back: false, qkv, y })
    }))
}

fn layer_norm(setup: &mut Setup) -> Result<Call> {
    let [rows, channels] = setup.shape();
    let (affine, x, mut y) = (
        setup.tensor_of(F32, 2 * channels)?,
        setup.tensor(rows * channels)?,
        setup.tensor(rows * channels)?,
    );
    Ok(Box::new(move |device| {
        device.run(layer_norm::Forward {
            epsilon: 1e-6,
            affine: affine.view(),
            x: x.view(),
            y: y.view_mut(),
        })
    }))
}

fn layer_norm_backward(setup: &mut Setup) -> Result<Call> {
    let [rows, channels] = setup.shape();
    let len = rows * channels;
    let (x, dy, mut dx) = (setup.tensor(len)?, setup.tensor(len)?, setup.tensor(len)?);
    let (affine, mut daffine) =
        (setup.tensor_of(F32, 2 * channels)?, setup.tensor_of(F32, 2 * channels)?);
    Ok(Box::new(move |device| {
        device.run(layer_norm::Backward {
            epsilon: 1e-6,
            affine: affine.view(),
            x: x.view(),
            dy: dy.view(),
            dx: dx.view_mut(),
            daffine: daffine.view_mut(),
        })
    }))
}

fn unit_length(setup: &mut Setup) -> Result<Call> {
    let [rows, width] = setup.shape();
    let (x, mut y) = (setup.tensor(rows * width)?, setup.tensor(rows * width)?);
    Ok(Box::new(move |device| {
        device.run(unit_length::Forward { width, x: x.view(), y: y.view_mut() })
    }))
}

fn unit_length_backward(setup: &mut Setup) -> Result<Call> {
    let [rows, width] = setup.shape();
    let len = rows * width;
    let (x, dy, mut dx) = (setup.tensor(len)?, setup.tensor(len)?, setup.tensor(len)?);
    Ok(Box::new(move |device| {
        device.run(unit_length::Backward { width, x: x.view(), dy: dy.view(), dx: dx.view_mut() })
    }))
}

/// The table has as many rows as are taken.
fn gather(setup: &mut Setup) -> Result<Call> {
    let [rows, width] = setup.shape();
    let (table, mut y) = (setup.tensor(rows * width)?, setup.tensor(rows * width)?);
    let ids = setup.indices(rows, rows)?;
    Ok(Box::new(move |device| {
        device.run(gather::Forward { width, table: table.view(), ids: ids.view(), y: y.view_mut() })
    }))
}

fn gather_backward(setup: &mut Setup) -> Result<Call> {
    let [rows, width] = setup.shape();
    let (dy, mut dtable) = (setup.tensor(rows * width)?, setup.tensor_of(F32, rows * width)?);
    let ids = setup.indices(rows, rows)?;
    Ok(Box::new(move |device| {
        let (ids, dy, dtable) = (ids.view(), dy.view(), dtable.view_mut());
        device.run(gather::Backward { width, ids, dy, dtable })
    }))
}

fn embedding(setup: &mut Setup) -> Result<Call> {
    let [rows, width] = setup.shape();
    let (words, places) =
        (setup.uncounted(F32, WORDS * width)?, setup.uncounted(F32, TOKENS * width)?);
    let ids = [setup.indices(rows, WORDS)?, setup.holding(rows, |at| (at % TOKENS) as u32)?];
    let mut y = setup.tensor(rows * width)?;
    setup.bytes += rows.min(WORDS) * width * F32.size();
    Ok(Box::new(move |device| {
        let (words, places, ids, y) =
            (words.view(), places.view(), ids.each_ref().map(|it| it.view()), y.view_mut());
        device.run(embedding::Forward { width, words, places, ids, y })
    }))
}

fn patches(setup: &mut Setup) -> Result<Call> {
    let [pictures, across, patch] = setup.shape();
    if pictures * across * patch > 1 << 30 {
        return Err(Error::Invalid("the pictures have 2^31 bytes or more".into()));
    }
    let shape = patches::Shape { across, patch, has_class: true };
    let mut y = setup.tensor(pictures * shape.tokens() * shape.width())?;
    let pixels = setup.holding(pictures * shape.bytes(), |at| Rng::new(0).bits(at as u32) as u8)?;
    Ok(Box::new(move |device| {
        device.run(patches::Forward { shape, pixels: pixels.view(), y: y.view_mut() })
    }))
}

fn token_pool(setup: &mut Setup) -> Result<Call> {
    let [count, tokens, channels] = setup.shape();
    let (x, mut y) = (setup.tensor(count * tokens * channels)?, setup.tensor(count * channels)?);
    let sequences = setup.device.sequences(&vec![tokens; count])?;
    Ok(Box::new(move |device| {
        device.run(token_pool::Forward {
            sequences: &sequences,
            pooling: Pooling::Mean,
            x: x.view(),
            y: y.view_mut(),
        })
    }))
}

fn token_pool_backward(setup: &mut Setup) -> Result<Call> {
    let [count, tokens, channels] = setup.shape();
    let (dy, mut dx) = (setup.tensor(count * channels)?, setup.tensor(count * tokens * channels)?);
    let sequences = setup.device.sequences(&vec![tokens; count])?;
    Ok(Box::new(move |device| {
        let (pooling, dy, dx) = (Pooling::Mean, dy.view(), dx.view_mut());
        device.run(token_pool::Backward { sequences: &sequences, pooling, dy, dx })
    }))
}
