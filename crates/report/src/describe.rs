//! What sets some items apart from the rest of their class.

use crate::{Contrasts, Words};

/// So many words or columns make a name.
const IN_A_NAME: usize = 3;

/// Describes any group of a run's labelled items.
#[derive(Debug)]
pub enum Describer {
    /// Texts, by their words.
    Words(Words),
    /// Measurements, by their columns.
    Contrasts(Contrasts),
}

impl Describer {
    /// A few phrases for some items of a class, the most telling first.
    pub fn phrases(&self, items: &[usize], class: usize) -> Vec<String> {
        match self {
            Self::Words(words) => words.of(items.iter().copied(), class),
            Self::Contrasts(contrasts) => {
                contrasts.of(items, class).iter().map(ToString::to_string).collect()
            }
        }
    }

    /// A name for them, which is blank if nothing sets them apart.
    pub fn name(&self, items: &[usize], class: usize) -> String {
        let mut parts = match self {
            Self::Words(_) => self.phrases(items, class),
            Self::Contrasts(contrasts) => {
                contrasts.of(items, class).into_iter().map(|it| it.name).collect()
            }
        };
        parts.truncate(IN_A_NAME);
        parts.join(", ")
    }
}
