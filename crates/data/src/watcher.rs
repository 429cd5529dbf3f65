//! Progress reports from work that takes a while.

/// Hears how far a download or a long read has come. `()` is one that does not listen.
pub trait Watcher: Sync {
    /// A task of `total` units starts, or starts over.
    fn start(&self, _task: &str, _total: u64) {}

    /// So many more units are done.
    fn advance(&self, _units: u64) {}

    /// Something that a person should hear of, such as a file that was skipped.
    fn note(&self, _line: &str) {}
}

impl Watcher for () {}
