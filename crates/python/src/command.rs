//! The `gsmax` command, alone or in a team whose transport is Python's.

use std::ffi::OsString;

use gsmax_cli::Launch;
use gsmax_core::{Error, Location, Result, ViewMut};
use gsmax_train::Team;
use pyo3::prelude::*;

/// An object with the methods of `gsmax._team.Team`.
struct PythonTeam {
    object: Py<PyAny>,
    rank: usize,
    size: usize,
}

fn lost(error: PyErr) -> Error {
    Error::Device(format!("another process has failed or cannot be reached: {error}"))
}

impl Team for PythonTeam {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn sum(&self, values: ViewMut) -> Result<()> {
        let values = values.view();
        let gpu =
            if let Location::Cuda(ordinal) = values.location() { Some(ordinal) } else { None };
        let arguments = (values.address(), values.len(), gpu);
        Python::attach(|py| self.object.call_method1(py, "sum", arguments).map(drop)).map_err(lost)
    }

    fn broadcast(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        Python::attach(|py| self.object.call_method1(py, "broadcast", (bytes,))?.extract(py))
            .map_err(lost)
    }
}

/// Runs the command, which takes the process's threads and signals for itself. Says if it succeeded.
#[pyfunction]
pub(crate) fn command(
    py: Python<'_>,
    arguments: Vec<OsString>,
    team: Option<Bound<'_, PyAny>>,
) -> PyResult<bool> {
    let launch = |object: Bound<PyAny>| -> PyResult<_> {
        let number = |name| object.getattr(name)?.extract();
        let (rank, size, gpu) = (number("rank")?, number("size")?, number("gpu")?);
        Ok((PythonTeam { object: object.unbind(), rank, size }, gpu))
    };
    let team = team.map(launch).transpose()?;
    Ok(py.detach(|| {
        gsmax_cli::succeeds(arguments, team.map(|(team, gpu)| Launch { team: Box::new(team), gpu }))
    }))
}
