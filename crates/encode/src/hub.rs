//! Files from the Hugging Face hub, in the cache that its Python client keeps, and by its settings.

use std::path::{Path, PathBuf};
use std::{env, fs};

use gsmax_data::{Remote, Web};
use gsmax_observe::Observer;
use sha2::{Digest, Sha256};
use ureq::http::HeaderMap;

use crate::{Error, Result};

type Failure = Box<dyn std::error::Error>;

/// A model such as `facebook/dinov2-small`.
pub(crate) struct Repository {
    name: String,
    cache: PathBuf,
    site: String,
    web: Web,
}

impl Repository {
    pub fn new(name: &str) -> Self {
        let user = path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
        let home = path("HF_HOME").unwrap_or(user.unwrap_or_default().join("huggingface"));
        let cache =
            path("HF_HUB_CACHE").or(path("HUGGINGFACE_HUB_CACHE")).unwrap_or(home.join("hub"));
        let site = text("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let stored =
            || fs::read_to_string(path("HF_TOKEN_PATH").unwrap_or(home.join("token"))).ok();
        let token = text("HF_TOKEN").or(text("HUGGING_FACE_HUB_TOKEN")).or_else(stored);
        let web = match token.as_deref().map(str::trim) {
            Some(token) if !token.is_empty() && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") => {
                Web::default().with_token(&site, token.into())
            }
            _ => Web::default(),
        };
        Self { name: name.into(), cache, site: site.trim_end_matches('/').into(), web }
    }

    /// One of its files, downloaded unless it is in the cache; `None` if it has no such file.
    pub fn file(&self, file: &str, observer: &dyn Observer) -> Result<Option<PathBuf>> {
        if let Some(commit) = self.commit() {
            let [present, absent] =
                ["snapshots", ".no_exist"].map(|it| self.place(it, &commit, file));
            if present.is_file() || absent.is_file() {
                return Ok(present.is_file().then_some(present));
            }
        }
        self.download(file, observer).map_err(|cause| match observer.is_cancelled() {
            true => Error::Cancelled,
            false => Error::Download {
                model: self.name.clone(),
                file: file.into(),
                cache: self.cache.clone(),
                cause: cause.to_string(),
            },
        })
    }

    fn folder(&self) -> PathBuf {
        self.cache.join(format!("models--{}", self.name.replace('/', "--")))
    }

    fn place(&self, kind: &str, commit: &str, file: &str) -> PathBuf {
        self.folder().join(kind).join(commit).join(file)
    }

    fn commit(&self) -> Option<String> {
        Some(fs::read_to_string(self.folder().join("refs/main")).ok()?.trim().into())
    }

    fn download(&self, file: &str, observer: &dyn Observer) -> Result<Option<PathBuf>, Failure> {
        if let Some(name) =
            ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"].into_iter().find(|it| is_on(it))
        {
            return Err(format!("{name} is set").into());
        }
        let url = format!("{}/{}/resolve/main/{file}", self.site, self.name);
        // The hub describes a large file as it redirects to its storage, and a small one at the end.
        let mut headers = HeaderMap::new();
        let mut go_on = |answer: &ureq::http::Response<_>| {
            headers.extend(answer.headers().clone());
            headers.remove("content-length");
            !headers.contains_key("x-linked-size")
        };
        let answer = self.web.head(&url, &mut go_on, observer)?;
        headers.extend(answer.headers().clone());
        let header =
            |names: &[&str]| names.iter().find_map(|&name| headers.get(name)?.to_str().ok());
        // It becomes a part of paths.
        let commit = header(&["x-repo-commit"]).filter(|it| is_hexadecimal(it)).map(String::from);
        match answer.status().as_u16() {
            200..=399 => {}
            404 if header(&["x-error-code"]).is_none_or(|code| code == "EntryNotFound") => {
                if let Some(commit) = commit.or_else(|| self.commit()) {
                    // Without the mark, the next run only asks again.
                    write(&self.place(".no_exist", &commit, file), "").ok();
                }
                return Ok(None);
            }
            401 | 403 | 404 => {
                let status = answer.status();
                return Err(format!("the hub answers {status}, and no folder has that name: check it, or set HF_TOKEN for a private or gated model").into());
            }
            _ => return Err(format!("the hub answers {}", answer.status()).into()),
        }
        let lacking = |what| format!("{url} answers without {what}");
        let commit = commit.ok_or(lacking("a revision"))?;
        let bytes =
            header(&["x-linked-size", "content-length"]).ok_or(lacking("a size"))?.parse()?;
        let tag = header(&["x-linked-etag", "etag"]).unwrap_or_default();
        let tag = tag.trim_start_matches("W/").trim_matches('"');
        // Only a large file's tag is its SHA-256.
        let sha256 = (tag.len() == 64 && is_hexadecimal(tag)).then(|| tag.to_lowercase());

        let part = self
            .folder()
            .join(format!("{:x}.part", Sha256::digest(format!("{commit} {file} {tag}"))));
        let target = self.place("snapshots", &commit, file);
        let install = |_: &mut _| make_parent(&target).and_then(|()| fs::rename(&part, &target));
        Remote { web: &self.web, url, bytes, sha256 }.fetch([&part, &target], observer, install)?;
        if self.commit().is_none_or(|known| known != commit) {
            write(&self.folder().join("refs/main"), &commit)?;
        }
        Ok(Some(target))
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

fn is_hexadecimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_hexdigit())
}

fn make_parent(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn write(path: &Path, text: &str) -> std::io::Result<()> {
    make_parent(path).and_then(|()| fs::write(path, text))
}
