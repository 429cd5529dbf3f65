//! A user's own items as one table, whatever they were read from.

mod account;
mod by_row;
mod chances;
mod class_folders;
mod class_order;
mod contents;
mod examples;
mod folder;
mod from_table;
mod further;
mod index;
mod join;
mod keys;
mod marks;
mod metadata;
mod numbers;
mod predictions;
mod read;
mod splits;
mod survey;

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;
use std::sync::Arc;

use crate::parquet::{Blobs, Shards};
use crate::{Column, Columns, Error, Feature, Levels, Result, StoredVectors, TextRules, Values};

/// A table with a row for each item: its id, its label if it has one, its content, and any further
/// columns. Files are only listed, and are read in batches.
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
    predictions: Column,
    /// The probability that the classifier gave each item's label, or NaN; or nothing.
    chances: Vec<f32>,
    examples: Column,
    columns: Vec<Further>,
    content: Content,
    /// What stands for embeddings on a page.
    shown: Option<Content>,
    /// Each item's place in what was read, unless that is its own number.
    rows: Option<Vec<usize>>,
    shards: Option<Arc<Shards>>,
    /// The pictures, by row, if a table holds them itself.
    blobs: Option<Arc<Blobs>>,
    /// The table's columns that have a role.
    roles: Columns,
    /// One for each number of an embedding, or for each column of measurements.
    features: Vec<Feature>,
    /// Why an array is taken as measurements.
    why_measurements: Option<String>,
    /// The classes in the order of their numbers, if the table numbers them.
    class_order: Vec<String>,
    needs_named_ids: bool,
    /// What else was chosen, and what was amiss, until they give their [account](Self::account).
    choices: Vec<String>,
    warnings: Vec<String>,
    text_rules: TextRules,
    levels: Levels,
    is_surveyed: bool,
}

/// One of the user's own columns.
#[derive(Debug, Clone, PartialEq)]
struct Further {
    name: String,
    cells: Column,
    /// Where it lies in the input, if that is Parquet.
    leaf: Option<usize>,
}

/// What the items are.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Content {
    /// Files, which may turn out not to be pictures.
    Pictures(Vec<PathBuf>),
    /// Texts, of which some may be empty.
    Texts(Column),
    /// Files of text.
    TextFiles(Vec<PathBuf>),
    /// A row of numbers for each item.
    Vectors {
        /// The rows, one after another. They are shared, since they may be most of the memory.
        values: Arc<Vec<f32>>,
        /// The numbers in a row.
        width: usize,
    },
    /// The same, still in their files. Those have all the [rows](Items::row), even of items that are gone.
    Stored(StoredVectors),
    /// Columns of numbers in their own units, and of categories.
    Measurements(Arc<Vec<Values>>),
}

impl Content {
    /// The numbers in a row, if the items are embeddings.
    pub fn width(&self) -> Option<usize> {
        match self {
            Self::Vectors { width, .. } => Some(*width),
            Self::Stored(stored) => Some(stored.width()),
            _ => None,
        }
    }

    fn select(&self, items: &[usize]) -> Self {
        let some = |files: &[PathBuf]| items.iter().map(|&item| files[item].clone()).collect();
        match *self {
            Self::Pictures(ref files) => Self::Pictures(some(files)),
            Self::TextFiles(ref files) => Self::TextFiles(some(files)),
            Self::Texts(ref texts) => Self::Texts(texts.select(items)),
            Self::Vectors { ref values, width } => {
                let rows = items.iter().flat_map(|&item| &values[item * width..][..width]);
                Self::Vectors { values: Arc::new(rows.copied().collect()), width }
            }
            Self::Stored(_) => self.clone(),
            Self::Measurements(ref columns) => {
                Self::Measurements(Arc::new(columns.iter().map(|it| it.select(items)).collect()))
            }
        }
    }

    /// Whether the items are texts, in memory or in files.
    pub fn is_text(&self) -> bool {
        matches!(self, Self::Texts(_) | Self::TextFiles(_))
    }

    /// What a message calls the items.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Pictures(_) => "images",
            Self::Texts(_) | Self::TextFiles(_) => "texts",
            Self::Vectors { .. } | Self::Stored(_) => "embeddings",
            Self::Measurements(_) => "measurements",
        }
    }
}

