//! The items that the user has set aside from training.

use super::class_folders::{split_in, split_of};
use super::{Content, Items};
use crate::text::plain;

impl Items {
    /// For each item `train`, `validation` or `test`, if a column named `split` says so, or a folder
    /// above that of its class.
    pub fn splits(&self) -> Vec<Option<&'static str>> {
        let column = self.columns.iter().find(|it| plain(&it.name) == "split");
        let of_item = |item| match (column, &self.content) {
            (Some(column), _) => split_of(column.cells.cell(item)),
            (None, Content::Pictures(_)) => {
                let (folders, _) = self.ids.cell(item).rsplit_once('/')?;
                let is_above = |folder: &&str| *folder != self.labels.cell(item);
                folders.split('/').take_while(is_above).find_map(split_in)
            }
            _ => None,
        };
        (0..self.len()).map(of_item).collect()
    }
}
