//! The engines that timing chose. Timing is noisy and engines round differently, so the choices
//! are kept: in a run, so that it resumes to the same bits, and in the user's cache, so that it
//! reruns to them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs;
use std::path::PathBuf;

use gsmax_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::cudnn::Engine;
use super::effort;
use super::problem::Problem;

const VERSION: u32 = 1;

/// What a choice depends on, besides the problem.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Setup {
    pub card: String,
    pub cudnn: String,
    pub deterministic: bool,
}

/// The winner for one problem.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Choice {
    pub engine: Engine,
    pub workspace_bytes: usize,
    pub microseconds: f64,
}

/// The choices in use. A run and the cache both store this form.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Choices {
    version: u32,
    setup: Setup,
    choices: BTreeMap<String, Choice>,
}

impl Choices {
    pub fn new(setup: Setup) -> Self {
        Self { version: VERSION, setup, choices: BTreeMap::new() }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("strings and numbers are valid JSON")
    }

    /// Adopts stored choices. Those of another card or library do not apply, and are left out.
    pub fn restore(&mut self, json: &str) -> Result<()> {
        let stored = self.parse(json)?;
        self.choices.extend(stored);
        Ok(())
    }

    /// The choice in use, or else the cached one.
    pub fn find(&mut self, problem: &Problem) -> Option<&Choice> {
        let key = problem.to_string();
        let cached =
            if self.choices.contains_key(&key) { None } else { self.cached().remove(&key) };
        match self.choices.entry(key) {
            Entry::Occupied(entry) => Some(entry.into_mut()),
            Entry::Vacant(entry) => Some(entry.insert(cached?)),
        }
    }

    /// Uses and caches a new choice.
    pub fn record(&mut self, problem: &Problem, choice: Choice) {
        // Read afresh, to keep what other processes have added.
        let mut cache = Self { choices: self.cached(), ..Self::new(self.setup.clone()) };
        cache.choices.insert(problem.to_string(), choice.clone());
        // Without a cache, the next process only has to tune again.
        self.cache_file().iter().for_each(|file| _ = crate::cache::write(file, &cache.to_json()));
        self.choices.insert(problem.to_string(), choice);
    }

    fn parse(&self, json: &str) -> Result<BTreeMap<String, Choice>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = |error| Error::Invalid(format!("the stored tuning is damaged: {error}"));
        let json = json.trim_start_matches('\u{feff}');
        let Versioned { version } = serde_json::from_str(json).map_err(damaged)?;
        if version != VERSION {
            return Err(Error::Invalid(format!(
                "the stored tuning has version {version}, but this gsmax reads version {VERSION}"
            )));
        }
        let stored: Self = serde_json::from_str(json).map_err(damaged)?;
        Ok(if stored.setup == self.setup { stored.choices } else { BTreeMap::new() })
    }

    /// A cache that is missing or damaged holds nothing.
    fn cached(&self) -> BTreeMap<String, Choice> {
        let json = self.cache_file().and_then(|file| fs::read_to_string(file).ok());
        json.and_then(|json| self.parse(&json).ok()).unwrap_or_default()
    }

    fn cache_file(&self) -> Option<PathBuf> {
        let Setup { card, cudnn, deterministic } = &self.setup;
        let mode = if *deterministic { "deterministic" } else { "nondeterministic" };
        // A hasty choice must not stand in for a careful one.
        let effort = effort::scale();
        let name = format!("tuning-v{VERSION} {card} cuDNN {cudnn} {mode} effort {effort}.json")
            .replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
        Some(crate::cache::folder()?.join(name))
    }
}
