//! The names of sub-classes that a user gives for a few items.

use std::path::Path;

use super::Items;
use crate::{Column, Result, refuse, text};

impl Items {
    /// Each item's sub-class, if one was [joined](Self::join) to it as an example.
    pub fn examples(&self) -> &Column {
        &self.examples
    }

    /// Takes a name or a blank for each item. One that has a name loses its [truth](Self::truths), so that no
    /// score counts what the user has given.
    pub fn set_examples(&mut self, examples: Column) {
        if !self.truths.is_blank() {
            let kept =
                |item| if examples.get(item).is_some() { "" } else { self.truths.cell(item) };
            self.truths = (0..self.len()).map(kept).collect();
        }
        self.examples = examples;
    }

    /// Takes one of the items' further columns as their [examples](Self::examples).
    pub fn examples_from_column(&mut self, name: &str) -> Result<()> {
        let path = Path::new(&self.name).to_owned();
        let examples = text::labels(self.further_column(name, "examples")?.iter());
        if examples.is_blank() {
            refuse!(&path, "its column {name:?} has an example for none of the items");
        }
        self.set_examples(examples);
        Ok(())
    }
}
