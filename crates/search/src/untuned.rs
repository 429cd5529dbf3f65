//! Tuning makes any split look real, so a search of tuned features takes its witnesses from the search before.

use crate::Subclasses;
use crate::witness::Witness;

/// What a search found before the features were tuned on it.
#[derive(Debug, Clone, Copy)]
pub struct Untuned<'a> {
    /// Its result.
    pub found: &'a Subclasses,
    /// For each of its items, the row among the tuned features.
    pub rows: &'a [u32],
}

impl Untuned<'_> {
    /// That of a class, unless too few of its items were searched to tell.
    pub(crate) fn witness(self, class: usize, labels: &[u32]) -> Option<Witness> {
        let row = |&item: &u32| self.rows[item as usize];
        let is_of_class = |it: &&Witness| labels[row(&it.items[0]) as usize] as usize == class;
        let mut telling = self.found.witnesses.iter().filter(|it| it.evidence.is_some());
        let Witness { evidence, rare, items, drafts, .. } = telling.find(is_of_class)?;
        let rows = |items: &Vec<u32>| items.iter().map(row).collect();
        let (rare, items) = (rare.iter().map(rows).collect(), rows(items));
        Some(Witness { evidence: *evidence, rare, items, drafts: drafts.clone(), is_untuned: true })
    }
}
