//! The analyses that look at a sample's activations.

use gsmax_analysis::{
    Components, LinearProbe, Linkage, Metric, Rows, TopographicMap, dendrogram,
    similarity_correlation,
};
use gsmax_core::Result;
use gsmax_core::rng::Rng;

use super::gallery::Gallery;
use crate::contents::{Analyses, Layer, Map, Plane};
use crate::{Inspector, Results};

const MAX_ITEMS: usize = 2000;
const MAX_MAP_SIDE: usize = 14;

impl Results<'_> {
    pub(super) fn analyses<I: Inspector>(
        &self,
        inspector: &mut I,
        members: &[Vec<usize>],
        largest: &[usize],
        gallery: &mut Gallery,
    ) -> Result<Analyses, I::Error> {
        let items = self.sample(members, largest);
        let layers = inspector.layers(&items)?;
        let rows = layers.iter().map(|(_, values)| Rows::new(values, values.len() / items.len()));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let (features, last) = (&layers[layers.len() - 1].1, rows[rows.len() - 1]);
        let neurons: Vec<_> = items.iter().map(|&item| self.placements[item].subclass).collect();
        let classes: Vec<_> = items.iter().map(|&item| self.labels.ids()[item]).collect();

        let mut measured = Vec::new();
        for ((name, _), &layer) in layers.iter().zip(&rows) {
            measured.push(Layer {
                name: name.clone(),
                classes: LinearProbe::separability(layer, &classes, self.seed)?,
                subclasses: LinearProbe::separability(layer, &neurons, self.seed)?,
                correlation: similarity_correlation(rows[0], layer)?,
            });
        }
        // Embeddings have no layers, so their similarity is compared with that of the sub-classes.
        let width = features.len() / items.len();
        let means = means(features, width, &neurons, largest);
        let place =
            |neuron: &u32| largest.iter().position(|&it| it == *neuron as usize).unwrap_or(0);
        let quantised: Vec<_> =
            neurons.iter().flat_map(|it| &means[place(it) * width..][..width]).copied().collect();
        let subclass_correlation = similarity_correlation(rows[0], Rows::new(&quantised, width)?)?;

        let Components { shares, scores, .. } = Components::by_sanger(last, 2, self.seed)?;
        let rounded = |score: f32| (score * 1e3).round() / 1e3;
        let points = (0..items.len())
            .map(|at| (rounded(scores[0][at]), rounded(scores[1][at]), neurons[at]));
        let side = (items.len() / 6).isqrt().clamp(2, MAX_MAP_SIDE);
        let map = TopographicMap::fit(last, side, self.seed)?;
        Ok(Analyses {
            sample: items.len(),
            layers: measured,
            subclass_correlation,
            plane: Plane { shares, points: points.collect(), items: gallery.places(&items, 0) },
            leaves: largest
                .iter()
                .map(|&neuron| (neuron, gallery.feature(members[neuron][0])))
                .collect(),
            merges: dendrogram(Rows::new(&means, width)?, Metric::Euclidean, Linkage::Average)?,
            map: Map {
                side,
                cells: map
                    .exemplars
                    .iter()
                    .map(|it| it.map(|at| gallery.feature(items[at])))
                    .collect(),
                error: map.topographic_error,
            },
        })
    }

    /// Random items from each neuron in turn, so that a rare one is as well seen as any.
    fn sample(&self, members: &[Vec<usize>], neurons: &[usize]) -> Vec<usize> {
        let draw = |turn: usize, neuron: usize| {
            let (items, rng) = (&members[neuron], Rng::new(self.seed).fork(neuron as u64));
            (turn < items.len())
                .then(|| items[rng.shuffled(turn as u32, items.len() as u32) as usize])
        };
        let turns =
            (0..MAX_ITEMS).flat_map(|turn| neurons.iter().filter_map(move |&it| draw(turn, it)));
        turns.take(MAX_ITEMS).collect()
    }
}

/// The mean of each wanted neuron's rows, of which it has one or more.
fn means(features: &[f32], width: usize, neurons: &[u32], wanted: &[usize]) -> Vec<f32> {
    let mean = |&neuron: &usize| {
        let own: Vec<_> =
            features.chunks(width).zip(neurons).filter(|it| *it.1 as usize == neuron).collect();
        (0..width).map(move |column| {
            own.iter().map(|(row, _)| row[column] / own.len() as f32).sum::<f32>()
        })
    };
    wanted.iter().flat_map(mean).collect()
}
