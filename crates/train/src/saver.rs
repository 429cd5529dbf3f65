//! Writes checkpoints on a thread of its own, so that a GPU does not wait for the disk.

use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, ScopedJoinHandle};

use gsmax_autograd::Layout;
use gsmax_run::{Folder, files};

use crate::Result;
use crate::checkpoint::Checkpoint;

pub(crate) struct Saver<'scope> {
    queue: SyncSender<Checkpoint>,
    thread: ScopedJoinHandle<'scope, gsmax_run::Result<()>>,
}

impl Saver<'_> {
    /// Runs `work` and waits for its last checkpoint. A failed save is the error, if there is one.
    /// The file of the `whitening` is written before the first.
    pub(crate) fn during(
        folder: &mut Folder,
        layout: &Layout,
        mut whitening: Option<Vec<u8>>,
        work: impl FnOnce(&Saver) -> Result<()>,
    ) -> Result<()> {
        thread::scope(|scope| {
            let (queue, checkpoints) = mpsc::sync_channel::<Checkpoint>(0);
            let thread = scope.spawn(move || {
                checkpoints.into_iter().try_for_each(|checkpoint| {
                    if let Some(bytes) = whitening.take() {
                        folder.write(files::WHITENING, &bytes)?;
                    }
                    folder.write(files::CHECKPOINT, &checkpoint.encode(layout))?;
                    folder.write_log(&checkpoint.progress.journal.epochs)
                })
            });
            let saver = Saver { queue, thread };
            let outcome = work(&saver);
            drop(saver.queue);
            saver.thread.join().expect("saving does not panic")?;
            outcome
        })
    }

    /// Waits for the checkpoint before this one, but not for this one.
    pub(crate) fn save(&self, checkpoint: Checkpoint) {
        // Nothing is received after a failure, which `during` reports.
        self.queue.send(checkpoint).ok();
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }
}
