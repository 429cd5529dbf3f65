//! Reads a text file that a person may have saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::refuse;
use crate::{Error, Result};

/// The text of a file of at most so many MiB. A byte-order mark may say that it is UTF-16.
pub fn read_text(path: &Path, mebibytes: u64) -> Result<String> {
    let (failed, limit) = (|error| Error::file(path, error), mebibytes << 20);
    let (file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    // A pipe does not know its length.
    if file.metadata().map_err(failed)?.len() > limit
        || file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)? as u64 > limit
    {
        refuse!(path, "it is over the limit of {mebibytes} MiB");
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => refuse!(
            path,
            "it is not UTF-8 text; save it as UTF-8, or \"CSV UTF-8\" if it is a table"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_whole_or_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, vec![b' '; 1 << 20]).unwrap();
        assert_eq!(read_text(file.path(), 1).unwrap().len(), 1 << 20);
        std::fs::write(&file, vec![b' '; (1 << 20) + 1]).unwrap();
        assert!(read_text(file.path(), 1).unwrap_err().to_string().contains("limit of 1 MiB"));
    }
}
