//! What `neurons.png` shows.

use gsmax_report::{Panel, Strip};

use crate::Finding;

/// Neurons beyond these would make a picture that no viewer opens.
const MAX_NEURONS: usize = 1000;

/// A panel for each class, with a strip for each of its neurons.
pub(crate) fn panels(findings: &[Finding]) -> Vec<Panel> {
    let numbered: Vec<_> = findings.iter().enumerate().take(MAX_NEURONS).collect();
    let classes = numbered.chunk_by(|(_, one), (_, next)| one.class == next.class);
    classes
        .map(|class| Panel {
            title: class[0].1.class.clone(),
            strips: class.iter().map(|&(neuron, finding)| strip(neuron, finding)).collect(),
        })
        .collect()
}

fn strip(neuron: usize, finding: &Finding) -> Strip {
    let mut caption = format!("neuron {neuron}\n{} items", finding.items);
    if let Some((fine, share)) = &finding.commonest {
        caption += &format!("\n{:.0}% {fine}", 100.0 * share);
    }
    Strip { caption, items: finding.best_items.clone() }
}
