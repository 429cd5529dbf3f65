//! What sets some items apart from the rest of their class.

use gsmax_analysis::Placement;
use gsmax_data::{Feature, Labels, Values};

use crate::contrasts::Contrasts;
use crate::words::Words;

/// So many words or columns make a name.
pub(crate) const IN_A_NAME: usize = 3;

/// Describes any group of a run's labelled items. Those that look like another class have no say, so that
/// a few wrong labels cannot name a sub-class.
#[derive(Debug)]
pub struct Describer {
    source: Source,
    /// Each item's class, or one past the last if it has no say.
    classes: Vec<u32>,
}

#[derive(Debug)]
enum Source {
    Words(Words),
    Contrasts(Contrasts),
}

/// The words or columns that mark some items, the most telling first.
#[derive(Debug, Clone, Default)]
pub struct Description {
    /// With any figures.
    pub phrases: Vec<String>,
    terms: Vec<String>,
}

impl Describer {
    /// Describes items by the words of their `text`. They have these `labels` and `placements`, among so
    /// many `subclasses`.
    pub fn of_texts(
        text: &(dyn Fn(usize) -> String + Sync),
        labels: &Labels,
        placements: &[Placement],
        subclasses: usize,
    ) -> Self {
        let classes = trusted_classes(labels, placements);
        Self { source: Source::Words(Words::new(text, &classes, subclasses)), classes }
    }

    /// Describes the `labelled` rows of some `columns`, which have these `labels` and `placements`.
    pub fn of_measurements(
        features: &[Feature],
        columns: &[Values],
        labelled: &[usize],
        labels: &Labels,
        placements: &[Placement],
    ) -> Self {
        let classes = trusted_classes(labels, placements);
        Self {
            source: Source::Contrasts(Contrasts::new(features, columns, labelled, &classes)),
            classes,
        }
    }

    /// Describes some items of a class.
    pub fn describe(&self, items: &[usize], class: usize) -> Description {
        let items: Vec<_> =
            items.iter().copied().filter(|&it| self.classes[it] as usize == class).collect();
        let (phrases, terms) = match &self.source {
            Source::Words(words) => {
                words.of(items, class).into_iter().map(|it| (it.clone(), it)).unzip()
            }
            Source::Contrasts(contrasts) => {
                contrasts.of(&items, class).into_iter().map(|it| (it.to_string(), it.name)).unzip()
            }
        };
        Description { phrases, terms }
    }
}

fn trusted_classes(labels: &Labels, placements: &[Placement]) -> Vec<u32> {
    let class = |(&label, placed): (&u32, &Placement)| match placed.predicted == label {
        true => label,
        false => labels.names().len() as u32,
    };
    labels.ids().iter().zip(placements).map(class).collect()
}

impl Description {
    /// A name for the items, which is blank if nothing sets them apart.
    pub fn name(&self) -> String {
        self.name_beside(&Self::default())
    }

    /// One that tells them from the `other` half of their sub-class.
    pub(crate) fn name_beside(&self, other: &Self) -> String {
        let own = self.terms.iter().filter(|it| !other.terms.contains(it));
        Vec::from_iter(own.take(IN_A_NAME).map(String::as_str)).join(", ")
    }
}
