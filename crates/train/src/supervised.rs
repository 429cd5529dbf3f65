//! The one place where fine labels reach training.

use std::collections::BTreeSet;

use gsmax_core::Groups;
use gsmax_data::{Labelled, Labels, Split};

use crate::error::require;
use crate::{Fault, Result};

/// Labels each item with a neuron of its coarse class, the same for all of one fine class. The
/// result can then be scored like any other head's.
pub(crate) fn label_with_neurons(split: Split, groups: &Groups) -> Result<Labelled> {
    let fine = split.fine.ok_or_else(no_fine_labels)?;
    let coarse = split.coarse.labels();
    let pairs = coarse.ids().iter().map(|&class| class as usize).zip(fine.ids());
    let mut members = vec![BTreeSet::new(); groups.count()];
    for (class, &fine) in pairs.clone() {
        members[class].insert(fine);
    }
    for ((members, neurons), name) in members.iter().zip(groups.ranges()).zip(coarse.names()) {
        require!(
            members.len() <= neurons.len(),
            "subclasses",
            "the supervised head needs a neuron for each of the {} fine classes of {name:?}, \
             but has {}",
            members.len(),
            neurons.len()
        );
    }
    let neuron = |(class, &fine): (usize, &u32)| {
        (groups.range(class).start + members[class].range(..fine).count()) as u32
    };
    let names = (0..groups.width()).map(|neuron| neuron.to_string()).collect();
    let labels = Labels::new(pairs.map(neuron).collect(), names)?;
    Ok(split.coarse.relabel(labels)?)
}

pub(crate) fn no_fine_labels() -> Fault {
    Fault::of("head.kind")("the supervised head needs fine labels, and this data set has none")
}
