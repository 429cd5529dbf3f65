//! From a name or a file, and the user's changes, to a recipe.

use std::path::Path;
use std::str::FromStr;

use gsmax_data::Synsets;
use gsmax_data::input::read_text;
use toml::{Table, Value};

use super::{Recipe, VERSION};
use crate::error::require;
use crate::{Error, Result};

macro_rules! built_in {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../recipes/", $name, ".toml")))),+]
    };
}

const BUILT_IN: &[(&str, &str)] = built_in![
    "demo",
    "cifar100-small",
    "cifar100-medium",
    "cifar100-best",
    "cifar100-wrn",
    "cifar100-alexnet",
    "cifar100-maxout",
    "small-imagenet-wrn",
    "cifar10-maxout",
    "cifar10-maxout-small",
];

const SMALL_IMAGENET: &str = include_str!("../../recipes/small-imagenet-groups.toml");

const MAX_MEBIBYTES: u64 = 1;

/// A change to one setting: `KEY=VALUE`, with a dotted key and a TOML value. Text needs no quotes,
/// and an empty value removes the setting.
#[derive(Debug, Clone, PartialEq)]
pub struct Override {
    tables: Vec<String>,
    key: String,
    value: Option<Value>,
}

impl FromStr for Override {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        (text.split_once('=').map(|(key, value)| Self::new(key, value)))
            .filter(|change| !change.key.is_empty())
            .ok_or_else(|| Error::Recipe("expected KEY=VALUE, such as optimiser.rate=0.05".into()))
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

    fn changes_kind(&self) -> bool {
        self.key == "kind"
    }

    fn apply(&self, mut table: &mut Table) -> Result<()> {
        for name in &self.tables {
            let entry = table.entry(name).or_insert_with(|| Table::new().into());
            table = entry.as_table_mut().ok_or_else(|| {
                Error::Recipe(format!("cannot set {name}.{}: {name} is not a table", self.key))
            })?;
        }
        // The settings of one kind of head or schedule mean nothing to another.
        if self.changes_kind() && table.get(&self.key) != self.value.as_ref() {
            table.clear();
        }
        if let Some(value) = &self.value {
            table.insert(self.key.clone(), value.clone());
        } else if !self.changes_kind() {
            require!(table.remove(&self.key).is_some(), "there is no {} to remove", self.key);
        }
        Ok(())
    }
}

impl Recipe {
    /// The names of the built-in recipes, as a list to print.
    pub fn built_in() -> String {
        BUILT_IN.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ")
    }

    /// The built-in recipe of this name, or else the TOML file at this path, with `overrides`.
    pub fn load(source: impl AsRef<Path>, overrides: &[Override]) -> Result<Self> {
        let path = source.as_ref();
        let text = Self::text(path)?;
        Self::parse(&text, overrides).map_err(Error::about(&format!("recipe {}", path.display())))
    }

    /// The text that [`load`](Self::load) parses.
    pub fn text(path: &Path) -> Result<String> {
        match BUILT_IN.iter().find(|(name, _)| path.as_os_str() == *name) {
            Some((_, text)) => Ok(text.to_string()),
            None if path.exists() => Ok(read_text(path, MAX_MEBIBYTES)?),
            None => {
                let (path, names) = (path.display(), Self::built_in());
                Err(Error::Recipe(format!(
                    "{path} is neither a file nor a built-in recipe ({names})"
                )))
            }
        }
    }

