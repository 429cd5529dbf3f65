//! Tapes that are very long.

use gsmax_autograd::{Layout, Parameters, Tape, Tensor};
use gsmax_core::rng::Rng;
use gsmax_core::{DType, Device};

/// Runs `work` with a training tape and the tracked row `[-1, 2]`.
fn with_tape(layout: &Layout, work: impl FnOnce(&Device, Tape, Tensor)) {
    let (device, values) = (gsmax_cpu::device(), vec![0.0; layout.flat_len()]);
    let mut parameters = Parameters::new(&device, layout, &values, DType::F32).unwrap();
    let step = device.upload(&[0u32]).unwrap();
    let x = Tensor::new(device.upload(&[-1f32, 2.0]).unwrap(), &[1, 2]).unwrap().tracked();
    work(&device, Tape::training(&device, &mut parameters, Rng::new(0), step.view()), x);
}

fn rectify_100_000_times(tape: &mut Tape, x: &Tensor) -> Tensor {
    (0..100_000).fold(x.clone(), |x, _| tape.relu(&x).unwrap())
}

#[test]
fn a_long_tape_is_dropped_without_overflowing_the_stack() {
    with_tape(&Layout::default(), |device, mut tape, x| {
        let y = rectify_100_000_times(&mut tape, &x);
        drop(tape);
        assert_eq!(device.download::<f32>(y.view()).unwrap(), [0.0, 2.0]);
    });
}

#[test]
fn a_long_tape_is_unwound_without_overflowing_the_stack() {
    with_tape(&Layout::default(), |device, mut tape, x| {
        let y = rectify_100_000_times(&mut tape, &x);
        tape.backward(y, device.upload(&[3f32, 4.0]).unwrap()).unwrap();
        assert_eq!(device.download::<f32>(x.take_gradient().unwrap().view()).unwrap(), [0.0, 4.0]);
    });
}
