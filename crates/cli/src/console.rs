//! The command's observer: lines and a bar on standard error, and Ctrl-C.

use std::fmt::Write;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use gsmax_observe::{Event, Observer};
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::output::{self, printable};

const TASK: &str = "{wide_bar} {percent}%, {eta} left";
const TRAINING: &str = "{prefix} {wide_bar} {msg}, {rate} images/s, {eta} left";

pub struct Console {
    shown: Mutex<Shown>,
    stop: Arc<AtomicBool>,
}

struct Shown {
    bar: ProgressBar,
    task: String,
    epochs: usize,
    offers_resnet: bool,
}

impl Console {
    /// A signal ends the process as usual.
    pub fn new() -> Self {
        let shown = Shown {
            bar: ProgressBar::hidden(),
            task: String::new(),
            epochs: 0,
            offers_resnet: false,
        };
        Self { shown: Mutex::new(shown), stop: Arc::default() }
    }

    /// Whether a long encoding of images comes with the advice of a quicker backbone.
    pub fn offering_resnet(mut self, offers: bool) -> Self {
        self.shown.get_mut().unwrap_or_else(PoisonError::into_inner).offers_resnet = offers;
        self
    }

    /// The first signal cancels the work, so that a run can save itself. A second ends the process.
    pub fn catching_signals() -> Result<Self> {
        let console = Self::new();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, console.stop.clone())
                .and_then(|_| flag::register(signal, console.stop.clone()))
                .context("cannot watch for signals")?;
        }
        Ok(console)
    }
}

impl Observer for Console {
    fn on(&self, event: Event) {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner).show(event);
    }

    fn is_cancelled(&self) -> bool {
        self.stop.is_cancelled()
    }
}

impl Shown {
    fn show(&mut self, event: Event) {
        match event {
            Event::Started { task, total } => {
                if self.task != task {
                    self.note(task);
                    self.task = task.into();
                }
                self.start_bar(total, TASK);
            }
            Event::Advanced(units) => self.bar.inc(units),
            Event::Forecast { items, seconds } => {
                let time = HumanDuration(Duration::from_secs_f64(seconds));
                let quick = if self.offers_resnet && items == "images" {
                    "; --backbone resnet18 is the quick choice"
                } else {
                    ""
                };
                self.note(&format!("this will take about {time}, and the same command goes on if you stop it{quick}"));
            }
            Event::Note(line) | Event::Choice(line) => self.note(line),
            Event::Warning(line) => self.note(&format!("warning: {line}")),
            Event::TrainingStarted { device, parameters, epochs, images, images_done } => {
                self.note(&format!("{parameters} parameters on {device}"));
                if images_done > 0 {
                    self.note(&format!("resuming with {}% done", 100 * images_done / images));
                }
                self.epochs = epochs;
                self.start_bar(images - images_done, TRAINING);
            }
            Event::Stepped { epoch, images, loss } => {
                self.bar.set_prefix(self.epoch(epoch));
                self.bar.set_message(format!("loss {loss:.4}"));
                self.bar.inc(images);
            }
            Event::EpochEnded { epoch, loss, accuracy, seconds, images_per_second } => {
                let epoch = self.epoch(epoch);
                self.note(&format!(
                    "{epoch}  loss {loss:.4}  accuracy {:.1}%  {seconds:.2} s  {images_per_second:.0} images/s", 100.0 * accuracy
                ));
            }
            Event::TrainingEnded { seconds } => {
                self.bar.finish_and_clear();
                self.note(&format!("training ended {seconds:.2} s after the start"));
            }
            Event::NeuronsDied { alive, neurons } => self.note(&format!(
                "warning: only {alive} of {neurons} neurons are alive; the rest win under 1% of \
                 their class's items (head.normalise_logits and head.balance keep neurons alive)"
            )),
            _ => {}
        }
    }

    fn start_bar(&mut self, total: u64, template: &str) {
        let rate = |state: &ProgressState, text: &mut dyn Write| {
            // The text is a string in memory, which takes anything.
            let _ = write!(text, "{:.0}", state.per_sec());
        };
        let style = ProgressStyle::with_template(template).expect("the template is sound");
        let bar = ProgressBar::new(total).with_style(style.with_key("rate", rate));
        self.bar = bar.with_finish(ProgressFinish::AndClear);
    }

    fn epoch(&self, epoch: usize) -> String {
        let epochs = self.epochs.to_string();
        format!("epoch {epoch:>width$}/{epochs}", width = epochs.len())
    }

    fn note(&self, line: &str) {
        self.bar.suspend(|| output::note(printable(line)));
    }
}
