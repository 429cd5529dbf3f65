//! Inputs that have broken other projects, with results worked out apart from the reference.

use gsmax_core::DType::{BF16, F16, F32, U8};
use gsmax_core::ops::batch_norm::{self, Activation, Statistics};
use gsmax_core::ops::cross_entropy::{self, Readout};
use gsmax_core::ops::family::{self, Member, Settings, TemperatureSource};
use gsmax_core::ops::{cast, conv, ground, group_max, gsmax, log_gsmax, log_odds, max_pool};
use gsmax_core::{Buffer, DType, Device, Groups, Temperature};

use super::{back_ends, groups, normal};

const INF: f32 = f32::INFINITY;
const NAN: f32 = f32::NAN;

/// A back end and a dtype, behind functions of plain numbers.
struct On {
    device: Device,
    dtype: DType,
}

fn everywhere(dtypes: &[DType], test: impl Fn(&On)) {
    for device in back_ends() {
        dtypes.iter().for_each(|&dtype| test(&On { device: device.clone(), dtype }));
    }
}

impl On {
    fn convert(&self, x: &Buffer, dtype: DType) -> Buffer {
        let mut y = self.device.allocate(dtype, x.view().len()).unwrap();
        self.device.run(cast::Forward { x: x.view(), y: y.view_mut() }).unwrap();
        y
    }

    fn input(&self, values: &[f32]) -> Buffer {
        self.convert(&self.device.upload(values).unwrap(), self.dtype)
    }

    /// Full of a value that is never the answer.
    fn output(&self, len: usize) -> Buffer {
        self.input(&vec![-77.0; len])
    }

    fn read(&self, buffer: &Buffer) -> Vec<f32> {
        self.device.download(self.convert(buffer, F32).view()).unwrap()
    }

    /// Zeros, infinities and NaNs must be exact.
    #[track_caller]
    fn expect(&self, found: &[f32], expected: &[f32]) {
        let relative = match self.dtype {
            F16 => 1e-3,
            BF16 => 1.6e-2,
            _ => 1e-5,
        };
        let agree = |(&a, &b): (&f32, &f32)| {
            approx::relative_eq!(a, b, epsilon = 0.0, max_relative = relative)
                || a.is_nan() && b.is_nan()
        };
        let is_right = found.len() == expected.len() && found.iter().zip(expected).all(agree);
        assert!(is_right, "{found:?} is not {expected:?}: {} on {:?}", self.dtype, self.device);
    }

    /// `y`, and `dx` for a `dy` of ones.
    fn gsmax(&self, sizes: &[usize], temperature: f32, x: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let (groups, temperature) = (&groups(sizes), Temperature::new(temperature).unwrap());
        let (mut y, mut dx) = (self.output(x.len()), self.output(x.len()));
        let (dy, x) = (self.input(&vec![1.0; x.len()]), self.input(x));
        self.device
            .run(gsmax::Forward { groups, temperature, x: x.view(), y: y.view_mut() })
            .unwrap();
        let backward =
            gsmax::Backward { groups, temperature, y: y.view(), dy: dy.view(), dx: dx.view_mut() };
        self.device.run(backward).unwrap();
        (self.read(&y), self.read(&dx))
    }

    /// Of one group: `y`, and `dx` for a `dy` of one.
    fn log_odds(&self, temperature: f32, x: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let (groups, temperature) = (&groups(&[x.len()]), Temperature::new(temperature).unwrap());
        let (mut y, mut dx, dy, x) =
            (self.output(1), self.output(x.len()), self.input(&[1.0]), self.input(x));
        self.device
            .run(log_odds::Forward { groups, temperature, x: x.view(), y: y.view_mut() })
            .unwrap();
        let backward = log_odds::Backward {
            groups,
            temperature,
            x: x.view(),
            dy: dy.view(),
            dx: dx.view_mut(),
        };
        self.device.run(backward).unwrap();
        (self.read(&y), self.read(&dx))
    }

