//! Shapes that nobody thought of, drawn from a fixed seed, on every back end.

use std::sync::LazyLock;

use gsmax_check::ops::batch_norm::{self, Activation, Inputs, Layer};
use gsmax_check::ops::conv::{self, Convolution};
use gsmax_check::ops::grouped::{Grouped, Logits};
use gsmax_check::ops::max_pool::{self, Pooling};
use gsmax_check::ops::{family, group_max};
use gsmax_check::{Offsets, Probe, Verdict};
use gsmax_core::{DType, Device, Groups, Temperature, ops};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

static BACK_ENDS: LazyLock<Vec<Device>> = LazyLock::new(super::back_ends);

type Check<P> = fn(&Probe, &P) -> Result<(), Verdict>;

/// A dtype, where the tensors start, and the seed of the data.
type Setting = (DType, Offsets, u64);

fn setting() -> impl Strategy<Value = Setting> {
    let offsets = prop_oneof![Just([0; 3]), [0..8usize, 0..8usize, 0..8usize]];
    let offsets = offsets.prop_map(|[first, others, outputs]| Offsets::new(first, others, outputs));
    (select(&[DType::F32, DType::F16, DType::BF16][..]), offsets, any::<u64>())
}

fn hold<P>(
    checks: &[Check<P>],
    problem: &P,
    (dtype, offsets, seed): Setting,
) -> Result<(), TestCaseError> {
    for device in BACK_ENDS.iter() {
        for (index, check) in checks.iter().enumerate() {
            let verdict = check(&Probe::new(device, dtype, offsets, seed), problem);
            prop_assert_eq!(verdict, Ok(()), "check {} on {}", index, device.name());
        }
        device.trim();
    }
    Ok(())
}

fn groups() -> impl Strategy<Value = Groups> {
    let size = || prop_oneof![4 => 1..18usize, 2 => 18..70usize, 1 => 70..600usize];
    let uniform = (size(), 1..6usize).prop_map(|(size, count)| vec![size; count]);
    prop_oneof![uniform, vec(size(), 2..9)].prop_map(|sizes| super::groups(&sizes))
}

fn temperature() -> impl Strategy<Value = Temperature> {
    (-3f32..3.0).prop_map(|power| Temperature::new(power.exp2()).unwrap())
}

fn channels() -> impl Strategy<Value = usize> {
    prop_oneof![1..20usize, (1..9usize).prop_map(|vectors| 8 * vectors)]
}

prop_compose! {
    fn grouped()(
        groups in groups(),
        elements in 1..20_000usize,
        temperature in temperature(),
        logits in prop_oneof![(0.1..8.0).prop_map(Logits::Spread), Just(Logits::Tied), Just(Logits::Extreme)],
    ) -> Grouped {
        Grouped { rows: elements.div_ceil(groups.width()), groups, temperature, logits }
    }
}

prop_compose! {
    fn convolution()(
        [batch, kernel, stride] in [1..4usize, 1..6, 1..4],
        [rows, columns, padding] in [0..7usize, 0..7, 0..5],
        [channels, filters] in [channels(), channels()],
    ) -> Convolution {
        let padding = padding % kernel;
        let [height, width] = [rows, columns].map(|more| kernel.saturating_sub(2 * padding).max(1) + more);
        Convolution(ops::conv::Shape { batch, height, width, channels, filters, kernel, stride, padding })
    }
}

prop_compose! {
    fn pooling()(
        [batch, window, stride] in [1..4usize, 1..6, 1..5],
        [rows, columns, padding] in [0..9usize, 0..9, 0..3],
        channels in channels(),
        round_up: bool,
    ) -> Pooling {
        let padding = padding.min(window / 2);
        let [height, width] = [rows, columns].map(|more| (window - 2 * padding).max(1) + more);
        Pooling(ops::max_pool::Shape { batch, height, width, channels, window, stride, padding, round_up })
    }
}

prop_compose! {
    fn layer()(
        rows in 1..300usize,
        (channels, activation) in prop_oneof![
            (channels(), Just(Activation::Identity)),
            (channels(), proptest::option::of(0f32..0.9).prop_map(Activation::Relu)),
            (vec(1..13usize, 1..6), temperature()).prop_map(|(sizes, temperature)| {
                (sizes.iter().sum(), Activation::Gsmax(super::groups(&sizes), temperature))
            }),
        ],
        residual: bool,
        affine: bool,
        is_training: bool,
    ) -> Layer {
        Layer { rows, channels, residual, affine, activation, inputs: Inputs::Random, is_training }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn group_maxima_match_the_reference(problem in grouped(), setting in setting()) {
        hold(&[group_max::forward, group_max::backward], &problem, setting)?;
    }

    #[test]
    fn the_family_matches_the_reference(
        rows in grouped(),
        plane in prop_oneof![2 => Just(1), 1 => 2..80usize],
        is_stored: bool,
        setting in setting(),
    ) {
        let rows = Grouped { rows: rows.rows.next_multiple_of(plane), ..rows };
        for member in ops::family::Member::ALL {
            let problem = family::Problem { member, rows: rows.clone(), plane, is_stored };
            hold(&[family::forward, family::backward], &problem, setting)?;
        }
    }

    #[test]
    fn convolutions_match_the_reference(problem in convolution(), setting in setting()) {
        hold(&[conv::forward, conv::backward_data, conv::backward_filter], &problem, setting)?;
    }

    #[test]
    fn max_pools_match_the_reference(problem in pooling(), setting in setting()) {
        hold(&[max_pool::forward, max_pool::backward], &problem, setting)?;
    }

    #[test]
    fn batch_norms_match_the_reference(problem in layer(), setting in setting()) {
        hold(&[batch_norm::forward, batch_norm::backward], &problem, setting)?;
    }

    /// Any finite logits at all, up to the largest `f32`, at any temperature.
    #[test]
    fn outputs_are_chances_in_the_order_of_the_logits(
        x in vec(prop_oneof![any::<f32>(), -20f32..20.0], 1..40),
        power in prop_oneof![-30..=30, -1..=1],
    ) {
        let groups = &super::groups(&[x.len()]);
        let temperature = Temperature::new(format!("1e{power}").parse().unwrap()).unwrap();
        for device in BACK_ENDS.iter() {
            let (input, mut y) = (device.upload(&x)?, device.allocate(DType::F32, x.len())?);
            device.run(ops::gsmax::Forward { groups, temperature, x: input.view(), y: y.view_mut() })?;
            let y: Vec<f32> = device.download(y.view())?;
            let is_ordered = |i: usize, j: usize| x[i] > x[j] || y[i] <= y[j] * (1.0 + 1e-5);
            prop_assert!(y.iter().all(|y| *y >= 0.0) && y.iter().sum::<f32>() <= 1.0 + 1e-5, "{y:?} on {device:?}");
            prop_assert!((0..x.len()).all(|i| (0..x.len()).all(|j| is_ordered(i, j))), "{y:?} on {device:?}");
        }
    }
}