    /// The recipe in `text`, with `overrides`.
    pub fn parse(text: &str, overrides: &[Override]) -> Result<Self> {
        let mut table: Table = text.parse().map_err(Error::about("not valid TOML"))?;
        spell_out_kinds(&mut table);
        let (kinds, others): (Vec<_>, _) = overrides.iter().partition(|it| it.changes_kind());
        for change in kinds.into_iter().chain(others) {
            change.apply(&mut table)?;
        }
        spell_out_kinds(&mut table);
        spell_out_groups(&mut table)?;

        if let Some(version) = table.get("version").and_then(Value::as_integer) {
            require!(
                version == i64::from(VERSION),
                "its format is version {version}, but this gsmax reads version {VERSION}"
            );
        }
        let one_line = |error: toml::de::Error| error.to_string().trim_end().replace('\n', " ");
        let recipe: Self = table.try_into().map_err(one_line).map_err(Error::Recipe)?;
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

/// Puts ImageNet's groups in the recipe itself, so that a stored run does not depend on their file.
fn spell_out_groups(recipe: &mut Table) -> Result<()> {
    let Some(Value::Table(data)) = recipe.get_mut("data") else { return Ok(()) };
    let (source, text) = match data.get("groups") {
        Some(Value::String(path)) => (path.clone(), read_text(Path::new(path), MAX_MEBIBYTES)?),
        None if data.get("format") == Some(&"imagenet".into()) => {
            ("the built-in groups".into(), SMALL_IMAGENET.into())
        }
        _ => return Ok(()),
    };
    let groups: Synsets = toml::from_str(&text).map_err(Error::about(&source))?;
    data.insert("groups".into(), Value::try_from(groups).expect("it came from TOML"));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recipe::{HeadKind, Schedule};

    fn load(name: &str, changes: &[&str]) -> Result<Recipe> {
        Recipe::load(name, &changes.iter().map(|it| it.parse().unwrap()).collect::<Vec<_>>())
    }

    #[test]
    fn built_in_recipes_survive_a_round_trip() {
        for (name, _) in BUILT_IN {
            let recipe = load(name, &[]).unwrap();
            assert_eq!(Recipe::parse(&recipe.to_toml(), &[]).unwrap(), recipe);
        }
    }

    #[test]
    fn small_imagenet_has_66_classes_in_10_groups_unless_a_file_names_others() {
        let groups = load("small-imagenet-wrn", &[]).unwrap().data.groups.unwrap();
        assert_eq!((groups.len(), groups.values().flatten().count()), (10, 66));

        let file = tempfile::NamedTempFile::new().unwrap();
        let change = format!("data.groups={}", file.path().display());
        std::fs::write(&file, "[cats]\nn1 = 'lion'").unwrap();
        let recipe = load("small-imagenet-wrn", &[&change]).unwrap();
        assert!(recipe.to_toml().contains("[data.groups.cats]\nn1 = \"lion\""));
        std::fs::write(&file, "n1,cats").unwrap();
        let message = load("small-imagenet-wrn", &[&change]).unwrap_err().to_string();
        assert!(message.contains(&*file.path().to_string_lossy()), "{message}");
    }

    #[test]
    fn cifar100_small_departs_from_the_defaults_as_the_docs_say() {
        let differences =
            Recipe::load("cifar100-small", &[]).unwrap().differences(&Recipe::default());
        let keys: Vec<_> = differences.iter().filter_map(|it| it.split(' ').next()).collect();
        let expected = "augment.flip_scored augment.shift data.whitening.bias data.whitening.length \
            head.temperature optimiser.weight_decay schedule.warm_up";
        assert_eq!(keys.join(" "), expected);
    }

    #[test]
    fn overrides_take_numbers_lists_bare_text_and_nothing() {
        let changes =
            ["optimiser.rate = 1", "network.widths=", "network.name=wrn-10-1", "subclasses=[2,3]"];
        let recipe = load("demo", &changes).unwrap();
        assert_eq!(recipe.optimiser.rate, 1.0);
        assert_eq!((recipe.network.name.as_str(), recipe.network.widths), ("wrn-10-1", None));
        assert_eq!(recipe.subclasses, Some(crate::recipe::Subclasses::PerClass(vec![2, 3])));
    }

    #[test]
    fn a_new_kind_starts_from_its_own_defaults_whatever_the_order() {
        let head = load("demo", &["head.normalise_logits=true", "head.kind=paper"]).unwrap().head;
        assert_eq!((head.kind, head.balance, head.neighbours), (HeadKind::Paper, 0.0, None));
        assert!(head.normalises_logits());
        let schedule = load("cifar100-wrn", &["schedule.kind=constant"]).unwrap().schedule;
        assert_eq!(schedule, Schedule::Constant {});
    }

    #[test]
    fn the_same_kind_keeps_its_settings() {
        let recipe = Recipe::parse("head.balance = 2", &["head.kind=discover".parse().unwrap()]);
        assert_eq!(recipe.unwrap().head.balance, 2.0);
    }

    #[test]
    fn mistakes_are_named() {
        for (change, expected) in [
            ("epoch=3", "unknown field `epoch`"),
            ("head.temprature=1", "unknown field `temprature`"),
            ("head.neighbors.weight=1", "unknown field `neighbors`"),
            ("head.temprature=", "temprature"),
            ("schedule.factor=0.1", "unknown field `factor`"),
            ("head.kind=best", "unknown variant `best`"),
            ("epochs=-1", "epochs"),
            ("epochs=ten", "epochs"),
            ("epochs.first=1", "epochs is not a table"),
            ("version=2", "version 2"),
            ("batch=0", "batch is 0"),
            ("optimiser.rate=nan", "optimiser.rate is NaN"),
            ("head.temperature=0", "head.temperature is 0"),
            ("network.name=wrn-28", "wrn-DEPTH-WIDTH"),
            ("network.name=wrn-99999999994-1", "the depth in network.name is 99999999994"),
            ("network.name=wrn-10-99999999999", "the width in network.name is 99999999999"),
            ("network.widths=[[4294967296]]", "a width in network.widths is 4294967296"),
            ("batch=1", "head.normalise_logits needs at least 2"),
            ("subclasses=five", "a count for each class"),
        ] {
            let message = load("cifar100-small", &[change]).unwrap_err().to_string();
            assert!(message.contains(expected), "{change}: {message}");
        }
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let folder = tempfile::tempdir().unwrap();
        let (name, text) = BUILT_IN[0];
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.into(), windows.into_bytes(), utf16] {
            let path = folder.path().join("recipe.toml");
            std::fs::write::<_, Vec<u8>>(&path, bytes).unwrap();
            assert_eq!(Recipe::load(path, &[]).unwrap(), load(name, &[]).unwrap());
        }
    }
}
