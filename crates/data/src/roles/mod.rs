//! The one step that gives a table's columns their roles: the content, the label and the id.
//!
//! What the user has named comes first, then what an earlier run used, then a column's name, and last
//! its cells. Where two readings are about as likely, the table is refused with both.

mod content;
mod embedding;
mod files;
pub(crate) mod id;
pub(crate) mod label;
mod measurements;
mod named;
mod pattern;
mod precedent;
mod source;
mod texts;

pub(crate) use self::content::shown;
pub(crate) use self::files::{folder_of_files, locate};
pub(crate) use self::named::Named;
pub(crate) use self::source::{Readable, Source};
use crate::table::Table;
use crate::{Reader, Result, refuse};

pub(crate) struct Roles {
    pub content: Source,
    /// What stands for embeddings or measurements on a page.
    pub shown: Option<Readable>,
    pub label: Option<usize>,
    pub id: Option<usize>,
    pub warnings: Vec<String>,
}

impl Roles {
    /// It also completes all the table's columns but for an embedding's.
    pub fn assign(table: &mut Table, reader: &Reader) -> Result<Self> {
        let has_files =
            files::path_column(table).is_some_and(|it| folder_of_files(table, it).is_some());
        if reader.columns.is_empty() && !has_files {
            table.distrust_title();
        }
        if table.len() == 0 {
            refuse!(&table.path, "it has no rows");
        }
        let named = Named::new(table, reader)?;
        let content = content::choose(table, reader, &named)?;
        let shown = match content {
            Source::Readable(_) => None,
            Source::Embedding(_) => shown(table, &named),
            Source::Measurements(_) => named.readable(table),
        };

        let mut used = content.columns();
        used.extend(shown.map(Readable::column));
        let (id, warnings) = match content {
            // A file goes by its path.
            Source::Readable(Readable::Files(_)) => (None, None),
            _ => id::choose(table, reader, &named, &content, shown)?,
        };
        used.extend(id);
        let label = label::choose(table, reader, &named, &content, &used)?;
        Ok(Self { content, shown, label, id, warnings: Vec::from_iter(warnings) })
    }
}
