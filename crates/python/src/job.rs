//! Long work, during which Python's other threads run, its notes are shown and Ctrl-C is obeyed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use gsmax_core::Device;
use gsmax_observe::{Event, Observer};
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

/// Has a pool do the `work`, while this thread, the only one that may, looks out for signals.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    device: &str,
    listener: &Py<PyAny>,
    work: impl FnOnce(&Device, &dyn Observer) -> gsmax_discover::Result<T> + Send,
) -> PyResult<T> {
    let (pool, stop) = (devices::threads(0).map_err(exception)?, &AtomicBool::new(false));
    let ((news, heard), mut outcome) = (mpsc::channel(), None);
    let result = &mut outcome;
    py.detach(move || {
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                let relay = &Relay { news, stop };
                let device = gsmax_cli::open_device(device, relay).map_err(Into::into);
                *result = Some(device.and_then(|device| work(&device, relay)));
            });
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
