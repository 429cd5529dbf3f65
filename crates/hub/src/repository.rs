//! Files from the Hugging Face hub, in the cache that its Python client keeps.

use std::cell::OnceCell;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gsmax_observe::Observer;
use sha2::{Digest, Sha256};
use ureq::http::{HeaderMap, StatusCode};

use crate::settings::Settings;
use crate::{Error, Remote, Result, Web};

const PRESENT: &str = "snapshots";
const ABSENT: &str = ".no_exist";

/// A model such as `facebook/dinov2-small`. All its files come from one commit: the one that the
/// cache knows as `main`, or else the one that the hub first answers with.
pub struct Repository {
    name: String,
    settings: Settings,
    web: Web,
    commit: OnceCell<String>,
    /// Why the hub has failed to answer. It is not asked again, since each try may take minutes.
    silence: OnceCell<String>,
}

/// What the hub says about a file.
struct Description {
    status: StatusCode,
    headers: HeaderMap,
}

impl Description {
    fn header(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|&name| self.headers.get(name)?.to_str().ok())
    }
}

impl Repository {
    /// The model of this name, by the environment's settings. Nothing is asked of the hub yet.
    pub fn new(name: &str) -> Self {
        let mut settings = Settings::of_environment();
        let web = match settings.token.take() {
            Some(token) => Web::default().with_token(&settings.site, token),
            None => Web::default(),
        };
        let silence = settings.offline.map(|it| format!("{it} is set").into()).unwrap_or_default();
        let mut repository =
            Self { name: name.into(), settings, web, commit: OnceCell::new(), silence };
        let main = fs::read_to_string(repository.main_file()).unwrap_or_default();
        if is_hexadecimal(main.trim()) {
            repository.commit = main.trim().to_owned().into();
        }
        repository
    }

    /// The folder that holds all models.
    pub fn cache(&self) -> &Path {
        &self.settings.cache
    }

    /// One of its files, if that is in the cache.
    pub fn cached(&self, file: &str) -> Option<PathBuf> {
        Some(self.place(PRESENT, self.commit.get()?, file)).filter(|path| path.is_file())
    }

    /// One of its files, downloaded unless it is in the cache; `None` if it has no such file.
    pub fn file(&self, file: &str, observer: &dyn Observer) -> Result<Option<PathBuf>> {
        if let Some(path) = self.cached(file) {
            return Ok(Some(path));
        } else if self.commit.get().is_some_and(|it| self.place(ABSENT, it, file).is_file()) {
            return Ok(None);
        } else if let Some(cause) = self.silence.get() {
            return Err(Error::Unanswered(cause.clone()));
        }
        let outcome = self.download(file, observer);
        match &outcome {
            Err(_) if observer.is_cancelled() => return Err(Error::Cancelled),
            Err(Error::Unanswered(cause)) => _ = self.silence.set(cause.clone()),
            _ => {}
        }
        outcome
    }

    fn download(&self, file: &str, observer: &dyn Observer) -> Result<Option<PathBuf>> {
        let url = self.url(file);
        let described = self.describe(&url, observer)?;
        let is_absent = described.status == StatusCode::NOT_FOUND
            && described.header(&["x-error-code"]).is_none_or(|code| code == "EntryNotFound");
        if !is_absent && described.status.as_u16() >= 400 {
            return Err(Error::Unanswered(self.refusal(&described)));
        }
        // It becomes a part of paths.
        if let Some(commit) = described.header(&["x-repo-commit"]).filter(|it| is_hexadecimal(it)) {
            self.pin(commit)?;
        }
        if is_absent {
            // Without the mark, the next run only asks again.
            self.commit.get().map(|commit| write(&self.place(ABSENT, commit, file), ""));
            return Ok(None);
        }

        let lacking = |what| Error::Unanswered(format!("{url} answers without {what}"));
        let commit = self.commit.get().ok_or(lacking("a revision"))?;
        let bytes = described.header(&["x-linked-size", "content-length"]);
        let bytes = bytes.and_then(|it| it.parse().ok()).ok_or(lacking("a size"))?;
        let tag = described.header(&["x-linked-etag", "etag"]).unwrap_or_default();
        let tag = tag.trim_start_matches("W/").trim_matches('"');
        // Only a large file's tag is its SHA-256.
        let sha256 = (tag.len() == 64 && is_hexadecimal(tag)).then(|| tag.to_lowercase());

        let part = format!("{:x}.part", Sha256::digest(format!("{commit} {file} {tag}")));
        let (part, target) = (self.folder().join(part), self.place(PRESENT, commit, file));
        let install = |_: &mut _| make_parent(&target).and_then(|_| fs::rename(&part, &target));
        let remote = Remote { web: &self.web, url: self.url(file), bytes, sha256 };
        remote.fetch([&part, &target], observer, install)?;
        Ok(Some(target))
    }

    fn describe(&self, url: &str, observer: &dyn Observer) -> Result<Description> {
        // The hub describes a large file as it redirects to its storage, and a small one at the end.
        let mut headers = HeaderMap::new();
        let mut go_on = |answer: &ureq::http::Response<_>| {
            headers.extend(answer.headers().clone());
            headers.remove("content-length");
            !headers.contains_key("x-linked-size")
        };
        let answer = self.web.head(url, &mut go_on, observer);
        let answer = answer.map_err(|cause| Error::Unanswered(cause.to_string()))?;
        headers.extend(answer.headers().clone());
        Ok(Description { status: answer.status(), headers })
    }

    fn refusal(&self, described: &Description) -> String {
        let advice = match described.status.as_u16() {
            _ if described.header(&["x-error-code"]) == Some("RevisionNotFound") => {
                format!(": the cached commit is gone from it; delete {}", self.folder().display())
            }
            401 if self.web.has_token() => {
                ": the token was refused; renew or unset HF_TOKEN, or log in again".into()
            }
            403 | 404 if self.web.has_token() => {
                ", and no folder has that name: check it, and that your token may read it".into()
            }
            401 | 403 | 404 => {
                ", and no folder has that name: check it, or set HF_TOKEN for a private or gated model"
                    .into()
            }
            _ => String::new(),
        };
        format!("the hub answers {}{advice}", described.status)
    }

    /// Takes all further files from this commit, unless one has been chosen already.
    fn pin(&self, commit: &str) -> Result<()> {
        if self.commit.set(commit.into()).is_err() {
            return Ok(());
        }
        // Python calls a cache corrupt if a reference has no snapshot.
        let (snapshot, main) = (self.folder().join(PRESENT).join(commit), self.main_file());
        fs::create_dir_all(&snapshot).map_err(|cause| Error::file(&snapshot, cause))?;
        write(&main, commit).map_err(|cause| Error::file(&main, cause))
    }

    fn url(&self, file: &str) -> String {
        let revision = self.commit.get().map_or("main", String::as_str);
        format!("{}/{}/resolve/{revision}/{file}", self.settings.site, self.name)
    }

    fn folder(&self) -> PathBuf {
        self.settings.cache.join(format!("models--{}", self.name.replace('/', "--")))
    }

    fn main_file(&self) -> PathBuf {
        self.folder().join("refs/main")
    }

    fn place(&self, kind: &str, commit: &str, file: &str) -> PathBuf {
        self.folder().join(kind).join(commit).join(file)
    }
}

fn is_hexadecimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_hexdigit())
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Another process never sees a part of the file.
fn write(path: &Path, text: &str) -> io::Result<()> {
    make_parent(path)?;
    let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
    file.write_all(text.as_bytes())?;
    file.commit()
}
