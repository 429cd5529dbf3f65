//! For build scripts: a name for one version of a crate's sources.
//!
//! Cached features and a card's verdicts hold only for the kernels that gave them, and kernels change
//! more often than the version number does.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// Gives the crate a hash of all files under `folder`, as `env!("GSMAX_FINGERPRINT")`.
pub fn export(folder: &str) -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    add(Path::new(folder), &mut hasher)?;
    println!("cargo::rerun-if-changed={folder}");
    println!("cargo::rustc-env=GSMAX_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        return fs::read(path).map(|contents| contents.hash(hasher));
    }
    let mut paths = fs::read_dir(path)?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| add(path, hasher))
}

#[test]
fn a_change_in_any_file_below_the_folder_shows() {
    let folder = tempfile::tempdir().unwrap();
    let fingerprint = |contents: &str| {
        fs::create_dir_all(folder.path().join("ops")).unwrap();
        fs::write(folder.path().join("ops/add.rs"), contents).unwrap();
        let mut hasher = DefaultHasher::new();
        add(folder.path(), &mut hasher).unwrap();
        hasher.finish()
    };
    assert_eq!(fingerprint("a + b"), fingerprint("a + b"));
    assert_ne!(fingerprint("a + b"), fingerprint("a - b"));
}
