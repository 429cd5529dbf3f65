//! From a class's survey to its sub-classes.

use gsmax_analysis::{part_count, stability};
use gsmax_core::rng::Rng;

use crate::consensus::{compact_partitions, consensus};
use crate::draft::smoothed_gram;
use crate::neighbours::Neighbours;
use crate::points::Points;
use crate::polish::{polished, with_small_parts};
use crate::support::support;
use crate::survey::Survey;
use crate::{Search, Stage, Support};

/// A class's points and their sub-classes.
pub struct Split {
    /// In polar form.
    pub points: Points,
    /// Each point's part. No part is empty.
    pub parts: Vec<usize>,
    pub neighbours: Neighbours,
    /// For each part.
    pub stability: Vec<f32>,
    pub support: Support,
}

impl Split {
    /// Each of the `rare` groups becomes a part, unless the count that is `asked` leaves no room.
    pub fn new(
        survey: Survey,
        rare: &[Points],
        search: &Search,
        asked: Option<usize>,
        rng: Rng,
    ) -> Self {
        let (common, support) = support(&survey, rare.len(), search.granularity);
        let Survey { points, neighbours, drafts, counts, evidence, .. } = survey;
        // The drafts give so many parts, the rare groups so many, and badly placed points the rest.
        let (drafted, rare_count, count) = match asked {
            Some(asked) => {
                let least =
                    if common == 1 { asked.saturating_sub(rare.len()).max(1) } else { asked };
                let drafted = counts.drafted(least);
                (drafted, rare.len().min(asked - drafted), asked)
            }
            None => {
                let drafted = if common == 1 { 1 } else { counts.scaled(search.granularity) };
                let rare_count = rare.len().min(Search::MAX_COUNT - drafted);
                (drafted, rare_count, drafted + rare_count)
            }
        };
        let at = |count| drafts.iter().map(|draft| draft.parts(count)).collect::<Vec<_>>();
        let mut votes = at(drafted);
        if search.has(Stage::Consensus) && drafted > 1 {
            let gram = smoothed_gram(points.clone(), &neighbours, search.has(Stage::Smoothing));
            votes.extend(compact_partitions(&gram, drafted, rng.fork(0)));
        }
        let mut parts =
            with_small_parts(&points, consensus(&votes, drafted, rng.fork(1)), count - rare_count);
        if search.has(Stage::Polish) {
            parts = polished(&points, parts, &neighbours);
        }

        let has_parts = evidence.map(|evidence| (evidence / 2.0).clamp(0.0, 1.0));
        let stability = match part_count(&parts) {
            1 if rare_count < rare.len() => vec![0.0],
            1 => vec![has_parts.map_or(0.0, |it| 1.0 - it)],
            // Drafts that share most of their points can agree on a cut through noise.
            count => {
                let most = if common == 1 { has_parts.unwrap_or(0.0) } else { 1.0 };
                stability(&parts, &at(count)).into_iter().map(|it| it.min(most)).collect()
            }
        };
        let mut split = Self { points, parts, neighbours, stability, support };
        rare[..rare_count].iter().for_each(|group| split.add_part(group));
        split
    }

    /// Adds a part that stands apart beyond doubt.
    fn add_part(&mut self, points: &Points) {
        let first = self.parts.len();
        let shifted = |near: Vec<usize>| near.into_iter().map(|it| first + it).collect();
        self.neighbours.0.extend(Neighbours::new(points).0.into_iter().map(shifted));
        self.points.values.extend(&points.values);
        self.parts.resize(first + points.len(), self.stability.len());
        self.stability.push(1.0);
    }
}
