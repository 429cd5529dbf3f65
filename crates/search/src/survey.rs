//! Drafts a class, at a scale that suits the size of its parts.

use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::Search;
use crate::count::Counts;
use crate::draft::{Draft, Scale};
use crate::points::Points;
use crate::quality::PART_ITEMS;

/// Studied.
const DRAFTS: u64 = 8;
/// The share of a class that a draft takes at most, so that drafts differ. Studied.
const TAKEN: f32 = 0.8;
/// More items show ever finer parts. So a draft takes only so many, or so many for each part that is
/// plain to see, and the count holds as a class grows. Studied.
const ENOUGH: usize = 380;
const ENOUGH_FOR_A_PART: usize = 28;
/// A point has so many neighbours, or in a small class this times the root of its size. Studied.
const NEIGHBOURS: usize = 10;
const NEIGHBOUR_GROWTH: f32 = 0.85;

pub struct Survey {
    /// In polar form.
    pub points: Points,
    pub scale: Scale,
    pub drafts: Vec<Draft>,
    pub counts: Counts,
}

impl Survey {
    /// Of one point or more.
    pub fn new(
        points: Points,
        granularity: f32,
        asked: Option<usize>,
        is_tuned: bool,
        rng: Rng,
    ) -> Self {
        let (len, least) = (points.len(), asked.unwrap_or(2).min(points.len()));
        let scale_of = |taken: usize| Scale {
            taken,
            neighbours: ((NEIGHBOUR_GROWTH * (taken as f32).sqrt()) as usize).clamp(3, NEIGHBOURS),
            most: (len / PART_ITEMS).min(taken / 4).clamp(least, Search::MAX_COUNT),
        };
        let all = scale_of(((TAKEN * len as f32).ceil() as usize).max(least));
        let plain = asked.unwrap_or_else(|| {
            if all.taken <= ENOUGH {
                return 1;
            }
            let seen = Draft::new(&points, all, rng.fork(DRAFTS)).plain_count();
            (seen as f32 * granularity.max(1.0)) as usize
        });
        let scale = scale_of(all.taken.min(ENOUGH.max(ENOUGH_FOR_A_PART * plain)));

        let draft = |number| Draft::new(&points, scale, rng.fork(number));
        let drafts: Vec<_> = (0..DRAFTS).into_par_iter().map(draft).collect();
        Self { counts: Counts::new(&drafts, len, is_tuned), points, scale, drafts }
    }
}
