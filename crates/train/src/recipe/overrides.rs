//! Changes to single settings of a recipe.

use std::str::FromStr;

use toml::{Table, Value};

use crate::Fault;
use crate::error::require;

/// A change to one setting: `KEY=VALUE`, with a dotted key and a TOML value. Text needs no quotes,
/// and an empty value removes the setting.
#[derive(Debug, Clone, PartialEq)]
pub struct Override {
    tables: Vec<String>,
    key: String,
    value: Option<Value>,
}

impl FromStr for Override {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        (text.split_once('=').map(|(key, value)| Self::new(key, value)))
            .filter(|change| !change.key.is_empty())
            .ok_or_else(|| Fault::Syntax("expected KEY=VALUE, such as optimiser.rate=0.05".into()))
    }
}

impl Override {
    /// The change `key=value`.
    pub fn new(key: &str, value: impl ToString) -> Self {
        let mut tables: Vec<_> = key.split('.').map(|part| part.trim().to_owned()).collect();
        let (key, text) = (tables.pop().unwrap_or_default(), value.to_string());
        let text = Some(text.trim()).filter(|text| !text.is_empty());
        Self { tables, key, value: text.map(|text| text.parse().unwrap_or(text.into())) }
    }

    pub(super) fn is_removal(&self) -> bool {
        self.value.is_none()
    }

    pub(super) fn is_of(&self, table: &str, key: &str) -> bool {
        self.tables == [table] && self.key == key
    }

    pub(super) fn changes_kind(&self) -> bool {
        self.key == "kind"
    }

    pub(super) fn apply(&self, mut table: &mut Table) -> Result<(), Fault> {
        for name in &self.tables {
            let entry = table.entry(name).or_insert_with(|| Table::new().into());
            table = entry.as_table_mut().ok_or_else(|| {
                Fault::of(&format!("{name}.{}", self.key))(format!("{name} is not a table"))
            })?;
        }
        // The settings of one kind of head or schedule mean nothing to another.
        if self.changes_kind() && table.get(&self.key) != self.value.as_ref() {
            table.clear();
        }
        if let Some(value) = &self.value {
            table.insert(self.key.clone(), value.clone());
        } else if !self.changes_kind() {
            require!(
                table.remove(&self.key).is_some(),
                &self.key,
                "there is no such setting to remove"
            );
        }
        Ok(())
    }
}
