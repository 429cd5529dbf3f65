//! A user's own items as one table, whatever they were read from.

mod by_row;
mod class_folders;
mod folder;
mod index;
mod join;
mod keys;
mod list;
mod metadata;
mod pictures;
mod read;

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Column, Error, Result, text};

/// A table with a row for each item: its id, its label if it has one, its content, and any further
/// columns. Pictures are only listed, and are read in batches.
///
/// ```
/// use gsmax_data::Items;
///
/// let items = Items::from_vectors(vec![0.0, 1.0, 5.0, 5.5], 2)?.with_labels(["cat", "dog"])?;
/// assert_eq!((items.ids().cell(1), items.labels().get(1)), ("1", Some("dog")));
/// # Ok::<(), gsmax_data::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Items {
    name: String,
    ids: Column,
    labels: Column,
    labelling: Labelling,
    truths: Column,
    columns: Vec<(String, Column)>,
    content: Content,
}

/// What the items are.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Content {
    /// Files, which may turn out not to be pictures.
    Pictures(Vec<PathBuf>),
    /// A row of numbers for each item.
    Vectors {
        /// The rows, one after another. They are shared, since they may be most of the memory.
        values: Arc<Vec<f32>>,
        /// The numbers in a row.
        width: usize,
    },
}

/// Where labels came from. It displays as a phrase, such as `from the folders' names`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Labelling {
    /// The input has none.
    Absent,
    /// The caller gave them.
    Given,
    /// They are the names of the pictures' folders.
    Folders,
    /// They stand beside the paths in the input itself, in this column.
    Listed(String),
    /// They are from a table whose rows name their items.
    ByKey {
        /// The table.
        file: PathBuf,
        /// Which of its columns names the items.
        column: String,
    },
    /// They are from a file that has them in the items' order.
    ByRow {
        /// The file.
        file: PathBuf,
        /// Its last line that was taken for a heading, because the count was too high with it.
        heading: Option<String>,
    },
}

impl Items {
    /// Embeddings: rows of `width` numbers, whose ids are their row numbers.
    pub fn from_vectors(values: Vec<f32>, width: usize) -> Result<Self> {
        let count = values.len();
        if count == 0 || !count.is_multiple_of(width) {
            return Err(Error::Invalid(format!("{count} values do not make rows of {width}")));
        }
        let ids = (0..count / width).map(|row| row.to_string()).collect();
        Ok(Self::new(ids, Content::Vectors { values: values.into(), width }))
    }

    /// Pictures, whose ids are their paths.
    pub fn from_files(files: Vec<PathBuf>) -> Self {
        let ids = files.iter().map(|file| file.to_string_lossy()).collect();
        Self::new(ids, Content::Pictures(files))
    }

    /// The same items with a label for each, of which a blank one is none.
    pub fn with_labels(self, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let labels = text::labels(labels.into_iter().collect::<Column>().iter());
        let (given, items) = (labels.len(), self.len());
        if given != items {
            return Err(Error::Invalid(format!("there are {given} labels, but {items} items")));
        }
        Ok(Self { labels, labelling: Labelling::Given, ..self })
    }

    /// Puts every item in one class, which has the items' [name](Self::name).
    pub fn label_as_one_class(&mut self) {
        self.labels = std::iter::repeat_n(&self.name, self.len()).collect();
    }

    /// The name of the file or folder that they were read from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Each item's path relative to the input, or its row number from 0.
    pub fn ids(&self) -> &Column {
        &self.ids
    }

    /// The coarse labels, as they were typed. [`Numbering`](crate::Numbering) makes classes of them.
    pub fn labels(&self) -> &Column {
        &self.labels
    }

    /// Where the coarse labels came from.
    pub fn labelling(&self) -> &Labelling {
        &self.labelling
    }

    /// The fine labels, if any were [joined](Self::join).
    pub fn truths(&self) -> &Column {
        &self.truths
    }

    /// A further column of the list of pictures that the items were read from.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|(own, _)| own == name).map(|(_, column)| column)
    }

    /// What the items are.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// Some of the items.
    ///
    /// # Panics
    /// If an item is not below [`len`](Self::len).
    #[must_use]
    pub fn select(&self, items: &[usize]) -> Self {
        let content = match self.content {
            Content::Pictures(ref files) => {
                Content::Pictures(items.iter().map(|&item| files[item].clone()).collect())
            }
            Content::Vectors { ref values, width } => {
                let rows = items.iter().flat_map(|&item| &values[item * width..][..width]);
                Content::Vectors { values: Arc::new(rows.copied().collect()), width }
            }
        };
        Self {
            name: self.name.clone(),
            ids: self.ids.select(items),
            labels: self.labels.select(items),
            labelling: self.labelling.clone(),
            truths: self.truths.select(items),
            columns: self
                .columns
                .iter()
                .map(|(name, it)| (name.clone(), it.select(items)))
                .collect(),
            content,
        }
    }

    fn new(ids: Column, content: Content) -> Self {
        let (labels, truths, columns) = Default::default();
        let (name, labelling) = ("items".into(), Labelling::Absent);
        Self { name, ids, labels, labelling, truths, columns, content }
    }
}

impl Display for Labelling {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Absent => write!(f, "not given"),
            Self::Given => write!(f, "as given"),
            Self::Folders => write!(f, "from the folders' names"),
            Self::Listed(column) => write!(f, "from the list's {column}"),
            Self::ByKey { file, column } => {
                write!(f, "from {}, joined by its {column}", file.display())
            }
            Self::ByRow { file, heading } => {
                write!(f, "from {}, joined by row", file.display())?;
                heading.iter().try_for_each(|line| write!(f, " below the heading {line:?}"))
            }
        }
    }
}
