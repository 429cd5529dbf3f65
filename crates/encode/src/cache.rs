//! What has been computed from image files, kept under the hash of their contents.
//!
//! A cache is a file of equal records that only grows: a key, a value and a CRC-32 of both. It is
//! never needed, so a record that is damaged or cannot be read is simply computed again.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

use gsmax_observe::{Event, Observer};
use sha2::{Digest, Sha256};

/// Part of each file's name. It changes with the records, and with how images are decoded.
const VERSION: u32 = 1;
const CHECKSUM: usize = 4;

pub(crate) type Key = [u8; 32];

pub(crate) fn key(contents: &[u8]) -> Key {
    Sha256::digest(contents).into()
}

pub(crate) struct Cache {
    file: Mutex<File>,
    record: usize,
    /// Where the last record of each key started when the file was opened.
    places: HashMap<Key, u64>,
}

impl Cache {
    /// The user's cache of this name, for values of `bytes` each.
    pub fn open(name: &str, bytes: usize, observer: &dyn Observer) -> Option<Self> {
        let path = dirs::cache_dir()?.join(format!("gsmax/{name}-{bytes}.v{VERSION}"));
        let warn = |error| {
            observer.on(Event::Note(&format!("warning: no cache in {}: {error}", path.display())))
        };
        Self::at(&path, bytes).map_err(warn).ok()
    }

    fn at(path: &Path, bytes: usize) -> io::Result<Self> {
        path.parent().map_or(Ok(()), create_private)?;
        let file = File::options().read(true).append(true).create(true).open(path)?;
        let (record, mut places) = (size_of::<Key>() + bytes + CHECKSUM, HashMap::new());
        let mut reader = BufReader::new(&file);
        for at in 0..file.metadata()?.len() / record as u64 {
            let mut key = Key::default();
            reader.read_exact(&mut key)?;
            reader.seek_relative((bytes + CHECKSUM) as i64)?;
            places.insert(key, at * record as u64);
        }
        Ok(Self { file: Mutex::new(file), record, places })
    }

    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let (place, mut record) = (*self.places.get(key)?, vec![0; self.record]);
        let mut file = self.file.lock().ok()?;
        file.seek(SeekFrom::Start(place)).and_then(|_| file.read_exact(&mut record)).ok()?;
        let (contents, checksum) = record.split_last_chunk::<CHECKSUM>()?;
        let value = contents.strip_prefix(key)?;
        (crc32fast::hash(contents).to_le_bytes() == *checksum).then(|| value.to_vec())
    }

    /// Keeps these values for later runs, if the disk has room.
    pub fn add<'a>(&self, entries: impl Iterator<Item = (&'a Key, &'a [u8])>) {
        let mut records = Vec::new();
        for (key, value) in entries {
            records.extend(key.iter().chain(value));
            let checksum = crc32fast::hash(&records[records.len() - key.len() - value.len()..]);
            records.extend(checksum.to_le_bytes());
        }
        let Ok(mut file) = self.file.lock() else { return };
        let mut append = || {
            // Where there are no locks, the checksums catch what two writers spoil.
            file.lock().ok();
            // A writer that was killed may have left a part of a record.
            let length = file.metadata()?.len();
            file.set_len(length - length % self.record as u64)?;
            file.write_all(&records)
        };
        append().and(file.unlock()).ok();
    }
}

/// The cache holds small copies of the user's pictures, which are nobody else's business.
fn create_private(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_or_torn_record_is_a_miss_and_spoils_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("cache");
        let (open, keys) = (|| Cache::at(&path, 2).unwrap(), [1, 2, 3].map(|it| key(&[it])));
        open().add(keys.iter().zip([&b"ab"[..], b"cd", b"ef"]));
        let mut bytes = fs::read(&path).unwrap();
        bytes[32] ^= 1;
        fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
        assert_eq!(keys.map(|key| open().get(&key)), [None, Some(b"cd".to_vec()), None]);

        open().add([(&keys[0], &b"ab"[..]), (&keys[2], b"ef")].into_iter());
        assert_eq!(keys.map(|key| open().get(&key).unwrap()), [b"ab", b"cd", b"ef"]);
    }
}
