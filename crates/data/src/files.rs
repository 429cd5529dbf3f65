//! What the readers ask of files and of their names.

use std::path::Path;

use crate::text;

pub fn has_text_extension(path: impl AsRef<Path>) -> bool {
    let is = |known| path.as_ref().extension().is_some_and(|it| it.eq_ignore_ascii_case(known));
    ["txt", "html", "htm"].into_iter().any(is)
}

/// Whether a file is hidden, or something that an archiver left behind.
pub fn is_litter(path: &Path) -> bool {
    path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."))
        || path.ends_with("__MACOSX")
}

/// The name of a file or folder, also where its path is `.`.
pub fn name_of(path: &Path) -> String {
    let path = match path.file_name() {
        Some(_) => path.into(),
        None => path.canonicalize().unwrap_or(path.into()),
    };
    text::composed(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

/// The extension that says what a file holds, in lower case: `csv` for `Sales.CSV.gz`.
pub fn format_extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').unwrap_or_default().1.into()
}
