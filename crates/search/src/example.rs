//! Items whose sub-class the user knows.

/// An item whose sub-class is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Example {
    /// Its row among the features.
    pub item: u32,
    /// Any number that the examples of one sub-class share. Those are all of one class.
    pub kind: u32,
}
