//! The networks that gsmax trains itself, from pixels to logits.

mod as_encoder;
mod feed;
mod network;
mod preprocessing;
mod probing;
mod settings;

pub(crate) use as_encoder::{FAMILY, restore};
pub use feed::{Drawn, Feed};
pub use network::{Classifier, Evaluation};
pub use preprocessing::{Preprocessing, Standardisation, WhiteningSettings};
pub use settings::ClassifierSettings;
