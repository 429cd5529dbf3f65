//! What has been computed from pictures and texts, kept under the hash of their contents.
//!
//! It is one SQLite file, which brings an index on the disk and locks between processes. It is never
//! needed, so a value that is damaged or cannot be read is simply computed again.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use gsmax_core::Device;
use gsmax_observe::{Event, Observer};
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior};
use sha2::{Digest, Sha256};

/// The number changes with the table, and with how images are decoded.
const FILE: &str = "features.v2.sqlite";
const USUAL_MEGABYTES: u64 = 5000;
/// How long another process may hold the file before this one goes on without it.
const PATIENCE: Duration = Duration::from_secs(20);

// A process that is killed leaves the file whole even so, and a power cut only costs the cache.
const SETUP: &str = "
    PRAGMA auto_vacuum = FULL;
    PRAGMA synchronous = OFF;
    PRAGMA cache_size = -32000;
    CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, used INTEGER, crc INTEGER, value BLOB);
    CREATE INDEX IF NOT EXISTS by_use ON entries (used);";

/// What a value is kept under.
pub type Key = [u8; 32];

/// All about a device that the features which it computes depend on.
pub(crate) fn arithmetic(device: &Device) -> String {
    format!("{} {}", device.location(), device.backend().kernels_version())
}

/// The user's cache.
pub struct Cache<'a> {
    /// `None` once it has failed.
    connection: Mutex<Option<Connection>>,
    path: PathBuf,
    most_bytes: u64,
    observer: &'a dyn Observer,
}

impl<'a> Cache<'a> {
    /// `maker` stands for all that the value depends on, apart from the item's `contents`.
    pub fn key(maker: &str, contents: &[u8]) -> Key {
        Sha256::new().chain_update(Sha256::digest(maker)).chain_update(contents).finalize().into()
    }

    /// Opens it, with the size that `GSMAX_CACHE_MB` allows.
    pub fn open(observer: &'a dyn Observer) -> Self {
        let asked = env::var("GSMAX_CACHE_MB").ok().filter(|it| !it.is_empty());
        let megabytes = asked
            .as_deref()
            .map_or(Ok(USUAL_MEGABYTES), |it| it.trim().parse())
            .unwrap_or_else(|_| {
                observer.on(Event::Warning(&format!(
                    "GSMAX_CACHE_MB is not a whole number, so the limit is {USUAL_MEGABYTES} MB"
                )));
                USUAL_MEGABYTES
            });
        let folder = dirs::cache_dir().map(|it| it.join("gsmax"));
        Self::at(folder.as_deref(), megabytes.saturating_mul(1_000_000), observer)
    }

    fn at(folder: Option<&Path>, most_bytes: u64, observer: &'a dyn Observer) -> Self {
        let path = folder.map(|it| it.join(FILE)).unwrap_or_default();
        let mut cache = Self { connection: Mutex::default(), path, most_bytes, observer };
        let Some(folder) = folder.filter(|it| most_bytes > 0 || it.exists()) else { return cache };
        if let Err(error) = prepare(folder) {
            cache.warn(&error);
        } else if most_bytes > 0 {
            match Connection::open(&cache.path) {
                Ok(connection) => cache.connection = Mutex::new(Some(connection)),
                Err(error) => cache.warn(&error),
            }
            cache.with(|it| it.busy_timeout(PATIENCE).and_then(|()| it.execute_batch(SETUP)));
        }
        cache
    }

    /// The value under a key, if it has so many `bytes`.
    pub fn get(&self, key: &Key, bytes: usize) -> Option<Vec<u8>> {
        let (crc, value): (u32, Vec<u8>) = self.with(|connection| {
            let mut select =
                connection.prepare_cached("SELECT crc, value FROM entries WHERE key = ?")?;
            select.query_row([key], |row| row.try_into()).optional()
        })??;
        (value.len() == bytes && crc32fast::hash(&value) == crc).then_some(value)
    }

