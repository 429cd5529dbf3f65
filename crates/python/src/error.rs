//! Which Python exception an error becomes.

use gsmax_core::Error;
use pyo3::PyErr;
use pyo3::exceptions::{PyFileExistsError, PyMemoryError, PyOSError, PyRuntimeError, PyValueError};

pub fn exception(error: Error) -> PyErr {
    match error {
        Error::Invalid(message) => PyValueError::new_err(message),
        Error::OutOfMemory(message) => PyMemoryError::new_err(message),
        other => PyRuntimeError::new_err(other.to_string()),
    }
}

pub fn of_discover(error: gsmax_discover::Error) -> PyErr {
    use gsmax_discover::Error::{Compute, Data, Encode, Run};
    match error {
        Compute(error) => exception(error),
        Data(gsmax_data::Error::WhichColumn { ref fields, .. }) => {
            let argument = |field: &&str| match *field {
                "label" => "y".into(),
                "prediction" => "predictions".into(),
                "features" => "feature_columns".into(),
                field => format!("{field}_column"),
            };
            let arguments = Vec::from_iter(fields.iter().map(argument)).join(" or ");
            PyValueError::new_err(format!("{error}; choose with {arguments}"))
        }
        Run(gsmax_run::Error::Occupied(_)) => {
            PyFileExistsError::new_err(format!("{error}; overwrite=True replaces it"))
        }
        Run(gsmax_run::Error::Edit(_) | gsmax_run::Error::Report { .. }) => {
            PyValueError::new_err(error.to_string())
        }
        Run(_) => PyOSError::new_err(error.to_string()),
        Encode(_) => PyRuntimeError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}
