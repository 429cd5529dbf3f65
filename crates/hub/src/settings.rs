//! The environment variables of the hub's Python client.

use std::path::PathBuf;
use std::{env, fs};

pub(crate) struct Settings {
    pub cache: PathBuf,
    pub site: String,
    pub token: Option<String>,
    /// The variable that forbids all requests, if one is set.
    pub offline: Option<&'static str>,
}

impl Settings {
    pub fn of_environment() -> Self {
        let user = path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
        let home = path("HF_HOME").unwrap_or(user.unwrap_or_default().join("huggingface"));
        let cache =
            path("HF_HUB_CACHE").or(path("HUGGINGFACE_HUB_CACHE")).unwrap_or(home.join("hub"));
        let site = text("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let stored =
            || fs::read_to_string(path("HF_TOKEN_PATH").unwrap_or(home.join("token"))).ok();
        let token = text("HF_TOKEN").or(text("HUGGING_FACE_HUB_TOKEN")).or_else(stored);
        Self {
            cache,
            site: site.trim_end_matches('/').into(),
            token: token
                .map(|it| it.trim().to_owned())
                .filter(|it| !it.is_empty() && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")),
            offline: ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"].into_iter().find(|it| is_on(it)),
        }
    }
}

fn text(variable: &str) -> Option<String> {
    env::var(variable).ok().filter(|value| !value.is_empty())
}

fn path(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env::var_os(variable).filter(|value| !value.is_empty())?);
    let below_home =
        path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    Some(below_home.unwrap_or(path))
}

fn is_on(variable: &str) -> bool {
    text(variable).is_some_and(|it| ["1", "on", "yes", "true"].contains(&&*it.to_lowercase()))
}
