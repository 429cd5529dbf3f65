//! A class for each item, and the classes' names.

use crate::{Error, Result};

/// A class for each item, and the classes' names. A class may have no items.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labels {
    ids: Vec<u32>,
    names: Vec<String>,
}

impl Labels {
    /// Labels that are indices into `names`.
    pub fn new(ids: Vec<u32>, names: Vec<String>) -> Result<Self> {
        match ids.iter().position(|&id| id as usize >= names.len()) {
            None => Ok(Self { ids, names }),
            Some(item) => Err(Error::Invalid(format!(
                "item {item} has label {}, but there are {} classes",
                ids[item],
                names.len()
            ))),
        }
    }

    /// Each item's class, as an index into [`names`](Self::names).
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// Each class's name.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn truncate(&mut self, count: usize) {
        self.ids.truncate(count);
    }

    pub(crate) fn split_off(&mut self, first: usize) -> Self {
        Self { ids: self.ids.split_off(first), names: self.names.clone() }
    }
}
