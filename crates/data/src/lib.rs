//! Reads a user's own items, and the public data sets that gsmax trains on.
//!
//! [`Items`] is a table of pictures, texts or embeddings with their labels, from a folder, a table
//! or a `.npy` file. A [`Dataset`] is CIFAR-10, CIFAR-100, IDX files, Small ImageNet or the bundled
//! sample of Fashion-MNIST.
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
mod column;
mod dataset;
mod decode;
mod download;
mod error;
mod fashion;
mod files;
mod format;
mod grouping;
mod guard;
mod idx;
mod imagenet;
mod images;
mod items;
mod labels;
mod locate;
mod npy;
mod npz;
mod numbering;
mod parquet;
mod remote;
mod spool;
mod table;
mod text;
mod text_file;
mod web;

pub use self::parquet::{
    StoredVectors, Typed, is_parquet_by_gsmax, rewrite_parquet, write_parquet,
};
pub use column::{Cells, Column};
pub use dataset::{Dataset, Labelled, Split};
pub use decode::{Levels, decode};
pub use download::Archive;
pub use error::{Error, Result};
pub use format::Format;
pub use grouping::Grouping;
pub use guard::{guarded, unguarded};
pub use imagenet::Synsets;
pub use images::{ChannelStatistics, Images};
pub use items::{Columns, Content, Items, Labelling};
pub use labels::Labels;
pub use npy::{is_written_by_gsmax, write_embeddings};
pub use numbering::Numbering;
pub use remote::Remote;
pub use spool::Spool;
pub use table::Role;
pub use text_file::read_text;
pub use web::Web;

/// The most items that an input or a table may hold.
pub const MAX_ITEMS: usize = 20_000_000;
/// The most bytes that one data file may hold, unpacked: a data set is kept in memory.
const MAX_BYTES: u64 = 8 << 30;
