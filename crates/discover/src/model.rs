//! The `model.safetensors` of a search. It holds its encoder too, so it needs nothing else.

use std::fs;
use std::path::Path;

use gsmax_analysis::{Calibration, Layer, LayerParts};
use gsmax_core::Device;
use gsmax_report::FirstLayer;
use gsmax_train::tensor_file::{TensorFile, Tensors};
use gsmax_train::{Classifier, Error, MODEL_VERSION, Result, Weights, first_layer, folder};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::backbone::{self, Backbone};
use crate::encoder::Encoder;

pub(crate) struct Model {
    pub classes: Vec<String>,
    pub encoder: Encoder,
    pub layer: Layer,
}

#[derive(Serialize, Deserialize)]
struct Description {
    classes: Vec<String>,
    groups: Vec<usize>,
    discover: Search,
}

#[derive(Serialize, Deserialize)]
struct Search {
    source: Source,
    scale: f64,
    radial: f32,
    gain: f32,
    calibration: Calibration,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Source {
    Embeddings,
    Backbone(backbone::Description),
    /// The description of a training run's model.
    Network(Value),
}

impl Model {
    /// The file, and the encoder's first layer. A trained encoder's are in its run, at `training`.
    pub fn encode(&self, training: &Path) -> Result<(Vec<u8>, Option<FirstLayer>)> {
        let LayerParts { mean, scale, axes, radial, sizes, centres, gain, calibration } =
            self.layer.to_parts();
        let bytes;
        let (source, mut tensors, filters) = match &self.encoder {
            Encoder::Given => (Source::Embeddings, Tensors::default(), None),
            Encoder::Backbone(it) => {
                let tensors = it.weights.tensors(it.network.layout());
                (Source::Backbone(it.description.clone()), tensors, Some(it.first_layer()))
            }
            Encoder::Trained(_) => {
                let path = training.join(folder::MODEL);
                bytes = fs::read(&path).map_err(Error::at(&path))?;
                let file = TensorFile::decode(&path, &bytes, MODEL_VERSION)?;
                let filters = first_layer(&file)?;
                (Source::Network(file.description()?), file.into_tensors(), filters)
            }
        };
        let (width, neurons) = (mean.len(), self.layer.groups().width());
        tensors.add("discover.mean", &[width], &mean);
        tensors.add("discover.axes", &[axes.len() / width, width], &axes);
        tensors.add("discover.centres", &[neurons, centres.len() / neurons], &centres);
        let discover = Search { source, scale, radial, gain, calibration };
        let description = Description { classes: self.classes.clone(), groups: sizes, discover };
        Ok((tensors.encode(MODEL_VERSION, description), filters))
    }

    /// `None` if `file`, which lies at `path`, is a training run's.
    pub fn read(device: &Device, path: &Path, file: &TensorFile) -> Result<Option<Self>> {
        if file.description::<Value>()?.get("discover").is_none() {
            return Ok(None);
        }
        let Description { classes, groups: sizes, discover } = file.description()?;
        let Search { source, scale, radial, gain, calibration } = discover;
        let [mean, axes, centres] =
            ["mean", "axes", "centres"].map(|it| file.values(&format!("discover.{it}")));
        let parts = LayerParts {
            mean: mean?,
            scale,
            axes: axes?,
            radial,
            sizes,
            centres: centres?,
            gain,
            calibration,
        };
        let layer = Layer::from_parts(parts).map_err(|cause| Error::damaged(path, cause))?;
        let encoder = match source {
            Source::Embeddings => Encoder::Given,
            Source::Backbone(description) => {
                let weights = Weights::read(file, description.architecture.network()?.layout())?;
                Encoder::Backbone(Box::new(Backbone::new(device, description, weights)?))
            }
            Source::Network(description) => {
                let description =
                    serde_json::from_value(description).map_err(|it| Error::damaged(path, it))?;
                Encoder::Trained(Box::new(Classifier::read(device, file, description)?))
            }
        };
        Ok(Some(Self { classes, encoder, layer }))
    }
}
