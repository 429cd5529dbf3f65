//! The search for sub-classes, on NumPy's own memory.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{ptr, slice};

use gsmax_analysis::{Placement, Rows, Search, Subclasses};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::devices;
use crate::error::exception;

const LOOK_EVERY: Duration = Duration::from_millis(50);

/// Each item's sub-class, predicted class, confidence and ground, as four-byte numbers; then each
/// neuron's stability, and each class's neurons.
type Found<'py> = ([Bound<'py, PyByteArray>; 4], Vec<f32>, Vec<usize>);

/// `features` and `labels` are the addresses of aligned, contiguous arrays of `f32` and `u32`, with
/// one row or more. `counts` has a number for each class, if they are given.
#[pyfunction]
pub(crate) fn search(
    py: Python<'_>,
    features: usize,
    labels: usize,
    shape: (usize, usize),
    counts: Option<Vec<usize>>,
    seed: u64,
) -> PyResult<Found<'_>> {
    let ((rows, width), stop) = (shape, &AtomicBool::new(false));
    // SAFETY: the caller holds both arrays, of these lengths, until this returns.
    let (features, labels) = unsafe {
        let features = slice::from_raw_parts(ptr::with_exposed_provenance(features), rows * width);
        (features, slice::from_raw_parts(ptr::with_exposed_provenance(labels), rows))
    };
    let search = Search::default().seed(seed);
    let search = counts.iter().fold(search, |search, counts| search.counts(counts));
    let pool = devices::threads(0).map_err(exception)?;

    // The pool searches while this thread, the only one that may, looks out for Ctrl-C.
    let found = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| {
                drop(sender.send(
                    Rows::new(features, width).and_then(|it| search.run_observed(it, labels, stop)),
                ))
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

    let Subclasses { layer, placements, stability, .. } = found?;
    let fields: [fn(&Placement) -> u32; 4] = [
        |it| it.subclass,
        |it| it.predicted,
        |it| it.confidence.to_bits(),
        |it| it.ground.to_bits(),
    ];
    let column = |field| {
        PyByteArray::new(
            py,
            bytemuck::cast_slice(&placements.iter().map(field).collect::<Vec<u32>>()),
        )
    };
    Ok((fields.map(column), stability, layer.groups().ranges().map(|it| it.len()).collect()))
}
