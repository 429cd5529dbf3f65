//! From a name or a file, and the user's changes, to a recipe.

use std::path::Path;

use gsmax_data::read_text;
use gsmax_datasets::Synsets;
use toml::{Table, Value};

use super::built_in::{BUILT_IN, SMALL_IMAGENET};
use super::limits::OWN_SETTINGS;
use super::{Changes, Override, Recipe, VERSION, built_in_recipes};
use crate::{Error, Fault, Result, Team};

const MAX_MEBIBYTES: u64 = 1;

impl Recipe {
    /// The [built-in](built_in_recipes) recipe of this name, or else the TOML file at this path,
    /// with `overrides`.
    pub fn load(source: impl AsRef<Path>, overrides: &[Override]) -> Result<Self> {
        let name = source.as_ref().to_owned();
        let built_in = BUILT_IN.iter().find(|(own, _)| name.as_os_str() == *own);
        let text = match built_in {
            Some((_, text)) => text.to_string(),
            None if name.exists() => read_text(&name, MAX_MEBIBYTES)?,
            None => {
                return Err(Error::UnknownRecipe { name, built_in: built_in_recipes().join(", ") });
            }
        };
        let recipe =
            Self::parse(&text, overrides).map_err(|fault| Error::Recipe { name, fault })?;
        Ok(match built_in {
            Some(&(name, _)) => Self {
                based_on: Some(name.into()),
                changes: Changes(Some(overrides.into())),
                ..recipe
            },
            None => recipe,
        })
    }

    /// The same recipe with more changes.
    pub fn with(&self, overrides: &[Override]) -> Result<Self> {
        let changes = Changes(self.changes.0.as_ref().map(|it| [it, overrides].concat()));
        Ok(Self { changes, ..Self::parse(&self.to_toml(), overrides)? })
    }

    /// The recipe of the team's leader, in every process.
    pub fn of_leader(&self, team: &dyn Team) -> Result<Self> {
        Ok(Self::parse(&String::from_utf8_lossy(&team.broadcast(self.to_toml().into())?), &[])?)
    }

    /// The recipe in `text`, with `overrides`.
    pub fn parse(text: &str, overrides: &[Override]) -> Result<Self, Fault> {
        let invalid =
            |error: toml::de::Error| format!("not valid TOML: {}", error.to_string().trim_end());
        let mut table: Table = text.parse().map_err(invalid).map_err(Fault::Syntax)?;
        spell_out_kinds(&mut table);
        let (kinds, others): (Vec<_>, _) = overrides.iter().partition(|it| it.changes_kind());
        for change in kinds.into_iter().chain(others) {
            change.apply(&mut table)?;
        }
        drop_replaced_network(&mut table, overrides);
        spell_out_kinds(&mut table);
        spell_out_groups(&mut table)?;

        let version = table.get("version").and_then(Value::as_integer);
        if let Some(found) = version.filter(|&it| it != i64::from(VERSION)) {
            return Err(Fault::Version { found, known: VERSION });
        }
        let one_line = |error: toml::de::Error| error.to_string().trim_end().replace('\n', " ");
        let recipe: Self = table.try_into().map_err(one_line).map_err(Fault::Syntax)?;
        recipe.check_limits()?;
        Ok(recipe)
    }

    /// The recipe as TOML, which [`parse`](Self::parse) reads back.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("every setting came from TOML")
    }
}

fn spell_out_kinds(recipe: &mut Table) {
    for (name, default) in [("head", "discover"), ("schedule", "one-cycle")] {
        if let Some(Value::Table(table)) = recipe.get_mut(name) {
            table.entry("kind").or_insert_with(|| default.into());
        }
    }
}

/// What the recipe said of its own network means nothing to one that the user names in its place.
fn drop_replaced_network(recipe: &mut Table, overrides: &[Override]) {
    let is_set = |key| overrides.iter().any(|change| change.is_of("network", key));
    let Some(Value::Table(network)) = recipe.get_mut("network").filter(|_| is_set("name")) else {
        return;
    };
    for (key, owner, _) in OWN_SETTINGS {
        let key = key.trim_start_matches("network.");
        let name = network.get("name").and_then(Value::as_str).unwrap_or("small");
        if name != owner.name && !is_set(key) {
            network.remove(key);
        }
    }
}

/// Puts ImageNet's groups in the recipe itself, so that a stored run does not depend on their file.
fn spell_out_groups(recipe: &mut Table) -> Result<(), Fault> {
    let Some(Value::Table(data)) = recipe.get_mut("data") else { return Ok(()) };
    let (source, text) = match data.get("groups") {
        Some(Value::String(path)) => (
            path.clone(),
            read_text(Path::new(path), MAX_MEBIBYTES).map_err(Fault::of("data.groups"))?,
        ),
        None if data.get("format") == Some(&"imagenet".into()) => {
            ("the built-in groups".into(), SMALL_IMAGENET.into())
        }
        _ => return Ok(()),
    };
    let groups: Synsets = toml::from_str(&text).map_err(Fault::of(&source))?;
    data.insert("groups".into(), Value::try_from(groups).expect("it came from TOML"));
    Ok(())
}
