//! The search for sub-classes, on NumPy's own memory.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{ptr, slice};

use gsmax_analysis::{Placement, Rows};
use gsmax_search::{Search, Support};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::devices;
use crate::error::exception;

const LOOK_EVERY: Duration = Duration::from_millis(50);

/// What a search found.
#[pyclass(frozen, get_all)]
pub(crate) struct Found {
    /// Each item's sub-class, predicted class, confidence and ground, as four-byte numbers.
    columns: Vec<Py<PyByteArray>>,
    /// For each neuron.
    stability: Vec<f32>,
    /// Each class's neurons.
    sizes: Vec<usize>,
    /// For each class, the counts that fit it, the best first.
    counts: Vec<Vec<usize>>,
    copies: usize,
    warnings: Vec<String>,
}

/// `features` and `labels` are the addresses of aligned, contiguous arrays of `f32` and `u32`, with
/// one row or more. `classes` has each one's name, and its count if that is given.
#[pyfunction]
pub(crate) fn search(
    py: Python<'_>,
    features: usize,
    labels: usize,
    shape: (usize, usize),
    classes: (Vec<String>, Vec<Option<usize>>),
    granularity: f32,
    seed: u64,
) -> PyResult<Found> {
    let ((rows, width), stop) = (shape, &AtomicBool::new(false));
    // SAFETY: the caller holds both arrays, of these lengths, until this returns.
    let (features, labels) = unsafe {
        let features = slice::from_raw_parts(ptr::with_exposed_provenance(features), rows * width);
        (features, slice::from_raw_parts(ptr::with_exposed_provenance(labels), rows))
    };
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
    let fields: [fn(&Placement) -> u32; 4] = [
        |it| it.subclass,
        |it| it.predicted,
        |it| it.confidence.to_bits(),
        |it| it.ground.to_bits(),
    ];
    let column = |field| {
        PyByteArray::new(
            py,
            bytemuck::cast_slice(&found.placements.iter().map(field).collect::<Vec<u32>>()),
        )
        .unbind()
    };
    let mut warnings = found.flaws.warnings(|row| row.to_string());
    warnings.extend(found.warnings(&classes.0));
    Ok(Found {
        columns: fields.map(column).into(),
        sizes: found.layer.groups().ranges().map(|it| it.len()).collect(),
        counts: found.support.iter().map(Support::counts).collect(),
        stability: found.stability,
        copies: found.flaws.copies,
        warnings,
    })
}
