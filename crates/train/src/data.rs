//! What a network is trained and scored on.

use std::sync::Arc;

use gsmax_data::{Images, Labelled, Labels, Split, Spool};
use gsmax_datasets::Dataset;

use crate::Result;

/// Pictures are read in parts of about so many bytes.
const PART_BYTES: usize = 16 << 20;
/// The preprocessing of spooled pictures is fitted on about so many bytes of them.
const SAMPLE_BYTES: usize = 32 << 20;

/// What a network is trained and scored on. A [`Dataset`] converts to it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Data {
    /// A data set that goes to the device whole.
    Set(Dataset),
    /// Pictures that stay on disk, and are read a batch at a time.
    Spooled {
        /// Those to train on.
        training: Spooled,
        /// Those to score on.
        scored: Split,
        /// What the latter are: `validation`, `test`, `held-out` or `training`.
        split: &'static str,
    },
}

/// Some of the pictures in a [`Spool`], with a label for each.
#[derive(Debug, Clone)]
pub struct Spooled {
    /// All the pictures.
    pub spool: Arc<Spool>,
    /// The ones that are meant.
    pub items: Vec<usize>,
    /// Their classes.
    pub labels: Labels,
}

impl From<Dataset> for Data {
    fn from(set: Dataset) -> Self {
        Self::Set(set)
    }
}

impl Spooled {
    /// The pictures in order, a few whole batches at a time.
    pub fn parts(&self, batch: usize) -> impl Iterator<Item = Result<Images>> {
        let batches = PART_BYTES / (batch * self.spool.shape().iter().product::<usize>());
        self.items.chunks(batches.max(1) * batch).map(|items| Ok(self.spool.select(items)?))
    }

    pub(crate) fn sample(&self) -> Result<Images> {
        let bytes = self.items.len() * self.spool.shape().iter().product::<usize>();
        let items: Vec<_> =
            self.items.iter().copied().step_by(bytes.div_ceil(SAMPLE_BYTES)).collect();
        Ok(self.spool.select(&items)?)
    }
}

/// All that training sees: images with one label each.
pub(crate) enum Training {
    Resident(Labelled),
    Spooled(Spooled),
}

impl Training {
    pub(crate) fn labels(&self) -> &Labels {
        match self {
            Self::Resident(data) => data.labels(),
            Self::Spooled(data) => &data.labels,
        }
    }

    pub(crate) fn shape(&self) -> [usize; 3] {
        match self {
            Self::Resident(data) => data.images().shape(),
            Self::Spooled(data) => data.spool.shape(),
        }
    }

    /// As [`fingerprint`], wherever the images are.
    pub(crate) fn fingerprint(&self) -> Result<u32> {
        let data = match self {
            Self::Resident(data) => return Ok(fingerprint(data)),
            Self::Spooled(data) => data,
        };
        let mut crc = crc32fast::Hasher::new();
        for part in data.parts(1) {
            crc.update(part?.pixels());
        }
        crc.update(bytemuck::cast_slice(data.labels.ids()));
        Ok(crc.finalize())
    }
}

/// A checksum of some images and their labels.
pub(crate) fn fingerprint(data: &Labelled) -> u32 {
    let mut crc = crc32fast::Hasher::new();
    crc.update(data.images().pixels());
    crc.update(bytemuck::cast_slice(data.labels().ids()));
    crc.finalize()
}
