//! Data set readers for gsmax: CIFAR-10, CIFAR-100, IDX files, Small ImageNet and a bundled sample
//! of Fashion-MNIST.
//!
//! Training code receives a [`Labelled`], which has images and one label for each. Fine labels
//! are a separate value beside it in a [`Split`], so a network cannot learn from them by accident.
//!
//! ```
//! let data = gsmax_data::Dataset::sample();
//! let train = &data.train.coarse;
//! assert_eq!(train.images().shape(), [28, 28, 1]);
//! assert_eq!(train.labels().names(), ["tops", "footwear", "rest"]);
//! assert_eq!(data.subclass_counts, Some(vec![4, 3, 3]));
//! ```

mod bounding_boxes;
mod cifar;
mod dataset;
mod download;
mod error;
mod fashion;
mod grouping;
mod idx;
mod imagenet;
mod images;
#[doc(hidden)]
pub mod input;
mod labels;
mod locate;
#[doc(hidden)]
pub mod remote;
mod watcher;

pub use dataset::{Dataset, Format, Labelled, Split};
pub use download::Archive;
pub use error::{Error, Result};
pub use grouping::Grouping;
pub use imagenet::Synsets;
pub use images::{ChannelStatistics, Images};
pub use labels::Labels;
pub use watcher::Watcher;

/// The most bytes that one data file may hold, unpacked: a data set is kept in memory.
const MAX_BYTES: u64 = 8 << 30;