    /// Of one group: `y`, and the gradient of its first element.
    fn log_gsmax(&self, temperature: f32, x: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let (groups, temperature) = (&groups(&[x.len()]), Temperature::new(temperature).unwrap());
        let first: Vec<f32> = (0..x.len()).map(|at| (at == 0).into()).collect();
        let (mut y, mut dx, dy, x) =
            (self.output(x.len()), self.output(x.len()), self.input(&first), self.input(x));
        self.device
            .run(log_gsmax::Forward { groups, temperature, x: x.view(), y: y.view_mut() })
            .unwrap();
        let backward = log_gsmax::Backward {
            groups,
            temperature,
            y: y.view(),
            dy: dy.view(),
            dx: dx.view_mut(),
        };
        self.device.run(backward).unwrap();
        (self.read(&y), self.read(&dx))
    }

    /// Of one group: `y`, and `dx` for a `dy` of one.
    fn ground(&self, temperature: f32, x: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let (groups, temperature) = (&groups(&[x.len()]), Temperature::new(temperature).unwrap());
        let (mut y, mut dx, dy, x) =
            (self.output(1), self.output(x.len()), self.input(&[1.0]), self.input(x));
        self.device
            .run(ground::Forward { groups, temperature, x: x.view(), y: y.view_mut() })
            .unwrap();
        let backward =
            ground::Backward { groups, temperature, x: x.view(), dy: dy.view(), dx: dx.view_mut() };
        self.device.run(backward).unwrap();
        (self.read(&y), self.read(&dx))
    }

    /// Of one group: `y`, and `dx` for a `dy` of one.
    fn group_max(&self, x: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let groups = &groups(&[x.len()]);
        let (mut y, mut dx, dy, x) =
            (self.output(1), self.output(x.len()), self.input(&[1.0]), self.input(x));
        self.device.run(group_max::Forward { groups, x: x.view(), y: y.view_mut() }).unwrap();
        self.device
            .run(group_max::Backward { groups, x: x.view(), dy: dy.view(), dx: dx.view_mut() })
            .unwrap();
        (self.read(&y), self.read(&dx))
    }

    /// 2×2 windows over a square image, rounded up: `y`, and `dx` for a `dy` of ones.
    fn max_pool(&self, x: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let side = x.len().isqrt();
        let shape = max_pool::Shape {
            batch: 1,
            height: side,
            width: side,
            channels: 1,
            window: 2,
            stride: 2,
            padding: 0,
            round_up: true,
        };
        let len = side.div_ceil(2).pow(2);
        let (mut y, mut dx) = (self.output(len), self.output(x.len()));
        let mut winners = self.device.allocate(U8, len).unwrap();
        let (x, dy) = (self.input(x), self.input(&vec![1.0; len]));
        let forward =
            max_pool::Forward { shape, x: x.view(), y: y.view_mut(), winners: winners.view_mut() };
        self.device.run(forward).unwrap();
        let backward =
            max_pool::Backward { shape, winners: winners.view(), dy: dy.view(), dx: dx.view_mut() };
        self.device.run(backward).unwrap();
        (self.read(&y), self.read(&dx))
    }

    fn batch_norm(&self, channels: usize, statistics: Statistics, x: &[f32]) -> Vec<f32> {
        let (mut y, x) = (self.output(x.len()), self.input(x));
        let forward = batch_norm::Forward {
            channels,
            x: x.view(),
            residual: None,
            statistics,
            affine: None,
            activation: Activation::Identity,
            y: y.view_mut(),
        };
        self.device.run(forward).unwrap();
        self.read(&y)
    }

    /// The running mean and variance of one channel, which start as 0 and 1.
    fn running_statistics(&self, momentum: f32, x: &[f32]) -> Vec<f32> {
        let [mut running, mut saved] = [(); 2].map(|()| self.device.upload(&[0f32, 1.0]).unwrap());
        self.batch_norm(
            1,
            Statistics::Batch { momentum, running: running.view_mut(), saved: saved.view_mut() },
            x,
        );
        self.read(&running)
    }
}

