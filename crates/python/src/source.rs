//! The items that Python hands over.

use std::path::PathBuf;

use gsmax_data::{Cells, Columns, Items};
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

/// A file or folder, or a table's columns by name. Arrays are copied while the GIL is held.
#[derive(FromPyObject)]
pub(crate) enum Source {
    Path(PathBuf),
    Table(Vec<(String, Given)>),
}

pub(crate) struct Given(Cells);

impl<'py> FromPyObject<'_, 'py> for Given {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(match object.extract::<PyReadonlyArray2<f32>>() {
            Ok(array) => Cells::Numbers(array.as_slice()?.to_vec(), array.shape()[1]),
            Err(_) => Cells::Texts(object.extract::<Vec<PyBackedStr>>()?.iter().collect()),
        }))
    }
}

impl Source {
    /// The rows of a table.
    pub(crate) fn rows(&self) -> Option<usize> {
        let Self::Table(table) = self else { return None };
        Some(match &table.first()?.1.0 {
            Cells::Texts(cells) => cells.len(),
            Cells::Numbers(values, width) => values.len().checked_div(*width)?,
        })
    }

    /// The items of a table, or of a path as `read` takes it.
    pub(crate) fn items(
        self,
        columns: &Columns,
        read: impl FnOnce(PathBuf) -> gsmax_discover::Result<Items>,
    ) -> gsmax_discover::Result<Items> {
        match self {
            Self::Path(path) => read(path),
            Self::Table(table) => {
                let table = table.into_iter().map(|(name, Given(cells))| (name, cells));
                Ok(Items::from_table("X", table.collect(), columns)?)
            }
        }
    }
}
