//! What the product's crates must not contain.

use std::fs;
use std::path::{Path, PathBuf};

const CRATES: [&str; 13] = [
    "analysis", "autograd", "data", "datasets", "discover", "encode", "hub", "nn", "observe",
    "report", "run", "train", "tune",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let all = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|it| it == "rs")).collect()
}

#[test]
fn no_library_hides_an_item_or_names_a_flag() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates");
    for path in CRATES.iter().flat_map(|name| sources(&crates.join(name).join("src"))) {
        for line in fs::read_to_string(&path).unwrap().lines() {
            let has_flag = line.split("--").skip(1).any(|it| it.starts_with(char::is_alphabetic));
            assert!(!has_flag && !line.contains("doc(hidden)"), "{}: {line}", path.display());
        }
    }
}
