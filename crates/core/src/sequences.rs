//! How the rows of a batch split into items, for texts and for pictures that are cut into patches.

use crate::{Buffer, View};

/// Runs of one row or more, which lie end to end with no padding. A row is called a token.
/// [`Device::sequences`](crate::Device::sequences) makes them, so kernels can trust their table.
#[derive(Debug)]
pub struct Sequences {
    pub(crate) starts: Buffer,
    pub(crate) count: usize,
    pub(crate) tokens: usize,
    pub(crate) longest: usize,
}

impl Sequences {
    /// The row at which each starts and then the number of rows, as `u32`s on the device.
    pub fn starts(&self) -> View<'_> {
        self.starts.view().slice(0..self.count + 1)
    }

    /// The number of sequences.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The number of rows in all of them.
    pub fn tokens(&self) -> usize {
        self.tokens
    }

    /// The most rows that one of them has.
    pub fn longest(&self) -> usize {
        self.longest
    }
}
