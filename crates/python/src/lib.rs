//! `gsmax._native`, which is private to the Python package.
//!
//! It takes the addresses of tensors, so that one build serves every version of
//! PyTorch. The package's own Python vouches for each address.

mod command;
mod devices;
mod error;
mod export;
mod job;
mod openmp;
mod operator;
mod runs;
mod search;
mod source;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::command::command;
    #[pymodule_export]
    use super::export::{Tokeniser, export_model};
    #[pymodule_export]
    use super::openmp::adopt_openmp;
    #[pymodule_export]
    use super::operator::family;
    #[pymodule_export]
    use super::runs::{edit_run, read_run, write_run};
    #[pymodule_export]
    use super::search::{embed, predict, search};
}
