//! Where in a table the items are.

use crate::Feature;

pub(crate) enum Source {
    Readable(Readable),
    /// In the order of the features.
    Embedding(Vec<(usize, Feature)>),
    Measurements(Vec<(usize, Feature)>),
}

/// A column that a person can look at, and a backbone can take.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Readable {
    Texts(usize),
    /// The paths of pictures or of texts.
    Files(usize),
    /// The bytes of pictures.
    Pictures(usize),
}

impl Readable {
    pub fn column(self) -> usize {
        let (Self::Texts(column) | Self::Files(column) | Self::Pictures(column)) = self;
        column
    }
}

impl Source {
    pub fn columns(&self) -> Vec<usize> {
        match self {
            Self::Readable(readable) => vec![readable.column()],
            Self::Embedding(all) | Self::Measurements(all) => all.iter().map(|it| it.0).collect(),
        }
    }
}
