//! The first layer's filters, group by group.

use gsmax_analysis::{GroupAngles, Orientation};
use gsmax_core::Result;

use super::gallery::png;
use crate::contents::Filters;

const MAX_SHOWN: usize = 192;

/// A network's first convolution.
#[derive(Debug, Clone)]
pub struct FirstLayer {
    /// The filters, one after another.
    pub weights: Vec<f32>,
    /// The rows, columns and channels of one.
    pub shape: [usize; 3],
    /// The filters in a group.
    pub group: usize,
    /// What follows the layer. A ReLU has no groups, so its neighbours stand in for them.
    pub activation: &'static str,
}

impl FirstLayer {
    /// The angles within the groups, and the filters' mean [coherence](Orientation::coherence).
    pub fn measure(&self, seed: u64) -> Result<(GroupAngles, f64)> {
        let orientations = self.filters().map(|filter| Orientation::of(filter, self.shape[2]));
        let orientations = orientations.collect::<Result<Vec<_>>>()?;
        let coherence =
            orientations.iter().map(|it| it.coherence / orientations.len() as f64).sum();
        Ok((GroupAngles::new(&orientations, self.group, seed)?, coherence))
    }

    /// Each filter's pixels. Zero is mid-grey, and the largest weight is black or white.
    pub fn pictures(&self) -> impl Iterator<Item = Vec<u8>> {
        self.filters().map(|filter| {
            let largest =
                filter.iter().fold(f32::MIN_POSITIVE, |largest, it| it.abs().max(largest));
            filter.iter().map(|weight| (128.0 + 127.0 * (weight / largest)) as u8).collect()
        })
    }

    /// `None` if there are too few filters to measure.
    pub(super) fn describe(&self, seed: u64) -> Option<Filters> {
        let (angles, coherence) = self.measure(seed).ok()?;
        let pictures: Vec<_> =
            self.pictures().take(MAX_SHOWN).map(|it| png(&it, self.shape)).collect();
        Some(Filters {
            activation: self.activation.into(),
            angle: angles.mean(),
            shuffled: angles.shuffled,
            p_value: angles.p_value,
            coherence,
            groups: angles
                .angles
                .into_iter()
                .zip(pictures.chunks(self.group).map(<[_]>::to_vec))
                .collect(),
        })
    }

    fn filters(&self) -> impl Iterator<Item = &[f32]> {
        self.weights.chunks(self.shape.iter().product())
    }
}
