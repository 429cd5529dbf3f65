//! What a run has learnt: an encoder, and a GSMax layer on its features.

use gsmax_analysis::{Calibration, Halves};
use gsmax_data::{Columns, Content, Feature, Items, Levels, Precedent, Reader, TextRules, Wanted};
use gsmax_edits::{Layout, Tree};
use gsmax_encode::{Classifier, ClassifierSettings, Encoder, StoredEncoder};
use gsmax_nn::{HeadSettings, Tensors};
use gsmax_search::{Layer, LayerParts, Screen, Subclasses};
use serde::{Deserialize, Serialize};

const MEAN: &str = "discover.mean";
const AXES: &str = "discover.axes";
const CENTRES: &str = "discover.centres";
const HALVES: &str = "discover.halves";

/// The contents of `model.safetensors`, for every kind of run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    /// The names of the coarse classes.
    pub classes: Vec<String>,
    /// How pictures of more than eight bits became bytes, if it was made from any.
    #[serde(default)]
    pub levels: Levels,
    /// The columns of the table that it was made from, which a new table may have too.
    #[serde(default, skip_serializing_if = "Columns::is_empty")]
    pub columns: Columns,
    /// The columns of its embeddings or measurements, if those had names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<Feature>,
    /// What it leaves out of texts.
    #[serde(default)]
    pub texts: TextRules,
    /// Whether a column must have a name like `id` to be the id. Its edits may name items by their rows.
    #[serde(default)]
    pub needs_named_ids: bool,
    /// Each neuron's number in the results, unless that is its place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<u32>,
    /// What makes the features, unless they are the user's own embeddings.
    pub encoder: Option<StoredEncoder>,
    /// The neurons of each class.
    pub(crate) groups: Vec<usize>,
    /// How the GSMax layer gets its logits from the features.
    pub(crate) layer: Neurons,
    /// From log-odds to a ground probability. A run of version 1 that was cut off has none.
    pub calibration: Option<Calibration>,
    /// How its neurons nest.
    #[serde(default)]
    pub tree: Tree,
    /// What it keeps of its [novelty](Self::novelty), beside the tensors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) novelty: Option<StoredNovelty>,
    /// The class and the edge of each slice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) slices: Option<Vec<(u32, f32)>>,
    /// What a recipe trained it on. A run of version 1 does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Fingerprints>,
    /// The weights of its encoder and of its layer.
    #[serde(skip)]
    pub tensors: Tensors,
}

/// The two formulas that a GSMax layer's logits may have.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "formula", rename_all = "lowercase")]
pub(crate) enum Neurons {
    /// The last layer of a network that a recipe has trained.
    Linear { head: HeadSettings },
    /// Distances from the centres that a search has found.
    Centres { screen: Screen, offsets: Vec<f32>, scale: f64, radial: f32, gain: f32 },
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct StoredNovelty {
    pub scale: f32,
    pub bar: f32,
}

/// Checksums of a run's images and labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprints {
    /// Of the items that it trained on.
    pub training: u32,
    /// Of those that it was scored and calibrated on.
    pub scored: u32,
}

impl Model {
    /// The model of a network alone, whose classes have no names.
    pub fn of_network(classifier: &Classifier) -> gsmax_core::Result<Self> {
        let ClassifierSettings { groups, head, .. } = &classifier.settings;
        Ok(Self {
            classes: (0..groups.len()).map(|class| class.to_string()).collect(),
            levels: Levels::default(),
            columns: Columns::default(),
            features: Vec::new(),
            texts: TextRules::default(),
            needs_named_ids: false,
            numbers: Vec::new(),
            encoder: Some(classifier.settings.stored()),
            groups: groups.clone(),
            layer: Neurons::Linear { head: *head },
            calibration: None,
            tree: Tree::default(),
            novelty: None,
            slices: None,
            data: None,
            tensors: classifier.tensors()?,
        })
    }

    /// The model of a training run.
    pub fn trained(
        classes: &[String],
        classifier: &Classifier,
        calibration: Calibration,
        data: Fingerprints,
    ) -> gsmax_core::Result<Self> {
        let model = Self::of_network(classifier)?;
        Ok(Self {
            classes: classes.to_vec(),
            calibration: Some(calibration),
            data: Some(data),
            ..model
        })
    }

