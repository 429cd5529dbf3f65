//! The roles that a column has by its name alone.

use super::source::Readable;
use crate::table::{Kind, Table};
use crate::{Columns, Reader, Result, Role, refuse};

/// As the column of labels, this says that there is none.
const NO_LABELS: &str = "none";

#[derive(Default)]
pub(crate) struct Named {
    pub text: Option<usize>,
    pub path: Option<usize>,
    pub id: Option<usize>,
    pub label: Option<usize>,
    /// Whether the user has said which column has the labels, or that none has.
    pub is_label_given: bool,
    /// Whether each column may still be the content.
    free: Vec<bool>,
}

impl Named {
    pub fn new(table: &Table, reader: &Reader) -> Result<Self> {
        let (own, nothing) = (&reader.columns, Columns::default());
        let earlier = reader.precedent.as_ref().map_or(&nothing, |it| &it.columns);
        let given = |name: &Option<String>, field| {
            name.as_ref().map(|it| table.called(it, field)).transpose()
        };
        let present = |name: &Option<String>| table.find(name.as_ref()?);

        let (text, path) = match (given(&own.text, "text")?, given(&own.path, "path")?) {
            (Some(_), Some(_)) => {
                refuse!(&table.path, "its items are either paths or texts; name one column")
            }
            (None, None) => (present(&earlier.text), present(&earlier.path)),
            one => one,
        };
        let id = given(&own.id, "id")?.or(present(&earlier.id));
        let by_name =
            table.named(Role::Label.names()).filter(|&it| ![text, path, id].contains(&Some(it)));
        let label = match own.label.as_deref() {
            None => present(&earlier.label).or(by_name),
            Some(NO_LABELS) => present(&own.label),
            // The name is that of a column in another file.
            Some(_) if reader.skips_labels => present(&own.label).or(by_name),
            Some(_) => given(&own.label, "label")?,
        };

        // What is known about the items' classes must not be searched as well.
        let answers =
            Role::Truth.names().iter().chain(Role::Prediction.names()).chain(&["label", "split"]);
        let answers = answers.map(|name| table.named(&[name]));
        let mut free: Vec<_> = (0..table.width).map(|it| !table.is_unnamed_index(it)).collect();
        for column in answers
            .chain([
                text,
                path,
                id,
                label,
                present(&own.truth),
                present(&own.prediction),
                present(&own.example),
            ])
            .flatten()
        {
            free[column] = false;
        }
        Ok(Self { text, path, id, label, is_label_given: own.label.is_some(), free })
    }

    /// The columns that have no role yet.
    pub fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.free.len()).filter(|&column| self.free[column])
    }

    pub fn is_free(&self, column: usize) -> bool {
        self.free[column]
    }

    /// The texts or the pictures that are named.
    pub fn readable(&self, table: &Table) -> Option<Readable> {
        match (self.text, self.path) {
            (Some(column), _) => Some(Readable::Texts(column)),
            (_, Some(column)) if table.kinds[column] == Kind::Bytes => {
                Some(Readable::Pictures(column))
            }
            (_, column) => column.map(Readable::Files),
        }
    }
}
