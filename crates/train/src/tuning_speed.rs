//! How fast a transformer trains under a GSMax layer, on random weights and inputs.

use std::rc::Rc;
use std::time::Duration;

use gsmax_autograd::{
    AdamSettings, AdamW, Group, Linear, Parameters, Pooling, Region, Role, Tape, Tensor,
};
use gsmax_core::ops::cast;
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, DType, Device, Error, Groups, Result, Sequences};
use gsmax_nn::{
    Bert, BertShape, BlockShape, Builder, Head, HeadSettings, Hidden, Module, Scheme, Texts,
    Transformer, Vit, VitShape,
};

const WORDS: usize = 30_522;
const PLACES: usize = 512;
const CLASSES: usize = 10;
const NEURONS: usize = 160;

/// What is trained.
#[derive(Debug, Clone, Copy)]
pub enum Tuned<'a> {
    /// All of BERT's blocks, on texts of these lengths in tokens. They are batched by length.
    Texts(&'a [usize]),
    /// A vision transformer's top blocks, on the stored tokens of one batch of pictures of so many pixels a side.
    Pictures(usize),
}

/// The result of [`tuning_speed`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct TuningSpeed {
    /// The rate of the timed steps.
    pub items_per_second: f64,
    /// The most memory that the device has held so far, if it knows.
    pub peak_bytes: Option<u64>,
}

/// Times AdamW's steps on such `blocks` for about `duration`, but for one whole epoch at least.
pub fn tuning_speed(
    device: &Device,
    tuned: Tuned,
    blocks: BlockShape,
    batch: usize,
    dtype: DType,
    duration: Duration,
) -> Result<TuningSpeed> {
    let mut builder = Builder::new(Scheme::Plain, Hidden::Relu);
    let batches = match tuned {
        Tuned::Texts(lengths) => text_batches(device, &mut builder, blocks, lengths, batch, dtype)?,
        Tuned::Pictures(pixels) => {
            vec![picture_batch(device, &mut builder, blocks, pixels, batch, dtype)?]
        }
    };
    let Some(largest) = batches.iter().max_by_key(|batch| batch.tokens) else {
        return Err(Error::Invalid("there are no texts".into()));
    };
    let mut tuner = Tuner::new(device, builder, blocks.width, dtype)?;
    // SAFETY: a step transfers nothing, and keeps none of its buffers.
    let device = &unsafe { device.with_arena_for(|device| tuner.step(device, largest))? };

    // A GPU replays each batch's step as one graph, which it can record once the step has run.
    let mut recordings = Vec::new();
    for batch in &batches {
        tuner.step(device, batch)?;
    }
    for batch in &batches {
        recordings.push(device.record(&mut || tuner.step(device, batch))?);
    }
    let mut epoch = || {
        batches.iter().zip(&recordings).try_for_each(|(batch, recording)| match recording {
            // SAFETY: the tuner, the batches and the device outlive the recordings' last use, and
            // a step keeps none of its buffers.
            Some(recording) => unsafe { device.replay(&**recording) },
            None => tuner.step(device, batch),
        })
    };
    let (mut epochs, mut elapsed) = (1, device.backend().time(&mut epoch)?);
    if elapsed < duration {
        epochs = (duration.div_duration_f64(elapsed) as usize).clamp(1, 100_000);
        elapsed = device.backend().time(&mut || (0..epochs).try_for_each(|_| epoch()))?;
    }
    if !tuner.optimiser.losses(device)?.iter().all(|loss| loss.is_finite()) {
        return Err(Error::Device("the loss is not finite".into()));
    }
    let items: usize = batches.iter().map(|batch| batch.labels.view().len()).sum();
    let items_per_second = (epochs * items) as f64 / elapsed.as_secs_f64();
    Ok(TuningSpeed { items_per_second, peak_bytes: device.backend().peak_bytes() })
}

struct Batch {
    input: Input,
    labels: Buffer,
    tokens: usize,
}

enum Input {
    Texts(Rc<Bert>, Texts),
    Tokens(Vit, Tensor, Rc<Sequences>),
}

