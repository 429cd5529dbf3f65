//! The search for sub-classes, on NumPy's own memory.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use gsmax_analysis::Rows;
use gsmax_search::{Search, Support};
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::devices;
use crate::error::exception;

const LOOK_EVERY: Duration = Duration::from_millis(50);

/// What a search found.
#[pyclass(frozen, get_all)]
pub(crate) struct Found {
    subclass: Py<PyArray1<i64>>,
    predicted: Py<PyArray1<u32>>,
    confidence: Py<PyArray1<f32>>,
    ground: Py<PyArray1<f32>>,
    /// For each neuron.
    stability: Vec<f32>,
    /// Each class's neurons.
    sizes: Vec<usize>,
    /// For each class, the counts that fit it, the best first.
    counts: Vec<Vec<usize>>,
    copies: usize,
    warnings: Vec<String>,
}

/// The arrays are contiguous. `classes` has each one's name, and its count if that is given.
#[pyfunction]
pub(crate) fn search(
    py: Python<'_>,
    features: PyReadonlyArray2<f32>,
    labels: PyReadonlyArray1<u32>,
    classes: (Vec<String>, Vec<Option<usize>>),
    granularity: f32,
    seed: u64,
) -> PyResult<Found> {
    let (width, stop) = (features.shape()[1], &AtomicBool::new(false));
    let (features, labels) = (features.as_slice()?, labels.as_slice()?);
    let search = Search::default().counts(&classes.1).granularity(granularity).seed(seed);
    let pool = devices::threads(0).map_err(exception)?;

    // The pool searches while this thread, the only one that may, looks out for Ctrl-C.
    let found = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| {
                drop(
                    sender.send(
                        Rows::new(features, width)
                            .and_then(|it| search.run_observed(devices::cpu(), it, labels, stop)),
                    ),
                )
            });
            loop {
                match receiver.recv_timeout(LOOK_EVERY) {
                    Ok(found) => return found.map_err(exception),
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("the search failed"));
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals())
                            .inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
                    }
                }
            }
        })
    });

    let found = found?;
    let placements = || found.placements.iter();
    let mut warnings = found.flaws.warnings(|row| row.to_string());
    warnings.extend(found.warnings(&classes.0));
    Ok(Found {
        subclass: PyArray1::from_iter(py, placements().map(|it| it.subclass.into())).unbind(),
        predicted: PyArray1::from_iter(py, placements().map(|it| it.predicted)).unbind(),
        confidence: PyArray1::from_iter(py, placements().map(|it| it.confidence)).unbind(),
        ground: PyArray1::from_iter(py, placements().map(|it| it.ground)).unbind(),
        sizes: found.layer.groups().ranges().map(|it| it.len()).collect(),
        counts: found.support.iter().map(Support::counts).collect(),
        stability: found.stability,
        copies: found.flaws.copies,
        warnings,
    })
}
