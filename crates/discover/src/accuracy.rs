//! How well the features tell the classes apart, on items that were not fitted.

use gsmax_analysis::{LinearProbe, Rows};
use gsmax_core::Result;
use gsmax_core::rng::Rng;
use gsmax_data::Labels;

/// A quarter of so many items gives the figure to about two points. With many classes it takes more.
const SAMPLE: [usize; 2] = [2000, 10_000];
const OF_A_CLASS: usize = 20;

/// That of a linear classifier on a sample. The search's own layer has seen every item, and would get most
/// of them right even in noise.
pub(crate) fn held_out(features: Rows, labels: &Labels, seed: u64) -> Result<Option<f64>> {
    let (all, rng) = (features.len(), Rng::new(seed));
    let wanted = (OF_A_CLASS * labels.names().len()).clamp(SAMPLE[0], SAMPLE[1]);
    let sample = (0..wanted.min(all) as u32).map(|at| rng.shuffled(at, all as u32) as usize);
    let values: Vec<_> = sample.clone().flat_map(|item| features.row(item)).copied().collect();
    let classes: Vec<_> = sample.map(|item| labels.ids()[item]).collect();
    LinearProbe::separability(Rows::new(&values, features.width())?, &classes, seed)
}
