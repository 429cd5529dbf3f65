//! The `recipe.toml` of a search.

use std::path::{Path, PathBuf};

use gsmax_data::read_text;
use gsmax_run::Versioned;
use serde::{Deserialize, Serialize};

use crate::{Discover, Error, Result, Tune};

const VERSION: u32 = 2;
const MAX_MEBIBYTES: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    discover: Discover,
}

impl Discover {
    /// The settings in a run's `recipe.toml`; `None` if `path` is no such file.
    pub fn from_recipe(path: impl AsRef<Path>) -> Result<Option<Self>> {
        let path = path.as_ref();
        let text = path.is_file().then(|| read_text(path, MAX_MEBIBYTES).ok()).flatten();
        let table = text.and_then(|text| text.parse::<toml::Table>().ok());
        let Some(table) = table.filter(|table| table.contains_key("discover")) else {
            return Ok(None);
        };
        let refuse = |error: toml::de::Error| Error::Recipe {
            path: path.into(),
            cause: error.to_string().trim_end().replace('\n', " "),
        };
        match table.clone().try_into::<Versioned<()>>().map_err(refuse)?.version {
            1 => {
                // No backbone was tuned then.
                let old = table.try_into::<Stored>().map_err(refuse)?.discover;
                let has_backbone = old.backbone.is_some() && !old.trains();
                Ok(Some(Self { tune: has_backbone.then_some(Tune::Off), ..old }))
            }
            VERSION => Ok(Some(table.try_into::<Stored>().map_err(refuse)?.discover)),
            found => {
                Err(gsmax_run::Error::Version { path: path.into(), found, known: VERSION }.into())
            }
        }
    }

    pub(crate) fn to_toml(&self) -> Result<String> {
        let absolute =
            |path: &Option<PathBuf>| path.as_ref().and_then(|it| std::path::absolute(it).ok());
        let [labels, truth, predictions, from, names, vocabulary, examples] = [
            &self.labels,
            &self.truth,
            &self.predictions,
            &self.from,
            &self.names,
            &self.vocabulary,
            &self.examples,
        ]
        .map(absolute);
        let discover =
            Self { labels, truth, predictions, from, names, vocabulary, examples, ..self.clone() };
        toml::to_string(&Versioned { version: VERSION, contents: Stored { discover } }).map_err(
            |error| Error::Recipe {
                path: gsmax_run::files::RECIPE.into(),
                cause: error.to_string(),
            },
        )
    }
}
