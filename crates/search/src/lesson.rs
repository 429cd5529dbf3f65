//! What the examples of one class show about its parts.

use gsmax_analysis::matrix::dot;
use gsmax_analysis::{Rows, first_largest, members, part_count, quantile};

use crate::Example;
use crate::draft::Draft;
use crate::points::Points;
use crate::space::Space;
use crate::survey::Survey;

/// The chance that an example lies outside the part that its kind has in a draft.
const ASTRAY: f32 = 0.3;
/// The examples of two kinds lie so many times further from each other than from their fellows.
const APART: f32 = 1.15;

/// The examples of one class.
pub struct Lesson {
    pub items: Vec<u32>,
    /// In polar form.
    pub points: Points,
    /// For each kind, the user's number and its places among those.
    pub kinds: Vec<(usize, Vec<u32>)>,
}

impl Lesson {
    pub fn new(examples: &[Example], space: &Space, features: Rows) -> Self {
        let (items, kinds): (Vec<_>, Vec<_>) = examples.iter().map(|it| (it.item, it.kind)).unzip();
        Self { points: space.place(features, &items), items, kinds: members(&kinds) }
    }

    /// The pairs of kinds that have most of their examples in one of these `parts`, and whose examples lie hardly
    /// further from each other than from their fellows.
    pub fn twins(&self, parts: &[usize]) -> Vec<[u32; 2]> {
        let distances = self.points.distances();
        let gap = |ones: &[u32], others: &[u32]| {
            let pairs = ones
                .iter()
                .flat_map(|&a| others.iter().filter(move |&&b| b != a).map(move |&b| [a, b]));
            pairs.clone().map(|[a, b]| distances[a as usize][b as usize]).sum::<f32>()
                / pairs.count() as f32
        };
        let home = |own: &[u32]| {
            let votes =
                |part: &usize| own.iter().filter(|&&at| parts[at as usize] == *part).count();
            own.iter().map(|&at| parts[at as usize]).find(|part| 2 * votes(part) > own.len())
        };
        let mut twins = Vec::new();
        for (at, (kind, own)) in self.kinds.iter().enumerate() {
            for (other, theirs) in
                self.kinds[..at].iter().filter(|it| home(own).is_some() && home(&it.1) == home(own))
            {
                if gap(own, theirs) <= APART * gap(own, own).max(gap(theirs, theirs)) {
                    twins.push([*other as u32, *kind as u32]);
                }
            }
        }
        twins
    }

    /// For each kind, the share of the class that its part has among `count`.
    pub fn shares(&self, survey: &Survey, count: usize) -> Vec<f32> {
        let mut shares = vec![Vec::new(); self.kinds.len()];
        for draft in &survey.drafts {
            let (nearest, sizes) = self.placed(survey, draft, count);
            for (shares, (_, own)) in shares.iter_mut().zip(&self.kinds) {
                shares.extend(
                    own.iter()
                        .map(|&at| sizes[nearest[at as usize]] as f64 / draft.taken.len() as f64),
                );
            }
        }
        shares.into_iter().map(|all| quantile(all.into_iter(), 0.5) as f32).collect()
    }

    /// Each example's part among `count` in a `draft`, and the parts' sizes.
    fn placed(
        &self,
        survey: &Survey,
        Draft { taken, tree, .. }: &Draft,
        count: usize,
    ) -> (Vec<usize>, Vec<usize>) {
        let parts = tree.cut(count);
        let (centres, sizes) =
            survey.points.select(taken.iter().copied()).means(&parts, part_count(&parts));
        (self.points.nearest(&centres), sizes)
    }

    /// The logarithm of how likely the examples are, if each kind's were drawn from one of `count` parts. Small
    /// parts make them likelier, as long as they stay together (Tenenbaum and Griffiths, 2001).
    pub fn likelihood(&self, survey: &Survey, count: usize) -> f32 {
        let in_draft = |draft @ Draft { taken, .. }: &Draft| {
            let (nearest, sizes) = self.placed(survey, draft, count);
            let of_kind = |(_, own): &(usize, Vec<u32>)| {
                let from_part = |(part, &size): (usize, &usize)| {
                    let inside =
                        own.iter().filter(|&&at| nearest[at as usize] == part).count() as f32;
                    let gain = (1.0 - ASTRAY) * taken.len() as f32 / size as f32 + ASTRAY;
                    inside * gain.ln() + (own.len() as f32 - inside) * ASTRAY.ln()
                };
                let each: Vec<_> = sizes.iter().enumerate().map(from_part).collect();
                let top = each[first_largest(&each)];
                let (odds, shares): (Vec<_>, Vec<_>) = each
                    .iter()
                    .zip(&sizes)
                    .map(|(it, &size)| ((it - top).exp(), size as f32))
                    .unzip();
                top + (dot(&odds, &shares) / taken.len() as f32).ln()
            };
            self.kinds.iter().filter(|it| it.1.len() > 1).map(of_kind).sum::<f32>()
        };
        survey.drafts.iter().map(in_draft).sum::<f32>() / survey.drafts.len() as f32
    }
}
