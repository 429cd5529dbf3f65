//! What the page holds and what it lacks, for the one who sends it and the one who reads it.

use serde::Serialize;

use crate::traits::FEWEST_ITEMS;
use crate::{Report, Shown};

/// What a page holds of the user's data, and what it has no room for, in sentences.
#[derive(Debug, Clone, Serialize)]
pub struct Holdings {
    /// What anyone who is sent the file can read.
    pub holds: String,
    /// What they cannot.
    pub lacks: Vec<String>,
}

impl Report {
    /// Those of a page with these columns `shown`.
    pub fn holdings(&self, shown: &Shown) -> Holdings {
        let (listed, items) = (&self.0.listed, self.0.items);
        let has_files = listed.originals.as_ref().is_some_and(|it| !it.files.is_empty());
        let parts = [
            (true, "id"),
            (has_files, "file name"),
            (!listed.pictures.is_empty(), "picture"),
            (!listed.texts.is_empty(), "text"),
            (listed.truth.is_some(), "known sub-class"),
            (self.0.failures.is_some(), "prediction"),
        ];
        let parts = Vec::from_iter(parts.iter().filter(|it| it.0).map(|it| it.1)).join(", ");
        let columns = if !shown.is_empty() {
            format!(" It also has each item's value of {}.", shown.phrase())
        } else if listed.columns.is_empty() && self.0.feature_names.is_empty() {
            String::new()
        } else {
            format!(
                " Of your other columns, it has only figures about {FEWEST_ITEMS} items or more."
            )
        };

        let (count, cut) = (listed.ids.len(), listed.cut_texts);
        let missing = match listed.pictures.iter().filter(|it| !it.is_empty()).count() {
            0 => 0,
            held => count - held,
        };
        let way = match listed.originals {
            Some(_) => {
                "They are read from their own files, so they do not show where the page is sent alone."
            }
            None => "Their ids stand in for them.",
        };
        let lacks = [
            (count < items).then(|| {
                format!("The page lists {count} of the {items} items, and counts all. The rest are in assignments.csv.")
            }),
            (missing > 0).then(|| format!("The page has no room for {missing} of the pictures. {way}")),
            (cut > 0).then(|| format!("The page has only the start of {cut} of the texts.")),
        ];
        Holdings {
            holds: format!("The page holds each item's {parts} and label.{columns}"),
            lacks: lacks.into_iter().flatten().collect(),
        }
    }
}
