//! The columns that a run's features come from, by which a new table is read.

use serde::{Deserialize, Serialize};

/// One column of an embedding or of measurements.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feature {
    /// It is blank for a column of an array.
    pub name: String,
    /// Its place among them in the user's table. A list of features is in the order of their names,
    /// so that the table's own order decides nothing.
    pub place: usize,
    /// What its cells are read as.
    #[serde(default, skip_serializing_if = "Measure::is_number")]
    pub measure: Measure,
}

/// What a column measures.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// A quantity, in any unit.
    #[default]
    Number,
    /// A date or a time, as days since 1970.
    Date,
    /// One of some names.
    Category,
}

impl Measure {
    fn is_number(&self) -> bool {
        *self == Self::Number
    }
}

impl Feature {
    /// Those of an array of this width.
    pub fn unnamed(width: usize) -> Vec<Self> {
        (0..width).map(|place| Self { place, ..Self::default() }).collect()
    }

    /// What a person calls it.
    pub fn title(&self) -> String {
        if self.name.is_empty() { format!("column {}", self.place) } else { self.name.clone() }
    }

    /// Whether some features have names.
    pub fn are_named(all: &[Self]) -> bool {
        all.iter().any(|it| !it.name.is_empty())
    }
}
