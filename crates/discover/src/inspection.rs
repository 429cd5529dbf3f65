//! Answers a report's questions about a search.

use std::collections::HashSet;
use std::path::Path;

use gsmax_data::{Column, Columns, Content, Images, Items};
use gsmax_encode::{Batch, Encoder, Input, thumbnails};
use gsmax_observe::Observer;
use gsmax_report::{Gradients, Inspector};
use gsmax_search::Layer;

use crate::{Error, Result};

pub(crate) struct Inspection<'a> {
    pub items: &'a Items,
    pub marks: &'a [u32],
    /// The columns that the user has named.
    pub named: &'a Columns,
    /// The report knows the items by their places in this list, in which those with a label come first.
    pub listed: &'a [usize],
    pub features: &'a [f32],
    pub encoder: &'a mut Option<Box<dyn Encoder>>,
    pub layer: &'a Layer,
    pub observer: &'a dyn Observer,
}

impl Inspection<'_> {
    fn items_at(&self, places: impl IntoIterator<Item = usize>) -> Vec<usize> {
        places.into_iter().map(|place| self.listed[place]).collect()
    }

    fn row(&self, item: usize) -> &[f32] {
        &self.features[item * self.layer.width()..][..self.layer.width()]
    }
}

impl Inspector for Inspection<'_> {
    type Error = Error;

    fn name(&self, place: usize) -> String {
        self.items.ids().cell(self.listed[place]).into()
    }

    fn mark(&self, place: usize) -> u32 {
        self.marks[self.listed[place]]
    }

    fn file(&self, place: usize) -> Option<&Path> {
        self.items.picture_file(self.listed[place])
    }

    fn columns(&self, places: &[usize]) -> Vec<(String, Column)> {
        let items = self.items_at(places.to_vec());
        // The page shows these in their own right.
        let measured = self.items.features().iter().map(|it| &it.name);
        let shown: HashSet<_> =
            measured.chain(&self.named.truth).chain(&self.named.prediction).collect();
        self.items
            .further_columns(&[])
            .into_iter()
            .filter(|(name, _)| !shown.contains(name))
            .map(|(name, cells)| (name, cells.select(&items)))
            .collect()
    }

    fn excerpt(&self, place: usize, characters: usize) -> Option<String> {
        self.items.excerpt(self.listed[place], characters)
    }

    fn pictures(&mut self, places: &[usize], side: usize) -> Result<Option<Images>> {
        let (items, Content::Pictures(_)) = (self.items_at(places.to_vec()), self.items.shown())
        else {
            return Ok(None);
        };
        Ok(Some(thumbnails(self.items, &items, side, self.observer)?))
    }

    fn layers(&mut self, places: &[usize]) -> Result<Vec<(String, Vec<f32>)>> {
        let items = self.items_at(places.to_vec());
        let layers = self
            .encoder
            .as_mut()
            .map(|it| gsmax_encode::layers(&mut **it, self.items.select(&items)));
        // A file that has broken since it was encoded costs only an analysis, not the run.
        let name = match layers {
            None => "embeddings",
            Some(Err(gsmax_encode::Error::Changed | gsmax_encode::Error::Data(_))) => "features",
            Some(layers) => return Ok(layers?),
        };
        Ok(vec![(name.into(), items.iter().flat_map(|&it| self.row(it)).copied().collect())])
    }

    fn gradients(&mut self, pairs: &[(usize, u32)]) -> Result<Gradients> {
        let items = self.items_at(pairs.iter().map(|pair| pair.0));
        let slopes =
            items.iter().zip(pairs).map(|(&it, pair)| self.layer.saliency(self.row(it), pair.1));
        let seeds = slopes.collect::<Result<Vec<_>, _>>()?.concat();
        if let Some(encoder) = self.encoder
            && let Input::Pictures(shape) = encoder.input()
            && let Ok(pictures) = self.items.pictures(&items, shape)
            && let Some(values) = encoder.input_gradients(Batch::Pictures(&pictures), &seeds)?
        {
            return Ok(Gradients { values, image: Some(shape) });
        }
        Ok(Gradients { values: seeds, image: None })
    }
}
