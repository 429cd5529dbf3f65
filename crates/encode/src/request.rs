//! What a family of encoders is given, to import a pretrained model.

use gsmax_core::Device;
use gsmax_observe::Event;

use crate::Precision;
use crate::config::Config;
use crate::source::Source;

pub(crate) struct Request<'a> {
    pub device: &'a Device,
    pub source: Source<'a>,
    /// The model's `config.json`.
    pub config: Config,
    pub pixels: Option<usize>,
    pub precision: Precision,
}

impl Request<'_> {
    /// Warns if pictures of this `side` are below the least that the model does well on.
    pub fn warn_below(&self, side: usize, least: usize, usual: usize) {
        if side < least {
            let line = format!(
                "the backbone gives much weaker features at {side} pixels than at {usual}, even for small pictures"
            );
            self.source.observer.on(Event::Warning(&line));
        }
    }

    pub fn note(&self, line: &str) {
        self.source.observer.on(Event::Choice(line));
    }
}
