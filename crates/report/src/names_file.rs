//! `names.json`: the edits that a user saves from the page. Version 1 had only whole sub-classes.

use std::collections::BTreeMap;
use std::ops::Range;

use gsmax_analysis::Halves;
use serde::{Deserialize, Serialize};

use crate::Error;

pub(crate) const VERSION: u32 = 2;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    pub version: Option<u32>,
    pub model: Option<String>,
    pub names: Vec<Entry>,
    #[serde(default)]
    pub moves: Vec<Move>,
    /// The suspected label errors whose labels are right.
    #[serde(default)]
    pub kept: Vec<String>,
    /// What merged sub-classes were called, for when they are split again.
    #[serde(default)]
    pub former: BTreeMap<u32, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub subclasses: Vec<Member>,
    /// By default the lowest of theirs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<u32>,
    #[serde(default)]
    pub name: String,
}

/// A sub-class as it was found, such as `4`, or a half or a quarter of one, such as `"4b"` or `"4ba"`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a sub-class such as 4, or a part of one such as \"4b\"")]
pub(crate) enum Member {
    Whole(u32),
    Part(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Move {
    pub item: String,
    pub to: u32,
    /// A checksum of the item, if another could have its id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<u32>,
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

impl Member {
    /// The number of the sub-class, and which of its parts are meant.
    pub fn parts(&self) -> Result<(u32, Range<usize>), Error> {
        let text = match self {
            Self::Whole(number) => return Ok((*number, 0..Halves::PARTS)),
            Self::Part(text) => text,
        };
        let digits = text.trim_end_matches(['a', 'b']);
        let (mut parts, unknown) =
            (0..Halves::PARTS, || Error::NoSuchSubclass(format!("{text:?}")));
        for side in text[digits.len()..].chars() {
            let middle = Some(parts.start + parts.len() / 2)
                .filter(|_| parts.len() > 1)
                .ok_or_else(unknown)?;
            parts = if side == 'a' { parts.start..middle } else { middle..parts.end };
        }
        Ok((digits.parse().map_err(|_| unknown())?, parts))
    }
}
