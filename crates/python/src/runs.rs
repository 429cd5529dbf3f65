//! Run folders and model files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gsmax_run::{Edit, Existing, Model, Redraw, files};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::error::of_discover;
use crate::search::parsed;

type Files = BTreeMap<String, Vec<u8>>;
/// The number, the class, the name and the stability of each, as edited.
type Subclasses = Vec<(u32, usize, String, Option<f32>)>;

fn failed(error: gsmax_run::Error) -> PyErr {
    of_discover(error.into())
}

/// A run's files, its model in the present format, whichever release wrote it, and its sub-classes.
#[pyfunction]
pub(crate) fn read_run(run: PathBuf) -> PyResult<(Files, Vec<u8>, Subclasses)> {
    let (model, id) = Model::open(&run).map_err(failed)?;
    let edits = gsmax_run::edits_of(&run, None, &id.0, model.layout()).map_err(failed)?;
    let stability = match run.join(files::CONTENTS).exists() {
        true => gsmax_run::read_report(&run).map_err(failed)?.judged_stability(),
        false => Vec::new(),
    };
    let subclasses = edits
        .subclasses()
        .map(|it| (it.number, it.class, it.name.clone(), it.stability(&stability)));
    Ok((gsmax_run::read_files(&run).map_err(failed)?, model.encode(), subclasses.collect()))
}

#[pyfunction]
pub(crate) fn write_run(
    run: PathBuf,
    files: BTreeMap<String, PyBackedBytes>,
    overwrite: bool,
    shown: Vec<String>,
) -> PyResult<()> {
    let files = files.iter().map(|(name, bytes)| (name.clone(), &**bytes)).collect();
    let existing = if overwrite { Existing::Replace } else { Existing::Keep };
    let redraw = Redraw::default().show_columns(shown.iter().collect());
    gsmax_run::write_files(&run, &files, existing, &redraw).map_err(failed)
}

/// Writes a run's files with some more `edits`, which come as JSON.
#[pyfunction]
pub(crate) fn edit_run(
    run: PathBuf,
    files: BTreeMap<String, PyBackedBytes>,
    edits: &str,
) -> PyResult<()> {
    let files = files.iter().map(|(name, bytes)| (name.clone(), &**bytes)).collect();
    let redraw = parsed::<Vec<Edit>>(edits)?.into_iter().fold(Redraw::default(), Redraw::edit);
    gsmax_run::write_files(&run, &files, Existing::Keep, &redraw).map_err(failed)
}
