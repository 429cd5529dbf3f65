//! The ops that treat all elements alike.

use gsmax_core::DType::{BF16, F16, F32};
use gsmax_core::Result;
use gsmax_core::ops::{Op, adamw, add, cast, copy, dropout, gelu, multiply, relu, sgd};
use gsmax_core::rng::Rng;

use crate::benchmark::{Axes, Benchmark, Shape};
use crate::workload::{Call, Setup};

const FLAT: Shape = (Axes::of(&["elements"]).folding(0), |scale| vec![scale.elements]);

pub fn all() -> Vec<Benchmark> {
    vec![
        Benchmark::new(copy::Forward::NAME, FLAT, copy),
        Benchmark::new(add::Forward::NAME, FLAT, add),
        Benchmark::new(cast::Forward::NAME, FLAT, cast).only_in(&[F16, BF16]),
        Benchmark::new(relu::Forward::NAME, FLAT, relu_forward),
        Benchmark::new(relu::Backward::NAME, FLAT, relu_backward),
        Benchmark::new(gelu::Forward::NAME, FLAT, gelu_forward),
        Benchmark::new(gelu::Backward::NAME, FLAT, gelu_backward),
        Benchmark::new(multiply::Forward::NAME, FLAT, multiply),
        Benchmark::new(dropout::Forward::NAME, FLAT, dropout),
        Benchmark::new(sgd::Update::NAME, FLAT, sgd).only_in(&[F32]),
        Benchmark::new(adamw::Update::NAME, FLAT, adamw).only_in(&[F32]),
    ]
}

fn copy(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (x, mut y) = (setup.tensor(len)?, setup.tensor(len)?);
    Ok(Box::new(move |device| device.run(copy::Forward { x: x.view(), y: y.view_mut() })))
}

fn add(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (a, b, mut y) = (setup.tensor(len)?, setup.tensor(len)?, setup.tensor(len)?);
    Ok(Box::new(move |device| {
        device.run(add::Forward { a: a.view(), b: b.view(), y: y.view_mut() })
    }))
}

fn cast(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (x, mut y) = (setup.tensor_of(F32, len)?, setup.tensor(len)?);
    Ok(Box::new(move |device| device.run(cast::Forward { x: x.view(), y: y.view_mut() })))
}

fn relu_forward(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (x, mut y) = (setup.tensor(len)?, setup.tensor(len)?);
    Ok(Box::new(move |device| device.run(relu::Forward { x: x.view(), y: y.view_mut() })))
}

fn relu_backward(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (y, dy, mut dx) = (setup.tensor(len)?, setup.tensor(len)?, setup.tensor(len)?);
    Ok(Box::new(move |device| {
        device.run(relu::Backward { y: y.view(), dy: dy.view(), dx: dx.view_mut() })
    }))
}

fn gelu_forward(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (x, mut y) = (setup.tensor(len)?, setup.tensor(len)?);
    Ok(Box::new(move |device| {
        device.run(gelu::Forward { curve: gelu::Curve::Normal, x: x.view(), y: y.view_mut() })
    }))
}

fn gelu_backward(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (x, dy, mut dx) = (setup.tensor(len)?, setup.tensor(len)?, setup.tensor(len)?);
    Ok(Box::new(move |device| {
        device.run(gelu::Backward {
            curve: gelu::Curve::Normal,
            x: x.view(),
            dy: dy.view(),
            dx: dx.view_mut(),
        })
    }))
}

fn multiply(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (a, b, mut y) = (setup.tensor(len)?, setup.tensor(len)?, setup.tensor(len)?);
    Ok(Box::new(move |device| {
        device.run(multiply::Forward {
            factor: 0.5,
            a: a.view(),
            b: Some(b.view()),
            y: y.view_mut(),
        })
    }))
}

fn dropout(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (x, mut y, step) = (setup.tensor(len)?, setup.tensor(len)?, setup.indices(1, 1)?);
    Ok(Box::new(move |device| {
        let mask = dropout::Mask { rate: 0.3, rng: Rng::new(0), step: step.view() };
        device.run(dropout::Forward { mask, x: x.view(), y: y.view_mut() })
    }))
}

fn sgd(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (gradients, mut velocity, mut parameters) =
        (setup.tensor(len)?, setup.state(F32, len)?, setup.state(F32, len)?);
    let (rates, step) = (setup.holding(1, |_| 1e-3f32)?, setup.indices(1, 1)?);
    Ok(Box::new(move |device| {
        device.run(sgd::Update {
            momentum: 0.9,
            nesterov: true,
            weight_decay: 5e-4,
            rates: rates.view(),
            step: step.view(),
            gradients: gradients.view(),
            velocity: velocity.view_mut(),
            parameters: parameters.view_mut(),
            rounded: None,
        })
    }))
}

fn adamw(setup: &mut Setup) -> Result<Call> {
    let [len] = setup.shape();
    let (gradients, mut means, mut parameters) =
        (setup.tensor(len)?, setup.state(F32, len)?, setup.state(F32, len)?);
    let mut squares = setup.holding(len, |_| 1f32)?;
    // The squares are written too, and clipping reads the gradients a second time.
    setup.bytes += 2 * len * F32.size();
    let runs = setup.holding(2 * len.div_ceil(adamw::RUN), |_| 0.01f32)?;
    let (rates, step) = (setup.holding(1, |_| 1e-3f32)?, setup.indices(1, 1)?);
    Ok(Box::new(move |device| {
        device.run(adamw::Update {
            settings: adamw::Settings { clip: Some(1.0), ..Default::default() },
            rates: rates.view(),
            step: step.view(),
            runs: runs.view(),
            gradients: gradients.view(),
            means: means.view_mut(),
            squares: squares.view_mut(),
            parameters: parameters.view_mut(),
            rounded: None,
        })
    }))
}