/// Where labels came from. It displays as a phrase, such as `from the folders' names`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Labelling {
    /// The input has none.
    Absent,
    /// The input has none, so all its items are one class.
    OneClass,
    /// The input has none, so each item has the class that an earlier run predicts.
    Predicted,
    /// The caller gave them.
    Given,
    /// They are the names of the items' folders.
    Folders,
    /// They stand beside the items in the input itself, in this column.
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
    /// Rows of `width` numbers, whose ids are their row numbers.
    pub fn from_vectors(values: Vec<f32>, width: usize) -> Result<Self> {
        let count = values.len();
        if count == 0 || !count.is_multiple_of(width) {
            return Err(Error::Invalid(format!("{count} values do not make rows of {width}")));
        }
        Ok(Self::new(row_numbers(count / width), Content::Vectors { values: values.into(), width }))
    }

    /// Texts, whose ids are their row numbers.
    pub fn from_texts(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let texts: Column = texts.into_iter().collect();
        Self::new(row_numbers(texts.len()), Content::Texts(texts))
    }

    /// Pictures, whose ids are their paths.
    pub fn from_files(files: Vec<PathBuf>) -> Self {
        let ids = files.iter().map(|file| file.to_string_lossy()).collect();
        Self::new(ids, Content::Pictures(files))
    }

    /// The same items with a label for each, of which a blank one is none.
    pub fn with_labels(
        mut self,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        let labels: Column = labels.into_iter().collect();
        let (given, items) = (labels.len(), self.len());
        if given != items {
            return Err(Error::Invalid(format!("there are {given} labels, but {items} items")));
        }
        self.take_labels(&labels);
        Ok(Self { labelling: Labelling::Given, ..self })
    }

    /// The same items under another [name](Self::name).
    #[must_use]
    pub fn called(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Puts every item in one class of this name.
    pub fn label_as_one_class(&mut self, name: &str) {
        (self.labels, self.labelling) =
            (std::iter::repeat_n(name, self.len()).collect(), Labelling::OneClass);
    }

    /// Gives each item the class that a model predicts for it.
    pub fn label_as_predicted(&mut self, classes: Column) {
        (self.labels, self.labelling) = (classes, Labelling::Predicted);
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

    /// Each item's path relative to the input, its id in a table, or its row number from 0.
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

    /// What a classifier took each item for, if that was [joined](Self::join).
    pub fn predictions(&self) -> &Column {
        &self.predictions
    }

    /// The columns that had a role, if the items were read from a table.
    pub fn roles(&self) -> &Columns {
        &self.roles
    }

    /// Whether they were read as a [precedent](crate::Precedent::needs_named_ids) asks.
    pub fn needs_named_ids(&self) -> bool {
        self.needs_named_ids
    }

    /// One for each number of an embedding, or for each column of measurements.
    pub fn features(&self) -> &[Feature] {
        &self.features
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
        let further =
            |it: &Further| Further { name: it.name.clone(), cells: it.cells.select(items), ..*it };
        Self {
            name: self.name.clone(),
            ids: self.ids.select(items),
            labels: self.labels.select(items),
            labelling: self.labelling.clone(),
            truths: self.truths.select(items),
            predictions: self.predictions.select(items),
            chances: items.iter().filter_map(|&item| self.chances.get(item).copied()).collect(),
            examples: self.examples.select(items),
            columns: self.columns.iter().map(further).collect(),
            content: self.content.select(items),
            shown: self.shown.as_ref().map(|it| it.select(items)),
            rows: Some(items.iter().map(|&item| self.row(item)).collect()),
            shards: self.shards.clone(),
            blobs: self.blobs.clone(),
            roles: self.roles.clone(),
            features: self.features.clone(),
            why_measurements: self.why_measurements.clone(),
            class_order: self.class_order.clone(),
            choices: self.choices.clone(),
            warnings: self.warnings.clone(),
            text_rules: self.text_rules.clone(),
            ..*self
        }
    }

    fn new(ids: Column, content: Content) -> Self {
        Self {
            name: "items".into(),
            ids,
            labels: Column::default(),
            labelling: Labelling::Absent,
            truths: Column::default(),
            predictions: Column::default(),
            chances: Vec::new(),
            examples: Column::default(),
            columns: Vec::new(),
            features: Feature::unnamed(content.width().unwrap_or(0)),
            content,
            shown: None,
            rows: None,
            shards: None,
            blobs: None,
            roles: Columns::default(),
            why_measurements: None,
            class_order: Vec::new(),
            needs_named_ids: false,
            choices: Vec::new(),
            warnings: Vec::new(),
            text_rules: TextRules::default(),
            levels: Levels::default(),
            is_surveyed: false,
        }
    }
}

fn row_numbers(count: usize) -> Column {
    (0..count).map(|row| row.to_string()).collect()
}

impl Display for Labelling {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Absent => write!(f, "not given"),
            Self::OneClass => write!(f, "not given, so all items are one class"),
            Self::Predicted => {
                write!(f, "not given, so each item has the class that the earlier run predicts")
            }
            Self::Given => write!(f, "as given"),
            Self::Folders => write!(f, "from the folders' names"),
            Self::Listed(column) => write!(f, "from the table's {column}"),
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
