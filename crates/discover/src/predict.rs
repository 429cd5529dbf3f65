//! Places new items with a finished run's model.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gsmax_analysis::Placement;
use gsmax_core::Device;
use gsmax_data::{Columns, Items, Numbering, is_void};
use gsmax_edits::{Assignment, Assignments, Edits, Groups};
use gsmax_encode::{Input, features, for_each_batch};
use gsmax_observe::{Event, Observer};
use gsmax_run::{GsmaxLayer, Model, Watch, edits_of, files, is_same_file, write_whole};

use crate::prediction_file::{is_free_for_parquet, is_replaceable, keep_receipt};
use crate::{Error, Result, input};

/// The settings of a prediction, by a run of `discover`, `train` or `demo`.
#[derive(Debug, Clone)]
pub struct Predict {
    run: PathBuf,
    labels: Option<PathBuf>,
    names: Option<PathBuf>,
    columns: Columns,
    overwrite: bool,
}

/// Where a run's model puts some items.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Prediction {
    /// The items that could be read.
    pub items: Items,
    /// The run's classes, and each item's among them if it has a label that the run knows.
    pub classes: Numbering,
    /// Where each item is placed, with the edits.
    pub placements: Vec<Placement>,
    /// The edits that the run keeps, or those in the [file](Predict::names) that was given.
    pub names: Edits,
    /// How little each item fits any sub-class. Above 1 it is new, as about 5% of items like the run's are. A
    /// model that a recipe trained has none, and neither has one of an earlier release.
    pub novelties: Option<Vec<f32>>,
    /// How many of the new items gather beside some sub-classes, and so may be of kinds that the run lacks.
    pub gathered: usize,
    /// Each item's slice, if the run was given a classifier's predictions.
    pub slices: Option<Vec<Option<u32>>>,
    /// The broader groups, if the run has any.
    pub groups: Option<Groups>,
}

/// How a prediction went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Predicted {
    /// The rows that were written.
    pub items: usize,
    /// The items that could not be read.
    pub skipped: usize,
    /// The items whose label is none of the run's classes. They were placed as if they had none.
    pub unknown: usize,
    /// The items that fit no sub-class, if the model can tell.
    pub new: Option<usize>,
    /// How many of those gather beside some sub-classes, and so may be of kinds that the run lacks.
    pub gathered: usize,
}

impl Prediction {
    /// Writes the table of `gsmax predict`.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        self.table(&|item| self.row(item)).write_csv(out)
    }

    fn row(&self, item: usize) -> Assignment<'_> {
        let Self { items, classes, placements, names, .. } = self;
        let own =
            classes.id(item).map(|_| &*classes.names()[names.class_of(placements[item].subclass)]);
        let label = own.or(items.labels().get(item));
        Assignment::new(items.ids().cell(item).into(), label, &placements[item], classes.names())
    }

    fn table<'a>(&'a self, row: &'a dyn Fn(usize) -> Assignment<'a>) -> Assignments<'a> {
        Assignments {
            items: Some(&self.items),
            groups: self.groups.as_ref(),
            novelties: self.novelties.as_deref(),
            slices: self.slices.as_deref(),
            ..Assignments::new(self.items.len(), row, &self.names)
        }
    }
}

impl Predict {
    /// Predicts with the run in this folder.
    pub fn new(run: impl Into<PathBuf>) -> Self {
        Self {
            run: run.into(),
            labels: None,
            names: None,
            columns: Columns::default(),
            overwrite: false,
        }
    }

    /// A file of the items' coarse labels. An item that has one is placed inside that class.
    #[must_use]
    pub fn labels(self, file: impl Into<PathBuf>) -> Self {
        Self { labels: Some(file.into()), ..self }
    }

    /// Edits that were saved from the run's page, in place of those that it keeps. Merged
    /// sub-classes take the lowest of their numbers, and a last column has each row's name.
    #[must_use]
    pub fn names(self, file: impl Into<PathBuf>) -> Self {
        Self { names: Some(file.into()), ..self }
    }

    /// Names some columns of the input's table, and of the file of labels.
    #[must_use]
    pub fn columns(self, columns: Columns) -> Self {
        Self { columns, ..self }
    }

