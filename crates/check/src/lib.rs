//! One suite that holds any [`Device`](gsmax_core::Device) to the `f64` reference.
//!
//! Every op runs in every dtype on seeded data. Outputs are poisoned beforehand and lie between
//! guard zones, so an element that is not written and one written out of bounds both show.
//! A [`Suite`] lists the cases of some [`Effort`], and running it gives a [`Report`].
//!
//! ```
//! use gsmax_check::{Effort, Suite};
//!
//! fn assert_sound(device: &gsmax_core::Device) {
//!     let report = Suite::new(Effort::Quick).only(&["gsmax"]).run(device);
//!     assert!(report.is_clean(), "{report}");
//! }
//! ```

mod compare;
mod mirror;
mod plan;
mod probe;
mod report;
mod suite;
mod tensor;

#[doc(hidden)]
pub mod ops;

pub use plan::Effort;
#[doc(hidden)]
pub use probe::{Offsets, Probe};
pub use report::{Outcome, Report, Verdict};
pub use suite::Suite;
