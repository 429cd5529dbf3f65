//! What sets some items apart from the rest of their class.

use gsmax_analysis::Placement;
use gsmax_data::{Feature, Labels, Values};

use crate::contrasts::Contrasts;
use crate::likeness::Likeness;
use crate::meanings::Meanings;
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
    Words(Words, Option<Box<Meanings>>),
    Contrasts(Contrasts),
    Likeness(Box<Likeness>),
}

/// The words or columns that mark some items, the most telling first.
#[derive(Debug, Clone, Default)]
pub struct Description {
    /// With any figures.
    pub phrases: Vec<String>,
    terms: Vec<String>,
    /// Where the first term says what the items are, how well it fits.
    fit: Option<f32>,
    /// Whether each term is a name by itself.
    are_names: bool,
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
        Self { source: Source::Words(Words::new(text, &classes, subclasses), None), classes }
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

    /// Describes pictures, which have these `labels` and `placements`, by their `likeness`.
    pub fn of_pictures(likeness: Likeness, labels: &Labels, placements: &[Placement]) -> Self {
        Self {
            source: Source::Likeness(likeness.into()),
            classes: trusted_classes(labels, placements),
        }
    }

    /// The phrases of their own that could name some texts of a class.
    pub fn candidates(&self, items: &[usize], class: usize) -> Vec<String> {
        match &self.source {
            Source::Words(words, _) => words
                .phrases(&self.trusted(items, class), class)
                .into_iter()
                .map(|it| it.0)
                .collect(),
            _ => Vec::new(),
        }
    }

    /// From now on, texts are named by the one of their [candidates](Self::candidates) that means most nearly
    /// what they do.
    pub fn learn(&mut self, meanings: Meanings) {
        if let Source::Words(_, known) = &mut self.source {
            *known = Some(meanings.into());
        }
    }

    /// A name for each of some `siblings`, which divide a class. What says best what one of them is, is left out
    /// of the others' names.
    pub fn names(&self, siblings: &[Vec<usize>], class: usize) -> Vec<String> {
        let mut all: Vec<_> = siblings.iter().map(|items| self.describe(items, class)).collect();
        let mut order: Vec<_> = (0..all.len()).filter_map(|at| Some((all[at].fit?, at))).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, at) in order {
            let first = all[at].terms.first().cloned();
            for (_, other) in all.iter_mut().enumerate().filter(|it| it.0 != at) {
                other.terms.retain(|term| Some(term) != first.as_ref());
            }
        }
        all.iter().map(Description::name).collect()
    }

    /// Describes some items of a class.
    pub fn describe(&self, items: &[usize], class: usize) -> Description {
        let items = self.trusted(items, class);
        let plain = |phrases, terms| Description { phrases, terms, ..Description::default() };
        match &self.source {
            Source::Likeness(likeness) => {
                let (phrases, fit) = likeness.of(&items, class);
                Description { fit: Some(fit), ..plain(phrases.clone(), phrases) }
            }
            Source::Words(words, meanings) => {
                let phrases = words.of(&items, class);
                let ranked = meanings
                    .as_ref()
                    .map(|it| it.ranked(words.phrases(&items, class), &items, class));
                match ranked.as_deref() {
                    Some(all @ &[(fit, _), ..]) => {
                        let terms = all.iter().map(|it| it.1.clone()).collect();
                        Description { phrases, terms, fit: Some(fit), are_names: true }
                    }
                    _ => plain(phrases.clone(), phrases),
                }
            }
            Source::Contrasts(contrasts) => {
                let (phrases, terms) = contrasts
                    .of(&items, class)
                    .into_iter()
                    .map(|it| (it.to_string(), it.name))
                    .unzip();
                plain(phrases, terms)
            }
        }
    }

    fn trusted(&self, items: &[usize], class: usize) -> Vec<usize> {
        items.iter().copied().filter(|&it| self.classes[it] as usize == class).collect()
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
        let (count, taken) = if self.are_names { (1, 1) } else { (IN_A_NAME, usize::MAX) };
        let own =
            self.terms.iter().filter(|&term| other.terms.iter().take(taken).all(|it| it != term));
        Vec::from_iter(own.take(count).map(String::as_str)).join(", ")
    }
}
