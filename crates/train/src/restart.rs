//! Starts a head afresh from what the search finds in the network's features.

use gsmax_analysis::matrix::{dot, squared_length};
use gsmax_analysis::{Rows, discriminants};
use gsmax_autograd::Region;
use gsmax_core::Result;
use gsmax_encode::Classifier;
use gsmax_nn::Weights;
use gsmax_observe::Observer;
use gsmax_search::Search;

/// Each item's part within its class, by the search. The head is set to tell those parts apart.
pub(crate) fn restart(
    classifier: &mut Classifier,
    features: Rows,
    labels: &[u32],
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<u32>> {
    let Classifier { device, settings, head, parameters, .. } = classifier;
    let search = Search::default().counts(&settings.groups).seed(seed);
    let found = search.run_observed(device, features, labels, observer)?;
    let (mut parts, mut neurons) = (Vec::new(), Vec::new());
    for (placement, &class) in found.placements.iter().zip(labels) {
        // A class with few distinct items has fewer parts than neurons.
        let part = placement.subclass - found.layer.groups().range(class as usize).start as u32;
        parts.push(part);
        neurons.push(head.groups.range(class as usize).start as u32 + part);
    }

    let (count, width, layout) = (head.groups.width(), features.width(), parameters.layout());
    let place = |regions: &[Region], name| {
        regions.iter().find(|it| it.name == name).expect("the recipe has it").range.clone()
    };
    let (rows, biases) =
        (place(layout.parameters(), "linear.weight"), place(layout.parameters(), "linear.bias"));
    let running = place(layout.statistics(), "logit_norm.running").start;
    let mut weights = Weights::download(device, parameters)?;
    // The logits are normalised, so the rows' length sets only how fast they turn.
    let length = (squared_length(&weights.values[rows.clone()]) / count as f32).sqrt();
    weights.values[biases].fill(0.0);
    let directions = discriminants(features, &neurons, count)?.into_iter().enumerate();
    for (row, (neuron, direction)) in weights.values[rows.clone()].chunks_mut(width).zip(directions)
    {
        row.iter_mut().zip(direction.into_iter().flatten()).for_each(|(to, it)| *to = length * it);
        let logits: Vec<_> = features.iter().map(|item| f64::from(dot(item, row))).collect();
        let mean = logits.iter().sum::<f64>() / logits.len() as f64;
        let variance =
            logits.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / logits.len() as f64;
        weights.statistics[running + neuron] = mean as f32;
        weights.statistics[running + count + neuron] = variance as f32;
    }
    weights.upload(device, parameters)?;
    let mut velocity = device.download(parameters.velocity())?;
    velocity[rows].fill(0.0);
    parameters.set_velocity(device, &velocity)?;
    Ok(parts)
}
