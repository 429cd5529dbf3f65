//! The ops of a transformer. The usual shapes are those of DINOv2-small at 224 pixels.

use gsmax_core::DType::{F32, U32};
use gsmax_core::backend::Factors;
use gsmax_core::ops::linear::{self, Epilogue, Layer};
use gsmax_core::ops::token_pool::{self, Pooling};
use gsmax_core::ops::{Op, attention, embedding, layer_norm, patches};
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
    vec![
        Benchmark::new(linear::Pack::NAME, WEIGHTS, pack),
        Benchmark::new(linear::Forward::NAME, QKV, |setup| linear(setup, Then::Nothing)),
        Benchmark::new(linear::Forward::NAME, EXPANSION, |setup| linear(setup, Then::Gelu))
            .with("gelu"),
        Benchmark::new(linear::Forward::NAME, CONTRACTION, |setup| linear(setup, Then::Add))
            .with("add"),
        Benchmark::new(attention::Forward::NAME, HEADS, attention),
        Benchmark::new(layer_norm::Forward::NAME, ROWS, layer_norm),
        Benchmark::new(embedding::Forward::NAME, ROWS, embedding),
        Benchmark::new(patches::Forward::NAME, PATCHES, patches),
        Benchmark::new(token_pool::Forward::NAME, SEQUENCES, token_pool),
    ]
}

fn pack(setup: &mut Setup) -> Result<Call> {
    let [inputs, outputs] = setup.shape();
    let layer = Layer { inputs, outputs, dtype: setup.dtype, rounded: true };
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

fn linear(setup: &mut Setup, then: Then) -> Result<Call> {
    let [rows, inputs, outputs] = setup.shape();
    let layer = Layer { inputs, outputs, dtype: setup.dtype, rounded: true };
    (setup.operations, setup.factors) =
        (2 * rows * inputs * outputs, Factors::Rounded(setup.dtype));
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

fn attention(setup: &mut Setup) -> Result<Call> {
    let [count, tokens, heads, head_width] = setup.shape();
    let len = count * tokens * heads * head_width;
    let (qkv, mut y) = (setup.tensor(3 * len)?, setup.tensor(len)?);
    let sequences = setup.device.sequences(&vec![tokens; count])?;
    setup.operations = 4 * len * tokens;
    Ok(Box::new(move |device| {
        device.run(attention::Forward {
            sequences: &sequences,
            heads,
            qkv: qkv.view(),
            y: y.view_mut(),
        })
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

fn embedding(setup: &mut Setup) -> Result<Call> {
    let [rows, width] = setup.shape();
    let (words, places) =
        (setup.uncounted(F32, WORDS * width)?, setup.uncounted(F32, TOKENS * width)?);
    let id = |at| {
        if at % 2 == 0 {
            Rng::new(0).below(at as u32, WORDS as u32)
        } else {
            (at / 2 % TOKENS) as u32
        }
    };
    let (mut y, ids) = (setup.tensor(rows * width)?, setup.holding(2 * rows, id)?);
    setup.bytes += rows.min(WORDS) * width * F32.size();
    Ok(Box::new(move |device| {
        let (words, places, ids, y) = (words.view(), places.view(), ids.view(), y.view_mut());
        device.run(embedding::Forward { width, words, places, ids, y })
    }))
}

fn patches(setup: &mut Setup) -> Result<Call> {
    let [pictures, across, patch] = setup.shape();
    if pictures * across * patch > 1 << 30 {
        return Err(Error::Invalid("the pictures have 2^31 bytes or more".into()));
    }
    let shape = patches::Shape { across, patch };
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