    /// Whether the output may replace a file that is not an earlier prediction.
    #[must_use]
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Places the items of `input`, and writes them to `out` in the columns of `assignments.csv`.
    pub fn run(
        &self,
        device: &Device,
        input: impl AsRef<Path>,
        out: impl AsRef<Path>,
        observer: &dyn Observer,
    ) -> Result<Predicted> {
        self.execute(device, input.as_ref(), out.as_ref(), observer)
    }

    /// Places items that are in memory, by their own labels, and writes nothing.
    pub fn place(
        &self,
        device: &Device,
        items: Items,
        observer: &dyn Observer,
    ) -> Result<Prediction> {
        self.place_by(self.open()?, device, items, observer)
    }

    fn open(&self) -> Result<(Model, Edits)> {
        let (model, id) = Model::open(&self.run)?;
        let edits = edits_of(&self.run, self.names.as_deref(), &id.0, model.layout())?;
        Ok((model, edits))
    }

    /// The items of `input`, with any [labels](Self::labels), as they suit a `model`.
    pub fn read(&self, model: &Model, input: &Path) -> Result<Items> {
        input::read(model.reader(self.columns.clone()), input, self.labels.as_deref())
    }

    /// As [`place`](Self::place), with the run's model and edits already in memory.
    pub fn place_by(
        &self,
        (model, edits): (Model, Edits),
        device: &Device,
        items: Items,
        observer: &dyn Observer,
    ) -> Result<Prediction> {
        let mut items = model.prepare(items)?;
        items.account(observer);
        items.drop_voids(observer)?;
        if edits.need_checksums() {
            items = items.loaded()?;
        }
        let known = |items: &Items| {
            let classes = Numbering::among(items.labels(), &model.classes);
            (0..items.len()).map(|item| classes.id(item)).collect::<Vec<_>>()
        };
        if model.calibration.is_none() {
            return Err(gsmax_run::Error::Unfinished(self.run.join(files::METRICS)).into());
        }
        let mut layer = GsmaxLayer::new(&model, device).map_err(|it| self.damaged(it))?;
        let mut watch = model.watch().map_err(|it| self.damaged(it))?;
        let width = layer.width();
        let mut place = |features: &[f32], labels: &[Option<u32>]| {
            let placements = layer.place(features, labels)?;
            watch.iter_mut().try_for_each(|it| it.look(features, labels, &placements))?;
            Ok(placements)
        };
        let mut placements = if let Some(stored) = &model.encoder {
            let encoder = gsmax_encode::restore(device, stored, &model.tensors);
            let encoder = &mut *encoder.map_err(|it| self.blame(it))?;
            input::require(&self.run, &items, encoder.input())?;
            let features = features(encoder, &mut items, observer)?;
            place(&features, &known(&items))?
        } else {
            input::require(&self.run, &items, Input::Vectors(width))?;
            place_vectors(&mut place, width, known(&items), &mut items, observer)?
        };
        for (item, placed) in placements.iter_mut().enumerate() {
            *placed = edits.apply(*placed, items.ids().cell(item), || items.mark(item));
        }
        let classes = Numbering::among(items.labels(), &model.classes);
        if let unknown @ 1.. = unknown_labels(&items, &classes) {
            let line = format!(
                "{unknown} items have a label that the run does not know, and were placed in their predicted class"
            );
            observer.on(Event::Warning(&line));
        }
        let gathered = watch.as_ref().map_or(0, Watch::gathered);
        let (novelties, slices) = watch.map(|it| (it.novelties, it.slices)).unzip();
        let (slices, groups) = (slices.flatten(), model.tree.cut(edits.layout()));
        Ok(Prediction {
            classes,
            items,
            placements,
            names: edits,
            novelties,
            gathered,
            slices,
            groups,
        })
    }

