//! The flags that `discover` shares with `train images`.

use std::path::PathBuf;

use clap::Args;
use gsmax_discover::{Count, Discover};

use crate::columns::Columns;

#[derive(Args, Default, PartialEq)]
pub struct SearchFlags {
    /// The coarse labels: a .npy vector, a text file with one on each line, or a table
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,

    /// How many each class gets: auto, a count, a list such as 4,auto,3 in the order of the names, or
    /// counts by name such as fish=5,trees=2
    #[arg(long, value_name = "N|auto", default_value = "auto")]
    subclasses: Count,

    /// Scales the counts that auto finds: 2 aims at twice as many, and 0.5 at half [default: 1]
    #[arg(long, value_name = "F")]
    granularity: Option<f64>,

    /// Fine labels in any form that --labels takes, for scoring only
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,

    /// The column of fine labels, in --truth or else in the input
    #[arg(long, value_name = "NAME")]
    truth_column: Option<String>,

    /// Your classifier's predicted labels, or a column of probabilities for each class, in any form
    /// that --labels takes; finds the slices on which it fails
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,

    /// The column of predicted labels, in --predictions or else in the input
    #[arg(long, value_name = "NAME")]
    prediction_column: Option<String>,

    /// The names of sub-classes for a few items, in any form that --labels takes, or a run whose edits serve as
    /// such; they guide the search
    #[arg(long, value_name = "FILE|RUN")]
    examples: Option<PathBuf>,

    /// The column of those names, in --examples or else in the input
    #[arg(long, value_name = "NAME")]
    example_column: Option<String>,

    /// Gather the sub-classes into so many broader groups in all, each inside one class
    #[arg(long, value_name = "N")]
    groups: Option<usize>,

    /// Suggest names for the sub-classes and slices of images; downloads SigLIP, of 813 MB
    #[arg(long)]
    describe: bool,

    /// Suggest them from this file, which has a phrase on each line
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<PathBuf>,

    /// Put each item's values of these columns on the page, where they can be searched
    #[arg(long, value_name = "A,B|all", value_delimiter = ',')]
    show_columns: Vec<String>,

    #[command(flatten)]
    columns: Columns,
}

impl From<SearchFlags> for Discover {
    fn from(flags: SearchFlags) -> Self {
        let mut columns = gsmax_data::Columns::from(flags.columns);
        (columns.truth, columns.prediction) = (flags.truth_column, flags.prediction_column);
        columns.example = flags.example_column;
        let mut settings = Self::default().columns(columns).subclasses(flags.subclasses);
        settings = settings.show_columns(flags.show_columns).describe(flags.describe);
        settings = flags.vocabulary.into_iter().fold(settings, Self::vocabulary);
        settings = flags.granularity.into_iter().fold(settings, Self::granularity);
        settings = flags.labels.into_iter().fold(settings, Self::labels);
        settings = flags.predictions.into_iter().fold(settings, Self::predictions);
        settings = flags.examples.into_iter().fold(settings, Self::examples);
        settings = flags.groups.into_iter().fold(settings, Self::groups);
        flags.truth.into_iter().fold(settings, Self::truth)
    }
}
