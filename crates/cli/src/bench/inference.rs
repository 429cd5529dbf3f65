//! The ops of a transformer as benchmarks time them, in the shapes of DINOv2-small at 224 pixels.

use gsmax_core::ops::linear::{self, Epilogue, Layer};
use gsmax_core::ops::token_pool::{self, Pooling};
use gsmax_core::ops::{attention, embedding, layer_norm, patches};
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, DType, Device, Location, Result};

use super::workload::fill;

const WIDTH: usize = 384;
const HEADS: usize = 6;
const PICTURE: patches::Shape = patches::Shape { across: 16, patch: 14 };
const WORDS: usize = 30_522;

type Run = dyn FnMut(&Device) -> Result<()>;
type Call = dyn Fn(&Device, &Buffer, &mut Buffer) -> Result<()>;

/// One op on random tensors.
pub struct Inference {
    /// The op, and which of a block's it is.
    pub name: &'static str,
    /// The multiplications and additions of its matrix products.
    pub operations: usize,
    /// Each input read once and each output written once.
    pub bytes: usize,
    /// Runs it once.
    pub run: Box<Run>,
}

/// Each op in the device's usual arithmetic, on as many pictures as fill it.
pub fn all(device: &Device) -> Result<Vec<Inference>> {
    let (dtype, pictures) =
        if device.location() == Location::Host { (DType::F32, 6) } else { (DType::F16, 256) };
    let (rows, rng) = (pictures * PICTURE.tokens(), Rng::new(0));
    let noise = |dtype, len| {
        let mut buffer = device.allocate(dtype, len)?;
        fill(device, buffer.view_mut()).map(|()| buffer)
    };
    let (tokens, lengths) = (|width| noise(dtype, rows * width), vec![PICTURE.tokens(); pictures]);
    let mut all = Vec::new();
    let mut add = |name, operations, [x, mut y]: [Buffer; 2], more: usize, run: Box<Call>| {
        let bytes = x.view().bytes() + y.view().bytes() + more;
        all.push(Inference {
            name,
            operations,
            bytes,
            run: Box::new(move |device| run(device, &x, &mut y)),
        });
    };

    let layers = [
        ("linear/qkv", 1, 3),
        ("linear/mix_add", 1, 1),
        ("linear/expand_gelu", 1, 4),
        ("linear/contract_add", 4, 1),
    ];
    for (name, inputs, outputs) in layers {
        let layer =
            Layer { inputs: inputs * WIDTH, outputs: outputs * WIDTH, dtype, rounded: true };
        let (w, bias) =
            (noise(DType::F32, layer.inputs * layer.outputs)?, noise(DType::F32, layer.outputs)?);
        let mut packed = device.allocate(DType::U32, layer.packed_len())?;
        device.run(linear::Pack { layer, w: w.view(), packed: packed.view_mut() })?;
        let addend = tokens(if outputs == 1 { WIDTH } else { 0 })?;
        let (tensors, more) =
            ([tokens(layer.inputs)?, tokens(layer.outputs)?], addend.view().bytes());
        add(
            name,
            2 * rows * w.view().len(),
            tensors,
            more,
            Box::new(move |device, x, y| {
                let epilogue = match outputs {
                    1 => Epilogue::Add(addend.view()),
                    4 => Epilogue::Gelu,
                    _ => Epilogue::Nothing,
                };
                let (packed, bias, x, y) = (packed.view(), bias.view(), x.view(), y.view_mut());
                device.run(linear::Forward { layer, packed, bias, epilogue, x, y })
            }),
        );
    }
    let (sequences, operations) =
        (device.sequences(&lengths)?, 4 * rows * PICTURE.tokens() * WIDTH);
    add(
        "attention",
        operations,
        [tokens(3 * WIDTH)?, tokens(WIDTH)?],
        0,
        Box::new(move |device, x, y| {
            device.run(attention::Forward {
                sequences: &sequences,
                heads: HEADS,
                qkv: x.view(),
                y: y.view_mut(),
            })
        }),
    );
    let affine = noise(DType::F32, 2 * WIDTH)?;
    add(
        "layer_norm",
        0,
        [tokens(WIDTH)?, tokens(WIDTH)?],
        0,
        Box::new(move |device, x, y| {
            device.run(layer_norm::Forward {
                epsilon: 1e-6,
                affine: affine.view(),
                x: x.view(),
                y: y.view_mut(),
            })
        }),
    );
    let (words, places) =
        (noise(DType::F32, WORDS * WIDTH)?, noise(DType::F32, PICTURE.tokens() * WIDTH)?);
    let ids = (0..rows)
        .flat_map(|at| [rng.below(at as u32, WORDS as u32), (at % PICTURE.tokens()) as u32]);
    let tensors = [device.upload(&ids.collect::<Vec<_>>())?, tokens(WIDTH)?];
    add(
        "embedding",
        0,
        tensors,
        rows * WIDTH * size_of::<f32>(),
        Box::new(move |device, ids, y| {
            let (words, places) = (words.view(), places.view());
            device.run(embedding::Forward {
                width: WIDTH,
                words,
                places,
                ids: ids.view(),
                y: y.view_mut(),
            })
        }),
    );
    let pixels: Vec<_> =
        (0..pictures * PICTURE.bytes()).map(|at| rng.bits(at as u32) as u8).collect();
    add(
        "patches",
        0,
        [device.upload(&pixels)?, tokens(PICTURE.width())?],
        0,
        Box::new(|device, x, y| {
            device.run(patches::Forward { shape: PICTURE, pixels: x.view(), y: y.view_mut() })
        }),
    );
    let sequences = device.sequences(&lengths)?;
    add(
        "token_pool",
        0,
        [tokens(WIDTH)?, noise(dtype, pictures * WIDTH)?],
        0,
        Box::new(move |device, x, y| {
            device.run(token_pool::Forward {
                sequences: &sequences,
                pooling: Pooling::Mean,
                x: x.view(),
                y: y.view_mut(),
            })
        }),
    );
    // Variants queue their work elsewhere.
    device.synchronize().map(|()| all)
}
