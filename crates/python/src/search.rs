//! The search, the prediction and the embedding. Settings come as JSON, in a recipe's terms.

use std::path::{Path, PathBuf};

use gsmax_analysis::Placement;
use gsmax_data::{Columns, Items, Numbering, Role};
use gsmax_discover::{Discover, Edits, Predict};
use gsmax_run::{Model, files};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::de::DeserializeOwned;

use crate::job;
use crate::source::{Source, Table};

pub(crate) fn parsed<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// Each item's row in the input, its classes by number, and its placement.
fn placed<'py>(
    py: Python<'py>,
    items: &Items,
    classes: &Numbering,
    placements: &[Placement],
) -> PyResult<Bound<'py, PyDict>> {
    let (all, each) = (PyDict::new(py), || placements.iter());
    let labels = (0..items.len()).map(|item| classes.id(item).map_or(-1, i64::from));
    all.set_item(
        "rows",
        PyArray1::from_iter(py, (0..items.len()).map(|item| items.row(item) as i64)),
    )?;
    all.set_item("label", PyArray1::from_iter(py, labels))?;
    all.set_item("predicted", PyArray1::from_iter(py, each().map(|it| i64::from(it.predicted))))?;
    all.set_item("subclass", PyArray1::from_iter(py, each().map(|it| i64::from(it.subclass))))?;
    all.set_item("confidence", PyArray1::from_iter(py, each().map(|it| it.confidence)))?;
    all.set_item("ground", PyArray1::from_iter(py, each().map(|it| it.ground)))?;
    Ok(all)
}

/// Also gives the findings as JSON. With `out`, it writes a run there. Any predictions and any examples are
/// `joined` to the items.
#[pyfunction]
pub(crate) fn search<'py>(
    py: Python<'py>,
    source: Bound<'py, PyAny>,
    joined: Bound<'py, PyAny>,
    settings: &str,
    out: Option<PathBuf>,
    device: &str,
    listener: Py<PyAny>,
) -> PyResult<(Bound<'py, PyDict>, String)> {
    let settings: Discover = parsed(settings)?;
    let input = || Ok((source.extract::<Source>()?, joined.extract::<[Option<Table>; 2]>()?));
    let (items, classes, placements, findings) = job::run(
        py,
        device,
        &listener,
        input,
        |(source, [predictions, examples]), device, observer| {
            let is_in_memory = !matches!(source, Source::Path(_));
            let mut items = source.items(|| settings.reader(), |path| settings.read(path))?;
            if is_in_memory && items.labels().is_blank() && !settings.goes_on() {
                items.label_as_one_class("all");
            }
            if let Some(table) = predictions {
                items.join_cells("predictions", &table.columns(), Role::Prediction)?;
            }
            if let Some(table) = examples {
                items.join_cells("examples", &table.columns(), Role::Example)?;
            }
            let mut found = settings.search(device, items, observer)?;
            out.as_ref().map_or(Ok(()), |out| found.save(out, observer))?;
            Ok((found.items, found.classes, found.placements, found.findings))
        },
    )?;
    Ok((
        placed(py, &items, &classes, &placements)?,
        serde_json::to_string(&findings).expect("they are plain data"),
    ))
}

/// Places items with the `model` and any `edits` that [`read_run`](crate::runs::read_run) has given.
/// The `request` has the names of columns, and whether the result is to have the command's `table` too.
#[pyfunction]
pub(crate) fn predict<'py>(
    py: Python<'py>,
    model: &[u8],
    edits: Option<String>,
    source: Bound<'py, PyAny>,
    request: (String, bool),
    device: &str,
    listener: Py<PyAny>,
) -> PyResult<Bound<'py, PyDict>> {
    let (columns, tabulate): (Columns, _) = (parsed(&request.0)?, request.1);
    let prediction = job::run(
        py,
        device,
        &listener,
        || source.extract::<Source>(),
        |source, device, observer| {
            let predict = Predict::new("the model").columns(columns.clone());
            let model = Model::decode(Path::new(files::MODEL), model)?;
            let names = edits.as_ref().map_or_else(
                || Ok(Edits::none(model.layout())),
                |json| Edits::parse(json, None, model.layout()),
            );
            let names = names
                .map_err(|cause| gsmax_run::Error::Edits { path: files::EDITS.into(), cause })?;
            let items = source
                .items(|| Ok(model.reader(columns.clone())), |path| predict.read(&model, &path))?;
            predict.place_by((model, names), device, items, observer)
        },
    )?;
    let all = placed(py, &prediction.items, &prediction.classes, &prediction.placements)?;
    if tabulate {
        let mut table = Vec::new();
        prediction.write_csv(&mut table)?;
        all.set_item("table", PyArray1::from_vec(py, table))?;
    }
    Ok(all)
}

/// The features of all rows one after another, and how many a row has.
#[pyfunction]
pub(crate) fn embed<'py>(
    py: Python<'py>,
    source: Bound<'py, PyAny>,
    settings: &str,
    device: &str,
    listener: Py<PyAny>,
) -> PyResult<(Bound<'py, PyArray1<f32>>, usize)> {
    let settings: Discover = parsed(settings)?;
    let (values, width) = job::run(
        py,
        device,
        &listener,
        || source.extract::<Source>(),
        |source, device, observer| {
            let reader = settings.reader_to_embed();
            let items = source.items(|| Ok(reader.clone()), |path| Ok(reader.read(path)?))?;
            settings.features(device, items.len(), items, observer)
        },
    )?;
    Ok((PyArray1::from_vec(py, values), width))
}
