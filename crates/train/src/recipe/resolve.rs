//! What a recipe's settings come to, given the data and the device.

use gsmax_core::{DType, Groups, Location};
use gsmax_data::{Dataset, Grouping};
use gsmax_nn::{Body, Description};

use super::limits::within;
use super::{Format, Head, HeadKind, Network, Precision, Recipe, Subclasses};
use crate::error::require;
use crate::{Error, Result};

const MAX_NEURONS: usize = 4096;

impl Recipe {
    /// Which data set it trains on.
    pub fn data_format(&self) -> Result<gsmax_data::Format> {
        Ok(match self.data.format {
            Format::Cifar10 => gsmax_data::Format::Cifar10,
            Format::Cifar100 => gsmax_data::Format::Cifar100,
            Format::FashionMnist => gsmax_data::Format::FashionMnist,
            Format::Idx => {
                let grouping = self.data.classes.as_ref().map(|classes| {
                    Grouping::new(classes.iter().map(|class| (&class.name, &class.labels)))
                });
                gsmax_data::Format::Idx(grouping.transpose().map_err(Error::about("data.classes"))?)
            }
            Format::Imagenet => {
                gsmax_data::Format::Imagenet(self.data.groups.clone().unwrap_or_default())
            }
        })
    }

    /// What a report calls the data.
    pub(crate) fn title(&self) -> String {
        let name = match self.data.format {
            Format::Cifar10 => "CIFAR-10",
            Format::Cifar100 => "CIFAR-100",
            Format::FashionMnist => "Fashion-MNIST",
            Format::Idx => "IDX images",
            Format::Imagenet => "Small ImageNet",
        };
        name.into()
    }

    /// The default recipe for this network and head.
    pub(crate) fn of(network: Network, head: Head) -> Self {
        Self { network, head, ..Self::default() }
    }

    /// The same recipe with nothing left to a default.
    pub(crate) fn resolved(&self, data: &Dataset, location: Location) -> Self {
        let mut recipe = self.clone();
        recipe.precision =
            if self.dtype(location) == DType::F32 { Precision::F32 } else { Precision::Bf16 };
        let counts = data.subclass_counts.clone().map(Subclasses::PerClass);
        recipe.subclasses = recipe.subclasses.or(counts);
        if let Ok(Body::Small(widths)) = self.network.body() {
            recipe.network.widths = Some(widths);
        }
        recipe.head.temperature = Some(self.head.temperature());
        recipe.head.normalise_logits = Some(self.head.normalises_logits());
        recipe
    }

    /// The type of the body's activations.
    pub(crate) fn dtype(&self, location: Location) -> DType {
        match (self.precision, location) {
            (Precision::F32, _) | (Precision::Auto, Location::Host) => DType::F32,
            (Precision::Bf16 | Precision::Auto, _) => DType::BF16,
        }
    }

    /// The neurons of each coarse class.
    pub(crate) fn groups(&self, classes: usize) -> Result<Groups> {
        let sizes = match &self.subclasses {
            Some(Subclasses::Each(size)) => vec![*size; classes],
            Some(Subclasses::PerClass(sizes)) => sizes.clone(),
            None => {
                return Err(Error::Recipe(
                    "this data set does not say how many sub-classes it has; \
                     give a count, as in --set subclasses=3"
                        .into(),
                ));
            }
        };
        require!(
            sizes.len() == classes,
            "subclasses has {} counts, but the data has {classes} classes",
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

    /// The network for images of this height, width and number of channels.
    pub(crate) fn network(&self, image: [usize; 3], outputs: usize) -> Result<gsmax_nn::Network> {
        let description = Description {
            image,
            body: self.network.body()?,
            hidden: self.network.hidden()?,
            dropout: self.network.dropout as f32,
            initial_weights: self.network.initial_weights,
            outputs,
            normalise_logits: self.head.normalises_logits(),
        };
        gsmax_nn::Network::new(&description).map_err(Error::about("network"))
    }
}
