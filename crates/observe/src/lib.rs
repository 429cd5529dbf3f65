//! Progress and cancellation, for every kind of work in gsmax that takes a while.
//!
//! The work tells an [`Observer`] of each [`Event`], and asks it whether to stop.
//!
//! ```
//! use gsmax_observe::{Event, Observer};
//!
//! struct Printer;
//!
//! impl Observer for Printer {
//!     fn on(&self, event: Event) {
//!         if let Event::Warning(line) = event {
//!             eprintln!("{line}");
//!         }
//!     }
//! }
//! ```

use std::sync::atomic::{AtomicBool, Ordering};

/// Hears how far some work has come, and may cancel it.
///
/// `()` is an observer that does neither, and an [`AtomicBool`] cancels the work once it is set.
pub trait Observer: Sync {
    /// Something has happened. This may be called from any thread.
    fn on(&self, _event: Event) {}

    /// Whether the work should end as soon as it safely can.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

impl Observer for AtomicBool {
    fn is_cancelled(&self) -> bool {
        self.load(Ordering::Relaxed)
    }
}

/// News of work in progress.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A task starts, or starts over.
    Started {
        /// What is being done, as in `reading 80 images`.
        task: &'a str,
        /// How many units it has.
        total: u64,
    },
    /// So many more units of that task are done.
    Advanced(u64),
    /// That task will take long. This comes once, soon after its start.
    Forecast {
        /// What it works on, as in `images`.
        items: &'a str,
        /// The time that is left, at its pace so far.
        seconds: f64,
    },
    /// A line about how the work goes.
    Note(&'a str),
    /// What was chosen on the user's behalf, such as a table's column of labels. A run keeps it.
    Choice(&'a str),
    /// Something that may make the result wrong, such as a file that was skipped. A run keeps it.
    Warning(&'a str),
    /// A network starts to train.
    TrainingStarted {
        /// The hardware and the kernels.
        device: &'a str,
        /// The number of trained values.
        parameters: usize,
        /// The number of epochs.
        epochs: usize,
        /// The number of images in all the epochs together.
        images: u64,
        /// How many of them a resumed run has behind it.
        images_done: u64,
    },
    /// Some more training steps are done.
    Stepped {
        /// The current epoch, from 1.
        epoch: usize,
        /// The number of images in those steps.
        images: u64,
        /// Their mean loss.
        loss: f64,
    },
    /// An epoch is done.
    EpochEnded {
        /// Its number, from 1.
        epoch: usize,
        /// The mean loss of its steps.
        loss: f64,
        /// The coarse accuracy on the scored items, or on a sample of them.
        accuracy: f64,
        /// How long it took.
        seconds: f64,
        /// Its speed.
        images_per_second: f64,
    },
    /// Fewer neurons are alive than before.
    NeuronsDied {
        /// How many win at least 1% of their class's items.
        alive: usize,
        /// How many there are.
        neurons: usize,
    },
    /// Training is over, and scoring starts.
    TrainingEnded {
        /// From the start of the run.
        seconds: f64,
    },
}
