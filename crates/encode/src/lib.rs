//! Turns items into rows of features.
//!
//! An [`Encoder`] does that for one [`Batch`], and [`features()`] for all the items, with a cache.
//! [`pretrained`] gives an encoder from published weights, whose network is a module of `gsmax-nn`. A
//! [`Classifier`] is a network that gsmax has trained, and a [`Scaler`] encodes a table of measurements.
//!
//! ```
//! use gsmax_data::Items;
//! use gsmax_encode::{Batch, Encoder, Input, Result, features};
//!
//! /// Keeps the length of each vector.
//! struct Length;
//!
//! impl Encoder for Length {
//!     fn input(&self) -> Input {
//!         Input::Vectors(2)
//!     }
//!
//!     fn width(&self) -> usize {
//!         1
//!     }
//!
//!     fn encode(&mut self, batch: Batch) -> Result<Vec<f32>> {
//!         Ok(batch.vectors()?.chunks(2).map(|row| row[0].hypot(row[1])).collect())
//!     }
//! }
//!
//! let mut items = Items::from_vectors(vec![3.0, 4.0], 2)?;
//! assert_eq!(features(&mut Length, &mut items, &())?, [5.0]);
//! # Ok::<(), gsmax_encode::Error>(())
//! ```

mod batches;
mod cache;
mod catalogue;
mod classifier;
mod colours;
mod config;
mod encoder;
mod error;
mod export;
mod families;
mod features;
mod forecast;
mod input_layer;
mod joined;
mod precision;
mod request;
mod resnet;
mod scaler;
mod source;
mod text;
mod throughput;
mod thumbnails;
mod transformer;
mod vit;

pub use batches::for_each_batch;
pub use cache::{Cache, Key};
pub use catalogue::full_name;
pub use classifier::{
    Classifier, ClassifierSettings, Drawn, Evaluation, Feed, Preprocessing, Standardisation,
    WhiteningSettings,
};
pub use encoder::{Batch, Encoder, Input, Signature, StoredEncoder, Tapped, Tunable};
pub use error::{Error, Result};
pub use export::Export;
pub use families::{is_transformer, pretrained, pretrained_for_texts, restore};
pub use features::{features, layers, name_layers};
pub use forecast::Forecast;
pub use precision::Precision;
pub use resnet::PretrainedResnet;
pub use scaler::Scaler;
pub use text::StoredTokeniser;
pub use throughput::{TIMED_NETWORKS, Throughput, throughput};
pub use thumbnails::thumbnails;
