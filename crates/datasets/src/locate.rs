//! Finds a data set's folder from the path that a person gave, or says what is there instead.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use gsmax_data::{Error, Result, is_litter, refuse};

use crate::cifar::{CIFAR_10, CIFAR_100};
use crate::files::{Layout, lowercase_name};
use crate::idx;

/// Entries looked at in one folder, so that a wrong path such as a tree of photos fails quickly.
const MAX_ENTRIES: usize = 1000;

const ARCHIVE_ENDINGS: [&str; 9] =
    [".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".tar.zst", ".zip", ".7z", ".bin.gz"];

/// The folder that holds `wanted`: `path`, a folder up to two levels below it, or the one that
/// `path` is a file of.
pub fn folder(path: &Path, wanted: &Layout) -> Result<PathBuf> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            refuse!(path, "there is no such file or folder")
        }
        result => result.map_err(|error| Error::file(path, error))?,
    };
    if !metadata.is_dir() {
        let parent = path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."));
        return if wanted.has(path) {
            Ok(parent.to_owned())
        } else {
            Err(wrong_file(path, wanted))
        };
    }
    if wanted.is_in(path) {
        return Ok(path.to_owned());
    }
    fs::read_dir(path).map_err(|error| Error::file(path, error))?;
    let children = subfolders(path);
    let grandchildren = children.iter().flat_map(|child| subfolders(child));
    let below: Vec<_> = children.iter().cloned().chain(grandchildren).collect();

    let mut found: Vec<_> = below.iter().filter(|folder| wanted.is_in(folder)).collect();
    // A link to the data set is not a second one.
    let first = found.first().map(fs::canonicalize).and_then(Result::ok);
    found.dedup_by(|later, _| fs::canonicalize(later).is_ok_and(|real| Some(real) == first));
    match found[..] {
        [folder] => Ok(folder.clone()),
        [first, second, ..] => {
            let (name, first, second) = (wanted.name, first.display(), second.display());
            refuse!(path, "both {first} and {second} hold {name}: give the one that you mean")
        }
        [] => Err(wrong_folder(path, &below, wanted)),
    }
}

fn wrong_file(path: &Path, wanted: &Layout) -> Error {
    let (name, example) = (wanted.name, &wanted.files[0]);
    let cause = if let Some(advice) = python_version(path, wanted) {
        advice
    } else if is_archive(path) {
        "this is an archive: unpack it and give the folder".to_owned()
    } else if let Some(other) = layouts().iter().find(|other| other.has(path)) {
        format!("this is a file of {}, but {name} is expected", other.name)
    } else {
        format!("this is not one of the files of {name}: give the folder that holds {example}")
    };
    Error::file(path, cause)
}

/// Names the likeliest mistake, given that `wanted` is neither in `path` nor `below` it.
fn wrong_folder(path: &Path, below: &[PathBuf], wanted: &Layout) -> Error {
    let (name, example) = (wanted.name, &wanted.files[0]);
    let folders = || std::iter::once(path).chain(below.iter().map(PathBuf::as_path));
    let mut archives: Vec<_> = entries(path).into_iter().filter(|file| is_archive(file)).collect();
    archives.sort_by_key(|archive| !is_named_after(archive, wanted) || is_python_archive(archive));

    let own_archive = archives.first().filter(|archive| is_named_after(archive, wanted));
    if let Some(archive) = own_archive {
        return wrong_file(archive, wanted);
    }
    for folder in folders() {
        if let Some(advice) = python_version(&folder.join("test"), wanted)
            .or_else(|| python_version(&folder.join("test_batch"), wanted))
        {
            return Error::file(folder, advice);
        }
    }
    for other in layouts() {
        if let Some(folder) = folders().find(|folder| other.is_in(folder)) {
            return Error::file(folder, format!("this is {}, but {name} is expected", other.name));
        }
    }
    let mut cause =
        format!("{name} was not found: {example} is not here or up to two levels below");
    if let Some(archive) = archives.first() {
        cause += &format!("; if it is in {}, unpack that first", archive.display());
    }
    Error::file(path, cause)
}

fn layouts() -> [Layout; 3] {
    [CIFAR_100.layout(), CIFAR_10.layout(), idx::layout()]
}

/// What to do, if a CIFAR is wanted and `file` is the Python version's archive or one of its files.
fn python_version(file: &Path, wanted: &Layout) -> Option<String> {
    let size = wanted.name.strip_prefix("CIFAR-")?;
    let beside = |names: &[&str]| names.iter().all(|name| file.with_file_name(name).is_file());
    let unpacked = file.is_file()
        && file.extension().is_none_or(|extension| extension == "meta")
        && (beside(&["train", "test"]) || beside(&["test_batch"]));
    (unpacked || is_python_archive(file)).then(|| {
        format!(
            "this is CIFAR's Python version, but the binary version is needed: download \
             cifar-{size}-binary.tar.gz from https://www.cs.toronto.edu/~kriz/cifar.html and \
             unpack it"
        )
    })
}

fn is_python_archive(path: &Path) -> bool {
    let name = lowercase_name(path);
    is_archive(path) && name.starts_with("cifar") && name.contains("python")
}

fn is_archive(path: &Path) -> bool {
    let name = lowercase_name(path);
    ARCHIVE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// As `cifar-10-binary.tar.gz` is after CIFAR-10, and not after CIFAR-100.
fn is_named_after(path: &Path, wanted: &Layout) -> bool {
    let name = lowercase_name(path);
    let rest = name.strip_prefix(&wanted.name.to_lowercase());
    rest.is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()))
}

/// What is in a folder, sorted, without hidden entries. One that cannot be read has nothing.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES);
    let mut paths: Vec<_> = all.map(|entry| entry.path()).collect();
    paths.retain(|path| !is_litter(path));
    paths.sort();
    paths
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    entries(folder).into_iter().filter(|path| path.is_dir()).collect()
}
