//! Run folders and model files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gsmax_run::{Existing, Model};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::error::of_discover;

type Files = BTreeMap<String, Vec<u8>>;
/// The number, the class and the name of each, as edited.
type Subclasses = Vec<(u32, usize, String)>;
/// A dtype's name, a shape, and the bytes.
type Tensors = BTreeMap<String, (String, Vec<usize>, Vec<u8>)>;

fn failed(error: gsmax_run::Error) -> PyErr {
    of_discover(error.into())
}

/// A run's files, its model in the present format, whichever release wrote it, and its sub-classes.
#[pyfunction]
pub(crate) fn read_run(run: PathBuf) -> PyResult<(Files, Vec<u8>, Subclasses)> {
    let (model, id) = Model::open(&run).map_err(failed)?;
    let names = gsmax_run::names_of(&run, None, &id.0, model.layout()).map_err(failed)?;
    let subclasses = names.subclasses().map(|(number, class, name)| (number, class, name.into()));
    Ok((gsmax_run::read_files(&run).map_err(failed)?, model.encode(), subclasses.collect()))
}

#[pyfunction]
pub(crate) fn write_run(
    run: PathBuf,
    files: BTreeMap<String, PyBackedBytes>,
    overwrite: bool,
) -> PyResult<()> {
    let files = files.iter().map(|(name, bytes)| (name.clone(), &**bytes)).collect();
    let existing = if overwrite { Existing::Replace } else { Existing::Keep };
    gsmax_run::write_files(&run, &files, existing).map_err(failed)
}

/// The description of a run's model as JSON, and its tensors.
#[pyfunction]
pub(crate) fn read_model(run: PathBuf) -> PyResult<(String, Tensors)> {
    let (model, _) = Model::open(Path::new(&run)).map_err(failed)?;
    let tensors = model.tensors.views().map(|(name, it)| {
        (name.into(), (it.dtype().to_string(), it.shape().into(), it.data().into()))
    });
    Ok((serde_json::to_string(&model).expect("it is plain data"), tensors.collect()))
}
