//! What standard error shows during a download or a long read.

use gsmax_data::Watcher;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output;

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left");
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        Self(bar.with_style(style.expect("the template is sound")))
    }
}

impl Watcher for Bar {
    fn start(&self, task: &str, total: u64) {
        if self.0.message() != task {
            self.0.suspend(|| output::note(task));
            self.0.set_message(task.to_owned());
        }
        self.0.set_length(total);
        self.0.reset();
    }

    fn advance(&self, units: u64) {
        self.0.inc(units);
    }

    fn note(&self, line: &str) {
        self.0.suspend(|| output::note(line));
    }
}
