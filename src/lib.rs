//! Finds the sub-classes that hide in coarse labels.
//!
//! ```no_run
//! use gsmax::{Discover, Error, Predict};
//!
//! let device = gsmax::cpu::device();
//! let findings = Discover::default().run(&device, "photos", "run", &())?;
//! println!("{} sub-classes", findings.neurons);
//! Predict::new("run").run(&device, "new-photos", "new.csv", &())?;
//! # Ok::<(), Error>(())
//! ```
//!
//! What most programs need is here at the top, and each crate of the workspace is a module. With
//! `default-features = false`, the command and its dependencies are not built.
//!
//! | to | use |
//! | --- | --- |
//! | find sub-classes in files, or in [`Items`] in memory | [`Discover`] |
//! | take the features from a model of your own | [`Encoder`], [`Discover::search_with`] |
//! | write the features alone | [`Discover::embed`] |
//! | search a matrix of features and nothing more | [`search::Search`] |
//! | place new items | [`Predict`] |
//! | follow the progress, or cancel | [`Observer`] |
//! | train a network from a recipe | [`train`] |
//! | define a network of your own | [`nn`], [`autograd`] |
//! | call the GSMax kernels | [`ops`], on a [`cpu`] or a [`cuda`] device |

pub use gsmax_core::{DType, Device, Groups, Temperature, ops};
pub use gsmax_data::{Columns, Items};
pub use gsmax_discover::{
    Count, Discover, Discovery, Embedded, Error, Findings, Predict, Prediction, Tune,
};
pub use gsmax_encode::{Batch, Encoder, Input, Precision};
pub use gsmax_observe::{Event, Observer};
pub use {
    gsmax_analysis as analysis, gsmax_autograd as autograd, gsmax_core as core, gsmax_cpu as cpu,
    gsmax_cuda as cuda, gsmax_discover as discover, gsmax_edits as edits, gsmax_encode as encode,
    gsmax_hub as hub, gsmax_nn as nn, gsmax_report as report, gsmax_run as run,
    gsmax_search as search, gsmax_train as train, gsmax_tune as tune,
};

/// A user's own items, and the public data sets.
pub mod data {
    pub use gsmax_data::*;
    pub use gsmax_datasets::*;
}

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../tests/stored/2/manual.md")]
struct ReleasedGuide;
