//! The network that a training starts from.

use gsmax_autograd::Parameters;
use gsmax_core::{Device, Groups};
use gsmax_encode::{Classifier, ClassifierSettings, Preprocessing, PretrainedResnet};
use gsmax_nn::{Design, Head, Network};
use gsmax_observe::Observer;

use crate::data::Training;
use crate::step::Stream;
use crate::{Fault, Recipe, Result};

/// All that decides the first weights, but for the data.
pub(crate) struct Setup<'a> {
    pub(crate) recipe: &'a Recipe,
    pub(crate) device: &'a Device,
    /// Takes the place of the recipe's network.
    pub(crate) design: Option<Design<'a>>,
    /// What an earlier start of the run has fitted.
    pub(crate) preprocessing: Option<Preprocessing>,
    pub(crate) observer: &'a dyn Observer,
}

impl Setup<'_> {
    /// `groups` are the neurons of each coarse class.
    pub(crate) fn classifier(
        self,
        data: &Training,
        groups: Groups,
        batch: usize,
    ) -> Result<Classifier> {
        let Self { recipe, device, design, preprocessing, observer } = self;
        let (image, mut architecture) = (data.shape(), recipe.network.clone());
        let name = recipe.network.pretrained.as_deref().filter(|_| design.is_none());
        let pretrained =
            name.map(|name| PretrainedResnet::load(device, name, observer)).transpose()?;
        architecture.resnet = pretrained.as_ref().map(|it| it.shape).or(architecture.resnet);
        let (outputs, normalises) = (groups.width(), recipe.head.normalises_logits());
        let network = match design {
            Some(design) => {
                architecture = gsmax_nn::Architecture::own();
                Network::designed(design, image, outputs, normalises)?
            }
            None => {
                architecture.network(image, outputs, normalises).map_err(Fault::of("network"))?
            }
        };

        let values = network.initial_values(Stream::Weights.of(recipe.seed));
        let dtype = recipe.precision.dtype(device);
        let mut parameters = Parameters::new(device, network.layout(), &values, dtype)?;
        let fit = |images| {
            Preprocessing::fit(images, recipe.data.whitening).map_err(Fault::of("data.whitening"))
        };
        let preprocessing = match (pretrained, preprocessing, data) {
            (Some(pretrained), ..) => pretrained.start(device, image, &mut parameters)?,
            (_, Some(kept), _) => kept,
            (.., Training::Resident(data)) => fit(data.images())?,
            (.., Training::Spooled(data)) => fit(&data.sample()?)?,
        };
        let settings = ClassifierSettings {
            image,
            groups: groups.ranges().map(|range| range.len()).collect(),
            standardisation: preprocessing.standardisation.clone(),
            whitening: recipe.data.whitening,
            flip_scored: recipe.augment.flip_scored && recipe.augment.flip,
            batch,
            precision: recipe.precision,
            network: architecture,
            head: recipe.head,
        };
        let (device, head) = (device.clone(), Head::new(&recipe.head, groups)?);
        Ok(Classifier { settings, device, preprocessing, network, head, parameters })
    }
}
