//! Pictures to train or score on, and the part of them that training may see.

use crate::{Error, Images, Labels, Result};

/// Images with one label each: all that training code receives.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labelled {
    images: Images,
    labels: Labels,
}

impl Labelled {
    /// Pairs each image with a label.
    pub fn new(images: Images, labels: Labels) -> Result<Self> {
        if images.len() != labels.ids().len() {
            let (images, labels) = (images.len(), labels.ids().len());
            return Err(Error::Invalid(format!("there are {images} images but {labels} labels")));
        }
        Ok(Self { images, labels })
    }

    /// The same images under other labels: how a supervised run is given the fine ones.
    pub fn relabel(self, labels: Labels) -> Result<Self> {
        Self::new(self.images, labels)
    }

    /// The images.
    pub fn images(&self) -> &Images {
        &self.images
    }

    /// A label for each image.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.images.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.images.is_empty()
    }
}

/// The training or the test items of a data set.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    /// The images with their coarse labels.
    pub coarse: Labelled,
    /// The same items' fine labels, for scoring, where the data set has them.
    pub fine: Option<Labels>,
}

impl Split {
    /// Keeps the first `count` items, or all if there are fewer.
    pub fn truncate(&mut self, count: usize) {
        self.coarse.images.truncate(count);
        self.coarse.labels.truncate(count);
        if let Some(fine) = &mut self.fine {
            fine.truncate(count);
        }
    }

    /// Takes the last `count` items away, as a split to evaluate on. Neither part may be empty.
    pub fn hold_out(&mut self, count: usize) -> Result<Self> {
        let items = self.coarse.len();
        if !(1..items).contains(&count) {
            return Err(Error::Invalid(format!(
                "cannot hold out {count} of {items} items: both parts need at least one"
            )));
        }
        let first = items - count;
        let Labelled { images, labels } = &mut self.coarse;
        Ok(Self {
            coarse: Labelled { images: images.split_off(first), labels: labels.split_off(first) },
            fine: self.fine.as_mut().map(|fine| fine.split_off(first)),
        })
    }
}
