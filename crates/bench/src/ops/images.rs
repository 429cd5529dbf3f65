//! The ops of a convolutional network. The usual shapes are those of a layer of the small net on a
//! CPU, and of WRN-28-10 on a GPU.

use gsmax_core::DType::{F32, U8, U32};
use gsmax_core::backend::Factors;
use gsmax_core::ops::batch_norm::{self, Activation, Residual, Statistics};
use gsmax_core::ops::crop_flip::{self, Border, Draw};
use gsmax_core::ops::{Op, average_pool, bias, conv, max_pool, warp};
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, DType, Groups, Result, Temperature};

use crate::benchmark::{Axes, Benchmark, Scale, Shape};
use crate::workload::{Call, Setup};

const NHWC: Axes = Axes::of(&["batch", "height", "width", "channels"]);
const LAYER: Shape = (NHWC, layer);
const INPUT: Shape = (NHWC, |_| vec![128, 32, 32, 3]);
const PIXELS: Shape = (Axes::of(&["rows", "channels"]).folding(0), |scale| {
    let shape = layer(scale);
    vec![shape[..3].iter().product(), shape[3].next_multiple_of(scale.period)]
});
const POOL: Shape = (
    Axes::of(&["batch", "height", "width", "channels", "window", "stride"]).ending_in(&[2, 2]),
    |scale| [layer(scale), vec![2, 2]].concat(),
);
const CONVOLUTION: Shape = (
    Axes::of(&["batch", "height", "width", "channels", "filters", "kernel", "stride"])
        .ending_in(&[3, 1]),
    |scale| [layer(scale), vec![layer(scale)[3], 3, 1]].concat(),
);

fn layer(scale: Scale) -> Vec<usize> {
    if scale.is_gpu { vec![128, 32, 32, 160] } else { vec![128, 16, 16, 64] }
}

pub fn all() -> Vec<Benchmark> {
    let norm = |op, prepare| {
        let benchmark = Benchmark::new(op, PIXELS, prepare);
        [benchmark.with("relu"), benchmark.with("gsmax").grouped_along(1)]
    };
    let others = [
        Benchmark::new(conv::Forward::NAME, CONVOLUTION, conv_forward),
        Benchmark::new(conv::BackwardData::NAME, CONVOLUTION, conv_backward_data),
        Benchmark::new(conv::BackwardFilter::NAME, CONVOLUTION, conv_backward_filter),
        Benchmark::new(bias::Forward::NAME, PIXELS, bias_forward),
        Benchmark::new(bias::Backward::NAME, PIXELS, bias_backward),
        Benchmark::new(max_pool::Forward::NAME, POOL, max_pool_forward),
        Benchmark::new(max_pool::Backward::NAME, POOL, max_pool_backward),
        Benchmark::new(average_pool::Forward::NAME, LAYER, average_pool_forward),
        Benchmark::new(average_pool::Backward::NAME, LAYER, average_pool_backward),
        Benchmark::new(crop_flip::Batch::NAME, INPUT, crop_flip),
        Benchmark::new(warp::Forward::NAME, INPUT, warp),
    ];
    let forward = norm(batch_norm::Forward::NAME, batch_norm_forward);
    let residual =
        Benchmark::new(batch_norm::Forward::NAME, PIXELS, residual_forward).with("residual");
    [&forward[..], &[residual], &norm(batch_norm::Backward::NAME, batch_norm_backward), &others]
        .concat()
}

fn volume(shape: [usize; 4]) -> usize {
    shape.iter().product()
}

/// The shape, with an input, filters and an output for it.
fn convolution(setup: &mut Setup, filter_dtype: DType) -> Result<(conv::Shape, [Buffer; 3])> {
    let [batch, height, width, channels, filters, kernel, stride] = setup.shape();
    let shape = conv::Shape {
        batch,
        height,
        width,
        channels,
        filters,
        kernel,
        stride,
        padding: (kernel - 1) / 2,
    };
    shape.validate()?;
    setup.operations = 2 * volume(shape.output()) * kernel * kernel * channels;
    setup.factors = Factors::Convolution(setup.dtype, shape);
    let w = setup.tensor_of(filter_dtype, volume(shape.filter()))?;
    Ok((shape, [setup.tensor(volume(shape.input()))?, w, setup.tensor(volume(shape.output()))?]))
}

fn conv_forward(setup: &mut Setup) -> Result<Call> {
    let (shape, [x, w, mut y]) = convolution(setup, setup.dtype)?;
    Ok(Box::new(move |device| {
        device.run(conv::Forward { shape, x: x.view(), w: w.view(), y: y.view_mut() })
    }))
}

