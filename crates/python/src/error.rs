//! Which Python exception an error becomes.

use gsmax_core::Error;
use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};

pub fn exception(error: Error) -> PyErr {
    match error {
        Error::Invalid(message) => PyValueError::new_err(message),
        Error::OutOfMemory(message) => PyMemoryError::new_err(message),
        other => PyRuntimeError::new_err(other.to_string()),
    }
}
