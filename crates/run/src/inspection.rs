//! Answers a report's questions about a model, however that was made.

use std::path::Path;

use gsmax_data::{Column, Images};
use gsmax_encode::{Batch, Encoder, Error, Input, Result};
use gsmax_report::{Gradients, Inspector};

use crate::GsmaxLayer;

/// The items of a report: a user's own, or those of a data set. Each is known by its place in the report.
pub trait Subjects {
    /// As [`Inspector::name`].
    fn name(&self, place: usize) -> String;

    /// As [`Inspector::checksum`].
    fn checksum(&self, place: usize) -> u32;

    /// As [`Inspector::file`].
    fn file(&self, _place: usize) -> Option<&Path> {
        None
    }

    /// As [`Inspector::columns`].
    fn columns(&self, _places: &[usize]) -> Vec<(String, Column)> {
        Vec::new()
    }

    /// As [`Inspector::excerpt`].
    fn excerpt(&self, _place: usize, _characters: usize) -> Option<String> {
        None
    }

    /// As [`Inspector::pictures`].
    fn thumbnails(&self, places: &[usize], side: usize) -> Result<Option<Images>>;

    /// Some items as an encoder takes them, if they are pictures that can still be read.
    fn pictures(&self, places: &[usize], shape: [usize; 3]) -> Option<Images>;

    /// What the encoder's layers make of some items.
    fn layers(
        &self,
        encoder: &mut dyn Encoder,
        places: &[usize],
    ) -> Result<Vec<(String, Vec<f32>)>>;

    /// An item's row of features.
    fn features(&self, place: usize) -> &[f32];
}

/// A model, and the items that a report shows.
pub struct Inspection<'a> {
    /// The items.
    pub subjects: &'a dyn Subjects,
    /// What made their features, unless those are the user's own embeddings.
    pub encoder: Option<&'a mut (dyn Encoder + 'static)>,
    /// What places them.
    pub layer: GsmaxLayer,
    /// For the noise from which exciting inputs start.
    pub seed: u64,
}

impl Inspection<'_> {
    fn features(&self, places: &[usize]) -> Vec<f32> {
        places.iter().flat_map(|&place| self.subjects.features(place)).copied().collect()
    }
}

impl Inspector for Inspection<'_> {
    type Error = Error;

    fn name(&self, place: usize) -> String {
        self.subjects.name(place)
    }

    fn checksum(&self, place: usize) -> u32 {
        self.subjects.checksum(place)
    }

    fn file(&self, place: usize) -> Option<&Path> {
        self.subjects.file(place)
    }

    fn columns(&self, places: &[usize]) -> Vec<(String, Column)> {
        self.subjects.columns(places)
    }

    fn excerpt(&self, place: usize, characters: usize) -> Option<String> {
        self.subjects.excerpt(place, characters)
    }

    fn pictures(&mut self, places: &[usize], side: usize) -> Result<Option<Images>> {
        self.subjects.thumbnails(places, side)
    }

    fn layers(&mut self, places: &[usize]) -> Result<Vec<(String, Vec<f32>)>> {
        // A file that has broken since it was encoded costs only an analysis, not the run.
        let name = match self.encoder.as_mut().map(|encoder| self.subjects.layers(*encoder, places))
        {
            None => "embeddings",
            Some(Err(Error::Changed | Error::Data(_))) => "features",
            Some(layers) => return layers,
        };
        Ok(vec![(name.into(), self.features(places))])
    }

    fn gradients(&mut self, pairs: &[(usize, u32)]) -> Result<Gradients> {
        let (places, neurons): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        let seeds = self.layer.slopes(&self.features(&places), &neurons)?;
        if let Some(encoder) = &mut self.encoder
            && let Input::Pictures(shape) = encoder.input()
            && let Some(pictures) = self.subjects.pictures(&places, shape)
            && let Some(values) = encoder.input_gradients(Batch::Pictures(&pictures), &seeds)?
        {
            return Ok(Gradients { values, image: Some(shape) });
        }
        Ok(Gradients { values: seeds, image: None })
    }

    fn exciting_inputs(&mut self, neurons: &[u32]) -> Result<Option<Vec<f32>>> {
        // Only a linear neuron wants the same direction of the features wherever they are.
        let Some(encoder) = self.encoder.as_mut().filter(|_| self.layer.is_linear()) else {
            return Ok(None);
        };
        let anywhere = vec![0.0; neurons.len() * self.layer.width()];
        encoder.exciting_inputs(&self.layer.slopes(&anywhere, neurons)?, self.seed)
    }
}
