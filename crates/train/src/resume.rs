//! Takes a run up where its folder says that it stopped.

use gsmax_nn::Weights;
use gsmax_run::files::{CHECKPOINT, MODEL, RECIPE, TUNING};
use gsmax_run::{Error, Fingerprints, Folder, Model};

use crate::checkpoint::{Checkpoint, Progress, State};
use crate::journal::Journal;
use crate::trainer::Trainer;
use crate::{Recipe, Result};

const OTHER_TRAINING_DATA: &str = "its training data differs";

/// Puts `trainer` in the stored state, and returns the journal so far. `recipe` is resolved.
pub(crate) fn resume(
    folder: &mut Folder,
    recipe: &Recipe,
    data: Fingerprints,
    trainer: &mut Trainer,
) -> Result<Journal> {
    // Checked even if it is not needed, lest a damaged model pass for a finished one.
    let model =
        folder.read(MODEL)?.map(|it| Model::decode(&folder.path(MODEL), &it)).transpose()?;
    let journal = match folder.read(CHECKPOINT)? {
        Some(bytes) => from_checkpoint(folder, &bytes, recipe, data, trainer)?,
        None => {
            match folder.read_text(RECIPE)? {
                Some(stored) => require_same_recipe(folder, RECIPE, &stored, recipe)?,
                None => folder.require_empty()?,
            }
            let Some(model) = &model else { return Ok(Journal::default()) };
            from_model(folder, model, trainer)?
        }
    };
    if let Some(Model { data: Some(stored), .. }) = model {
        require_same(folder, MODEL, stored.training == data.training, OTHER_TRAINING_DATA)?;
        require_same(folder, MODEL, stored.scored == data.scored, "it was scored on other data")?;
    }
    folder.adopt()?;
    Ok(journal)
}

fn from_checkpoint(
    folder: &Folder,
    bytes: &[u8],
    recipe: &Recipe,
    data: Fingerprints,
    trainer: &mut Trainer,
) -> Result<Journal> {
    let path = &folder.path(CHECKPOINT);
    let (Progress { origin, steps, journal, tuning }, tensors) = Checkpoint::decode(path, bytes)?;
    require_same_recipe(folder, CHECKPOINT, &origin.recipe, recipe)?;
    require_same(folder, CHECKPOINT, origin.data == data.training, OTHER_TRAINING_DATA)?;
    let state = State::read(&tensors, trainer.classifier().network.layout());
    let state = state.map_err(|cause| Error::damaged(path, cause))?;
    trainer
        .restore(steps, steps.div_ceil(trainer.steps_per_epoch()), &state)
        .map_err(|cause| Error::damaged(path, cause))?;
    restore_tuning(trainer, tuning)?;
    Ok(journal)
}

/// A finished run whose checkpoint was deleted to save space.
fn from_model(folder: &Folder, model: &Model, trainer: &mut Trainer) -> Result<Journal> {
    let weights = Weights::read(&model.tensors, trainer.classifier().network.layout());
    trainer
        .restore_finished(&weights.map_err(|cause| Error::damaged(&folder.path(MODEL), cause))?)?;
    restore_tuning(trainer, folder.read_text(TUNING)?)?;
    Ok(Journal::of(folder.read_log()?))
}

fn restore_tuning(trainer: &Trainer, tuning: Option<String>) -> Result<()> {
    Ok(tuning.map_or(Ok(()), |json| trainer.classifier().device.backend().restore_tuning(&json))?)
}

fn require_same_recipe(folder: &Folder, file: &str, stored: &str, ours: &Recipe) -> Result<()> {
    let stored = Recipe::parse(stored, &[]).map_err(|it| Error::damaged(&folder.path(file), it))?;
    let differences = stored.differences(ours);
    require_same(folder, file, differences.is_empty(), &differences.join("; "))
}

fn require_same(folder: &Folder, file: &str, is_same: bool, difference: &str) -> Result<()> {
    let other = || Error::OtherRun { path: folder.path(file), difference: difference.into() };
    if is_same { Ok(()) } else { Err(other().into()) }
}
