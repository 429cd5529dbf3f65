//! How many sub-classes a class has, from the quality of its drafts at each count.

use gsmax_analysis::first_largest;

use crate::draft::Draft;
use crate::quality::Quality;

/// A count's score is its silhouette, plus so much of its cohesion and of its entropy. The clearer the
/// parts are, the more it is worth to have many. Studied.
const COHESION: f32 = 2.2;
const ENTROPY: f32 = 0.28;
const CLEAR_ENTROPY: f32 = 0.2;
/// Tuning makes even slight parts clear, so there the entropy is worth only this. Studied.
const TUNED_ENTROPY: f32 = 0.21;
/// Below this, cohesion counts twice. Studied.
const LOW_COHESION: f32 = 0.58;
/// The worth of even parts where the user asks for a count. Studied.
const ASKED_ENTROPY: f32 = 0.3;
/// The more items an average part has, the less likely is one too small for the drafts to show. So
/// fewer parts must lead by this much for each of those items. Studied.
const LEAD_PER_ITEM: f32 = 5e-4;
/// How much the other classes' scores count for a class with a silhouette of 0. With 1 they do not. Studied.
const POOLING: f32 = 3.0;
/// What a count loses for the squared logarithm of its ratio to the one that is aimed at.
const AIM: f32 = 1.0;
/// A count whose score is so near the best is nearly as good.
const NEARLY: f32 = 0.02;
const MAX_ALTERNATIVES: usize = 3;

/// A count that is wished for.
#[derive(Clone, Copy)]
pub struct Aim {
    pub count: f32,
    /// What another loses for the squared logarithm of its ratio to that.
    pub strength: f32,
}

/// The drafts' mean quality and its score, with 1, 2, 3 and more parts.
pub struct Counts {
    qualities: Vec<Quality>,
    scores: Vec<f32>,
    items: usize,
}

impl Counts {
    pub fn new(drafts: &[Draft], items: usize, is_tuned: bool) -> Self {
        let quality = |at: usize| {
            let mean = |of: fn(Quality) -> f32| {
                drafts.iter().map(|it| of(it.qualities[at])).sum::<f32>() / drafts.len() as f32
            };
            Quality {
                silhouette: mean(|it| it.silhouette),
                separation: mean(|it| it.separation),
                cohesion: mean(|it| it.cohesion),
                entropy: mean(|it| it.entropy),
            }
        };
        let qualities: Vec<_> = (0..drafts[0].qualities.len()).map(quality).collect();
        let score = |&Quality { silhouette, cohesion, entropy, .. }: &Quality| {
            let worth = if is_tuned {
                TUNED_ENTROPY
            } else {
                ENTROPY + CLEAR_ENTROPY * silhouette * silhouette
            };
            silhouette
                + COHESION * (cohesion - (LOW_COHESION - cohesion).max(0.0))
                + worth * entropy
        };
        Self { scores: qualities.iter().map(score).collect(), qualities, items }
    }

    /// The classes of one set tend to be alike. So where a class's own scores are vague, it leans on
    /// the mean of all.
    pub fn pool(mut classes: Vec<&mut Self>) {
        let at = |class: &Self, count: usize| class.scores[count.min(class.scores.len() - 1)];
        let most = classes.iter().map(|class| class.scores.len()).max().unwrap_or(0);
        let mean =
            |count| classes.iter().map(|it| at(it, count)).sum::<f32>() / classes.len() as f32;
        let means: Vec<_> = (0..most).map(mean).collect();
        for class in &mut classes {
            let weight = POOLING * (1.0 - class.quality(class.best()).silhouette);
            let blend = |(score, mean): (&mut f32, &f32)| {
                *score = (*score + weight * mean) / (1.0 + weight)
            };
            class.scores.iter_mut().zip(&means).for_each(blend);
        }
    }

    pub fn most(&self) -> usize {
        self.scores.len()
    }

    pub fn quality(&self, count: usize) -> Quality {
        self.qualities[count - 1]
    }

    /// The best count from 2 up.
    pub fn best(&self) -> usize {
        best_of(self.scores.len(), |count| self.scores[count - 1])
    }

    /// The best count near `granularity` times the best of all.
    pub fn scaled(&self, granularity: f32) -> usize {
        self.near(self.aim(granularity))
    }

    pub fn aim(&self, granularity: f32) -> Aim {
        Aim { count: self.best() as f32 * granularity, strength: AIM }
    }

    pub fn near(&self, Aim { count: aim, strength }: Aim) -> usize {
        let score =
            |count: usize| self.scores[count - 1] - strength * (count as f32 / aim).ln().powi(2);
        if aim < 1.25 { 1 } else { best_of(self.scores.len(), score) }
    }

    /// Some other counts that are nearly as good as the best, in the order of their scores.
    pub fn alternatives(&self) -> Vec<usize> {
        let (best, score) = (self.best(), |count: usize| self.scores[count - 1]);
        let mut good: Vec<_> =
            (2..=self.scores.len()).filter(|&it| score(it) >= score(best) - NEARLY).collect();
        good.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        let mut listed = vec![best];
        for count in good {
            // Of a run of large counts, one says enough.
            if listed.iter().all(|&other| 8 * count.abs_diff(other) >= other) {
                listed.push(count);
            }
        }
        listed.into_iter().skip(1).take(MAX_ALTERNATIVES).collect()
    }

    /// How many of the `asked` parts should come from the drafts. Where the last of them would only
    /// cut clear sub-classes in two, it is likelier that the missing ones are small.
    pub fn drafted(&self, asked: usize) -> usize {
        let asked = asked.min(self.most());
        let score = |count: usize| {
            let Quality { silhouette, cohesion, entropy, .. } = self.quality(count);
            silhouette + cohesion + ASKED_ENTROPY * entropy
        };
        let (best, lead) =
            (best_of(asked, score), LEAD_PER_ITEM * self.items as f32 / asked as f32);
        if score(best) > score(asked) + lead { best } else { asked }
    }
}

/// The count from 2 to `most` with the highest score, or 1 if there is none.
fn best_of(most: usize, score: impl Fn(usize) -> f32) -> usize {
    (2 + first_largest((2..=most).map(score))).min(most)
}
