//! Places new items with a finished run's model.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use gsmax_analysis::{Calibration, Rows};
use gsmax_core::Device;
use gsmax_data::Watcher;
use gsmax_data::input::{Input, Wanted, read_labels};
use gsmax_report::write_named_assignments;
use gsmax_train::folder::{self, write_whole};
use gsmax_train::tensor_file::TensorFile;
use gsmax_train::{Classifier, Error, MODEL_VERSION, Result, report};
use serde::Deserialize;

use crate::encoder::{self, Encoder};
use crate::items::Item;
use crate::model::Model;

/// The settings of a prediction, by a run of `discover`, `train` or `demo`.
#[derive(Debug, Clone)]
pub struct Predict {
    run: PathBuf,
    labels: Option<PathBuf>,
    names: Option<PathBuf>,
}

/// How a prediction went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Predicted {
    /// The rows that were written.
    pub items: usize,
    /// The images that could not be read.
    pub skipped: usize,
    /// The items whose label is none of the run's classes. They were placed as if they had none.
    pub unknown: usize,
}

/// What every model file says about its neurons.
#[derive(Deserialize)]
struct Shape {
    classes: Vec<String>,
    groups: Vec<usize>,
}

impl Predict {
    /// Predicts with the run in this folder.
    pub fn new(run: impl Into<PathBuf>) -> Self {
        Self { run: run.into(), labels: None, names: None }
    }

    /// A file of the items' coarse labels. An item that has one is placed inside that class.
    #[must_use]
    pub fn labels(self, file: impl Into<PathBuf>) -> Self {
        Self { labels: Some(file.into()), ..self }
    }

    /// The names and merges that were saved from the run's report. Merged sub-classes take the
    /// lowest of their numbers, and a last column has each row's name.
    #[must_use]
    pub fn names(self, file: impl Into<PathBuf>) -> Self {
        Self { names: Some(file.into()), ..self }
    }

    /// Places the items of `input`, and writes them to `out` in the columns of `assignments.csv`.
    pub fn run(
        &self,
        device: &Device,
        input: impl AsRef<Path>,
        out: impl AsRef<Path>,
        watcher: &dyn Watcher,
    ) -> Result<Predicted, crate::Error> {
        self.execute(device, input.as_ref(), out.as_ref(), watcher).map_err(crate::Error)
    }

    fn execute(
        &self,
        device: &Device,
        path: &Path,
        out: &Path,
        watcher: &dyn Watcher,
    ) -> Result<Predicted> {
        self.check_output(path, out)?;
        let model_path = self.run.join(folder::MODEL);
        let bytes = fs::read(&model_path).map_err(Error::at(&model_path))?;
        let file = TensorFile::decode(&model_path, &bytes, MODEL_VERSION)?;
        let input = Input::read(path)?;
        let given = self.labels.as_deref().map(|it| read_labels(it, Wanted::Coarse, &input, path));
        let (labels, listed) = (given.transpose()?.unwrap_or(input.labels), input.names.len());
        let (files, embeddings) = input.source.into_parts();
        let mut items = Item::list(input.names, labels, Vec::new(), files);
        let mismatch = |run: &str, input: &str| {
            Error::Recipe(format!(
                "{} was made from {run}, but {} holds {input}",
                self.run.display(),
                path.display()
            ))
        };

        let Shape { classes, groups } = file.description()?;
        let names = report::read_names(self.names.as_deref(), &report::model_id(&bytes), &groups)?;
        let placements = match Model::read(device, &model_path, &file)? {
            Some(Model { encoder, layer, .. }) => {
                let features = match (encoder, embeddings) {
                    (Encoder::Given, Some(values)) => values,
                    (Encoder::Given, None) => return Err(mismatch("embeddings", "images")),
                    (_, Some(_)) => return Err(mismatch("images", "embeddings")),
                    (Encoder::Backbone(mut it), None) => {
                        encoder::by_backbone(&mut it, &mut items, watcher)?
                    }
                    (Encoder::Trained(mut it), None) => {
                        encoder::by_classifier(&mut it, &mut items, watcher)?.features
                    }
                };
                let rows = Rows::new(&features, features.len() / items.len())?;
                let placements =
                    layer.place_merged(rows, &known_labels(&items, &classes), names.merged());
                placements.map_err(Error::about(&path.display().to_string()))?
            }
            None if embeddings.is_some() => return Err(mismatch("images", "embeddings")),
            None => {
                let mut classifier = Classifier::read(device, &file, file.description()?)?;
                let evaluation = encoder::by_classifier(&mut classifier, &mut items, watcher)?;
                let logits = classifier.logits(&evaluation)?.merging(names.merged())?;
                logits.place(
                    known_labels(&items, &classes),
                    &evaluation.predicted,
                    self.calibration()?,
                )?
            }
        };
        let rows = items.iter().zip(&placements).map(|(item, it)| item.assignment(it, &classes));
        write_whole(out, |file| {
            write_named_assignments(file, rows, self.names.as_ref().map(|_| &names))
        })?;
        let known = known_labels(&items, &classes).into_iter().flatten().count();
        let unknown = items.iter().filter(|item| item.label.is_some()).count() - known;
        Ok(Predicted { items: items.len(), skipped: listed - items.len(), unknown })
    }

    /// The output may replace an earlier prediction, but nothing that this one is made from.
    fn check_output(&self, input: &Path, out: &Path) -> Result<()> {
        let sources = folder::FILES.map(|name| self.run.join(name)).into_iter();
        let mut sources =
            sources.chain([input.into()]).chain(self.labels.clone()).chain(self.names.clone());
        if sources.any(|source| folder::is_same_file(&source, out)) {
            return Err(Error::Recipe(format!(
                "{} belongs to the run or the input; choose another --out",
                out.display()
            )));
        }
        out.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::at(out))
    }

    /// A training run's calibration was fitted as it was scored.
    fn calibration(&self) -> Result<Calibration> {
        #[derive(Deserialize)]
        struct Metrics {
            ground_calibration: Calibration,
        }
        let path = self.run.join(folder::METRICS);
        let metrics =
            serde_json::from_slice::<Metrics>(&fs::read(&path).map_err(Error::at(&path))?);
        Ok(metrics.map_err(|cause| Error::damaged(&path, cause))?.ground_calibration)
    }
}

fn known_labels(items: &[Item], classes: &[String]) -> Vec<Option<u32>> {
    let ids: HashMap<_, _> = classes.iter().zip(0..).collect();
    items.iter().map(|item| ids.get(item.label.as_ref()?).copied()).collect()
}
