//! A search, as its report asks about it.

use gsmax_analysis::Layer;
use gsmax_data::input::decode;
use gsmax_data::{Images, Watcher};
use gsmax_report::Subject;
use gsmax_train::probing::Target;
use gsmax_train::{Error, Result};
use rayon::prelude::*;

use crate::encoder::{self, Encoder};
use crate::items::Item;
use crate::thumbnails::thumbnails;

pub(crate) struct Searched<'a> {
    pub encoder: &'a mut Encoder,
    pub layer: &'a Layer,
    pub items: &'a [&'a Item],
    pub features: &'a [f32],
    pub watcher: &'a dyn Watcher,
}

impl Searched<'_> {
    fn row(&self, item: usize) -> &[f32] {
        &self.features[item * self.layer.width()..][..self.layer.width()]
    }
}

/// Some of `all`, in this shape.
fn images(all: &[&Item], items: &[usize], shape: [usize; 3]) -> Result<Images> {
    let read =
        |&item: &usize| all[item].read().and_then(|(path, bytes)| decode(path, &bytes, shape));
    Ok(Images::new(shape, items.par_iter().map(read).collect::<Result<Vec<_>, _>>()?.concat())?)
}

impl Subject for Searched<'_> {
    type Error = Error;

    fn name(&self, item: usize) -> String {
        self.items[item].name.clone()
    }

    fn pictures(&mut self, items: &[usize]) -> Result<Option<Images>> {
        let items: Vec<_> = items.iter().map(|&item| self.items[item]).collect();
        self.image().map(|_| thumbnails(&items, self.watcher)).transpose()
    }

    fn layers(&mut self, items: &[usize]) -> Result<Vec<(String, Vec<f32>)>> {
        match self.encoder {
            Encoder::Trained(it) => {
                it.model.layers(images(self.items, items, it.description.image)?)
            }
            Encoder::Backbone(it) => {
                encoder::layers(it, items.iter().map(|&at| self.items[at].clone()).collect())
            }
            Encoder::Given => Ok(vec![(
                "embeddings".into(),
                items.iter().flat_map(|&at| self.row(at)).copied().collect(),
            )]),
        }
    }

    fn image(&self) -> Option<[usize; 3]> {
        match &self.encoder {
            Encoder::Given => None,
            Encoder::Backbone(it) => Some(it.image()),
            Encoder::Trained(it) => Some(it.description.image),
        }
    }

    fn gradients(&mut self, pairs: &[(usize, u32)]) -> Result<Vec<f32>> {
        let at_features =
            pairs.iter().map(|&(item, neuron)| self.layer.saliency(self.row(item), neuron));
        let seeds = at_features.collect::<Result<Vec<_>, _>>()?.concat();
        let items: Vec<_> = pairs.iter().map(|pair| pair.0).collect();
        match self.encoder {
            Encoder::Given => Ok(seeds),
            Encoder::Backbone(it) => {
                it.input_gradients(images(self.items, &items, it.image())?.pixels(), &seeds)
            }
            Encoder::Trained(it) => {
                let image = it.description.image;
                let inputs = it.model.inputs(images(self.items, &items, image)?)?;
                it.model.input_gradients(&inputs, image, Target::Features, &seeds)
            }
        }
    }
}
