//! Weights from the Hugging Face hub, through its own client and cache.

use std::env;
use std::path::PathBuf;

use gsmax_data::Watcher;
use gsmax_train::{Error, Result};
use hf_hub::Cache;
use hf_hub::api::sync::ApiBuilder;

const WEIGHTS: &str = "model.safetensors";

/// The weights of a model such as `timm/resnet18.a1_in1k`, downloaded unless they are in the cache.
pub(crate) fn fetch(model: &str, watcher: &dyn Watcher) -> Result<PathBuf> {
    // The Rust client leaves these two of the hub's variables to its caller.
    let cache =
        env::var_os("HF_HUB_CACHE").map_or_else(Cache::from_env, |it| Cache::new(it.into()));
    let is_offline = env::var("HF_HUB_OFFLINE")
        .is_ok_and(|it| ["1", "on", "yes", "true"].contains(&it.to_lowercase().as_str()));

    if let Some(path) = cache.model(model.into()).get(WEIGHTS) {
        return Ok(path);
    }
    let download = || {
        let client = ApiBuilder::from_env().with_cache_dir(cache.path().clone()).build()?;
        client.model(model.into()).download_with_progress(WEIGHTS, Progress { model, watcher })
    };
    let outcome = match is_offline {
        true => Err("HF_HUB_OFFLINE is set".to_owned()),
        false => download().map_err(|error| error.to_string()),
    };
    outcome.map_err(|cause| {
        Error::Recipe(format!(
            "{model} is not in the cache at {} and cannot be downloaded: {cause}\n\
             Give a copy of its {WEIGHTS} as --backbone FILE, or train from scratch with --backbone none",
            cache.path().display()
        ))
    })
}

struct Progress<'a> {
    model: &'a str,
    watcher: &'a dyn Watcher,
}

impl hf_hub::api::Progress for Progress<'_> {
    fn init(&mut self, size: usize, _filename: &str) {
        self.watcher.start(&format!("downloading {}", self.model), size as u64);
    }

    fn update(&mut self, size: usize) {
        self.watcher.advance(size as u64);
    }

    fn finish(&mut self) {}
}
