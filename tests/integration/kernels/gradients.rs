//! Each backward pass of the reference against central differences of its forward pass. The suite
//! carries the result over to the back ends.

use gsmax_core::Temperature;
use gsmax_core::ops::cross_entropy::Readout;
use gsmax_core::ops::family::Member;
use gsmax_core::ops::{conv::Shape, max_pool::Shape as Pooling};
use gsmax_core::rng::Rng;
use gsmax_reference::batch_norm::{self, Activation};
use gsmax_reference::{
    average_pool, bias, conv, cross_entropy, dropout, family, group_max, gsmax, max_pool, relu,
    share_penalties,
};

use super::{groups, normal};

const STEP: f64 = 1e-6;
const TOLERANCE: f64 = 1e-7;

/// `backward(dy)` is the gradient of `forward(x) · dy`, for a random `dy`.
#[track_caller]
fn assert_gradient(
    x: &[f64],
    forward: impl Fn(&[f64]) -> Vec<f64>,
    backward: impl Fn(&[f64]) -> Vec<f64>,
) {
    let dy = normal(99, forward(x).len());
    let objective = |x: &[f64]| forward(x).iter().zip(&dy).map(|(y, dy)| y * dy).sum::<f64>();
    let dx = backward(&dy);
    assert_eq!(dx.len(), x.len());
    assert!(dx.iter().any(|dx| dx.abs() > 1e4 * TOLERANCE), "too small a gradient proves nothing");
    for (i, dx) in dx.into_iter().enumerate() {
        let moved = |by: f64| {
            let mut x = x.to_vec();
            x[i] += by;
            objective(&x)
        };
        let slope = (moved(STEP) - moved(-STEP)) / (2.0 * STEP);
        assert!((dx - slope).abs() <= TOLERANCE, "dx[{i}] is {dx}, but the slope is {slope}");
    }
}

/// `loss` gives each row's loss and the gradient of their mean.
#[track_caller]
fn assert_loss_gradient(x: &[f64], loss: impl Fn(&[f64]) -> (Vec<f64>, Vec<f64>)) {
    let mean = |losses: Vec<f64>| vec![losses.iter().sum::<f64>() / losses.len() as f64];
    assert_gradient(x, |x| mean(loss(x).0), |dy| loss(x).1.iter().map(|dx| dx * dy[0]).collect());
}

#[test]
#[should_panic = "but the slope is"]
fn a_gradient_without_the_temperature_is_caught() {
    let (groups, x) = (&groups(&[3]), &normal(0, 3));
    let forward = |x: &[f64]| gsmax::forward(groups, 0.99, x);
    assert_gradient(x, forward, |dy| gsmax::backward(groups, 1.0, &forward(x), dy));
}

#[test]
fn grouped_ops() {
    let (groups, x) = (&groups(&[1, 5, 2, 3]), &normal(0, 33));
    for t in [1.0, 0.25, 3.0] {
        for (member, plane) in Member::ALL.into_iter().flat_map(|it| [(it, 1), (it, 3)]) {
            let forward = |x: &[f64]| family::forward(member, groups, t, plane, x);
            let saved = if member.is_pooled() { x.clone() } else { forward(x) };
            assert_gradient(x, forward, |dy| {
                family::backward(member, groups, t, plane, &saved, dy)
            });
        }
    }
    assert_gradient(x, |x| group_max::forward(groups, x), |dy| group_max::backward(groups, x, dy));
}

#[test]
fn convolutions() {
    for (kernel, stride, padding) in [(3, 1, 1), (3, 2, 1), (2, 2, 0), (4, 3, 2), (1, 2, 0)] {
        let shape = &Shape {
            batch: 2,
            height: 8,
            width: 7,
            channels: 2,
            filters: 3,
            kernel,
            stride,
            padding,
        };
        let x = &normal(1, shape.input().iter().product());
        let w = &normal(2, shape.filter().iter().product());
        assert_gradient(x, |x| conv::forward(shape, x, w), |dy| conv::backward_data(shape, w, dy));
        assert_gradient(
            w,
            |w| conv::forward(shape, x, w),
            |dy| conv::backward_filter(shape, x, dy),
        );
    }
}

