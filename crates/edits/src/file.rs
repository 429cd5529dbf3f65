//! The form of `names.json`. Version 1 had only whole sub-classes, and version 2 had no `merges`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Error, Item};

pub(crate) const VERSION: u32 = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    pub version: Option<u32>,
    pub model: Option<String>,
    pub names: Vec<Entry>,
    /// For each merge in turn, its sub-classes as they were. The result has the number of the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merges: Vec<Vec<Entry>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
    /// The suspected label errors whose labels are right.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<Kept>,
    /// In version 2, what merged sub-classes were called.
    #[serde(default, skip_serializing)]
    pub former: BTreeMap<u32, String>,
    /// What the page that saved the file knows it by.
    #[serde(default, skip_serializing)]
    pub revision: Option<String>,
    /// The revisions that a run has been given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub subclasses: Vec<Member>,
    /// By default the lowest of theirs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<u32>,
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suggested: bool,
}

/// A sub-class as it was found, such as `4`, or a half or a quarter of one, such as `"4b"` or `"4ba"`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a sub-class such as 4, or a part of one such as \"4b\"")]
pub(crate) enum Member {
    Whole(u32),
    Part(String),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Move {
    pub item: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<u32>,
    /// This may have been merged into another since.
    pub to: u32,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected an item's id, or an object with the key \"item\"")]
pub(crate) enum Kept {
    Id(String),
    Item(Item),
}

#[derive(Deserialize)]
struct Version {
    version: Option<u32>,
}

impl File {
    pub fn parse(json: &str) -> Result<Self, Error> {
        let unreadable = |error: serde_json::Error| Error::NotNames(error.to_string());
        match serde_json::from_str::<Version>(json).map_err(unreadable)?.version {
            Some(found) if !(1..=VERSION).contains(&found) => {
                Err(Error::Version { found, known: VERSION })
            }
            _ => serde_json::from_str(json).map_err(unreadable),
        }
    }
}
