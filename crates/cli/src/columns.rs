//! The flags that name a table's columns.

use clap::Args;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Columns, needed only where a table leaves a doubt")]
pub struct Columns {
    /// The column of coarse labels, in the input or in --labels; none if the input has no labels
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,

    /// The column of texts
    #[arg(long, value_name = "NAME", conflicts_with = "path_column")]
    text_column: Option<String>,

    /// The column of images, or of the paths of images or .txt files
    #[arg(long, value_name = "NAME")]
    path_column: Option<String>,

    /// The embeddings: a column of lists, or columns of numbers as FIRST:LAST, START* or A,B,C; * takes
    /// an array as embeddings, whatever its scales
    #[arg(long, value_name = "NAME")]
    embedding_column: Option<String>,

    /// The measurements, in the same forms: numbers in any units, dates and categories [default: all
    /// but the label and the id, if the table has no texts, images or embeddings]
    #[arg(long, value_name = "A,B,C", conflicts_with = "embedding_column")]
    feature_columns: Option<String>,

    /// The column that tells the items apart
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
}

impl From<Columns> for gsmax_data::Columns {
    fn from(flags: Columns) -> Self {
        let mut columns = Self::default();
        (columns.label, columns.text, columns.path) =
            (flags.label_column, flags.text_column, flags.path_column);
        (columns.embedding, columns.id) = (flags.embedding_column, flags.id_column);
        columns.features = flags.feature_columns;
        columns
    }
}
