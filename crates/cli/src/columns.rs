//! The flags that name a table's columns.

use clap::Args;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Columns, needed only where a table leaves a doubt")]
pub struct Columns {
    /// The column of coarse labels, in the input or in --labels
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,

    /// The column of texts
    #[arg(long, value_name = "NAME", conflicts_with = "path_column")]
    text_column: Option<String>,

    /// The column of paths of images or .txt files
    #[arg(long, value_name = "NAME")]
    path_column: Option<String>,
}

impl From<Columns> for gsmax_data::Columns {
    fn from(Columns { label_column, text_column, path_column }: Columns) -> Self {
        let mut columns = Self::default();
        (columns.label, columns.text, columns.path) = (label_column, text_column, path_column);
        columns
    }
}
