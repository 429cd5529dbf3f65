//! Where a user's classifier fails, and `slices.csv`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use gsmax_data::guarded;
use serde::{Deserialize, Serialize};

/// How a classifier fares on the items.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Slices {
    /// The labelled items that have a prediction, but for those that are likely mislabelled.
    pub items: usize,
    /// How many of them it gets wrong.
    pub errors: usize,
    /// How many items lie among those of the class that it takes them for, against their label.
    #[serde(default)]
    pub mislabelled: usize,
    /// The places of those among the labelled items, each with that of its nearest in that class.
    #[serde(skip)]
    pub suspects: BTreeMap<usize, usize>,
    /// How it fares in each class, from the highest error rate down.
    #[serde(default)]
    pub classes: Vec<ClassErrors>,
    /// The groups in which it fails most. Those that chance does not explain come first.
    pub slices: Vec<Slice>,
}

/// How a classifier fares in one class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClassErrors {
    /// The class.
    pub label: String,
    /// Its items that count.
    pub items: usize,
    /// How many of them it gets wrong.
    pub errors: usize,
    /// Whether it fails far more often here than in the other classes, outside any slices too.
    pub fails_as_a_whole: bool,
}

impl ClassErrors {
    /// The share of its items that the classifier gets wrong.
    pub fn error_rate(&self) -> f64 {
        self.errors as f64 / self.items as f64
    }
}

/// Similar items of one class, on which a classifier fails unusually often.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Slice {
    /// Their class.
    pub label: String,
    /// How many there are.
    pub items: usize,
    /// How many of them it gets wrong.
    pub errors: usize,
    /// The least error rate that fits that at 95%, given that the slice was searched for.
    pub low: f64,
    /// The greatest.
    pub high: f64,
    /// Whether it fails here more often than chance explains.
    #[serde(default = "was_significant")]
    pub significant: bool,
    /// The error rate of the whole class.
    pub usual_rate: f64,
    /// The classes that they were taken for, with their counts, the commonest first.
    pub taken_for: Vec<(String, usize)>,
    /// What sets them apart, in a few words; or nothing.
    #[serde(default)]
    pub name: String,
    /// Their places among the labelled items, the most typical first.
    #[serde(skip)]
    pub members: Vec<usize>,
}

/// A file that does not say has no other slices.
fn was_significant() -> bool {
    true
}

impl Slice {
    /// The share of its items that the classifier gets wrong.
    pub fn error_rate(&self) -> f64 {
        self.errors as f64 / self.items as f64
    }
}

impl Slices {
    /// Writes `slices.csv`.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        let has_names = self.slices.iter().any(|it| !it.name.is_empty());
        let header =
            ["slice", "label", "items", "errors", "error_rate", "low", "high", "significant"];
        table.write_record(header.into_iter().chain(has_names.then_some("name")))?;
        for (number, slice) in self.slices.iter().enumerate() {
            let rates = [slice.error_rate(), slice.low, slice.high].map(|it| it as f32);
            let name = Vec::from_iter(has_names.then(|| guarded(&slice.name)));
            table.serialize((
                number,
                guarded(&slice.label),
                slice.items,
                slice.errors,
                rates,
                slice.significant,
                name,
            ))?;
        }
        table.flush()
    }
}
