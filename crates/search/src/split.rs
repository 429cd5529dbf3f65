//! From a class's survey to its sub-classes.

use gsmax_analysis::part_count;
use gsmax_core::rng::Rng;

use crate::consensus::consensus;
use crate::count::Aim;
use crate::lesson::Lesson;
use crate::neighbours::Neighbours;
use crate::points::Points;
use crate::polish::{VOTERS, polished, with_small_parts};
use crate::support::support;
use crate::survey::Survey;
use crate::teaching::taught;
use crate::{Search, Support};

/// A class's points and their sub-classes.
pub struct Split {
    /// In polar form.
    pub points: Points,
    /// Each point's part. No part is empty.
    pub parts: Vec<usize>,
    /// The parts from this number on are rare groups.
    pub common: usize,
    pub neighbours: Neighbours,
    pub support: Support,
    /// The kinds of examples, which have the first parts.
    pub kinds: Vec<usize>,
    pub twins: Vec<[u32; 2]>,
}

impl Split {
    /// Each of the `rare` groups becomes a part, unless the count that is `asked` leaves no room. The class's
    /// examples come with the count that those of all the classes aim at.
    pub fn new(
        survey: Survey,
        evidence: Option<f32>,
        rare: &[Points],
        granularity: f32,
        asked: Option<usize>,
        (lesson, aim): (&Lesson, Option<Aim>),
        rng: Rng,
    ) -> Self {
        let counts = &survey.counts;
        let (supported, support) = support(counts, evidence, rare.len(), granularity);
        // The drafts give so many parts, the rare groups so many, and badly placed points the rest.
        let (drafted, rare_count, count) = match asked {
            Some(asked) => {
                let drafted =
                    counts.drafted(asked.saturating_sub(rare.len()).max(supported).min(asked));
                (drafted, rare.len().min(asked - drafted), asked)
            }
            None => {
                let drafted = if supported == 1 {
                    1
                } else {
                    counts.near(aim.unwrap_or(counts.aim(granularity)))
                };
                let rare_count = rare.len().min(Search::MAX_COUNT - drafted);
                (drafted, rare_count, drafted + rare_count)
            }
        };
        let (agreed, mut points) = (consensus(&survey, drafted, rng), survey.points);
        let (mut parts, mut fixed) =
            (with_small_parts(&points, agreed, count - rare_count), Vec::new());
        let mut twins = Vec::new();
        if !lesson.items.is_empty() {
            let wanted = asked.map(|it| it - rare_count);
            parts = polished(&points, parts, &Neighbours::new(&points, VOTERS), &[]);
            parts.extend(lesson.points.nearest(&points.means(&parts, part_count(&parts)).0));
            points.values.extend(&lesson.points.values);
            twins = lesson.twins(&parts[parts.len() - lesson.items.len()..]);
            (parts, fixed) = taught(&points, &parts, lesson, wanted);
            parts = with_small_parts(&points, parts, wanted.unwrap_or(0));
        }
        let neighbours = Neighbours::new(&points, VOTERS);
        let parts = polished(&points, parts, &neighbours, &fixed);
        let kinds = lesson.kinds.iter().map(|it| it.0).collect();
        let mut split =
            Self { common: part_count(&parts), points, parts, neighbours, support, kinds, twins };
        rare[..rare_count].iter().for_each(|group| split.add_part(group));
        split
    }

    fn add_part(&mut self, points: &Points) {
        let first = self.parts.len();
        let shifted = |near: Vec<usize>| near.into_iter().map(|it| first + it).collect();
        self.neighbours.0.extend(Neighbours::new(points, VOTERS).0.into_iter().map(shifted));
        self.points.values.extend(&points.values);
        self.parts.resize(first + points.len(), part_count(&self.parts));
    }
}
