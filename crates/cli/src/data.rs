//! Gets a recipe's data set: from `--data`, or else from the web, once.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gsmax_datasets::{Archive, Dataset, Format};
use gsmax_train::Recipe;

use crate::console::Console;

pub fn read(recipe: &Recipe, path: Option<&Path>) -> Result<Dataset> {
    let (format, console) = (recipe.data_format()?, Console::new());
    let path = path.map_or_else(|| download(&format, &console), |path| Ok(path.to_owned()))?;
    Ok(Dataset::read_observed(&format, path, &console)?)
}

fn download(format: &Format, console: &Console) -> Result<PathBuf> {
    let mut archive = Archive::of(format).context("give --data: only CIFAR can be downloaded")?;
    if let Ok(mirror) = std::env::var("GSMAX_CIFAR_MIRROR") {
        archive.site = mirror;
    }
    let cache =
        dirs::cache_dir().context("give --data: there is no cache folder to download to")?;
    let fetched = archive.fetch(&cache.join("gsmax"), console);
    fetched.context("cannot get the data set (--data takes a copy of your own)")
}
