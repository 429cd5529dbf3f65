//! A stopped run goes on with the recipe in its folder, whatever the built-in one has become.

use std::path::Path;

use gsmax_run::Folder;

use super::Recipe;

impl Recipe {
    /// The recipe with which the run in `folder` goes on. For a built-in one, that is the stored
    /// recipe, if the run began from the same name and agrees with every [change](Self::with).
    #[must_use]
    pub fn resuming(&self, folder: &Path) -> Self {
        let Some(changes) = &self.changes.0 else { return self.clone() };
        let stored =
            Folder::recipes(folder).into_iter().filter_map(|text| Self::parse(&text, &[]).ok());
        let has_same_origin = |stored: &Self| match stored.based_on {
            Some(_) => stored.based_on == self.based_on,
            // Version 1 did not say, and trained on a user's pictures by CIFAR's recipe.
            None => stored.data.format == self.data.format || self.is_for_own_images(),
        };
        let agrees = |stored: &Self| {
            // A removal that the run began with finds nothing more to remove.
            let pending: Vec<_> = changes.iter().filter(|it| !it.is_removal()).cloned().collect();
            let removes_nothing = changes.iter().filter(|it| it.is_removal()).all(|removal| {
                stored.with(std::slice::from_ref(removal)).ok().is_none_or(|it| it == *stored)
            });
            removes_nothing
                && stored.with(&pending).is_ok_and(|it| it.differences(stored).is_empty())
        };
        stored.filter(has_same_origin).find(agrees).unwrap_or_else(|| self.clone())
    }
}
