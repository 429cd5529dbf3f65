//! Tells an item from another that has the same id in other data.

use std::fs::File;
use std::io::Read;

use super::{Content, Items};
use crate::Values;

/// So much of a file is enough to know it by.
const START: u64 = 16 << 10;

impl Items {
    /// Whether the user has given an item its id. A row number or a path may well stand for
    /// something else tomorrow.
    pub fn has_own_id(&self, item: usize) -> bool {
        let is_file = matches!(self.content, Content::Pictures(_) | Content::TextFiles(_))
            && self.blobs.is_none();
        !is_file && self.ids.cell(item).parse() != Ok(self.row(item))
    }

    /// A checksum of an item's content, which is never 0. Embeddings must be [loaded](Self::loaded).
    pub fn mark(&self, item: usize) -> u32 {
        let mut start = Vec::new();
        let bytes = match &self.content {
            Content::Vectors { values, width } => {
                bytemuck::cast_slice(&values[item * width..][..*width])
            }
            Content::Texts(texts) => texts.cell(item).as_bytes(),
            Content::Pictures(_) if self.blobs.is_some() => {
                start = self.file(item).map(|it| it.1).unwrap_or_default();
                &start[..start.len().min(START as usize)]
            }
            Content::Pictures(files) | Content::TextFiles(files) => {
                // A file that has gone since it was read matches no other.
                File::open(&files[item]).and_then(|it| it.take(START).read_to_end(&mut start)).ok();
                &start
            }
            Content::Measurements(columns) => {
                for column in columns.iter() {
                    match column {
                        Values::Numbers(numbers) => {
                            start.extend((numbers[item] as f32).to_le_bytes())
                        }
                        Values::Categories(cells) => {
                            start.extend(cells.cell(item).bytes().chain([0]))
                        }
                    }
                }
                &start
            }
            Content::Stored(_) => &[],
        };
        crc32fast::hash(bytes).max(1)
    }

    /// The file of an item's picture, if it has one of its own.
    pub fn picture_file(&self, item: usize) -> Option<&std::path::Path> {
        let Content::Pictures(files) = self.shown() else { return None };
        self.blobs.as_ref().is_none_or(|it| !it.has(self.row(item))).then(|| &*files[item])
    }
}