#[test]
fn pools() {
    let x = &normal(3, 2 * 8 * 7 * 3);
    for (window, stride, padding, round_up) in [(2, 2, 0, false), (3, 2, 1, true), (4, 2, 0, true)]
    {
        let shape = &Pooling {
            batch: 2,
            height: 8,
            width: 7,
            channels: 3,
            window,
            stride,
            padding,
            round_up,
        };
        let (_, winners) = max_pool::forward(shape, x);
        assert_gradient(
            x,
            |x| max_pool::forward(shape, x).0,
            |dy| max_pool::backward(shape, &winners, dy),
        );
    }
    assert_gradient(x, |x| average_pool::forward(56, 3, x), |dy| average_pool::backward(56, 3, dy));
}

#[test]
fn element_wise_ops() {
    let (x, gains) = (&normal(4, 24), &dropout_gains(24));
    assert_gradient(x, relu::forward, |dy| relu::backward(&relu::forward(x), dy));
    assert_gradient(x, |x| dropout::forward(gains, x), |dy| dropout::forward(gains, dy));
    assert_gradient(&normal(5, 4), |bias| bias::forward(bias, x), |dy| bias::backward(4, dy));
}

fn dropout_gains(len: usize) -> Vec<f64> {
    (0..len).map(|index| dropout::gain(0.3, Rng::new(0), 0, index)).collect()
}

#[test]
fn batch_norm_with_each_activation() {
    let (groups, x, affine) = (&groups(&[2, 3]), &normal(6, 35), &normal(7, 10));
    let saved = |x: &[f64]| batch_norm::saved(&batch_norm::moments(5, x));
    for activation in
        [Activation::Identity, Activation::Relu(dropout_gains(35)), Activation::Gsmax(groups, 0.5)]
    {
        let forward = |affine: &[f64], x: &[f64]| {
            activation.forward(&batch_norm::forward(&saved(x), affine, x))
        };
        let y = forward(affine, x);
        let backward =
            |dy: &[f64]| batch_norm::backward(&saved(x), affine, x, &activation.backward(&y, dy));
        assert_gradient(x, |x| forward(affine, x), |dy| backward(dy).0);
        assert_gradient(affine, |affine| forward(affine, x), |dy| backward(dy).1);
    }
}

#[test]
fn heads() {
    let (groups, t) = (&groups(&[4, 1, 3]), Temperature::new(0.5).unwrap());
    for readout in [Readout::Max, Readout::GsmaxMax(t), Readout::LogOdds(t)] {
        assert_loss_gradient(&normal(8, 32), |x| {
            cross_entropy::loss(groups, readout, x, &[2, 0, 1, 0])
        });
    }
}

#[test]
fn balance_and_neighbour_terms() {
    let (groups, labels) = (&groups(&[3, 2]), &[0, 1, 0, 1]);
    let shares: Vec<f64> = normal(9, 18).into_iter().map(f64::abs).collect();
    for (balance, weight) in [(2.0, 0.0), (0.0, 1.0), (0.5, 0.7)] {
        assert_loss_gradient(&normal(10, 20), |logits| {
            let neighbours = share_penalties::Neighbours {
                weight,
                draws: 3,
                nearest: 2,
                rng: Rng::new(0),
                step: 4,
                items: &[0, 1, 4, 3],
                table: &[2, 4, 3, 5, 0, 4, 1, 5, 0, 2, 1, 3],
                memory: &mut shares.clone(),
            };
            let head =
                share_penalties::Head { groups, temperature: 0.5, logits, labels, target: None };
            share_penalties::loss(&head, balance, Some(neighbours))
        });
    }
}
