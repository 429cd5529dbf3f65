//! A whole search: from the user's files to a run folder.

use std::borrow::Cow;
use std::path::Path;
use std::time::Instant;

use gsmax_analysis::{Rows, Search};
use gsmax_core::Device;
use gsmax_data::Watcher;
use gsmax_data::input::{Input, Wanted, name_of, named_classes, read_labels};
use gsmax_train::folder::{self, Folder};
use gsmax_train::{Error, Existing, Result};

use crate::backbone::{Backbone, Description};
use crate::encoder::{self, Encoder};
use crate::items::Item;
use crate::model::Model;
use crate::outputs::Outputs;
use crate::settings::FROM_SCRATCH;
use crate::{Discover, Findings, pretrained, scratch};

const DEFAULT_BACKBONE: &str = "resnet18";
const BACKBONE_PIXELS: usize = 160;
const SCRATCH_PIXELS: usize = 32;

impl Discover {
    /// Finds the sub-classes in `input` and writes the run folder `out`. `watcher` hears of the
    /// progress and of images that are skipped; `&()` does not listen.
    pub fn run(
        &self,
        device: &Device,
        input: impl AsRef<Path>,
        out: impl AsRef<Path>,
        watcher: &dyn Watcher,
    ) -> Result<Findings, crate::Error> {
        self.execute(device, input.as_ref(), out.as_ref(), watcher).map_err(crate::Error)
    }

    fn execute(
        &self,
        device: &Device,
        input: &Path,
        out: &Path,
        watcher: &dyn Watcher,
    ) -> Result<Findings> {
        let started = Instant::now();
        let (mut items, embeddings) = self.read(input)?;
        let (settings, listed) = (self.resolved(&items, embeddings.is_some())?, items.len());
        let existing = if self.overwrite { Existing::Replace } else { Existing::Keep };
        let mut folder = Folder::new(out, existing, &settings.to_toml()?)?;
        for source in
            [Some(input), self.labels.as_deref(), self.truth.as_deref()].into_iter().flatten()
        {
            if folder::FILES.iter().any(|name| folder::is_same_file(&out.join(name), source)) {
                return Err(Error::Recipe(format!(
                    "the run would replace {}; choose another --out",
                    source.display()
                )));
            }
        }
        folder.create()?;
        let (encoder, features) = match embeddings {
            Some(values) => (Encoder::Given, values),
            None => settings.encode(device, &mut items, out, watcher)?,
        };
        let images_per_second = items.len() as f64 / started.elapsed().as_secs_f64();

        watcher.note("searching for sub-classes");
        let width = features.len() / items.len();
        let (searched, rest): (Vec<_>, Vec<_>) = items.iter().partition(|it| it.label.is_some());
        let labels = named_classes(searched.iter().filter_map(|item| item.label.as_deref()));
        let [labelled, unlabelled] =
            [true, false].map(|wanted| rows_where(&features, &items, wanted));
        let rows = Rows::new(&labelled, width)?;
        let found = settings.search().run(rows, labels.ids())?;
        let placed = found.layer.place(Rows::new(&unlabelled, width)?, &vec![None; rest.len()])?;
        let findings = Findings {
            device: device.name(),
            images_per_second,
            unlabelled: rest.len(),
            skipped: listed - items.len(),
            ..Findings::new(&found, &searched, &labels, rows, self.seed)?
        };

        let outputs = Outputs {
            title: name_of(input),
            seed: self.seed,
            model: Model { classes: labels.names().to_vec(), encoder, layer: found.layer.clone() },
            findings: &findings,
            items: &items,
            all_features: &features,
            unlabelled: &placed,
            searched: &searched,
            labels: &labels,
            features: &labelled,
            found: &found,
        };
        outputs.write(&mut folder, watcher)?;
        Ok(findings)
    }

