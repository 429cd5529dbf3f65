//! The items that Python hands over.

use std::path::PathBuf;

use gsmax_data::{Cells, Column, Items, Reader};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

/// What messages call the items.
const NAME: &str = "X";

/// Arrays are copied while the GIL is held.
#[derive(FromPyObject)]
pub(crate) enum Source {
    /// A file or a folder.
    Path(PathBuf),
    /// A row of numbers for each item, and any labels.
    Array(Matrix, Option<Texts>),
    Table(Table),
}

/// Columns by name.
#[derive(FromPyObject)]
pub(crate) struct Table(Vec<(String, Given)>);

pub(crate) struct Given(Cells);
pub(crate) struct Matrix(Vec<f32>, usize);
pub(crate) struct Texts(Column);

impl<'py> FromPyObject<'_, 'py> for Matrix {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let array = object.extract::<PyReadonlyArray2<f32>>()?;
        Ok(Self(array.as_slice()?.to_vec(), array.shape()[1]))
    }
}

impl<'py> FromPyObject<'_, 'py> for Texts {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(object.extract::<Vec<PyBackedStr>>()?.iter().collect()))
    }
}

impl<'py> FromPyObject<'_, 'py> for Given {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(if let Ok(Matrix(values, width)) = object.extract() {
            Cells::Numbers(values, width)
        } else if let Ok(array) = object.extract::<PyReadonlyArray1<f64>>() {
            Cells::Reals(array.as_slice()?.to_vec())
        } else if let Ok(array) = object.extract::<PyReadonlyArray1<i64>>() {
            Cells::Integers(array.as_slice()?.to_vec())
        } else {
            Cells::Texts(object.extract::<Texts>()?.0)
        }))
    }
}

impl Table {
    pub(crate) fn columns(self) -> Vec<(String, Cells)> {
        self.0.into_iter().map(|(name, Given(cells))| (name, cells)).collect()
    }
}

impl Source {
    /// The items in memory as `reader` takes them, or those at a path as `read` does. A table has
    /// labels only in a column that the caller names.
    pub(crate) fn items(
        self,
        reader: impl FnOnce() -> gsmax_discover::Result<Reader>,
        read: impl FnOnce(PathBuf) -> gsmax_discover::Result<Items>,
    ) -> gsmax_discover::Result<Items> {
        Ok(match self {
            Self::Path(path) => read(path)?,
            Self::Array(Matrix(values, width), labels) => {
                let items = Items::from_vectors(values, width)?.called(NAME);
                match labels {
                    Some(Texts(labels)) => items.with_labels(labels.iter())?,
                    None => items,
                }
            }
            Self::Table(table) => {
                let reader = reader()?;
                let skips_labels = reader.columns.label.is_none();
                Reader { skips_labels, ..reader }.read_table(NAME, table.columns())?
            }
        })
    }
}
