//! Tells the observer early on that some work will take long.

use std::time::Instant;

use gsmax_observe::{Event, Observer};

/// The pace is measured over at least so many seconds of work.
const MEASURED: f64 = 1.0;
const LONG: f64 = 30.0;

/// Measures the pace of some work, and tells the observer once if it will take long.
pub struct Forecast {
    noun: &'static str,
    left: usize,
    /// `None` once the pace is known.
    started: Option<Instant>,
    done: usize,
}

impl Forecast {
    /// For work on so many `items`, which go by this `noun`.
    pub fn new(noun: &'static str, items: usize) -> Self {
        Self { noun, left: items, started: Some(Instant::now()), done: 0 }
    }

    /// A batch of so many `items` is done, of which the `fresh` ones were not in the cache.
    pub fn advance(&mut self, items: usize, fresh: usize, observer: &dyn Observer) {
        (self.left, self.done) = (self.left.saturating_sub(items), self.done + items);
        let Some(spent) = self.started.map(|it| it.elapsed().as_secs_f64()) else { return };
        if fresh == 0 {
            // An encoding that goes on starts with what is cached, which says nothing of the rest.
            (self.started, self.done) = (Some(Instant::now()), 0);
        } else if spent >= MEASURED {
            self.started = None;
            let seconds = spent * self.left as f64 / self.done as f64;
            if seconds >= LONG {
                observer.on(Event::Forecast { items: self.noun, seconds });
            }
        }
    }
}