#[test]
fn gsmax_of_known_groups() {
    everywhere(&[F32, F16, BF16], |on| {
        let expect = |x: &[f32], y: &[f32]| on.expect(&on.gsmax(&[x.len()], 1.0, x).0, y);
        expect(&[0.0, 0.0], &[1.0 / 3.0; 2]);
        expect(&[1.0, 2.0], &[0.244728, 0.665241]);
        expect(&[3f32.ln(); 3], &[0.3; 3]);
        expect(&[1000.0; 2], &[0.5; 2]);
        expect(&[-1000.0; 2], &[0.0; 2]);
        expect(&[1.0, -INF, 2.0], &[0.244728, 0.0, 0.665241]);
        expect(&[0.0; 4096], &[1.0 / 4097.0; 4096]);
        for x in [-3f32, 0.0, 0.5] {
            expect(&[x], &[1.0 / (1.0 + (-x).exp())]);
        }
        for temperature in [1.0, 0.5] {
            on.expect(&on.gsmax(&[2], temperature, &[65504.0, 0.0]).0, &[1.0, 0.0]);
        }
    });
}

#[test]
fn a_group_of_minus_infinity_is_off_and_has_no_gradient() {
    everywhere(&[F32, F16, BF16], |on| {
        assert_eq!(on.gsmax(&[3], 1.0, &[-INF; 3]), (vec![0.0; 3], vec![0.0; 3]));
        assert_eq!(on.log_odds(1.0, &[-INF; 3]), (vec![-INF], vec![0.0; 3]));
        assert_eq!(on.ground(0.01, &[-INF; 3]), (vec![1.0], vec![0.0; 3]));
    });
}

#[test]
fn nan_and_infinity_spoil_only_their_own_group() {
    everywhere(&[F32, F16, BF16], |on| {
        for bad in [NAN, INF] {
            let (y, dx) = on.gsmax(&[1, 2, 3], 1.0, &[0.0, 1.0, bad, 0.0, 0.0, 0.0]);
            on.expect(&y, &[0.5, NAN, NAN, 0.25, 0.25, 0.25]);
            on.expect(&dx, &[0.25, NAN, NAN, 0.0625, 0.0625, 0.0625]);
        }
    });
}

#[test]
fn a_likelihood_stays_finite_where_the_chance_is_tiny() {
    everywhere(&[F32, F16, BF16], |on| {
        let x = &[-12.0, 0.0, 1.0];
        let (y, dx) = on.log_gsmax(0.25, x);
        on.expect(&y, &[-52.035976, -4.035976, -0.0359763]);
        on.expect(&[dx[0], dx[2]], &[4.0, -3.8586526]);
        on.expect(&on.ground(0.25, x).0, &[(-4.035976f32).exp()]);
    });
}

/// Taken from one large logarithm, it would be off by 2e-6.
#[test]
fn a_nearly_certain_state_keeps_its_small_logarithm() {
    everywhere(&[F32], |on| {
        if on.device.name().contains("portable") {
            // It has no fused multiply-add, so each product with a logit is rounded.
            return;
        }
        for lead in (100..=1000).map(|tenths| tenths as f32 / 10.0) {
            let exact = -((-9f64).exp() + (-f64::from(lead)).exp()).ln_1p();
            let found = on.log_gsmax(1.0, &[lead, lead - 9.0]).0[0];
            assert!(
                (f64::from(found) - exact).abs() < 3e-7,
                "{found} at {lead} on {:?}",
                on.device
            );
        }
    });
}

#[test]
fn the_ground_state_does_not_cancel() {
    everywhere(&[F32, BF16], |on| {
        let (y, dx) = on.ground(1.0, &[20.0; 2]);
        on.expect(&y, &[1.030_576_8e-9]);
        on.expect(&dx, &[-1.030_576_8e-9 / 2.0; 2]);
    });
}

