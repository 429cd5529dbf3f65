//! Batch normalisation, with each of its fusions.

mod bounds;
mod cases;
mod layer;

use gsmax_core::DType::{F32, U32};
use gsmax_core::ops::batch_norm::{self as op, Backward, Forward, Residual, Statistics};
use gsmax_core::ops::dropout::Mask;
use gsmax_core::rng::Rng;
use gsmax_reference::{add, batch_norm, cast, dropout};

use self::bounds::Bounds;
pub(super) use self::cases::plan;
pub use self::layer::{Activation, Inputs, Layer};
use super::sample::{Picks, flat_indices};
use crate::compare::{ARITHMETIC, tolerance};
use crate::probe::Probe;
use crate::report::Step;
use crate::tensor::Tensor;

const MOMENTUM: f32 = 0.1;
const STEP: u32 = 5;

/// Above this many elements, the reference computes only some channels.
const WHOLE_UP_TO: usize = 1 << 20;

pub fn forward(probe: &Probe, layer: &Layer) -> Step {
    let (part, dtype) = (Part::new(probe, layer)?, probe.dtype);
    let (x, addend, affine, before) = (part.x(), part.noise(), part.affine(), part.running());

    let (input, skip) = (part.input(&x)?, layer.residual.then(|| part.input(&addend)).transpose()?);
    let scales = part.per_channel(&affine)?;
    let mut running = probe.state("running", F32, 2 * layer.channels, part.widen(&before))?;
    let mut saved = probe.output("saved", F32, 2 * layer.channels)?;
    let mut sum = layer.residual.then(|| part.output("sum")).transpose()?;
    let mut y = part.output("y")?;
    probe.run(Forward {
        channels: layer.channels,
        x: input.view(),
        residual: skip
            .as_ref()
            .zip(sum.as_mut())
            .map(|(skip, sum)| Residual { addend: skip.view(), sum: sum.view_mut() }),
        statistics: match layer.is_training {
            true => Statistics::Batch {
                momentum: MOMENTUM,
                running: running.view_mut(),
                saved: saved.view_mut(),
            },
            false => Statistics::Running(running.view()),
        },
        affine: layer.affine.then(|| scales.view()),
        activation: part.activation(),
        y: y.view_mut(),
    })?;

    let x = if layer.residual { cast::forward(dtype, &add::forward(&x, &addend)) } else { x };
    if let Some(sum) = &mut sum {
        sum.expect_sample(&part.elements, &x, |_| 0.0)?;
    }
    let moments =
        if layer.is_training { batch_norm::moments(part.channels(), &x) } else { before.clone() };
    let statistics = batch_norm::saved(&moments);
    let bounds = Bounds::new(dtype, &statistics, &affine, &x);
    if layer.is_training {
        let after = batch_norm::running(MOMENTUM.into(), layer.rows, &moments, &before);
        saved.expect_sample(&part.pairs, &statistics, |i| bounds.statistic(i, statistics[i]))?;
        running.expect_sample(&part.pairs, &after, |i| {
            let batch = after[i] - f64::from(1.0 - MOMENTUM) * before[i];
            ARITHMETIC * before[i].abs() + bounds.statistic(i, batch)
        })?;
    }
    let (activation, z) =
        (part.reference_activation(), batch_norm::forward(&statistics, &affine, &x));
    let expected = activation.forward(&z);
    let errors = bounds.forward(&activation, &z, &expected);
    y.expect_sample(&part.elements, &expected, |i| tolerance(dtype, expected[i]) + errors[i])
}

pub fn backward(probe: &Probe, layer: &Layer) -> Step {
    let (part, dtype) = (Part::new(probe, layer)?, probe.dtype);
    let (x, mut dy, skip, affine) = (part.x(), part.noise(), part.noise(), part.affine());
    let statistics =
        cast::forward(F32, &batch_norm::saved(&batch_norm::moments(part.channels(), &x)));
    let bounds = Bounds::new(dtype, &statistics, &affine, &x);
    let (activation, z) =
        (part.reference_activation(), batch_norm::forward(&statistics, &affine, &x));
    let y = cast::forward(dtype, &activation.forward(&z));
    if let Activation::Relu(_) = layer.activation {
        // A device may recompute the sign, so nothing must hang on one that is in doubt.
        (0..dy.len()).filter(|&i| z[i].abs() <= bounds.z(i)).for_each(|i| dy[i] = 0.0);
    }

    let [input, result, gradient] = [part.input(&x)?, part.input(&y)?, part.input(&dy)?];
    let joined = layer.residual.then(|| part.input(&skip)).transpose()?;
    let (saved, scales) = (part.per_channel(&statistics)?, part.per_channel(&affine)?);
    let mut dx = part.output("dx")?;
    let mut daffine = probe.output("daffine", F32, 2 * layer.channels)?;
    probe.run(Backward {
        channels: layer.channels,
        x: input.view(),
        saved: saved.view(),
        affine: layer.affine.then(|| scales.view()),
        activation: part.activation(),
        y: result.view(),
        dy: gradient.view(),
        skip: joined.as_ref().map(Tensor::view),
        dx: dx.view_mut(),
        daffine: layer.affine.then(|| daffine.view_mut()),
    })?;

    let dz = activation.backward(&y, &dy);
    let (expected, sums) = batch_norm::backward(&statistics, &affine, &x, &dz);
    let expected = if layer.residual { add::forward(&expected, &skip) } else { expected };
    let (errors, sum_errors) = bounds.backward(&activation, &y, &dy, &dz);
    if layer.affine {
        daffine.expect_sample(&part.pairs, &sums, |i| tolerance(F32, sums[i]) + sum_errors[i])?;
    }
    dx.expect_sample(&part.elements, &expected, |i| tolerance(dtype, expected[i]) + errors[i])
}

