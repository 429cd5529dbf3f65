//! How every edit names an item.

use serde::{Deserialize, Serialize};

/// An item, as an edit names it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    /// Its id in `assignments.csv`.
    #[serde(rename = "item")]
    pub id: String,
    /// A checksum of its content, if another item could have that id in other data.
    #[serde(default, rename = "mark", skip_serializing_if = "Option::is_none")]
    pub checksum: Option<u32>,
}

impl Item {
    /// A `checksum` of 0 is none.
    pub fn new(id: &str, checksum: u32) -> Self {
        Self { id: id.into(), checksum: Some(checksum).filter(|&it| it != 0) }
    }

    /// The names under which an edit may know it. A file that was typed has no checksums.
    pub fn forms(&self) -> [Self; 2] {
        [self.clone(), Self::new(&self.id, 0)]
    }
}

/// An item of a run, and where the model put it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Located {
    /// The item.
    pub item: Item,
    /// Its neuron.
    pub neuron: usize,
    /// Its quarter of that neuron, from 0.
    pub quarter: usize,
}
