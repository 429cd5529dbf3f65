//! How large the sub-classes are that a user's examples show.
//!
//! The constants were chosen with three examples each for a third of the kinds, on even and uneven training sets.

use gsmax_analysis::{first_largest, quantile};

use crate::count::{Aim, Counts};
use crate::lesson::Lesson;
use crate::survey::Survey;

/// The granularities that are tried lie so many to a doubling, and up to so many doublings from 1.
const STEPS: i32 = 4;
const DOUBLINGS: i32 = 5;
/// Any other granularity than 1 must make the logarithm of the examples' likelihood so much higher.
const DOUBT: f32 = 4.0;
/// Parts of half the size give each kind of three examples this much.
const DOUBT_PER_KIND: f32 = 1.4;
/// So many kinds show how large a sub-class is. This, over the variance of that, is how much it counts.
const FEWEST_KINDS: usize = 5;
const EVENNESS: f32 = 0.3;
/// With a greater variance it does not count.
const UNEVEN: f32 = 0.15;

/// The scale that the examples of all the classes show.
pub struct Scale {
    /// How many times the usual counts they ask for.
    granularity: f32,
    /// The logarithm of the usual size of their sub-classes, and its variance, if they are many and alike.
    size: Option<(f32, f32)>,
}

impl Scale {
    /// From each class's examples, its survey and its number of items. Without any examples there is none.
    pub fn new(classes: &[(&Lesson, &Survey, usize)]) -> Option<Self> {
        let classes: Vec<_> = classes.iter().copied().filter(|it| !it.0.items.is_empty()).collect();
        if classes.is_empty() {
            return None;
        }
        let tried: Vec<_> = (-STEPS * DOUBLINGS..=STEPS * DOUBLINGS)
            .map(|at| (at as f32 / STEPS as f32).exp2())
            .collect();
        let mut gains: Vec<_> = tried.iter().map(|it| -it.ln().abs()).collect();
        for &(lesson, survey, _) in &classes {
            let (usual, mut last) =
                (lesson.likelihood(survey, survey.counts.scaled(1.0)), (0, 0.0));
            for (gain, &granularity) in gains.iter_mut().zip(&tried) {
                let count = survey.counts.scaled(granularity);
                if count != last.0 {
                    last = (count, lesson.likelihood(survey, count));
                }
                *gain += last.1 - usual;
            }
        }
        let (best, kinds) =
            (first_largest(&gains), classes.iter().map(|it| it.0.kinds.len()).sum::<usize>());
        let (usual, mut shown) = (Self::at(&classes, 1.0), Self::at(&classes, tried[best]));
        let mut doubt = DOUBT;
        // Among uneven sub-classes, finer parts suit the small ones but cut up the large, until all look alike.
        if usual.size.is_none() && shown.granularity > 1.0 {
            (shown.size, doubt) = (None, DOUBT + DOUBT_PER_KIND * kinds as f32);
        }
        Some(if gains[best] > doubt { shown } else { usual })
    }

    fn at(classes: &[(&Lesson, &Survey, usize)], granularity: f32) -> Self {
        let sizes = |&(lesson, survey, items): &(&Lesson, &Survey, usize)| {
            let shares = lesson.shares(survey, survey.counts.scaled(granularity));
            shares.into_iter().map(move |share| f64::from(share * items as f32).ln())
        };
        let sizes: Vec<_> = classes.iter().flat_map(sizes).collect();
        let [low, usual, high] =
            [0.25, 0.5, 0.75].map(|it| quantile(sizes.iter().copied(), it) as f32);
        // The quartiles of a normal distribution lie 1.35 deviations apart.
        let variance = ((high - low) / 1.35).powi(2);
        Self {
            granularity,
            size: (sizes.len() >= FEWEST_KINDS && variance < UNEVEN).then_some((usual, variance)),
        }
    }

    /// For a class of so many `items`. The more alike in size the examples' sub-classes are, the more nearly it
    /// is cut into parts of that size.
    pub fn aim(&self, counts: &Counts, items: usize, granularity: f32) -> Aim {
        let own = counts.aim(granularity * self.granularity);
        let Some((size, variance)) = self.size else { return own };
        let (count, strength) =
            (granularity * items as f32 / size.exp(), EVENNESS / (variance + 0.01));
        let mean =
            (own.strength * own.count.ln() + strength * count.ln()) / (own.strength + strength);
        Aim { count: mean.exp(), strength: own.strength + strength }
    }
}
