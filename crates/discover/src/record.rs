//! Keeps what a run says it chose, and its warnings, for `metrics.json` and the page.

use std::sync::{Mutex, PoisonError};

use gsmax_observe::{Event, Observer};

/// A run keeps so many lines about single items that it skipped. It counts them all.
const MOST_SKIPPED: usize = 20;

/// Passes everything on to another observer.
pub(crate) struct Record<'a> {
    observer: &'a dyn Observer,
    lines: Mutex<Lines>,
}

#[derive(Clone, Default)]
pub(crate) struct Lines {
    pub choices: Vec<String>,
    pub warnings: Vec<String>,
}

impl<'a> Record<'a> {
    pub fn new(observer: &'a dyn Observer) -> Self {
        Self { observer, lines: Mutex::default() }
    }

    pub fn lines(&self) -> Lines {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Observer for Record<'_> {
    fn on(&self, event: Event) {
        self.observer.on(event);
        let is_of_skipping = |line: &str| line.starts_with("skipped");
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        let (kept, line) = match event {
            Event::Choice(line) => (&mut lines.choices, line),
            Event::Warning(line) => (&mut lines.warnings, line),
            _ => return,
        };
        let is_full = is_of_skipping(line)
            && kept.iter().filter(|it| is_of_skipping(it)).count() == MOST_SKIPPED;
        if !is_full && !kept.iter().any(|it| it == line) {
            kept.push(line.into());
        }
    }

    fn is_cancelled(&self) -> bool {
        self.observer.is_cancelled()
    }
}
