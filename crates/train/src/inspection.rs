//! Answers a report's questions about a trained network.

use gsmax_analysis::most_exciting_inputs;
use gsmax_core::{Error, Result};
use gsmax_data::Images;
use gsmax_encode::{Classifier, Target, name_layers};
use gsmax_report::{Gradients, Inspector};

/// To make larger pictures would take about as long as training on them.
const MAX_EXCITED_SIDE: usize = 96;

pub(crate) struct Inspection<'a> {
    pub(crate) classifier: &'a mut Classifier,
    /// Those that it was scored on.
    pub(crate) images: &'a Images,
    pub(crate) seed: u64,
}

impl Inspector for Inspection<'_> {
    type Error = Error;

    fn name(&self, item: usize) -> String {
        item.to_string()
    }

    fn mark(&self, item: usize) -> u32 {
        crc32fast::hash(self.images.image(item)).max(1)
    }

    fn pictures(&mut self, items: &[usize], _: usize) -> Result<Option<Images>> {
        Ok(Some(self.images.select(items)))
    }

    fn layers(&mut self, items: &[usize]) -> Result<Vec<(String, Vec<f32>)>> {
        self.classifier.layer_means(&self.images.select(items)).map(name_layers)
    }

    fn gradients(&mut self, pairs: &[(usize, u32)]) -> Result<Gradients> {
        let (items, neurons): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        let (inputs, seeds) =
            (self.classifier.inputs(&self.images.select(&items))?, self.one_hot(&neurons));
        let values = self.classifier.gradients(&inputs, Target::Logits, &seeds)?;
        Ok(Gradients { values, image: Some(self.images.shape()) })
    }

    fn exciting_inputs(&mut self, neurons: &[u32]) -> Result<Option<Vec<f32>>> {
        if self.images.shape()[0] > MAX_EXCITED_SIDE {
            return Ok(None);
        }
        let seeds = self.one_hot(neurons);
        let gradients = |inputs: &_| self.classifier.gradients(inputs, Target::Logits, &seeds);
        most_exciting_inputs(self.images.shape(), neurons.len(), self.seed, gradients).map(Some)
    }
}

impl Inspection<'_> {
    fn one_hot(&self, neurons: &[u32]) -> Vec<f32> {
        let all = 0..self.classifier.head.groups.width() as u32;
        neurons
            .iter()
            .flat_map(|&neuron| all.clone().map(move |it| f32::from(it == neuron)))
            .collect()
    }
}
