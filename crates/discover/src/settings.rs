//! What can be asked of a run, and its `recipe.toml`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use gsmax_analysis::Search;
use gsmax_train::tensor_file::Versioned;
use gsmax_train::{Error, Recipe, Result};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
pub(crate) const FROM_SCRATCH: &str = "none";

/// The settings of a search through a folder of images, a table of them, or a `.npy` file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Discover {
    pub(crate) seed: u64,
    pub(crate) subclasses: Count,
    pub(crate) labels: Option<PathBuf>,
    pub(crate) truth: Option<PathBuf>,
    pub(crate) backbone: Option<String>,
    pub(crate) pixels: Option<usize>,
    pub(crate) epochs: Option<usize>,
    #[serde(skip)]
    pub(crate) overwrite: bool,
}

/// How many sub-classes each class gets. As text it is `auto`, `5` or `4,3,3`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Count {
    /// As many as the data supports, and one where it has no structure.
    #[default]
    Auto,
    /// The same number for all.
    #[serde(untagged)]
    Each(usize),
    /// A number for each class, in the order of their names.
    #[serde(untagged)]
    PerClass(Vec<usize>),
}

#[derive(Serialize, Deserialize)]
struct Stored {
    discover: Discover,
}

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count =
            |text: &str| text.trim().parse().ok().filter(|it| (1..=Search::MAX_COUNT).contains(it));
        match text.split(',').map(count).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[count]) => Ok(Self::Each(count)),
            Some(counts) => Ok(Self::PerClass(counts.to_vec())),
            None if text.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            None => Err(format!(
                "expected auto, or one count or a list of them from 1 to {}",
                Search::MAX_COUNT
            )),
        }
    }
}

impl Discover {
    /// The seed of every random draw; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many sub-classes each class gets; [`Count::Auto`] by default.
    #[must_use]
    pub fn subclasses(self, subclasses: Count) -> Self {
        Self { subclasses, ..self }
    }

    /// A file of coarse labels. Embeddings need one, and for images it replaces their own.
    #[must_use]
    pub fn labels(self, file: impl Into<PathBuf>) -> Self {
        Self { labels: Some(file.into()), ..self }
    }

    /// A file of fine labels, which are used for nothing but scoring.
    #[must_use]
    pub fn truth(self, file: impl Into<PathBuf>) -> Self {
        Self { truth: Some(file.into()), ..self }
    }

    /// What turns images into features: `resnet18`, which is the default, `resnet50`, another
    /// ResNet's name on the Hugging Face hub, its safetensors file, or `none` to train a network.
    #[must_use]
    pub fn backbone(self, name: impl Into<String>) -> Self {
        Self { backbone: Some(name.into()), ..self }
    }

    /// The side of the square that images are resized to: 160 by default, or 32 with no backbone.
    #[must_use]
    pub fn pixels(self, side: usize) -> Self {
        Self { pixels: Some(side), ..self }
    }

    /// How long a network trains with no backbone: 10 to 100 epochs by default, fewer for more items.
    #[must_use]
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs: Some(epochs), ..self }
    }

    /// Whether to replace a run that is already in the folder.
    #[must_use]
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// The settings in a run's `recipe.toml`; `None` if `path` is no such file.
    pub fn from_recipe(path: impl AsRef<Path>) -> Result<Option<Self>, crate::Error> {
        let path = path.as_ref();
        let table = Recipe::text(path).ok().and_then(|text| text.parse::<toml::Table>().ok());
        let Some(table) = table.filter(|table| table.contains_key("discover")) else {
            return Ok(None);
        };
        let Versioned { version, contents: Stored { discover } } = table
            .try_into()
            .map_err(Error::about(&format!("recipe {}", path.display())))
            .map_err(crate::Error)?;
        match version {
            VERSION => Ok(Some(discover)),
            found => Err(crate::Error(Error::Version { path: path.into(), found, known: VERSION })),
        }
    }

    pub(crate) fn to_toml(&self) -> Result<String> {
        let absolute =
            |path: &Option<PathBuf>| path.as_ref().and_then(|it| std::path::absolute(it).ok());
        let discover =
            Self { labels: absolute(&self.labels), truth: absolute(&self.truth), ..self.clone() };
        let stored = Versioned { version: VERSION, contents: Stored { discover } };
        toml::to_string(&stored).map_err(Error::about("the settings cannot be stored"))
    }

    pub(crate) fn search(&self) -> Search<'static> {
        let search = Search::default().seed(self.seed);
        match &self.subclasses {
            Count::Auto => search,
            Count::Each(count) => search.count(*count),
            Count::PerClass(counts) => search.counts(counts),
        }
    }
}
