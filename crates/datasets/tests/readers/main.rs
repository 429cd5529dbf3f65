//! The readers, on files made for each test.

mod cifar;
mod download;
mod idx;
mod imagenet;
mod parts;
mod paths;

use std::fs;
use std::path::{Path, PathBuf};

use gsmax_datasets::{Dataset, Format};

fn put(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

/// The message must start with a path that ends in `culprit`, and then give `cause`.
#[track_caller]
fn assert_refused(format: &Format, path: impl AsRef<Path>, culprit: &str, cause: &str) {
    let message = Dataset::read(format, path).unwrap_err().to_string();
    let (path, rest) = message.split_once(": ").unwrap();
    assert!(path.ends_with(culprit) && rest.contains(cause), "{message}");
}
