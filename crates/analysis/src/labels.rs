//! Lists with a class for each item.

use gsmax_core::{Groups, Result};

use crate::require;

/// Refuses a class that has no group.
pub fn check_range(classes: &[u32], groups: &Groups) -> Result<()> {
    let count = groups.count();
    for (item, &class) in classes.iter().enumerate() {
        require!((class as usize) < count, "item {item} has class {class}, but there are {count}");
    }
    Ok(())
}

/// Each class that occurs in `labels`, with its items; both in rising order.
pub fn members(labels: &[u32]) -> Vec<(usize, Vec<u32>)> {
    let mut members = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (item, &label) in (0..).zip(labels) {
        members.entry(label as usize).or_default().push(item);
    }
    members.into_iter().collect()
}
