//! Words or columns for the sub-classes, and the names that they start with.

use gsmax_analysis::Placement;
use gsmax_data::{Content, Items, Numbering};
use gsmax_edits::{Edits, Layout};
use gsmax_report::{Describer, Slice};
use gsmax_search::Subclasses;

/// Words are taken from so much of a text.
const CHARACTERS: usize = 2000;

/// `None` for pictures, and for embeddings without texts.
pub(crate) fn describer(
    items: &Items,
    classes: &Numbering,
    found: &Subclasses,
) -> Option<Describer> {
    let (labelled, labels, placements) = (classes.labelled(), classes.labels(), &found.placements);
    if let Content::Measurements(columns) = items.content() {
        return Some(Describer::of_measurements(
            items.features(),
            columns,
            &labelled,
            &labels,
            placements,
        ));
    }
    let text = |at: usize| items.excerpt(labelled[at], CHARACTERS).unwrap_or_default();
    let neurons = found.numbers.len();
    items.shown().is_text().then(|| Describer::of_texts(&text, &labels, placements, neurons))
}

/// No edits but a suggested name for each neuron.
pub(crate) fn suggestions(describer: &Describer, found: &Subclasses, layout: Layout) -> Edits {
    let members = Placement::members(&found.placements, found.layer.groups());
    let siblings = found.layer.groups().ranges().enumerate();
    let names: Vec<_> =
        siblings.flat_map(|(class, own)| describer.names(&members[own], class)).collect();
    Edits::suggested(layout, &names)
}

pub(crate) fn name_slices(describer: &Describer, labels: &[u32], slices: &mut [Slice]) {
    for slice in slices {
        slice.name = describer.describe(&slice.members, labels[slice.members[0]] as usize).name();
    }
}
