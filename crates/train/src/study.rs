//! A trained network, as its report asks about it.

use std::path::Path;

use gsmax_analysis::{Placement, most_exciting_inputs};
use gsmax_data::{Images, Split};
use gsmax_report::{Report, Study, Subject};

use crate::folder::MODEL;
use crate::probing::Target;
use crate::report::model_id;
use crate::tensor_file::TensorFile;
use crate::{
    Agreement, Error, Journal, MODEL_VERSION, Metrics, Model, Recipe, Result, first_layer,
};

/// A model with the images that it scored.
pub(crate) struct Scored<'a> {
    pub(crate) model: &'a mut Model,
    pub(crate) split: &'a Split,
    pub(crate) recipe: &'a Recipe,
}

impl Subject for Scored<'_> {
    type Error = Error;

    fn name(&self, item: usize) -> String {
        item.to_string()
    }

    fn pictures(&mut self, items: &[usize]) -> Result<Option<Images>> {
        Ok(Some(self.split.coarse.images().select(items)))
    }

    fn layers(&mut self, items: &[usize]) -> Result<Vec<(String, Vec<f32>)>> {
        self.model.layers(self.split.coarse.images().select(items))
    }

    fn image(&self) -> Option<[usize; 3]> {
        Some(self.split.coarse.images().shape())
    }

    fn gradients(&mut self, pairs: &[(usize, u32)]) -> Result<Vec<f32>> {
        let (items, neurons): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        let (inputs, seeds) =
            (self.model.inputs(self.split.coarse.images().select(&items))?, self.one_hot(&neurons));
        self.model.input_gradients(
            &inputs,
            self.split.coarse.images().shape(),
            Target::Logits,
            &seeds,
        )
    }

    fn exciting_inputs(&mut self, neurons: &[u32]) -> Result<Option<Vec<f32>>> {
        let (image, seeds) = (self.split.coarse.images().shape(), self.one_hot(neurons));
        let gradients =
            |inputs: &_| self.model.input_gradients(inputs, image, Target::Logits, &seeds);
        most_exciting_inputs(image, neurons.len(), self.recipe.seed, gradients).map(Some)
    }
}

impl Scored<'_> {
    /// `weights` are the bytes of the model file.
    pub(crate) fn report(
        mut self,
        weights: &[u8],
        placements: &[Placement],
        metrics: &Metrics,
        journal: &Journal,
    ) -> Result<Report> {
        let Self { split, recipe, .. } = self;
        let fine = split
            .fine
            .iter()
            .flat_map(|it| it.ids().iter().map(|&id| Some(&*it.names()[id as usize])));
        let study = Study {
            title: recipe.title(),
            items: if recipe.data.hold_out > 0 { "held-out image" } else { "test image" },
            model: model_id(weights),
            labels: split.coarse.labels(),
            groups: &self.model.head.groups.clone(),
            placements,
            fine: fine.collect(),
            scores: metrics.scoring.agreement.map(Agreement::rows),
            stability: &[],
            doubts: Vec::new(),
            warnings: Vec::new(),
            epochs: journal.curves(),
            filters: first_layer(&TensorFile::decode(Path::new(MODEL), weights, MODEL_VERSION)?)?,
            seed: recipe.seed,
        };
        study.report(&mut self)
    }

    fn one_hot(&self, neurons: &[u32]) -> Vec<f32> {
        let all = 0..self.model.head.groups.width() as u32;
        neurons
            .iter()
            .flat_map(|&neuron| all.clone().map(move |it| f32::from(it == neuron)))
            .collect()
    }
}
