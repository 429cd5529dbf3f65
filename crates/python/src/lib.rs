//! `gsmax._native`, which is private to the Python package.
//!
//! It takes the addresses of tensors, so that one build serves every version of
//! PyTorch. The package's own Python vouches for each address.

mod devices;
mod discover;
mod error;
mod openmp;
mod operator;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::discover::search;
    #[pymodule_export]
    use super::openmp::adopt_openmp;
    #[pymodule_export]
    use super::operator::gsmax;
}