    /// Adds the values that are given, and marks the other keys as just used. Then the least
    /// recently used go, until the rest fit.
    pub fn keep<'k>(&self, entries: impl Iterator<Item = (&'k Key, Option<&'k [u8]>)>) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64;
        self.with(|connection| {
            let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let execute = |sql: &str, values: &[&dyn rusqlite::ToSql]| -> rusqlite::Result<usize> { change.prepare_cached(sql)?.execute(values) };
            for (key, value) in entries {
                match value {
                    Some(value) => execute("REPLACE INTO entries VALUES (?, ?, ?, ?)", &[key, &now, &crc32fast::hash(value), &value]),
                    None => execute("UPDATE entries SET used = ? WHERE key = ?", &[&now, key]),
                }?;
            }
            let pragma = |name| change.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
            let bytes = || Ok::<_, rusqlite::Error>((pragma("page_count")? - pragma("freelist_count")?) * pragma("page_size")?);
            let evict = "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY used LIMIT 16)";
            while bytes()? as u64 > self.most_bytes && execute(evict, &[])? > 0 {}
            change.commit()
        });
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Option<T> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let give_up = |error: rusqlite::Error| {
            if let Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) =
                error.sqlite_error_code()
            {
                fs::remove_file(&self.path).ok();
            }
            self.warn(&error);
        };
        let outcome = work(connection.as_mut()?).map_err(give_up).ok();
        if outcome.is_none() {
            *connection = None;
        }
        outcome
    }

    fn warn(&self, cause: &dyn std::error::Error) {
        // A run keeps its warnings, and its page may be passed on, so the path has a line of its own.
        self.observer.on(Event::Warning(&format!("going on without the cache: {cause}")));
        self.observer.on(Event::Note(&format!("that cache is {}", self.path.display())));
    }
}

fn prepare(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    // The cache holds small copies of the user's pictures, which are nobody else's business.
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    // The first format's files have no limit, and nothing would ever remove them.
    for entry in folder.read_dir()?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".v1")
            && (name.starts_with("features-") || name.starts_with("thumbnails-"))
        {
            fs::remove_file(entry.path()).ok();
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const BYTES: usize = 5000;

    fn add(cache: &Cache, items: std::ops::Range<u8>) {
        items.for_each(|it| {
            cache.keep([(&Cache::key("", &[it]), Some(&[it; BYTES][..]))].into_iter())
        });
    }

    fn has(cache: &Cache, item: u8) -> bool {
        cache.get(&Cache::key("", &[item]), BYTES).is_some_and(|value| value == [item; BYTES])
    }

    #[test]
    fn the_least_recently_used_goes_once_the_limit_is_passed() {
        let folder = tempfile::tempdir().unwrap();
        let cache = &Cache::at(Some(folder.path()), 600_000, &());
        add(cache, 0..80);
        cache.keep([(&Cache::key("", &[0]), None)].into_iter());
        add(cache, 80..140);
        assert_eq!([0, 1, 79, 139].map(|it| has(cache, it)), [true, false, true, true]);
        assert!(cache.path.metadata().unwrap().len() <= 600_000);
    }

    #[test]
    fn the_key_covers_the_version_of_the_kernels() {
        let cpu = gsmax_cpu::device();
        let version = cpu.backend().kernels_version();
        assert!(version.len() == 16 && arithmetic(&cpu).contains(&version));
    }

    #[test]
    fn two_writers_at_once_keep_all_their_values() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Cache::at(Some(folder.path()), u64::MAX, &());
        std::thread::scope(|scope| {
            scope.spawn(|| add(&open(), 0..100));
            add(&open(), 100..200);
        });
        assert!((0..200).all(|item| has(&open(), item)));
    }

    #[test]
    fn a_damaged_value_is_a_miss_and_a_damaged_file_starts_afresh() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Cache::at(Some(folder.path()), u64::MAX, &());
        add(&open(), 1..3);
        let mut bytes = fs::read(open().path).unwrap();
        let at = bytes.windows(100).position(|it| it == [1; 100]).unwrap();
        bytes[at + 50] = 9;
        fs::write(open().path, bytes).unwrap();
        assert_eq!(
            [1, 2].map(|it| open().get(&Cache::key("", &[it]), BYTES).is_some()),
            [false, true]
        );

        fs::write(open().path, [7; 9000]).unwrap();
        assert!(!has(&open(), 2));
        add(&open(), 2..3);
        assert!(has(&open(), 2));
    }
}
