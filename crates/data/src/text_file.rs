//! Reads a text file that a person may have saved.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::{Error, Result, refuse};

/// The text of a file of at most so many MiB. A byte-order mark may say that it is UTF-16, and
/// the name of a file that is packed with gzip ends in `.gz`.
pub fn read_text(path: &Path, mebibytes: u64) -> Result<String> {
    let (failed, limit) = (|error| Error::file(path, error), mebibytes << 20);
    let too_long = || Error::file(path, format!("it is over the limit of {mebibytes} MiB"));
    let file = File::open(path).map_err(failed)?;
    let length = file.metadata().map_err(failed)?.len();
    if length > limit {
        return Err(too_long());
    }
    let file: Box<dyn Read> =
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "gz" => Box::new(MultiGzDecoder::new(file)),
            "zst" | "bz2" | "xz" | "7z" | "lz4" => {
                refuse!(path, "it is packed, and not with gzip; unpack it")
            }
            _ => Box::new(file),
        };
    // A pipe or a packed file does not know its length.
    let (mut bytes, mut text) = (file.take(limit + 1), String::new());
    text.try_reserve_exact(length as usize).map_err(|error| Error::file(path, error))?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    let read =
        decoder.utf8_passthru(true).strip_bom(true).build(&mut bytes).read_to_string(&mut text);
    match read {
        _ if bytes.limit() == 0 => Err(too_long()),
        Ok(_) if memchr::memchr(0, text.as_bytes()).is_none() => Ok(text),
        Ok(_) => refuse!(path, "it has NUL bytes, so it is not UTF-8 text; save it as UTF-8"),
        Err(error) if error.kind() != ErrorKind::InvalidData => Err(failed(error)),
        Err(_) => refuse!(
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