    /// The items, of which one or more have a label, and their embeddings if that is what they are.
    fn read(&self, path: &Path) -> Result<(Vec<Item>, Option<Vec<f32>>)> {
        let input = Input::read(path)?;
        let from = |file: &Option<_>, wanted| {
            file.as_deref().map(|it| read_labels(it, wanted, &input, path)).transpose()
        };
        let (labels, truths) =
            (from(&self.labels, Wanted::Coarse)?, from(&self.truth, Wanted::Fine)?);
        let mut labels = labels.unwrap_or(input.labels);
        let (files, embeddings) = input.source.into_parts();
        if labels.iter().all(Option::is_none) {
            if embeddings.is_some() {
                return Err(Error::Recipe(format!(
                    "{} has no labels; give them with --labels",
                    path.display()
                )));
            }
            labels.fill(Some(name_of(path)));
        }
        Ok((Item::list(input.names, labels, truths.unwrap_or_default(), files), embeddings))
    }

    /// The settings with nothing left to a default. All that can be refused now is, before any work.
    fn resolved(&self, items: &[Item], are_embeddings: bool) -> Result<Self> {
        let classes =
            named_classes(items.iter().filter_map(|it| it.label.as_deref())).names().len();
        let refuse = |message| Err(Error::Recipe(message));
        if classes > Search::MAX_CLASSES {
            return refuse(format!(
                "the labels name {classes} classes, but the limit is {}",
                Search::MAX_CLASSES
            ));
        }
        self.search().counts_for(classes).map_err(Error::about("--subclasses"))?;
        if are_embeddings {
            return match self.backbone.as_deref() {
                None | Some(FROM_SCRATCH) => {
                    Ok(Self { backbone: None, pixels: None, epochs: None, ..self.clone() })
                }
                Some(_) => {
                    refuse("--backbone applies to images, but the input holds embeddings".into())
                }
            };
        }
        let backbone = self.backbone.as_deref().unwrap_or(DEFAULT_BACKBONE);
        let (backbone, side, epochs) = match (backbone, self.epochs) {
            (FROM_SCRATCH, epochs) => (
                backbone.into(),
                SCRATCH_PIXELS,
                epochs.or(Some(scratch::default_epochs(items.len()))),
            ),
            (_, None) => (pretrained::full_name(backbone), BACKBONE_PIXELS, None),
            (_, Some(_)) => return refuse("--epochs applies only with --backbone none".into()),
        };
        match self.pixels.unwrap_or(side) {
            side @ 8..=1024 => {
                Ok(Self { backbone: Some(backbone), pixels: Some(side), epochs, ..self.clone() })
            }
            side => refuse(format!("--pixels is {side}, but it must be 8 to 1024")),
        }
    }

    /// The features of the images that can be read. The settings are resolved.
    fn encode(
        &self,
        device: &Device,
        items: &mut Vec<Item>,
        out: &Path,
        watcher: &dyn Watcher,
    ) -> Result<(Encoder, Vec<f32>)> {
        let Some(name) = self.backbone.clone().filter(|name| name != FROM_SCRATCH) else {
            return scratch::train(self, device, items, out, watcher);
        };
        let (architecture, weights) = pretrained::load(&name, watcher)?;
        let description =
            Description { name, pixels: self.pixels.unwrap_or_default(), architecture };
        let mut backbone = Box::new(Backbone::new(device, description, weights)?);
        let features = encoder::by_backbone(&mut backbone, items, watcher)?;
        Ok((Encoder::Backbone(backbone), features))
    }
}

/// The rows of the items that have a label, or of those that have none.
fn rows_where<'a>(features: &'a [f32], items: &[Item], has_label: bool) -> Cow<'a, [f32]> {
    let is_wanted = |item: &Item| item.label.is_some() == has_label;
    if items.iter().all(is_wanted) {
        return features.into();
    }
    let rows = features.chunks(features.len() / items.len()).zip(items);
    rows.filter(|(_, item)| is_wanted(item)).flat_map(|(row, _)| row).copied().collect()
}
