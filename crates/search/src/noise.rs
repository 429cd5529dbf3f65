//! How far a class's partition stands out from those of clouds that have nothing to find.
//!
//! Any cloud can be cut, and a long one cleanly. So the clouds have the class's own mean and
//! covariance. Some are Gaussian, some fill a box evenly, and some have tails as heavy as the class's.

use std::ops::RangeInclusive;

use gsmax_analysis::matrix::{second_moments, squared_length};
use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::count::Counts;
use crate::draft::{Draft, Scale};
use crate::factorisations::covariance_factor;
use crate::points::Points;
use crate::polar::Polar;
use crate::survey::Survey;

/// In a smaller class there is no telling.
const MIN_ITEMS: usize = 12;
/// The clouds of each kind. Small classes vary more, and their clouds are cheap.
const CLOUDS: RangeInclusive<usize> = 2..=5;
const CLOUD_POINTS: usize = 1500;
/// A class must be so much crisper than the clouds, and as many of their deviations.
const MIN_LEAD: f32 = 0.1;
const DEVIATIONS: f32 = 2.5;

#[derive(Clone, Copy)]
enum Kind {
    Gaussian,
    Box,
    Tailed,
}

/// The drafts of the clouds of each kind.
struct Noise([Vec<Draft>; 3]);

/// The evidence that a surveyed class, whose points lie so on the axes, has parts. It is 0 or less if
/// the clouds do as well, and 1 where it is just enough. A class that is too small has none either way.
pub fn evidence(survey: &Survey, projected: &Points, polar: Polar, rng: Rng) -> Option<f32> {
    let noise = || Noise::like(projected, polar, survey.scale, rng);
    (projected.len() >= MIN_ITEMS).then(|| noise().lead_of(&survey.counts))
}

impl Noise {
    fn like(points: &Points, polar: Polar, scale: Scale, rng: Rng) -> Self {
        let mean = points.mean();
        let centred = points.centred();
        let factor = covariance_factor(&second_moments(&centred.values, points.width));
        let clouds = (CLOUD_POINTS / scale.taken).clamp(*CLOUDS.start(), *CLOUDS.end());
        let squares: Vec<_> = centred.rows().map(squared_length).collect();
        let usual = (squares.iter().sum::<f32>() / squares.len() as f32).max(f32::MIN_POSITIVE);
        let cloud = |kind: Kind, number| {
            let rng = rng.fork(kind as u64).fork(number);
            let value = |at: u32| match kind {
                Kind::Gaussian => rng.normal(at) as f32,
                Kind::Box => (rng.uniform(at) as f32 - 0.5) * 12f32.sqrt(),
                Kind::Tailed => {
                    rng.normal(at) as f32 * (squares[at as usize / points.width] / usual).sqrt()
                }
            };
            let values = (0..(scale.taken * points.width) as u32).map(value).collect();
            let mut cloud = Points { values, ..*points }.times(&factor);
            cloud
                .values
                .iter_mut()
                .zip(mean.values.iter().cycle())
                .for_each(|(it, mean)| *it += mean);
            Draft::new(&polar.apply(&cloud), scale, rng.fork(0))
        };
        Self(
            [Kind::Gaussian, Kind::Box, Kind::Tailed]
                .map(|kind| (0..clouds as u64).into_par_iter().map(|it| cloud(kind, it)).collect()),
        )
    }

    /// A few clear parts show at their own count, and many faint ones at all counts.
    fn lead_of(&self, counts: &Counts) -> f32 {
        let at = |range: RangeInclusive<usize>| {
            let crispness = |separation: &dyn Fn(usize) -> f32| {
                mean(range.clone().map(|count| -(1.0 - separation(count)).max(1e-4).ln()))
            };
            let (mut best, mut squares) = (f32::MIN, 0.0);
            for drafts in &self.0 {
                let values = || {
                    drafts.iter().map(|it| crispness(&|count| it.qualities[count - 1].separation))
                };
                let centre = mean(values());
                best = best.max(centre);
                squares += values().map(|value| (value - centre).powi(2)).sum::<f32>();
            }
            let variance = squares / (self.0.len() * (self.0[0].len() - 1)) as f32;
            let bar = MIN_LEAD.hypot(DEVIATIONS * variance.sqrt());
            (crispness(&|count| counts.quality(count).separation) - best) / bar
        };
        at(counts.best()..=counts.best()).max(at(2..=counts.most()))
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}
