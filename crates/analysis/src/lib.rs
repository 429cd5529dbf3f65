//! The scores of sub-classes, and analyses of what a network knows, on plain arrays.
//!
//! | to | use |
//! | --- | --- |
//! | score sub-classes | [`Classes`], [`Choices`], [`Agreement`] |
//! | find where errors gather | [`Scan`] |
//! | cut sub-classes in two | [`Halves`] |
//! | test linear separability | [`LinearProbe`], [`ThresholdUnit`] |
//! | see what drives a neuron | [`saliency_map`], [`most_exciting_inputs`] |
//! | learn principal components | [`Components`], [`hebbian_change`] |
//! | measure generalisation | [`similarity_correlation`] |
//! | cluster hierarchically | [`dendrogram`] |
//! | lay items out on a map | [`TopographicMap`] |
//! | measure filters | [`FirstLayer`], [`Orientation`], [`GroupAngles`] |
//!
//! Every result is the same for any number of threads, and ties go to the lowest index. A *neuron*
//! is a channel of the logits, so its number is unique across classes.
//!
//! ```
//! use gsmax_analysis::{Classes, Logits};
//! use gsmax_core::{Groups, Temperature};
//!
//! // Two coarse classes of two neurons, and four items.
//! let groups = Groups::uniform(4, 2)?;
//! let values = [[3., 0., 0., 0.], [0., 3., 0., 0.], [0., 0., 3., 0.], [4., 0., 0., 3.]];
//! let logits = Logits::new(values.as_flattened(), &groups, Temperature::ONE)?;
//! let classes = Classes::new(&groups, &[0, 0, 1, 1], &[0, 0, 1, 0])?;
//!
//! let scores = classes.strongest(&logits)?.scores(&[0, 1, 2, 3])?;
//! assert_eq!((scores.masked_match, scores.free_match), (1.0, 0.75));
//! # Ok::<(), gsmax_core::Error>(())
//! ```

mod agreement;
mod calibration;
mod choices;
mod classes;
mod contingency;
mod discriminants;
mod first_layer;
mod generalisation;
mod group_angles;
mod halves;
mod hebbian;
mod hierarchy;
mod inverse_root;
mod kmeans;
mod labels;
mod logits;
pub mod matrix;
mod mislabelled;
mod neighbours;
mod orientation;
mod placement;
mod ranking;
mod rows;
mod saliency;
mod scan;
mod separability;
mod shuffle;
mod stability;
mod topography;
mod whitening;

pub use agreement::{Agreement, Baselines};
pub use calibration::Calibration;
pub use choices::{Choices, Neuron, Scores, Vote};
pub use classes::Classes;
pub use discriminants::discriminants;
pub use first_layer::FirstLayer;
pub use generalisation::similarity_correlation;
pub use group_angles::GroupAngles;
pub use halves::Halves;
pub use hebbian::{Components, hebbian_change};
pub use hierarchy::{Linkage, Merge, Metric, dendrogram};
pub use inverse_root::inverse_root;
pub use kmeans::Centres;
pub use labels::{check_range, members};
pub use logits::{Logits, Reading};
pub use mislabelled::likely_mislabelled;
pub use neighbours::{nearest_among, nearest_neighbours};
pub use orientation::Orientation;
pub use placement::Placement;
pub use ranking::{cheapest_others, draw, first_largest, quantile};
pub use rows::Rows;
pub use saliency::{most_exciting_inputs, saliency_map};
pub use scan::{Scan, Spot, gathered};
pub use separability::{LinearProbe, ThresholdUnit};
pub use shuffle::shuffled;
pub use stability::{part_count, stability};
pub use topography::TopographicMap;
pub use whitening::Whitening;

/// Returns [`gsmax_core::Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(gsmax_core::Error::Invalid(format!($($message)+)));
        }
    };
}
use require;
