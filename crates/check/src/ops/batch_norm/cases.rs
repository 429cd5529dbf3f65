//! The batch norms that are checked.

use gsmax_core::DType::{BF16, F32};
use gsmax_core::ops::Op;
use gsmax_core::ops::batch_norm::{Backward, Forward};

use super::layer::{Activation, Inputs, Layer};
use super::{backward, forward};
use crate::ops::grouped::{chunks, temperature};
use crate::plan::{Check, Effort, FLOATS, Plan};

/// Each activation, with and without a residual and with and without scales and shifts.
fn fusions(rows: usize, channels: usize) -> impl Iterator<Item = Layer> {
    let gsmax = |size, t| Activation::Gsmax(chunks(channels, size), temperature(t));
    let even = [50, 8, 5, 3].into_iter().find(|&size| channels.is_multiple_of(size)).unwrap_or(1);
    let activations = [
        Activation::Identity,
        Activation::Relu(None),
        Activation::Relu(Some(0.3)),
        gsmax(even, 0.5),
        gsmax(11, 1.0),
    ];
    activations.into_iter().flat_map(move |activation| {
        [(false, true), (true, true), (false, false), (true, false)].map(|(residual, affine)| {
            let (activation, inputs) = (activation.clone(), Inputs::Random);
            Layer { rows, channels, residual, affine, activation, inputs, is_training: true }
        })
    })
}

pub(in crate::ops) fn plan(plan: &mut Plan) {
    let both: [Check<Layer>; 2] = [(Forward::NAME, forward), (Backward::NAME, backward)];
    let evaluated = |layer| Layer { is_training: false, ..layer };

    // Every fusion, on channels that fill whole vectors and on ones that do not.
    for layer in fusions(37, 16).chain(fusions(37, 5)) {
        plan.add(&both, &FLOATS, layer.clone());
        plan.add(&both[..1], &FLOATS, evaluated(layer));
    }
    let shapes = [(1, 8), (2, 1), (700, 3), (301, 24), (35, 100), (41, 160), (5, 2500), (3, 2560)];
    let larger = [(9001, 3), (2049, 32), (128, 100), (257, 160), (65, 640), (17, 2500)];
    let shapes = shapes.iter().chain(plan.quick_or(&[][..], &larger));
    for (i, &(rows, channels)) in shapes.enumerate() {
        for (j, layer) in
            fusions(rows, channels).enumerate().skip(i % 3).step_by(plan.quick_or(6, 3))
        {
            let dtypes = plan.floats(Effort::Full, j / 3 + i);
            plan.add(&both, dtypes, layer.clone());
            if j % 2 == 0 {
                plan.add(&both[..1], dtypes, evaluated(layer));
            }
        }
    }
    for (turn, layer) in fusions(37, 24).enumerate().skip(1).step_by(4) {
        plan.add_twice(&both, plan.floats(Effort::Standard, turn), layer);
    }

    let plain = |rows, channels, inputs| {
        let activation = Activation::Identity;
        Layer {
            rows,
            channels,
            residual: false,
            affine: false,
            activation,
            inputs,
            is_training: true,
        }
    };
    for channels in [1, 8] {
        plan.add(&both, &FLOATS, plain(2, channels, Inputs::Alternating(1.0, 3.0)));
        plan.add(&both, &FLOATS, plain(64, channels, Inputs::Alternating(2.0, 2.0)));
        // The mean of the squares less the square of the mean has no digits left here.
        plan.add(
            &both,
            &[F32],
            plain(plan.quick_or(1000, 20_000), channels, Inputs::Alternating(9999.9, 10000.1)),
        );
    }

    let block = |rows, channels, residual, dropout| Layer {
        residual,
        affine: true,
        activation: Activation::Relu(dropout),
        ..plain(rows, channels, Inputs::Random)
    };
    if plan.effort >= Effort::Standard {
        plan.add(&both, &[BF16], block(8 * 32 * 32, 160, true, Some(0.3)));
    }
    if plan.effort == Effort::Full {
        plan.alone(|plan| {
            // WRN-28-10's two kinds of layer, and then the small net, at batch 128.
            for (side, channels) in [(32, 160), (16, 320), (8, 640)] {
                plan.add(&both, &[F32, BF16], block(128 * side * side, channels, true, None));
                plan.add(&both, &[F32, BF16], block(128 * side * side, channels, false, Some(0.3)));
            }
            for (side, channels) in [(32, 16), (32, 32), (16, 64), (8, 128), (4, 128)] {
                plan.add(&both, &[F32, BF16], block(128 * side * side, channels, false, None));
            }
        });
    }
}
