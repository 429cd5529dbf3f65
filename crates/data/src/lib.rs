//! Reads a user's own items.
//!
//! [`Items`] holds pictures, texts, embeddings or measurements with their labels. A [`Reader`] makes
//! them from a folder, an array or a table, whose [`Columns`] it gives their roles.
//!
//! Training code receives a [`Labelled`], which has images and one label for each. Fine labels
//! are a separate value beside it in a [`Split`], so a network cannot learn from them by accident.

mod column;
mod columns;
mod decode;
mod error;
mod feature;
mod files;
mod guard;
mod images;
mod items;
mod labels;
mod measurements;
mod npy;
mod npz;
mod numbering;
mod parquet;
mod prose;
mod reader;
mod roles;
mod split;
mod spool;
mod table;
mod text;
mod text_file;
mod units;

pub use self::parquet::{
    StoredVectors, Typed, is_parquet_by_gsmax, rewrite_parquet, write_parquet,
};
pub use column::{Cells, Column};
pub use columns::Columns;
pub use decode::{Levels, decode, decode_as_stored};
pub use error::{Error, Result};
pub use feature::{Feature, Measure};
pub use files::is_litter;
pub use guard::{guarded, unguarded};
pub use images::{ChannelStatistics, Images};
pub use items::{Content, Items, Labelling};
pub use labels::Labels;
pub use measurements::Values;
pub use npy::{is_written_by_gsmax, write_embeddings};
pub use numbering::Numbering;
pub use prose::{Foreign, TextRules};
pub use reader::{Precedent, Reader, Wanted};
pub use split::{Labelled, Split};
pub use spool::Spool;
pub use table::Role;
pub use table::dates::written_date;
pub use table::numbers::is_void;
pub use table::plain_columns::read_columns;
pub use text::folded;
pub use text_file::read_text;
pub use units::numbers_rows;

/// The most items that an input or a table may hold.
pub const MAX_ITEMS: usize = 20_000_000;