    fn execute(
        &self,
        device: &Device,
        input: &Path,
        out: &Path,
        observer: &dyn Observer,
    ) -> Result<Predicted> {
        self.spare_sources(input, out)?;
        let model = self.open()?;
        let items = self.read(&model.0, input)?;
        let is_typed = out.extension().is_some_and(|it| it.eq_ignore_ascii_case("parquet"));
        let groups = model.0.tree.cut(model.1.layout());
        let blank = Assignments {
            items: Some(&items),
            groups: groups.as_ref(),
            novelties: model.0.novelty().is_ok_and(|it| it.is_some()).then_some(&[]),
            slices: model.0.has_slices().then_some(&[]),
            ..Assignments::new(0, &|_| unreachable!("it has no rows"), &model.1)
        };
        let is_free = if is_typed { is_free_for_parquet(out) } else { is_replaceable(out, &blank) };
        if !(is_free || (self.overwrite && out.is_file())) {
            return Err(Error::NotOurs { path: out.into(), expected: "an earlier prediction" });
        }

        let listed = items.len();
        let prediction = self.place_by(model, device, items, observer)?;
        let (Prediction { items, classes, novelties, .. }, row) =
            (&prediction, |item| prediction.row(item));
        let table = prediction.table(&row);
        out.parent().map_or(Ok(()), fs::create_dir_all).map_err(gsmax_run::Error::at(out))?;
        let typed = &out.with_extension("parquet");
        if is_typed {
            write_whole(out, &mut |file| table.write_parquet(file, items))?;
        } else {
            write_whole(out, &mut |file| table.write_csv(file))?;
            if !items.further_columns(&[]).is_empty() {
                keep_receipt(out);
            }
        }
        if !is_typed && items.is_from_parquet() {
            if self.spare_sources(input, typed).is_ok() && is_free_for_parquet(typed) {
                write_whole(typed, &mut |file| table.write_parquet(file, items))?;
            } else {
                observer.on(Event::Warning(&format!(
                    "only CSV is written, since {} is taken",
                    typed.display()
                )));
            }
        }
        Ok(Predicted {
            items: items.len(),
            skipped: listed - items.len(),
            unknown: unknown_labels(items, classes),
            new: novelties.as_ref().map(|all| all.iter().filter(|&&it| it > 1.0).count()),
            gathered: prediction.gathered,
        })
    }

    /// The output never replaces what it is made from, and never becomes one more of the input's shards.
    fn spare_sources(&self, input: &Path, out: &Path) -> Result<()> {
        let own = files::ALL.map(|name| self.run.join(name)).into_iter();
        let mut sources =
            own.chain([input.into()]).chain(self.labels.clone()).chain(self.names.clone());
        let mut folders =
            out.ancestors().skip(1).map(|it| if it == Path::new("") { Path::new(".") } else { it });
        let is_shard = out.extension().is_some_and(|it| it == "parquet")
            && folders.any(|it| is_same_file(it, input));
        match is_shard || sources.any(|source| is_same_file(&source, out)) {
            true => Err(Error::WouldReplace(out.into())),
            false => Ok(()),
        }
    }

    fn blame(&self, error: gsmax_encode::Error) -> Error {
        if let gsmax_encode::Error::Unfit(cause) = error {
            self.damaged(cause)
        } else {
            error.into()
        }
    }

    fn damaged(&self, cause: impl ToString) -> Error {
        gsmax_run::Error::damaged(&self.run.join(files::MODEL), cause).into()
    }
}

/// Places rows of features, whose labels may be known.
type Place<'a> = &'a mut dyn FnMut(&[f32], &[Option<u32>]) -> gsmax_core::Result<Vec<Placement>>;

/// Places embeddings a batch at a time, since they may still be in their files. Those that are all
/// NaN are removed from the items.
fn place_vectors(
    place: Place,
    width: usize,
    known: Vec<Option<u32>>,
    items: &mut Items,
    observer: &dyn Observer,
) -> Result<Vec<Placement>> {
    let mut known = known.into_iter().enumerate();
    let (mut placements, mut voids) = (Vec::new(), Vec::new());
    for_each_batch(Input::Vectors(width), 0, items, observer, &mut |batch, _| {
        let (mut rows, mut labels) = (Vec::new(), Vec::new());
        for (row, (item, label)) in batch.vectors()?.chunks(width).zip(&mut known) {
            if is_void(row) {
                voids.push(item);
            } else {
                rows.extend_from_slice(row);
                labels.push(label);
            }
        }
        placements.extend(place(&rows, &labels)?);
        Ok(())
    })?;
    items.drop_items(&voids, observer)?;
    Ok(placements)
}

fn unknown_labels(items: &Items, classes: &Numbering) -> usize {
    items.labels().iter().filter(|label| !label.is_empty()).count() - classes.labelled().len()
}
