//! Reads a user's items, and says how they were labelled.

use std::path::Path;

use gsmax_data::{Content, Items, Labelling, Numbering, Role};
use gsmax_observe::{Event, Observer};

use crate::{Discover, Error, Result};

impl Discover {
    /// The items of `input`, with the [labels](Self::labels) and the [truth](Self::truth) joined to
    /// them. The observer hears how they were joined, and which classes there are.
    pub fn read(&self, input: impl AsRef<Path>, observer: &dyn Observer) -> Result<Items> {
        let mut items = labelled(read(input.as_ref(), self.labels.as_deref())?)?;
        announce(&items, observer);
        if let Some(file) = &self.truth {
            let labelling = items.join(file, Role::Truth)?;
            observer.on(Event::Note(&format!("fine labels {labelling}")));
        }
        Ok(items)
    }
}

pub(crate) fn read(input: &Path, labels: Option<&Path>) -> Result<Items> {
    Ok(labels.map_or_else(|| Items::read(input), |file| Items::read_with_labels(input, file))?)
}

/// Pictures without any label are one class. Embeddings without one are more likely a mistake.
pub(crate) fn labelled(mut items: Items) -> Result<Items> {
    match items.content() {
        _ if !items.labels().is_blank() => {}
        Content::Pictures(_) => items.label_as_one_class(),
        _ => return Err(Error::NoLabels(items.name().into())),
    }
    Ok(items)
}

pub(crate) fn announce(items: &Items, observer: &dyn Observer) {
    if *items.labelling() == Labelling::Absent && items.labels().is_blank() {
        return;
    }
    let classes = Numbering::new(items.labels());
    let mut line = format!("labels {}; {}", items.labelling(), classes.summary());
    if let unlabelled @ 1.. = items.len() - classes.labelled().len() {
        line += &format!("; {unlabelled} without a label");
    }
    [line].into_iter().chain(classes.remarks()).for_each(|it| observer.on(Event::Note(&it)));
}
