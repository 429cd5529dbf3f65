//! How two recipes differ.

use std::collections::{BTreeMap, BTreeSet};

use toml::{Table, Value};

use super::Recipe;

impl Recipe {
    /// A phrase for each setting that `other` would change.
    pub(crate) fn differences(&self, other: &Self) -> Vec<String> {
        let [ours, theirs] = [self, other].map(|recipe| {
            let unnamed = Self { based_on: None, ..recipe.clone() };
            settings("", Table::try_from(unnamed).expect("every setting came from TOML"))
        });
        let keys: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
        let show = |value: Option<&Value>| value.map_or("unset".into(), Value::to_string);
        (keys.into_iter().filter(|&key| ours.get(key) != theirs.get(key)))
            .map(|key| format!("{key} is {}, not {}", show(ours.get(key)), show(theirs.get(key))))
            .collect()
    }
}

/// Every value by its dotted key.
fn settings(prefix: &str, table: Table) -> BTreeMap<String, Value> {
    let flatten = |(key, value)| match value {
        Value::Table(inner) => settings(&format!("{prefix}{key}."), inner),
        value => BTreeMap::from([(format!("{prefix}{key}"), value)]),
    };
    table.into_iter().flat_map(flatten).collect()
}
