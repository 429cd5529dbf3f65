//! The first layer's filters, group by group.

use gsmax_analysis::FirstLayer;

use super::pictures::png;
use crate::contents::Filters;

const MAX_SHOWN: usize = 192;

/// `None` if there are too few filters to measure.
pub(super) fn describe(layer: &FirstLayer, seed: u64) -> Option<Filters> {
    let (angles, coherence) = layer.measure(seed).ok()?;
    let pictures: Vec<_> =
        layer.pictures().take(MAX_SHOWN).map(|it| png(&it, layer.shape)).collect();
    Some(Filters {
        activation: layer.activation.into(),
        angle: angles.mean(),
        shuffled: angles.shuffled,
        p_value: angles.p_value,
        coherence,
        groups: angles
            .angles
            .into_iter()
            .zip(pictures.chunks(layer.group).map(<[_]>::to_vec))
            .collect(),
    })
}
