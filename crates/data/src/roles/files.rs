//! The column that holds pictures, or the paths of files.

use std::path::{Path, PathBuf};

use crate::decode::has_image_extension;
use crate::files::has_text_extension;
use crate::table::{Kind, Table};
use crate::text::{plain, spellings};

/// A column that holds the bytes of pictures.
pub(super) fn picture_column(table: &Table) -> Option<usize> {
    let is_picture = |name: &str| {
        table.names.contains(&format!("{name}.path"))
            || ["image", "img", "picture", "photo"].iter().any(|it| plain(name).contains(it))
    };
    (0..table.width).find(|&it| table.kinds[it] == Kind::Bytes && is_picture(table.name(it)))
}

/// A text may end with the name of a file, but most of a column's texts do not.
pub(super) fn path_column(table: &Table) -> Option<usize> {
    let is_file = |cell: &str| has_image_extension(cell) || has_text_extension(cell);
    let mostly_files =
        |column| table.kinds[column] == Kind::Texts && table.is_mostly(column, is_file);
    let by_name = table.paths().filter(|&it| !table.has_pictures(it) || mostly_files(it));
    by_name.or_else(|| (0..table.width).find(|&column| mostly_files(column)))
}

/// Where a column's paths start, if any of its files is there: the table's folder, or the current one.
pub(crate) fn folder_of_files(table: &Table, column: usize) -> Option<&Path> {
    let paths = || table.cells(column).filter(|cell| !cell.is_empty());
    let mut folders = [table.path.parent(), Some(Path::new(""))].into_iter().flatten();
    folders.find(|folder| paths().any(|path| locate(folder, path).is_file()))
}

impl Table {
    /// Why a column has no [folder](folder_of_files).
    pub fn lack_of_files(&self, column: usize) -> String {
        match self.cells(column).find(|cell| !cell.is_empty()) {
            Some(path) => {
                format!("none of its files, such as {path:?}, is there, seen from its folder")
            }
            None => "it lists no files".into(),
        }
    }
}

/// A path from `folder`, in whichever of its spellings is there.
pub(crate) fn locate(folder: &Path, path: &str) -> PathBuf {
    let [written, others @ ..] = spellings(path).map(|it| folder.join(it));
    if written.exists() {
        written
    } else {
        others.into_iter().find(|it| it.exists()).unwrap_or(written)
    }
}