    /// The model of a search through these items. The columns of any `earlier` run serve for the roles
    /// that they lack.
    pub fn searched(
        classes: &[String],
        items: &Items,
        earlier: &Columns,
        encoder: Option<&dyn Encoder>,
        Subclasses { layer, numbers, .. }: &Subclasses,
    ) -> gsmax_encode::Result<Self> {
        let (encoder, tensors) = encoder.map_or(Ok(None), Encoder::store)?.unzip();
        let LayerParts {
            screen,
            mean,
            scale,
            axes,
            radial,
            sizes,
            centres,
            offsets,
            gain,
            calibration,
            halves,
        } = layer.to_parts();
        let (width, neurons, mut tensors) =
            (mean.len(), layer.groups().width(), tensors.unwrap_or_default());
        tensors.add(MEAN, &[width], &mean);
        tensors.add(AXES, &[axes.len() / width, width], &axes);
        tensors.add(CENTRES, &[neurons, centres.len() / neurons], &centres);
        tensors.add(HALVES, &[halves.len()], &halves);
        let mut columns = items.roles().clone();
        columns.label = columns.label.or(earlier.label.clone());
        columns.embedding = columns.embedding.or(earlier.embedding.clone());
        // An encoder of the caller's own is not kept, and the model then takes what that gave.
        let is_taken = encoder.is_some() || items.content().width() == Some(width);
        let are_measurements = matches!(items.content(), Content::Measurements(_));
        let has_features = is_taken && (are_measurements || Feature::are_named(items.features()));
        Ok(Self {
            classes: classes.to_vec(),
            levels: items.levels(),
            columns,
            features: if has_features { items.features().into() } else { Vec::new() },
            texts: items.text_rules().clone(),
            needs_named_ids: items.needs_named_ids(),
            numbers: if numbers.iter().copied().eq(0..neurons as u32) {
                Vec::new()
            } else {
                numbers.clone()
            },
            encoder,
            groups: sizes,
            layer: Neurons::Centres { screen, offsets, scale, radial, gain },
            calibration: Some(calibration),
            tree: Tree::default(),
            novelty: None,
            slices: None,
            data: None,
            tensors,
        })
    }

    /// Reads new items as this model's were read, but for the `columns` that the user names.
    pub fn reader(&self, columns: Columns) -> Reader {
        let precedent = Precedent {
            columns: self.columns.clone(),
            classes: self.classes.clone(),
            needs_named_ids: self.needs_named_ids,
        };
        Reader { columns, wanted: self.wanted(), precedent: Some(precedent), ..Reader::default() }
    }

    /// The same items as this model takes them, if they are of its kind.
    pub fn prepare(&self, items: Items) -> gsmax_data::Result<Items> {
        let mut items = items.arranged(&self.wanted())?;
        items.use_levels(self.levels);
        items.use_text_rules(self.texts.clone());
        Ok(items)
    }

    fn wanted(&self) -> Wanted {
        match (&self.encoder, &self.features[..]) {
            (None, []) => Wanted::Embeddings(Feature::unnamed(
                self.tensors.shape(MEAN).map_or(0, |it| it.iter().product()),
            )),
            (None, named) => Wanted::Embeddings(named.into()),
            (_, []) => Wanted::TextsOrPictures,
            (_, measured) => Wanted::Measurements(measured.into()),
        }
    }

    /// Its sub-classes.
    pub fn layout(&self) -> Layout {
        Layout::new(self.groups().iter().copied(), &self.numbers)
    }

    /// The cuts of a trained network's neurons, in its features of this `width`. The first release made none.
    pub fn halves(&self, width: usize) -> gsmax_core::Result<Halves> {
        Halves::new(
            self.tensors.values(HALVES).unwrap_or_default(),
            self.groups().iter().sum(),
            width,
        )
    }

    /// Keeps those cuts.
    pub fn set_halves(&mut self, halves: &Halves) {
        self.tensors.add(HALVES, &[halves.values().len()], halves.values());
    }

    /// The neurons of each class.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// The settings of its network, if a recipe trained that together with the layer.
    pub fn network(&self) -> Option<ClassifierSettings> {
        let is_trained = matches!(self.layer, Neurons::Linear { .. });
        ClassifierSettings::of(self.encoder.as_ref().filter(|_| is_trained)?)
    }

    /// Its layer, if a search made that.
    pub fn searched_layer(&self) -> gsmax_core::Result<Option<Layer>> {
        let (&Neurons::Centres { ref screen, ref offsets, scale, radial, gain }, Some(calibration)) =
            (&self.layer, self.calibration)
        else {
            return Ok(None);
        };
        let parts = LayerParts {
            mean: self.tensors.values(MEAN)?,
            scale,
            axes: self.tensors.values(AXES)?,
            radial,
            screen: screen.clone(),
            sizes: self.groups.clone(),
            offsets: offsets.clone(),
            centres: self.tensors.values(CENTRES)?,
            gain,
            calibration,
            halves: self.tensors.values(HALVES).unwrap_or_default(),
        };
        Layer::from_parts(parts).map(Some)
    }
}
