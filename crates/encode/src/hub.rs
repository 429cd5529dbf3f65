//! Weights from the Hugging Face hub, in the cache that its other clients use.

use std::path::PathBuf;
use std::{env, fs};

use gsmax_data::{Remote, agent};
use gsmax_observe::Observer;
use hf_hub::{Cache, Repo};

use crate::{Error, Result};

const WEIGHTS: &str = "model.safetensors";

type Failure = Box<dyn std::error::Error>;

/// The weights of a model such as `timm/resnet18.a1_in1k`, downloaded unless they are in the cache.
pub(crate) fn fetch(model: &str, observer: &dyn Observer) -> Result<PathBuf> {
    let cache =
        env::var_os("HF_HUB_CACHE").map_or_else(Cache::from_env, |it| Cache::new(it.into()));
    let cached = cache.model(model.into()).get(WEIGHTS);
    cached.map_or_else(|| download(&cache, model, observer), Ok).map_err(|cause| {
        match observer.is_cancelled() {
            true => Error::Cancelled,
            false => Error::Download {
                model: model.into(),
                cache: cache.path().clone(),
                cause: cause.to_string(),
            },
        }
    })
}

/// Asks with a HEAD request, as the Python client does. The Rust client's own download looks for
/// the revision in the answer to a ranged GET, where mirrors of the hub leave it out.
fn download(cache: &Cache, model: &str, observer: &dyn Observer) -> Result<PathBuf, Failure> {
    let is_set =
        |value: String| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str());
    if env::var("HF_HUB_OFFLINE").is_ok_and(is_set) {
        return Err("HF_HUB_OFFLINE is set".into());
    }
    let hub = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let url = format!("{}/{model}/resolve/main/{WEIGHTS}", hub.trim_end_matches('/'));
    // The hub describes the file as it redirects to its storage.
    let answer = agent().head(&url).config().max_redirects(0).build().call()?;
    let header = |names: &[&str]| {
        let value = names.iter().find_map(|&name| answer.headers().get(name)?.to_str().ok());
        let value = value.map(|it| it.trim_start_matches("W/").trim_matches('"').to_owned());
        // They become parts of paths.
        let value =
            value.filter(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_hexdigit()));
        value.ok_or_else(|| format!("{url} answers without a valid {}", names[0]))
    };
    let (commit, sha256) = (header(&["x-repo-commit"])?, header(&["x-linked-etag", "etag"])?);
    let bytes = header(&["x-linked-size", "content-length"])?.parse()?;

    let folder = cache.path().join(Repo::model(model.into()).folder_name());
    let (part, snapshot) =
        (folder.join(format!("{sha256}.part")), folder.join("snapshots").join(&commit));
    let target = snapshot.join(WEIGHTS);
    let install =
        |_: &mut _| fs::create_dir_all(&snapshot).and_then(|()| fs::rename(&part, &target));
    Remote { url, bytes, sha256 }.fetch([&part, &target], observer, install)?;
    cache.model(model.into()).create_ref(&commit)?;
    Ok(target)
}