/// The channels of a layer that the reference computes: all, unless the layer is large. Channels
/// do not interact, so the others just repeat their data.
struct Part<'a> {
    probe: &'a Probe<'a>,
    layer: &'a Layer,
    /// For each channel of the layer, the channel of the part whose data it gets.
    sources: Vec<usize>,
    /// Where the part's elements, and its per-channel pairs, lie in the layer's.
    elements: Vec<usize>,
    pairs: Vec<usize>,
    rng: Rng,
    step: Tensor<'a>,
}

impl<'a> Part<'a> {
    fn new(probe: &'a Probe, layer: &'a Layer) -> Step<Self> {
        let Layer { rows, channels, .. } = *layer;
        let is_whole =
            rows * channels <= WHOLE_UP_TO || matches!(layer.activation, Activation::Gsmax(..));
        let picks = Picks::at_most(if is_whole { channels } else { 7 }, channels);
        let source =
            |channel| picks.indices.binary_search(&channel).unwrap_or(channel % picks.len());
        Ok(Self {
            probe,
            layer,
            sources: (0..channels).map(source).collect(),
            elements: flat_indices(&[&Picks::all(rows), &picks]),
            pairs: flat_indices(&[&Picks::all(2), &picks]),
            rng: probe.rng(),
            step: probe.holding(U32, &[STEP])?,
        })
    }

    fn channels(&self) -> usize {
        self.pairs.len() / 2
    }

    /// The layer's rows from the part's.
    fn widen(&self, values: &[f64]) -> impl Fn(usize) -> f64 + Sync {
        let (sources, channels) = (&self.sources, self.channels());
        move |i| values[i / sources.len() * channels + sources[i % sources.len()]]
    }

    fn input(&self, values: &[f64]) -> Step<Tensor<'a>> {
        self.probe.input(
            self.probe.dtype,
            self.layer.rows * self.layer.channels,
            self.widen(values),
        )
    }

    fn per_channel(&self, pairs: &[f64]) -> Step<Tensor<'a>> {
        self.probe.input(F32, 2 * self.layer.channels, self.widen(pairs))
    }

    fn output(&self, name: &'static str) -> Step<Tensor<'a>> {
        self.probe.output(name, self.probe.dtype, self.layer.rows * self.layer.channels)
    }

    fn tensor(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        (0..self.elements.len()).map(|i| cast::round(self.probe.dtype, value(i))).collect()
    }

    fn pair(&self, first: impl Fn(usize) -> f64, second: impl Fn(usize) -> f64) -> Vec<f64> {
        let channels = 0..self.channels();
        cast::forward(
            F32,
            &channels.clone().map(first).chain(channels.map(second)).collect::<Vec<_>>(),
        )
    }

    fn noise(&self) -> Vec<f64> {
        self.tensor(self.probe.noise(1.0))
    }

    fn x(&self) -> Vec<f64> {
        let [noise, mean, spread] = [1.0, 1.0, 0.2].map(|deviation| self.probe.noise(deviation));
        let channels = self.channels();
        self.tensor(|i| match self.layer.inputs {
            Inputs::Random => mean(i % channels) + (1.0 + spread(i % channels)) * noise(i),
            Inputs::Alternating(even, odd) => [even, odd][i / channels % 2],
        })
    }

    /// Some scales are negative, which turns the sign that a ReLU sees.
    fn affine(&self) -> Vec<f64> {
        let (scale, shift) = (self.probe.noise(0.2), self.probe.noise(0.5));
        match self.layer.affine {
            true => self.pair(|c| if c % 3 == 1 { -1.0 } else { 1.0 } + scale(c), shift),
            false => batch_norm::identity(self.channels()),
        }
    }

    /// Means and variances from earlier batches; for given inputs, those that training starts with.
    fn running(&self) -> Vec<f64> {
        let deviation = if self.layer.inputs == Inputs::Random { 0.25 } else { 0.0 };
        let (mean, variance) = (self.probe.noise(deviation), self.probe.noise(deviation));
        self.pair(mean, |c| 1.0 + variance(c))
    }

    fn activation(&self) -> op::Activation<'_> {
        match self.layer.activation {
            Activation::Identity => op::Activation::Identity,
            Activation::Relu(dropout) => op::Activation::Relu(dropout.map(|rate| Mask {
                rate,
                rng: self.rng,
                step: self.step.view(),
            })),
            Activation::Gsmax(ref groups, temperature) => {
                op::Activation::Gsmax(groups, temperature)
            }
        }
    }

    fn reference_activation(&self) -> batch_norm::Activation<'a> {
        match self.layer.activation {
            Activation::Identity => batch_norm::Activation::Identity,
            Activation::Relu(dropout) => {
                let gain =
                    |&i: &usize| dropout::gain(dropout.unwrap_or(0.0).into(), self.rng, STEP, i);
                batch_norm::Activation::Relu(self.elements.iter().map(gain).collect())
            }
            Activation::Gsmax(ref groups, temperature) => {
                batch_norm::Activation::Gsmax(groups, temperature.get().into())
            }
        }
    }
}