#[test]
fn a_stored_temperature_that_is_out_of_range_gives_no_numbers() {
    everywhere(&[F32], |on| {
        for (member, value) in Member::ALL.into_iter().zip([0.0, -1.0, NAN, INF]) {
            let (groups, stored, x) = (&groups(&[2]), on.input(&[value]), on.input(&[1.0; 8]));
            let mut y = on.output(4 * member.result_width(groups));
            let temperature = TemperatureSource::Stored(stored.view());
            let settings = Settings { member, groups, temperature, plane: 1 };
            match on.device.run(family::Forward { settings, x: x.view(), y: y.view_mut() }) {
                Ok(()) => assert!(on.read(&y).iter().all(|y| y.is_nan()), "{member:?}"),
                Err(error) => assert!(error.to_string().contains("the temperature is")),
            }
        }
    });
}

#[test]
fn log_odds_far_below_zero() {
    everywhere(&[F32, F16, BF16], |on| {
        for temperature in [1.0, 0.25] {
            let (y, dx) = on.log_odds(temperature, &[-1000.0; 2]);
            on.expect(&y, &[-1000.0 + temperature * 2f32.ln()]);
            on.expect(&dx, &[0.5; 2]);
        }
    });
}

#[test]
fn no_rows_give_an_empty_result_and_no_launch() {
    everywhere(&[F32], |on| {
        let (groups, temperature) = (&groups(&[2, 3]), Temperature::ONE);
        let (x, mut y) = (on.input(&[]), on.output(0));
        let mut run = || {
            on.device
                .run(gsmax::Forward { groups, temperature, x: x.view(), y: y.view_mut() })
                .unwrap();
        };
        match gsmax_emulator::is_emulated() {
            true => assert_eq!(gsmax_emulator::driver_calls(run), [""; 0]),
            false => run(),
        }
        assert!(on.read(&y).is_empty());
    });
}

#[test]
fn bad_settings_are_refused_with_their_numbers() {
    let refused = |error: Option<gsmax_core::Error>, words: &str| {
        let message = error.expect(words).to_string();
        assert!(message.contains(words), "{message}");
    };
    refused(Temperature::new(0.0).err(), "temperature is 0.0");
    refused(Temperature::new(-2.5).err(), "temperature is -2.5");
    refused(Temperature::new(NAN).err(), "temperature is NaN");
    refused(Temperature::new(INF).err(), "temperature is inf");
    refused(Groups::uniform(6, 0).err(), "group size is 0");
    refused(Groups::uniform(384, 11).err(), "groups of 11 do not fit 384 channels");
    refused(Groups::ragged(5, &[2, 0, 3]).err(), "group 1 has size 0");
    refused(Groups::ragged(6, &[2, 3]).err(), "add up to 5, but there are 6");
    everywhere(&[F32], |on| {
        let (groups, temperature) = (&groups(&[2, 3]), Temperature::ONE);
        let run = |inputs, outputs| {
            let (x, mut y) = (on.output(inputs), on.output(outputs));
            on.device
                .run(gsmax::Forward { groups, temperature, x: x.view(), y: y.view_mut() })
                .err()
        };
        refused(run(7, 7), "x has 7 elements, which do not make rows of 5");
        refused(run(10, 5), "y has 5 elements, but it must have 10");
    });
}

#[test]
fn the_first_of_tied_maxima_gets_the_gradient() {
    everywhere(&[F32, F16, BF16], |on| {
        for (x, maximum, dx) in [
            ([1.0, 3.0, 3.0, 3.0], 3.0, [0.0, 1.0, 0.0, 0.0]),
            ([-0.0, 0.0, -1.0, 0.0], 0.0, [1.0, 0.0, 0.0, 0.0]),
            ([-INF; 4], -INF, [1.0, 0.0, 0.0, 0.0]),
            ([INF, 1.0, NAN, NAN], NAN, [0.0, 0.0, 1.0, 0.0]),
        ] {
            for found in [on.group_max(&x), on.max_pool(&x)] {
                on.expect(&found.0, &[maximum]);
                on.expect(&found.1, &dx);
            }
        }
    });
}