fn conv_backward_data(setup: &mut Setup) -> Result<Call> {
    let (shape, [mut dx, w, dy]) = convolution(setup, setup.dtype)?;
    Ok(Box::new(move |device| {
        device.run(conv::BackwardData { shape, w: w.view(), dy: dy.view(), dx: dx.view_mut() })
    }))
}

fn conv_backward_filter(setup: &mut Setup) -> Result<Call> {
    let (shape, [x, mut dw, dy]) = convolution(setup, F32)?;
    Ok(Box::new(move |device| {
        device.run(conv::BackwardFilter { shape, x: x.view(), dy: dy.view(), dw: dw.view_mut() })
    }))
}

/// A batch norm in training, with its input and its output.
struct Norm {
    channels: usize,
    groups: Option<Groups>,
    x: Buffer,
    y: Buffer,
    affine: Buffer,
    running: Buffer,
    saved: Buffer,
}

impl Norm {
    fn new(setup: &mut Setup) -> Result<Self> {
        let [rows, channels] = setup.shape();
        let pairs = || setup.uncounted(F32, 2 * channels);
        let (affine, running, saved) = (pairs()?, pairs()?, pairs()?);
        let (x, y) = (setup.tensor(rows * channels)?, setup.tensor(rows * channels)?);
        Ok(Self { channels, groups: setup.groups.clone(), x, y, affine, running, saved })
    }

    fn forward(&mut self) -> batch_norm::Forward<'_> {
        let (running, saved) = (self.running.view_mut(), self.saved.view_mut());
        batch_norm::Forward {
            channels: self.channels,
            x: self.x.view(),
            residual: None,
            statistics: Statistics::Batch { momentum: 0.1, running, saved },
            affine: Some(self.affine.view()),
            activation: activation(&self.groups),
            y: self.y.view_mut(),
        }
    }
}

fn activation(groups: &Option<Groups>) -> Activation<'_> {
    match groups {
        Some(groups) => Activation::Gsmax(groups, Temperature::ONE),
        None => Activation::Relu(None),
    }
}

fn batch_norm_forward(setup: &mut Setup) -> Result<Call> {
    let mut norm = Norm::new(setup)?;
    Ok(Box::new(move |device| device.run(norm.forward())))
}

fn residual_forward(setup: &mut Setup) -> Result<Call> {
    let mut norm = Norm::new(setup)?;
    let (addend, mut sum) =
        (setup.tensor(norm.x.view().len())?, setup.tensor(norm.x.view().len())?);
    Ok(Box::new(move |device| {
        let residual = Some(Residual { addend: addend.view(), sum: sum.view_mut() });
        device.run(batch_norm::Forward { residual, ..norm.forward() })
    }))
}

fn batch_norm_backward(setup: &mut Setup) -> Result<Call> {
    let mut norm = Norm::new(setup)?;
    setup.device.run(norm.forward())?;
    if norm.groups.is_none() {
        // A ReLU's mask follows from `x`, so its output need not be read.
        setup.bytes -= norm.y.view().bytes();
    }
    let (dy, mut dx) = (setup.tensor(norm.x.view().len())?, setup.tensor(norm.x.view().len())?);
    let mut daffine = setup.uncounted(F32, 2 * norm.channels)?;
    Ok(Box::new(move |device| {
        device.run(batch_norm::Backward {
            channels: norm.channels,
            x: norm.x.view(),
            saved: norm.saved.view(),
            affine: Some(norm.affine.view()),
            activation: activation(&norm.groups),
            y: norm.y.view(),
            dy: dy.view(),
            skip: None,
            dx: dx.view_mut(),
            daffine: Some(daffine.view_mut()),
        })
    }))
}

fn bias_forward(setup: &mut Setup) -> Result<Call> {
    let [rows, channels] = setup.shape();
    let (bias, mut y) =
        (setup.tensor_of(F32, channels)?, setup.state(setup.dtype, rows * channels)?);
    Ok(Box::new(move |device| device.run(bias::Forward { bias: bias.view(), y: y.view_mut() })))
}

fn bias_backward(setup: &mut Setup) -> Result<Call> {
    let [rows, channels] = setup.shape();
    let (dy, mut dbias) = (setup.tensor(rows * channels)?, setup.tensor_of(F32, channels)?);
    Ok(Box::new(move |device| {
        device.run(bias::Backward { dy: dy.view(), dbias: dbias.view_mut() })
    }))
}

