//! What a recipe's settings come to, given the data and the device.

use gsmax_core::{DType, Device, Groups};
use gsmax_datasets::Grouping;
use gsmax_encode::Precision;
use gsmax_nn::{Body, HeadKind};

use super::limits::within;
use super::{Format, Recipe, Subclasses};
use crate::error::require;
use crate::{Data, Fault, Result};

pub(crate) const MAX_NEURONS: usize = 4096;

impl Recipe {
    /// Which data set it trains on.
    pub fn data_format(&self) -> Result<gsmax_datasets::Format> {
        Ok(match self.data.format {
            Format::Cifar10 => gsmax_datasets::Format::Cifar10,
            Format::Cifar100 => gsmax_datasets::Format::Cifar100,
            Format::FashionMnist => gsmax_datasets::Format::FashionMnist,
            Format::Idx => {
                let grouping = self.data.classes.as_ref().map(|classes| {
                    Grouping::new(classes.iter().map(|class| (&class.name, &class.labels)))
                });
                gsmax_datasets::Format::Idx(
                    grouping.transpose().map_err(Fault::of("data.classes"))?,
                )
            }
            Format::Images => {
                return Err(Fault::of("data.format")(
                    "images are no data set; they go through a search",
                )
                .into());
            }
            Format::Imagenet => {
                gsmax_datasets::Format::Imagenet(self.data.groups.clone().unwrap_or_default())
            }
        })
    }

    /// Whether it is for a user's own pictures, and not for a data set.
    pub fn is_for_own_images(&self) -> bool {
        self.data.format == Format::Images
    }

    /// Its passes over the items.
    pub fn epochs(&self) -> usize {
        self.epochs
    }

    /// The pretrained network that it starts from.
    pub fn pretrained(&self) -> Option<&str> {
        self.network.pretrained.as_deref()
    }

    /// Whether it says how many sub-classes there are.
    pub fn has_subclasses(&self) -> bool {
        self.subclasses.is_some()
    }

    /// Its seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The most items that it trains on.
    pub fn limit(&self) -> Option<usize> {
        self.data.limit
    }

    /// How many of so many items it keeps from training, unless it trains on all.
    pub fn held_out(&self, items: usize) -> Option<usize> {
        let share = self.data.hold_out_share.filter(|&share| share > 0.0);
        let count = Some(self.data.hold_out).filter(|&count| count > 0);
        count.or(share.map(|share| (share * items as f64) as usize))
    }

    /// What a report calls the data.
    pub(crate) fn title(&self) -> String {
        let name = match self.data.format {
            Format::Cifar10 => "CIFAR-10",
            Format::Cifar100 => "CIFAR-100",
            Format::FashionMnist => "Fashion-MNIST",
            Format::Idx => "IDX images",
            Format::Imagenet => "Small ImageNet",
            Format::Images => "Training",
        };
        name.into()
    }

    /// The same recipe with nothing left to a default.
    pub(crate) fn resolved(&self, data: &Data, device: &Device) -> Self {
        let mut recipe = self.clone();
        recipe.precision = if self.precision.dtype(device) == DType::F32 {
            Precision::F32
        } else {
            Precision::Bf16
        };
        if let Data::Set(set) = data {
            let counts = set.subclass_counts.clone().map(Subclasses::PerClass);
            recipe.subclasses = recipe.subclasses.or(counts);
        }
        if let Ok(Body::Small(widths)) = self.network.body() {
            recipe.network.widths = Some(widths);
        }
        recipe.head.temperature = Some(self.head.temperature());
        recipe.head.normalise_logits = Some(self.head.normalises_logits());
        recipe
    }

    /// The neurons of each coarse class.
    pub(crate) fn groups(&self, classes: usize) -> Result<Groups> {
        let sizes = match &self.subclasses {
            Some(Subclasses::Each(size)) => vec![*size; classes],
            Some(Subclasses::PerClass(sizes)) => sizes.clone(),
            None => return Err(Fault::NoSubclasses.into()),
        };
        require!(
            sizes.len() == classes,
            "subclasses",
            "it has {} counts, but the data has {classes} classes",
            sizes.len()
        );
        for &size in &sizes {
            within("a count in subclasses", size, 1..=MAX_NEURONS)?;
        }
        let neurons = sizes.iter().sum();
        within("the sum of subclasses over all classes", neurons, 1..=MAX_NEURONS)?;
        Ok(Groups::ragged(neurons, &sizes)?)
    }

    pub(crate) fn is_supervised(&self) -> bool {
        self.head.kind == HeadKind::Supervised
    }
}
