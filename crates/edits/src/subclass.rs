//! A sub-class as edited, and the pieces of neurons that it is made of.

use std::ops::Range;

use gsmax_analysis::Halves;

pub(crate) const QUARTERS: usize = Halves::PARTS;

/// The pieces of a neuron that have a name, with their quarters: the whole, the halves and the quarters.
pub const PIECES: [(&str, Range<usize>); 7] =
    [("", 0..4), ("a", 0..2), ("b", 2..4), ("aa", 0..1), ("ab", 1..2), ("ba", 2..3), ("bb", 3..4)];

/// What a split must know of a neuron.
#[derive(Debug, Clone, Default, serde::Deserialize)]
pub struct Quarters {
    /// The items of each quarter.
    pub sizes: Vec<usize>,
    /// A suggested name for each of the [`PIECES`]; or nothing.
    pub names: Vec<String>,
}

/// A sub-class as edited.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subclass {
    /// Its number in the tables.
    pub number: u32,
    /// Its class.
    pub class: usize,
    /// Blank if it has none.
    pub name: String,
    /// Whether gsmax made that name, and the user has not yet taken it.
    pub is_suggested: bool,
    /// In rising order. They are numbered through, neuron after neuron.
    pub(crate) quarters: Vec<usize>,
}

impl Subclass {
    pub(crate) fn unnamed(number: u32, class: usize, quarters: Vec<usize>) -> Self {
        Self { number, class, name: String::new(), is_suggested: false, quarters }
    }

    pub(crate) fn suggest(&mut self, name: &str) {
        (self.name, self.is_suggested) = (name.into(), !name.is_empty());
    }

    /// Whether it has a name that the user gave or took.
    pub fn has_given_name(&self) -> bool {
        !self.name.is_empty() && !self.is_suggested
    }

    pub(crate) fn by_neuron(&self) -> impl Iterator<Item = &[usize]> {
        self.quarters.chunk_by(|a, b| a / QUARTERS == b / QUARTERS)
    }

    /// The fewest pieces that make it up, each as a neuron and a place among the [`PIECES`].
    pub fn pieces(&self) -> Vec<(usize, usize)> {
        let mut pieces = Vec::new();
        for own in self.by_neuron() {
            let mut left: Vec<_> = own.iter().map(|it| it % QUARTERS).collect();
            for (piece, (_, quarters)) in PIECES.iter().enumerate() {
                if quarters.clone().all(|it| left.contains(&it)) {
                    left.retain(|it| !quarters.contains(it));
                    pieces.push((own[0] / QUARTERS, piece));
                }
            }
        }
        pieces
    }

    /// The least stability of its neurons. That of a part of one was never measured.
    pub fn stability(&self, of_neurons: &[Option<f32>]) -> Option<f32> {
        let known =
            |(neuron, piece): (usize, usize)| (*of_neurons.get(neuron)?).filter(|_| piece == 0);
        self.pieces().into_iter().map(known).try_fold(1.0, |least, own| Some(own?.min(least)))
    }
}
