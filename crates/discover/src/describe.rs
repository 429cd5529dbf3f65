//! Words or columns for the sub-classes, and the names that they start with.

use gsmax_analysis::Placement;
use gsmax_data::{Content, Items, Numbering};
use gsmax_report::{Contrasts, Describer, Words};
use gsmax_search::Subclasses;

/// Words are taken from so much of a text.
const CHARACTERS: usize = 2000;

/// `None` for pictures, and for embeddings without texts.
pub(crate) fn describer(
    items: &Items,
    classes: &Numbering,
    subclasses: usize,
) -> Option<Describer> {
    let (labelled, labels) = (classes.labelled(), classes.labels());
    if let Content::Measurements(columns) = items.content() {
        return Some(Describer::Contrasts(Contrasts::new(
            items.features(),
            columns,
            &labelled,
            labels.ids(),
        )));
    }
    let text = |at: usize| items.excerpt(labelled[at], CHARACTERS).unwrap_or_default();
    items.shown().is_text().then(|| Describer::Words(Words::new(&text, labels.ids(), subclasses)))
}

/// What `describe` makes of each neuron's items and class.
pub(crate) fn each_neuron<T>(
    found: &Subclasses,
    describe: impl Fn(&[usize], usize) -> T,
) -> Vec<T> {
    let groups = found.layer.groups();
    let classes = groups.ranges().enumerate().flat_map(|(class, range)| range.map(move |_| class));
    let members = Placement::members(&found.placements, groups);
    members.iter().zip(classes).map(|(items, class)| describe(items, class)).collect()
}
