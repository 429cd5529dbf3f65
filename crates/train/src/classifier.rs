//! A trained network, back from its model file.

use gsmax_core::{Device, Groups};
use gsmax_data::Images;
use serde::Deserialize;

use crate::feed::Feed;
use crate::head::Head;
use crate::model::{Evaluation, Model};
use crate::preprocessing::{Preprocessing, Standardisation};
use crate::recipe::Precision;
use crate::tensor_file::TensorFile;
use crate::weights::Weights;
use crate::{Recipe, Result, recipe};

/// A network that is ready for new images.
pub struct Classifier {
    /// The network on its device.
    pub model: Model,
    /// What the model file says about it.
    pub description: Description,
}

/// What a model file says about its network.
#[derive(Deserialize)]
pub struct Description {
    /// The height, width and channels of an image.
    pub image: [usize; 3],
    groups: Vec<usize>,
    standardisation: Standardisation,
    whitening: Option<recipe::Whitening>,
    flip_scored: bool,
    batch: Option<usize>,
    precision: Option<Precision>,
    network: recipe::Network,
    head: recipe::Head,
}

impl Classifier {
    /// Puts the network of `file` on `device`.
    pub fn read(device: &Device, file: &TensorFile, description: Description) -> Result<Self> {
        let Description { image, ref groups, ref standardisation, whitening, .. } = description;
        let mut recipe = Recipe::of(description.network.clone(), description.head);
        recipe.batch = description.batch.unwrap_or(recipe.batch);
        recipe.precision = description.precision.unwrap_or(recipe.precision);
        let groups = Groups::ragged(groups.iter().sum(), groups)?;
        let (network, dtype) =
            (recipe.network(image, groups.width())?, recipe.dtype(device.location()));
        let parameters = Weights::read(file, network.layout())?.to_parameters(
            device,
            network.layout(),
            dtype,
        )?;
        let model = Model {
            device: device.clone(),
            preprocessing: Preprocessing::read(file, whitening, standardisation.clone())?,
            network,
            head: Head::new(&recipe.head, groups)?,
            parameters,
            dtype,
            batch: recipe.batch,
        };
        Ok(Self { model, description })
    }

    /// What the network makes of one image or more, of its own shape.
    pub fn evaluate(&mut self, images: Images) -> Result<Evaluation> {
        let feed = Feed::unlabelled(&self.model.device, images, &self.model.preprocessing)?;
        Ok(self.model.evaluate(&feed, feed.len(), self.description.flip_scored)?)
    }

    /// The logits of an evaluation, with this network's groups.
    pub fn logits<'a>(&'a self, evaluation: &'a Evaluation) -> Result<gsmax_analysis::Logits<'a>> {
        Ok(evaluation.logits(&self.model.head)?)
    }
}