/// The shape, with an input, an output and the winners that the input gives.
fn pooling(setup: &mut Setup) -> Result<(max_pool::Shape, [Buffer; 3])> {
    let [batch, height, width, channels, window, stride] = setup.shape();
    let shape = max_pool::Shape {
        batch,
        height,
        width,
        channels,
        window,
        stride,
        padding: (window - 1) / 2,
        round_up: false,
    };
    shape.validate()?;
    let (x, mut y) = (setup.tensor(volume(shape.input()))?, setup.tensor(volume(shape.output()))?);
    let mut winners = setup.tensor_of(U8, y.view().len())?;
    setup.device.run(max_pool::Forward {
        shape,
        x: x.view(),
        y: y.view_mut(),
        winners: winners.view_mut(),
    })?;
    Ok((shape, [x, y, winners]))
}

fn max_pool_forward(setup: &mut Setup) -> Result<Call> {
    let (shape, [x, mut y, mut winners]) = pooling(setup)?;
    Ok(Box::new(move |device| {
        device.run(max_pool::Forward {
            shape,
            x: x.view(),
            y: y.view_mut(),
            winners: winners.view_mut(),
        })
    }))
}

fn max_pool_backward(setup: &mut Setup) -> Result<Call> {
    let (shape, [mut dx, dy, winners]) = pooling(setup)?;
    Ok(Box::new(move |device| {
        device.run(max_pool::Backward {
            shape,
            winners: winners.view(),
            dy: dy.view(),
            dx: dx.view_mut(),
        })
    }))
}

fn average_pool_forward(setup: &mut Setup) -> Result<Call> {
    let shape @ [batch, height, width, channels] = setup.shape();
    let (pixels, x, mut y) =
        (height * width, setup.tensor(volume(shape))?, setup.tensor_of(F32, batch * channels)?);
    Ok(Box::new(move |device| {
        device.run(average_pool::Forward { pixels, channels, x: x.view(), y: y.view_mut() })
    }))
}

fn average_pool_backward(setup: &mut Setup) -> Result<Call> {
    let shape @ [batch, height, width, channels] = setup.shape();
    let (pixels, mut dx, dy) =
        (height * width, setup.tensor(volume(shape))?, setup.tensor_of(F32, batch * channels)?);
    Ok(Box::new(move |device| {
        device.run(average_pool::Backward { pixels, channels, dy: dy.view(), dx: dx.view_mut() })
    }))
}

fn crop_flip(setup: &mut Setup) -> Result<Call> {
    let shape @ [batch, height, width, channels] = setup.shape();
    let images = setup.holding(volume(shape), |at| Rng::new(0).bits(at as u32) as u8)?;
    let (labels, step) = (setup.indices(batch, 20)?, setup.indices(1, 1)?);
    let (standardise, mut x) = (setup.tensor_of(F32, 2 * channels)?, setup.tensor(volume(shape))?);
    let (mut batch_labels, mut batch_items) =
        (setup.tensor_of(U32, batch)?, setup.tensor_of(U32, batch)?);
    Ok(Box::new(move |device| {
        let (rng, step, shift) = (Rng::new(0), step.view(), height.min(width) / 8);
        device.run(crop_flip::Batch {
            image: [height, width, channels],
            images: images.view(),
            labels: labels.view(),
            standardise: standardise.view(),
            draw: Draw::Augmented { rng, step, shift, border: Border::Reflect, flip: true },
            x: x.view_mut(),
            batch_labels: batch_labels.view_mut(),
            batch_items: batch_items.view_mut(),
        })
    }))
}

fn warp(setup: &mut Setup) -> Result<Call> {
    const SLIGHT_TURN: [f32; warp::ENTRY] = [0.9, 0.1, 0.5, -0.1, 0.9, 2.5, 1.1, -0.1, 0.05];
    let shape @ [_, height, width, channels] = setup.shape();
    let (table, step) = (setup.holding(warp::ENTRY, |at| SLIGHT_TURN[at])?, setup.indices(1, 1)?);
    let (x, mut y) = (setup.tensor(volume(shape))?, setup.tensor(volume(shape))?);
    Ok(Box::new(move |device| {
        let (image, table, step) = ([height, width, channels], table.view(), step.view());
        device.run(warp::Forward {
            image,
            table,
            rng: Rng::new(0),
            step,
            first: 0,
            x: x.view(),
            y: y.view_mut(),
        })
    }))
}
