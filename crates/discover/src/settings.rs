//! What can be asked of a run.

use std::path::PathBuf;

use gsmax_data::Columns;
use gsmax_encode::Precision;
use gsmax_report::Shown;
use gsmax_train::Recipe;
use serde::{Deserialize, Serialize};

use crate::{Count, Tune};

pub(crate) const NO_BACKBONE: &str = "none";

/// The settings of a search through pictures, texts, embeddings or measurements.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Discover {
    pub(crate) seed: u64,
    pub(crate) subclasses: Count,
    pub(crate) granularity: Option<f64>,
    pub(crate) labels: Option<PathBuf>,
    pub(crate) truth: Option<PathBuf>,
    pub(crate) predictions: Option<PathBuf>,
    pub(crate) examples: Option<PathBuf>,
    pub(crate) groups: Option<usize>,
    pub(crate) from: Option<PathBuf>,
    pub(crate) names: Option<PathBuf>,
    pub(crate) backbone: Option<String>,
    pub(crate) pixels: Option<usize>,
    pub(crate) tune: Option<Tune>,
    pub(crate) epochs: Option<usize>,
    pub(crate) precision: Option<Precision>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) describe: bool,
    pub(crate) vocabulary: Option<PathBuf>,
    #[serde(skip_serializing_if = "Columns::is_empty")]
    pub(crate) columns: Columns,
    #[serde(skip_serializing_if = "Shown::is_empty")]
    pub(crate) show_columns: Shown,
    pub(crate) training: Option<Recipe>,
    #[serde(skip)]
    pub(crate) resume: bool,
    #[serde(skip)]
    pub(crate) overwrite: bool,
}

impl Discover {
    /// The seed of every random draw; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many sub-classes each class gets; [`Count::Auto`] by default.
    #[must_use]
    pub fn subclasses(self, subclasses: Count) -> Self {
        Self { subclasses, ..self }
    }

    /// Scales the counts that are found: 1 by default, and more is finer.
    #[must_use]
    pub fn granularity(self, granularity: f64) -> Self {
        Self { granularity: Some(granularity), ..self }
    }

    /// A file of coarse labels, which replace the items' own.
    #[must_use]
    pub fn labels(self, file: impl Into<PathBuf>) -> Self {
        Self { labels: Some(file.into()), ..self }
    }

    /// A file of fine labels, which are used for nothing but scoring.
    #[must_use]
    pub fn truth(self, file: impl Into<PathBuf>) -> Self {
        Self { truth: Some(file.into()), ..self }
    }

    /// A classifier's output for the items: predicted labels, or a probability for each class. The
    /// search then also finds the [slices](crate::Findings::classifier) on which it fails.
    #[must_use]
    pub fn predictions(self, file: impl Into<PathBuf>) -> Self {
        Self { predictions: Some(file.into()), ..self }
    }

    /// A file that names the sub-classes of a few items, or the folder of a run whose edits are to serve for that.
    /// Those sub-classes get these names, and the others are found at the scale that they show.
    #[must_use]
    pub fn examples(self, file: impl Into<PathBuf>) -> Self {
        Self { examples: Some(file.into()), ..self }
    }

    /// Gathers the sub-classes into so many broader groups in all, each inside one class.
    #[must_use]
    pub fn groups(self, count: usize) -> Self {
        Self { groups: Some(count), ..self }
    }

    /// The folder of an earlier search. Its backbone, its sub-classes with their numbers, and its
    /// edits are kept, and sub-classes are added for what is new.
    #[must_use]
    pub fn from_run(self, run: impl Into<PathBuf>) -> Self {
        Self { from: Some(run.into()), ..self }
    }

    /// Edits that were saved from the [earlier](Self::from_run) run's page, in place of those that it keeps.
    #[must_use]
    pub fn names(self, file: impl Into<PathBuf>) -> Self {
        Self { names: Some(file.into()), ..self }
    }

    /// Names some columns of the input's table, and of the files of labels.
    #[must_use]
    pub fn columns(self, columns: Columns) -> Self {
        Self { columns, ..self }
    }

    /// Puts each item's values of these columns on the page, or those of `all`. By default it has only
    /// figures about groups of items.
    #[must_use]
    pub fn show_columns(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { show_columns: names.into_iter().collect(), ..self }
    }

    /// What turns pictures or texts into features: any name that [`gsmax_encode::pretrained`] takes,
    /// or `none` to train a network on pictures. The defaults are `dinov2-small`, `minilm` for English,
    /// and `multilingual` for other languages.
    #[must_use]
    pub fn backbone(self, name: impl Into<String>) -> Self {
        Self { backbone: Some(name.into()), ..self }
    }

    /// The side of the square that images are resized to. The default is the backbone's own.
    #[must_use]
    pub fn pixels(self, side: usize) -> Self {
        Self { pixels: Some(side), ..self }
    }

    /// The arithmetic of a pretrained transformer; [`Precision::Auto`] by default.
    #[must_use]
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// Whether the backbone is trained further on the items; [`Tune::Auto`] by default.
    #[must_use]
    pub fn tune(self, tune: Tune) -> Self {
        Self { tune: Some(tune), ..self }
    }

    /// Whether to suggest names for the sub-classes and slices of pictures. That downloads SigLIP, of 813 MB.
    #[must_use]
    pub fn describe(self, describe: bool) -> Self {
        Self { describe, ..self }
    }

    /// Suggests [such names](Self::describe) from a file with a phrase on each line.
    #[must_use]
    pub fn vocabulary(self, file: impl Into<PathBuf>) -> Self {
        Self { vocabulary: Some(file.into()), ..self }
    }

    /// The passes over the items in which a network trains. By default that is 10 to 100 with no
    /// backbone and 4 to 8 for one that is [tuned](Self::tune), fewer for more items.
    #[must_use]
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs: Some(epochs), ..self }
    }

    /// Whether to replace a run that is already in the folder, once the new one is finished, or a
    /// file that [`embed`](Self::embed) did not write.
    #[must_use]
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Trains a network on the pictures by this recipe, such as `images`, and searches its features.
    /// The recipe's own network then takes the place of a [backbone](Self::backbone).
    #[must_use]
    pub fn training(self, recipe: Recipe) -> Self {
        Self { training: Some(recipe), ..self }
    }

    /// Whether a finished run that trained a network is only written again, if its settings and its
    /// pictures are the same. One that was stopped goes on in any case.
    #[must_use]
    pub fn resume(self, resume: bool) -> Self {
        Self { resume, ..self }
    }

    /// Whether it goes on from an [earlier](Self::from_run) run.
    pub fn goes_on(&self) -> bool {
        self.from.is_some()
    }

    /// The columns that its page [shows](Self::show_columns).
    pub fn shown(&self) -> &Shown {
        &self.show_columns
    }

    pub(crate) fn trains(&self) -> bool {
        self.training.is_some() || self.backbone.as_deref() == Some(NO_BACKBONE)
    }
}
