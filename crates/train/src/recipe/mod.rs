//! Every setting of a run. `docs/training.md` describes them for users.

mod built_in;
mod compare;
mod limits;
mod load;
mod overrides;
mod resolve;
mod stored;
#[cfg(test)]
mod tests;

use gsmax_datasets::Synsets;
use gsmax_encode::{Precision, WhiteningSettings};
use gsmax_nn::{Architecture, HeadSettings};
use serde::{Deserialize, Serialize};

pub use built_in::built_in_recipes;
pub use overrides::Override;
pub(crate) use resolve::MAX_NEURONS;

/// The version of the recipe format.
const VERSION: u32 = 1;

/// The settings of a run, each within its range. Those that are `None` depend on the head, the
/// data or the device, and are filled in when the run starts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    version: u32,
    /// The built-in recipe that it came from.
    based_on: Option<String>,
    #[serde(skip)]
    changes: Changes,
    pub(crate) seed: u64,
    pub(crate) epochs: usize,
    pub(crate) batch: usize,
    pub(crate) precision: Precision,
    pub(crate) subclasses: Option<Subclasses>,
    pub(crate) data: Data,
    pub(crate) augment: Augment,
    pub(crate) network: Architecture,
    pub(crate) head: HeadSettings,
    pub(crate) search: Option<Searches>,
    pub(crate) optimiser: Optimiser,
    pub(crate) schedule: Schedule,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            version: VERSION,
            based_on: None,
            changes: Changes(None),
            seed: 0,
            epochs: 10,
            batch: 128,
            precision: Precision::Auto,
            subclasses: None,
            data: Data::default(),
            augment: Augment::default(),
            network: Architecture::default(),
            head: HeadSettings::default(),
            search: None,
            optimiser: Optimiser::default(),
            schedule: Schedule::OneCycle(OneCycle::default()),
        }
    }
}

/// What has been changed, in a recipe that was loaded by a built-in name. It is no setting itself.
#[derive(Debug, Clone, Default)]
struct Changes(Option<Vec<Override>>);

impl PartialEq for Changes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// When the head starts afresh from a search of the network's features.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Searches {
    /// Fractions of the run.
    pub(crate) at: Vec<f64>,
    /// How many of an item's neighbours give way to the sub-class that the search found for it.
    pub(crate) anchors: usize,
}

impl Searches {
    /// The epochs, from 1, that begin with one.
    pub(crate) fn epochs(&self, epochs: usize) -> Vec<usize> {
        self.at.iter().map(|at| ((at * epochs as f64).round() as usize + 1).min(epochs)).collect()
    }
}

/// How many neurons the coarse classes have.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a count, or a list with a count for each class")]
pub(crate) enum Subclasses {
    Each(usize),
    PerClass(Vec<usize>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Data {
    pub(crate) format: Format,
    pub(crate) limit: Option<usize>,
    pub(crate) hold_out: usize,
    /// Of a user's own pictures, if `hold_out` is 0.
    pub(crate) hold_out_share: Option<f64>,
    pub(crate) classes: Option<Vec<Class>>,
    /// A file's path becomes its contents as the recipe is read.
    pub(crate) groups: Option<Synsets>,
    pub(crate) whitening: Option<WhiteningSettings>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Format {
    Cifar10,
    #[default]
    Cifar100,
    FashionMnist,
    Idx,
    Imagenet,
    Images,
}

/// A coarse class made of some of an IDX file's labels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Class {
    pub(crate) name: String,
    pub(crate) labels: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Augment {
    pub(crate) shift: usize,
    pub(crate) border: Border,
    pub(crate) flip: bool,
    /// Scoring takes the mean over each image and its mirror image.
    pub(crate) flip_scored: bool,
    /// The least share of a picture that a random resized crop keeps.
    pub(crate) crop: f64,
    /// The most degrees by which it is turned.
    pub(crate) turn: f64,
    /// How far its brightness, contrast and saturation may change.
    pub(crate) jitter: f64,
    /// The fraction of the run after which those three stop.
    pub(crate) warp_until: f64,
}

impl Default for Augment {
    fn default() -> Self {
        Self {
            shift: 4,
            border: Border::Reflect,
            flip: true,
            flip_scored: false,
            crop: 1.0,
            turn: 0.0,
            jitter: 0.0,
            warp_until: 1.0,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Border {
    Black,
    Reflect,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Optimiser {
    pub(crate) rate: f64,
    pub(crate) momentum: f64,
    pub(crate) nesterov: bool,
    pub(crate) weight_decay: f64,
}

impl Default for Optimiser {
    fn default() -> Self {
        Self { rate: 0.1, momentum: 0.9, nesterov: true, weight_decay: 5e-4 }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Schedule {
    OneCycle(OneCycle),
    Steps(Steps),
    // The braces make serde refuse stray keys.
    Constant {},
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct OneCycle {
    pub(crate) warm_up: f64,
}

impl Default for OneCycle {
    fn default() -> Self {
        Self { warm_up: 0.15 }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Steps {
    /// Fractions of the run, so that they hold for any number of epochs.
    pub(crate) at: Vec<f64>,
    pub(crate) factor: f64,
}

impl Default for Steps {
    fn default() -> Self {
        Self { at: vec![0.3, 0.6, 0.8], factor: 0.2 }
    }
}
