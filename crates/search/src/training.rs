//! Trains the GSMax layer: on the coarse labels, on agreement between neighbours, and on balance.

use gsmax_analysis::matrix::squared_length;
use gsmax_analysis::shuffled;
use gsmax_autograd::{Layout, Linear, Parameters, Sgd, Tape, Tensor};
use gsmax_core::ops::share_penalties;
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, DType, Device, Result};
use gsmax_nn::{Head, HeadSettings};
use gsmax_observe::Observer;

use crate::go_on;
use crate::neurons::Neurons;
use crate::points::Points;
use crate::polish::VOTERS;
use crate::split::Split;

const BATCH: usize = 1024;
/// Studied.
const STEPS: usize = 50;
/// With more neurons than this there are fewer steps, so that the time stays the same.
const FULL_NEURONS: usize = 1024;
/// Under plain SGD a neuron moves in proportion to its share of the items. That is wanted: a large
/// sub-class has the items to learn its shape from, and a small one would only fit their noise. Studied.
const RATE: f32 = 10.0;
const SGD: Sgd = Sgd { momentum: 0.9, nesterov: true, weight_decay: 0.0 };
const DRAWS: usize = 5;
/// The weight of the term that keeps the sub-classes at their sizes. Studied.
const BALANCE: f64 = 3.0;
/// A point whose class starts so many logits behind another is likely to be wrongly labelled. It
/// would drag the neurons far, so it is not trained on. Studied.
const DOUBTED: f32 = 4.0;

/// `start` after training.
pub fn train(
    device: &Device,
    start: &Neurons,
    splits: &[Split],
    rng: Rng,
    observer: &dyn Observer,
) -> Result<Neurons> {
    let examples = Examples::new(splits, start);
    if examples.trusted.is_empty() {
        return Ok(start.clone());
    }
    let (count, width) = (start.groups.width(), examples.points.width);
    let steps = STEPS * FULL_NEURONS / count.max(FULL_NEURONS);

    let mut layout = Layout::default();
    let weight = layout.add_parameter("weight".into(), &[count, width]);
    let linear = Linear { weight, bias: layout.add_parameter("bias".into(), &[count]) };
    let [weights, biases] = [0, 1].map(|at| layout.parameters()[at].range.clone());
    let mut values = vec![0.0; layout.flat_len()];
    let first = start.to_linear(&examples.origin, examples.unit);
    values[weights.clone()].copy_from_slice(&first.0);
    values[biases.clone()].copy_from_slice(&first.1);
    let mut parameters = Parameters::new(device, &layout, &values, DType::F32)?;

    let settings = HeadSettings { temperature: Some(1.0), balance: BALANCE, ..Default::default() };
    let aim = device.upload(&examples.sizes(count))?;
    let head = Head::new(&settings, start.groups.clone())?.balancing_toward(aim);
    let batches = examples.batches(device, steps, rng.fork(0))?;
    let rate = |step| RATE * (1.0 - step as f32 / steps as f32);
    let rates = device.upload(&Vec::from_iter((0..=steps).map(rate)))?;
    let counters = device.upload(&Vec::from_iter(0..=steps as u32))?;
    let (table, mut memory) = (device.upload(&examples.table)?, device.upload(&examples.shares)?);

    for (number, batch) in (0..steps).zip(batches.iter().cycle()) {
        go_on(observer)?;
        let step = counters.view().slice(number..number + 1);
        let mut tape = Tape::training(device, &mut parameters, rng.fork(1), step);
        let logits = tape.linear(&batch.points, linear)?;
        let neighbours = share_penalties::Neighbours {
            weight: 1.0,
            draws: DRAWS,
            nearest: VOTERS,
            rng: rng.fork(2),
            step,
            items: batch.items.view(),
            table: table.view(),
            memory: memory.view_mut(),
        };
        let loss = head.loss(device, logits.view(), batch.labels.view(), Some(neighbours))?;
        tape.backward(logits, loss.dlogits)?;
        parameters.update(device, SGD, rates.view(), step)?;
    }
    let values: Vec<f32> = device.download(parameters.values())?;
    Ok(start.with_linear((&values[weights], &values[biases]), &examples.origin, examples.unit))
}

/// The points of all the classes, in a row.
struct Examples {
    /// Less the `origin` and over the `unit`, so that their mean is 0 and their usual length 1.
    points: Points,
    origin: Vec<f32>,
    unit: f32,
    /// The points to train on.
    trusted: Vec<u32>,
    classes: Vec<u32>,
    neurons: Vec<u32>,
    /// [`VOTERS`] neighbours for each.
    table: Vec<u32>,
    /// What the neighbours remember at first: a row as long as the largest group, with 1 for its part.
    shares: Vec<f32>,
}

struct Batch {
    points: Tensor,
    labels: Buffer,
    items: Buffer,
}

impl Examples {
    fn new(splits: &[Split], start: &Neurons) -> Self {
        let groups = &start.groups;
        let points = Points::stacked(splits.iter().map(|split| split.points.clone()));
        let (origin, points) = (points.mean().values, points.centred());
        let unit = (squared_length(&points.values) / points.len() as f32).sqrt().max(1e-6);
        let mut shares = vec![0.0; points.len() * groups.largest()];
        let (mut classes, mut neurons, mut table) = (Vec::new(), Vec::new(), Vec::new());
        let mut trusted = Vec::new();
        for (class, Split { points, parts, neighbours, .. }) in splits.iter().enumerate() {
            let (first, leads) = (classes.len(), start.leads(class, points));
            for (point, &part) in parts.iter().enumerate() {
                shares[(first + point) * groups.largest() + part] = 1.0;
                classes.push(class as u32);
                neurons.push((groups.range(class).start + part) as u32);
                trusted.extend((leads[point] > -DOUBTED).then_some((first + point) as u32));
                let near = neighbours.0[point].iter().chain([&point]).map(|it| (first + it) as u32);
                table.extend(near.cycle().take(VOTERS));
            }
        }
        Self {
            points: points.scaled(unit.recip()),
            origin,
            unit,
            trusted,
            classes,
            neurons,
            table,
            shares,
        }
    }

    /// Each part's share of all the items. Balance toward equal shares would swell rare sub-classes.
    fn sizes(&self, count: usize) -> Vec<f32> {
        let mut shares = vec![1e-9; count];
        for &point in &self.trusted {
            shares[self.neurons[point as usize] as usize] += (self.trusted.len() as f32).recip();
        }
        shares
    }

    /// Up to `most`. All have one size, so that a GPU tunes one product; the last wraps around.
    fn batches(&self, device: &Device, most: usize, rng: Rng) -> Result<Vec<Batch>> {
        let (len, count) = (self.trusted.len(), self.trusted.len().div_ceil(BATCH));
        let (order, size) = (shuffled(&self.trusted, len, rng), len.div_ceil(count));
        let batch = |number: usize| {
            let items: Vec<_> =
                order.iter().cycle().skip(number * size).take(size).copied().collect();
            let points = self.points.select(items.iter().map(|&it| it as usize));
            Ok(Batch {
                points: Tensor::new(device.upload(&points.values)?, &[size, points.width])?,
                labels: device
                    .upload(&Vec::from_iter(items.iter().map(|&it| self.classes[it as usize])))?,
                items: device.upload(&items)?,
            })
        };
        (0..count.min(most)).map(batch).collect()
    }
}
