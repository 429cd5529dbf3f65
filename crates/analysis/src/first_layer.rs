//! The filters that a network applies to the pixels.

use gsmax_core::Result;

use crate::{GroupAngles, Orientation};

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

    fn filters(&self) -> impl Iterator<Item = &[f32]> {
        self.weights.chunks(self.shape.iter().product())
    }
}
