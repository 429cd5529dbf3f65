//! Long work, during which Python's other threads run, its notes are shown and Ctrl-C is obeyed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use gsmax_cli::DeviceChoice;
use gsmax_core::Device;
use gsmax_observe::{Event, Observer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::devices;
use crate::error::{exception, of_discover};

const LOOK_EVERY: Duration = Duration::from_millis(50);

/// The name of a method of the Python listener, and its arguments.
type News = (&'static str, String, u64);

struct Relay<'a> {
    news: Sender<News>,
    stop: &'a AtomicBool,
}

impl Observer for Relay<'_> {
    fn on(&self, event: Event) {
        let news = match event {
            Event::Started { task, total } => ("started", task.into(), total),
            Event::TrainingStarted { images, images_done, .. } => {
                ("started", "training".into(), images - images_done)
            }
            Event::Advanced(units) | Event::Stepped { images: units, .. } => {
                ("advanced", String::new(), units)
            }
            Event::Note(line) | Event::Choice(line) => ("noted", line.into(), 0),
            Event::Warning(line) => ("warned", line.into(), 0),
            _ => return,
        };
        // Nobody listens after Ctrl-C.
        self.news.send(news).ok();
    }

    fn is_cancelled(&self) -> bool {
        self.stop.is_cancelled()
    }
}

/// Runs `work` on the device of this name. The work uses its input up, so if it must start again
/// on another device, that is copied from Python again.
pub(crate) fn run<I: Send, T: Send>(
    py: Python<'_>,
    device: &str,
    listener: &Py<PyAny>,
    input: impl Fn() -> PyResult<I>,
    work: impl Fn(I, &Device, &dyn Observer) -> gsmax_discover::Result<T> + Sync,
) -> PyResult<T> {
    let unknown = |cause| PyValueError::new_err(format!("the device is {device:?}: {cause}"));
    let mut choice: DeviceChoice = device.parse().map_err(unknown)?;
    loop {
        let input = input()?;
        let (outcome, other) = watched(py, listener, |observer| {
            let device = choice.open(gsmax_cuda::Options::default(), 0, observer)?;
            let outcome = work(input, &device, observer);
            let other = choice.after_work(&device, outcome.is_err(), observer);
            Ok((outcome, other))
        })?;
        match other {
            Some(other) => choice = other,
            None => return outcome.map_err(of_discover),
        }
    }
}

/// Has a pool do the `work`, while this thread, the only one that may, looks out for signals.
fn watched<T: Send>(
    py: Python<'_>,
    listener: &Py<PyAny>,
    work: impl FnOnce(&dyn Observer) -> gsmax_discover::Result<T> + Send,
) -> PyResult<T> {
    let (pool, stop) = (devices::threads(0).map_err(exception)?, &AtomicBool::new(false));
    let ((news, heard), mut outcome) = (mpsc::channel(), None);
    let result = &mut outcome;
    py.detach(move || {
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| *result = Some(work(&Relay { news, stop })));
            loop {
                let news = match heard.recv_timeout(LOOK_EVERY) {
                    Err(RecvTimeoutError::Disconnected) => return PyResult::Ok(()),
                    news => news.ok(),
                };
                let tell = |py: Python| {
                    py.check_signals()?;
                    news.map_or(Ok(()), |(method, text, count)| {
                        listener.call_method1(py, method, (text, count)).map(drop)
                    })
                };
                Python::attach(tell).inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
            }
        })
    })?;
    outcome.expect("the scope has waited for the work").map_err(of_discover)
}