#[test]
fn a_pool_that_rounds_up_keeps_the_last_row_and_column() {
    everywhere(&[F32, F16, BF16], |on| {
        let (y, dx) = on.max_pool(&[-1.0, -2.0, -3.0, -4.0, -5.0, -6.0, -7.0, -8.0, -9.0]);
        on.expect(&y, &[-1.0, -3.0, -7.0, -9.0]);
        on.expect(&dx, &[1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0]);
    });
}

#[test]
fn pixels_that_a_strided_convolution_misses_get_a_zero_gradient() {
    everywhere(&[F32, F16, BF16], |on| {
        let shape = conv::Shape {
            height: 8,
            width: 7,
            kernel: 2,
            stride: 2,
            ..conv::Shape::linear(1, 1, 1)
        };
        let (w, dy, mut dx) =
            (on.input(&[1.0, 2.0, 3.0, 4.0]), on.input(&[1.0; 12]), on.output(56));
        on.device
            .run(conv::BackwardData { shape, w: w.view(), dy: dy.view(), dx: dx.view_mut() })
            .unwrap();
        let rows = [[1.0, 2.0, 1.0, 2.0, 1.0, 2.0, 0.0], [3.0, 4.0, 3.0, 4.0, 3.0, 4.0, 0.0]];
        on.expect(&on.read(&dx), &rows.as_flattened().repeat(4));
    });
}

#[test]
fn batch_norm_keeps_running_statistics() {
    everywhere(&[F32, F16, BF16], |on| {
        on.expect(&on.running_statistics(0.1, &[1.0, 3.0]), &[0.2, 1.1])
    });
}

#[test]
fn batch_norm_finds_a_small_variance_far_from_zero() {
    everywhere(&[F32], |on| {
        let running = on.running_statistics(1.0, &[9999.9, 10000.1].repeat(5000));
        on.expect(&running[..1], &[10000.0]);
        // The nearest `f32`s are 10000 ± 102/1024, which makes 0.01 into 0.00992.
        approx::assert_relative_eq!(running[1], (102f32 / 1024.0).powi(2), max_relative = 1e-3);
    });
}

#[test]
fn in_evaluation_a_row_does_not_depend_on_its_batch() {
    let x: Vec<f32> = normal(0, 129 * 3).into_iter().map(|x| x as f32).collect();
    everywhere(&[F32, F16, BF16], |on| {
        let running = on.device.upload(&[0.5f32, -1.0, 2.0, 1.0, 0.3, 4.0]).unwrap();
        let evaluate = |x| on.batch_norm(3, Statistics::Running(running.view()), x);
        assert_eq!(evaluate(&x)[128 * 3..], evaluate(&x[128 * 3..]));
    });
}

#[test]
fn cross_entropy_of_ten_zeros() {
    everywhere(&[F32], |on| {
        let (logits, labels) = (on.input(&[0.0; 10]), on.device.upload(&[0u32]).unwrap());
        let (mut losses, mut dlogits) = (on.output(1), on.output(10));
        let loss = cross_entropy::Loss {
            groups: &groups(&[1; 10]),
            readout: Readout::Max,
            logits: logits.view(),
            labels: labels.view(),
            losses: losses.view_mut(),
            dlogits: dlogits.view_mut(),
        };
        on.device.run(loss).unwrap();
        on.expect(&on.read(&losses), &[std::f32::consts::LN_10]);
        on.expect(&on.read(&dlogits), &[-0.9, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1]);
    });
}

/// Subnormal products would slow the matrix product that follows.
#[test]
fn the_cpu_zeroes_the_tiny_results_of_saturated_groups() {
    for (_, device) in gsmax_cpu::variants() {
        let on = On { device, dtype: F32 };
        for size in [2, 5, 50, 700] {
            let group = |gap: u8| [vec![f32::from(gap)], vec![0.0; size - 1]].concat();
            let (y, dx) = on.gsmax(&[size], 1.0, &(0..120).flat_map(group).collect::<Vec<_>>());
            let tiny =
                y.iter().chain(&dx).find(|&&value| value != 0.0 && value.abs() < gsmax::NEGLIGIBLE);
            assert_eq!(tiny, None, "groups of {size} on {:?}", on.device);
        }
    }
}