fn text_batches(
    device: &Device,
    builder: &mut Builder,
    blocks: BlockShape,
    lengths: &[usize],
    batch: usize,
    dtype: DType,
) -> Result<Vec<Batch>> {
    let shape = BertShape { blocks, words: WORDS, places: PLACES, pooling: Pooling::Mean, dtype };
    let bert = Rc::new(Bert::new(builder, shape)?);
    let text = |(number, &length): (usize, &usize)| {
        let rng = Rng::new(number as u64);
        Vec::from_iter((0..length.min(PLACES) as u32).map(|at| rng.below(at, WORDS as u32)))
    };
    let mut texts: Vec<_> = lengths.iter().enumerate().map(text).collect();
    texts.sort_by_key(Vec::len);
    let upload = |texts: &[Vec<u32>]| {
        let (input, tokens) =
            (Input::Texts(bert.clone(), Texts::upload(device, texts)?), texts.concat().len());
        Ok(Batch { input, labels: labels(device, texts.len())?, tokens })
    };
    texts.chunks(batch).map(upload).collect()
}

fn picture_batch(
    device: &Device,
    builder: &mut Builder,
    blocks: BlockShape,
    pixels: usize,
    batch: usize,
    dtype: DType,
) -> Result<Batch> {
    let shape = VitShape { blocks, pixels, patch: 14, has_scales: true, dtype };
    let (vit, sequences) =
        (Vit::new(builder, shape)?, device.sequences(&vec![shape.patches().tokens(); batch])?);
    let (tokens, rng) = (sequences.tokens(), Rng::new(0));
    let noise =
        Vec::from_iter((0..(tokens * blocks.width) as u32).map(|at| rng.uniform(at) as f32 - 0.5));
    let mut rows = device.allocate(dtype, noise.len())?;
    device.run(cast::Forward { x: device.upload(&noise)?.view(), y: rows.view_mut() })?;
    let input = Input::Tokens(vit, Tensor::new(rows, &[tokens, blocks.width])?, sequences.into());
    Ok(Batch { input, labels: labels(device, batch)?, tokens })
}

fn labels(device: &Device, count: usize) -> Result<Buffer> {
    device.upload(&Vec::from_iter((0..count).map(|item| (item % CLASSES) as u32)))
}

struct Tuner {
    last: Linear,
    head: Head,
    parameters: Parameters,
    optimiser: AdamW,
}

impl Tuner {
    /// Only the blocks and the GSMax layer train.
    fn new(device: &Device, mut builder: Builder, width: usize, dtype: DType) -> Result<Self> {
        let (last, values) =
            (builder.linear("last", width, NEURONS), builder.initial_values(Rng::new(0)));
        let role = |Region { name, .. }: &Region| match name.starts_with("blocks")
            || name.starts_with("last")
        {
            true => Role::Trained,
            false => Role::Fixed,
        };
        let own = |region: &Region| Ok::<_, Error>(values[region.range.clone()].to_vec());
        let parameters = Parameters::load(device, builder.layout(), dtype.into(), role, own)?;
        drop(values);
        let settings = AdamSettings { clip: Some(1.0), ..Default::default() };
        let group = |_: &_| Group { rate: 1.0, weight_decay: 0.01 };
        let optimiser = AdamW::new(device, &parameters, &[1e-4; 100], settings, group)?;
        let head =
            Head::new(&HeadSettings::default(), Groups::uniform(NEURONS, NEURONS / CLASSES)?)?;
        Ok(Self { last, head, parameters, optimiser })
    }

    fn step(&mut self, device: &Device, batch: &Batch) -> Result<()> {
        let mut tape =
            Tape::training(device, &mut self.parameters, Rng::new(0), self.optimiser.counter());
        let mut x = match &batch.input {
            Input::Texts(bert, texts) => bert.forward(&mut tape, texts.clone())?,
            Input::Tokens(vit, rows, sequences) => {
                vit.forward_from(&mut tape, 0, rows.clone(), sequences)?
            }
        };
        x = tape.cast(&x, DType::F32)?;
        x = tape.unit_length(&x)?;
        x = tape.linear(&x, self.last)?;
        let loss = self.head.loss(device, x.view(), batch.labels.view(), None)?;
        tape.backward(x, loss.dlogits)?;
        self.optimiser.step(device, &mut self.parameters, loss.losses.view())
    }
}
