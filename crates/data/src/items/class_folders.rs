//! Which of a picture's folders is its class.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Column, text};

/// Each word for a split, after the split that it stands for.
const SPLITS: [(&str, &[&str]); 3] = [
    ("train", &["train", "training"]),
    ("test", &["test", "testing"]),
    ("validation", &["val", "valid", "validation", "dev", "eval"]),
];

/// Each top folder, with its sub-folders that lead to pictures. A picture of its own is `None`.
type Tops<'a> = BTreeMap<&'a str, BTreeSet<Option<&'a str>>>;

/// The class of each picture, from the `folders` between it and the folder named `root`.
pub(super) fn classes(root: &str, mut folders: Vec<&[String]>) -> Column {
    for depth in 0.. {
        let tops = tops(&folders);
        // Unpacking an archive into a folder of its own name leaves that name twice.
        let is_doubled = |name: &str| tops[name].iter().eq([&Some(name)]);
        let is_root_again = depth == 0 && tops.keys().eq([&root]) && !nested(&tops).is_empty();
        if tops.keys().any(|name| is_doubled(name)) {
            let doubled =
                folders.iter_mut().filter(|it| it.first().is_some_and(|it| is_doubled(it)));
            doubled.for_each(|path| *path = &path[1..]);
        } else if is_root_again || are_splits(&tops) {
            folders.iter_mut().for_each(|path| *path = path.get(1..).unwrap_or_default());
        } else {
            break;
        }
    }
    folders.iter().map(|path| text::composed(path.first().map_or("", String::as_str))).collect()
}

fn tops<'a>(folders: &[&'a [String]]) -> Tops<'a> {
    let mut tops = Tops::new();
    for (top, below) in folders.iter().filter_map(|path| path.split_first()) {
        tops.entry(top).or_default().insert(below.first().map(String::as_str));
    }
    tops
}

/// The top folders that have sub-folders.
fn nested<'a>(tops: &Tops<'a>) -> Vec<&'a str> {
    tops.iter().filter(|(_, below)| below.iter().any(Option::is_some)).map(|it| *it.0).collect()
}

fn are_splits(tops: &Tops) -> bool {
    let (all, nested): (Vec<_>, _) = (tops.keys().copied().collect(), nested(tops));
    let are_plain = |names: &[&str]| names.iter().all(|name| split_of(name).is_some());
    // `toy_train` and `steam_train` name the same split, so they are classes.
    let are_several = |names: &[&str]| {
        names
            .iter()
            .map(|name| split_in(name))
            .collect::<Option<BTreeSet<_>>>()
            .is_some_and(|it| it.len() > 1)
    };
    let Some(first) = nested.first() else { return are_several(&all) };
    let is_shared = |class| nested.iter().all(|top| tops[top].contains(&Some(class)));
    // Beside two splits or more there may be a folder of pictures without labels.
    (are_plain(&nested) && (are_plain(&all) || nested.len() > 1))
        || (are_several(&nested) && tops[first].iter().flatten().copied().any(is_shared))
}

/// The split that one of a name's words stands for.
pub(super) fn split_in(name: &str) -> Option<&'static str> {
    name.split(|it: char| !it.is_alphabetic()).find_map(split_of)
}

pub(super) fn split_of(word: &str) -> Option<&'static str> {
    let is_among = |words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(word));
    SPLITS.into_iter().find(|(_, words)| is_among(words)).map(|(split, _)| split)
}
