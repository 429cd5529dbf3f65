//! What is different since an earlier run.

use serde::Serialize;

/// So many sub-classes stand for a longer list.
const LISTED: usize = 12;

/// What is different since the run that a search went on [from](crate::Discover::from_run).
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// The items that the earlier run had too.
    pub old_items: usize,
    /// How many of them are now in another sub-class.
    pub moved_items: usize,
    /// The items that it did not have.
    pub new_items: usize,
    /// Those of its items that are gone.
    pub gone_items: usize,
    /// The number and the class of each sub-class that was added.
    pub added: Vec<(u32, String)>,
    /// The same for each that has no items now.
    pub empty: Vec<(u32, String)>,
}

impl Changes {
    /// The same in words.
    pub fn sentences(&self) -> Vec<String> {
        let Self { old_items, moved_items, new_items, gone_items, added, empty } = self;
        let list = |all: &[(u32, String)]| {
            let shown =
                all.iter().take(LISTED).map(|(number, class)| format!("{number} (in {class})"));
            let more = (all.len() > LISTED).then(|| format!("and {} more", all.len() - LISTED));
            shown.chain(more).collect::<Vec<_>>().join(", ")
        };
        let mut sentences = vec![
            format!(
                "Items since the earlier run: {new_items} new, {gone_items} gone, and {old_items} still here, of which {moved_items} changed their sub-class."
            ),
            if added.is_empty() {
                "There is no new sub-class.".into()
            } else {
                format!("New sub-classes: {}.", list(added))
            },
        ];
        sentences.extend(
            (!empty.is_empty()).then(|| format!("Sub-classes with no items now: {}.", list(empty))),
        );
        sentences
    }
}
