//! What drives each of the larger neurons.

use gsmax_analysis::saliency_map;

use super::gallery::Gallery;
use super::pictures::{SMALL, jpeg, png};
use crate::contents::Saliency;
use crate::{Gradients, Inspector, Results};

const MAX_NEURONS: usize = 128;
const FEATURES: usize = 6;

impl Results<'_> {
    pub(super) fn saliency<I: Inspector>(
        &self,
        inspector: &mut I,
        members: &[Vec<usize>],
        largest: &[usize],
        gallery: &mut Gallery,
    ) -> Result<Vec<Saliency>, I::Error> {
        let mut neurons: Vec<_> = largest.iter().take(MAX_NEURONS).map(|&it| it as u32).collect();
        neurons.sort_unstable();
        let pairs: Vec<_> = neurons.iter().map(|&it| (members[it as usize][0], it)).collect();
        let (Gradients { values: gradients, image }, exciting) =
            (inspector.gradients(&pairs)?, inspector.exciting_inputs(&neurons)?);
        let (size, mut all) = (gradients.len() / pairs.len(), Vec::new());
        for (at, (&(item, neuron), gradient)) in
            pairs.iter().zip(gradients.chunks(size)).enumerate()
        {
            let mut saliency =
                Saliency { neuron, item: gallery.feature(item), ..Saliency::default() };
            if let Some(shape @ [height, width, _]) = image {
                let map: Vec<_> = saliency_map(gradient, shape)?
                    .iter()
                    .map(|it| (255.0 * it * it) as u8)
                    .collect();
                saliency.map = Some(png(&map, [height, width, 1]));
                saliency.exciting = exciting.as_ref().map(|all| {
                    let pixels =
                        all[at * size..][..size].iter().map(|it| (128.0 + 60.0 * it) as u8);
                    jpeg(&pixels.collect::<Vec<_>>(), shape, SMALL)
                });
            } else {
                saliency.features = strongest(gradient);
            }
            all.push(saliency);
        }
        Ok(all)
    }
}

/// The features with the steepest slopes, each with its slope as a fraction of the steepest.
fn strongest(gradient: &[f32]) -> Vec<(usize, f32)> {
    let mut slopes: Vec<_> =
        gradient.iter().copied().enumerate().filter(|it| it.1.is_normal()).collect();
    slopes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    slopes
        .iter()
        .take(FEATURES)
        .map(|&(feature, slope)| (feature, slope / slopes[0].1.abs()))
        .collect()
}
