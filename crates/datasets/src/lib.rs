//! The public data sets that gsmax trains on.
//!
//! A [`Dataset`] is CIFAR-10, CIFAR-100, IDX files, Small ImageNet or the bundled sample of
//! Fashion-MNIST. Its [`Format`] says which, and an [`Archive`] downloads it.
//!
//! ```
//! let data = gsmax_datasets::Dataset::sample();
//! let train = &data.train.coarse;
//! assert_eq!(train.images().shape(), [28, 28, 1]);
//! assert_eq!(train.labels().names(), ["tops", "footwear", "rest"]);
//! assert_eq!(data.subclass_counts, Some(vec![4, 3, 3]));
//! ```

mod bounding_boxes;
mod cifar;
mod dataset;
mod download;
mod fashion;
mod files;
mod format;
mod grouping;
mod idx;
mod imagenet;
mod locate;

pub use dataset::Dataset;
pub use download::Archive;
pub use format::Format;
pub use grouping::Grouping;
pub use imagenet::Synsets;

/// The most bytes that one data file may hold, unpacked: a data set is kept in memory.
const MAX_BYTES: u64 = 8 << 30;
