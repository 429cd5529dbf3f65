//! Fetches a data set's archive once, checks it and unpacks it.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use gsmax_data::{Error, Result};
use gsmax_hub::{Remote, Web};
use gsmax_observe::Observer;

use crate::Format;

const CIFAR_SITE: &str = "https://www.cs.toronto.edu/~kriz";

/// A `.tar.gz` on the web.
#[derive(Debug, Clone)]
pub struct Archive {
    /// The address of the folder that holds it.
    pub site: String,
    /// Its name, without `.tar.gz`.
    pub name: String,
    /// Its length.
    pub bytes: u64,
    /// Its SHA-256, in lower-case hexadecimal.
    pub sha256: String,
}

impl Archive {
    /// The official archive of a data set that has one.
    pub fn of(format: &Format) -> Option<Self> {
        let (name, bytes, sha256) = match format {
            Format::Cifar10 => (
                "cifar-10-binary",
                170_052_171,
                "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",
            ),
            Format::Cifar100 => (
                "cifar-100-binary",
                168_513_733,
                "58a81ae192c23a4be8b1804d68e518ed807d710a4eb253b1f2a199162a40d8ec",
            ),
            _ => return None,
        };
        Some(Self { site: CIFAR_SITE.into(), name: name.into(), bytes, sha256: sha256.into() })
    }

    /// The folder in `cache` that holds the archive's contents, downloaded if need be. A download
    /// that was cut off, in this process or an earlier one, goes on from where it stopped.
    pub fn fetch(&self, cache: &Path, observer: &dyn Observer) -> Result<PathBuf> {
        let (folder, part) = (cache.join(&self.name), cache.join(format!("{}.part", self.name)));
        let url = format!("{}/{}.tar.gz", self.site.trim_end_matches('/'), self.name);
        let remote = Remote {
            web: &Web::default(),
            url,
            bytes: self.bytes,
            sha256: Some(self.sha256.clone()),
        };
        match remote.fetch([&part, &folder], observer, |file| unpack(file, cache, &folder)) {
            Ok(()) => Ok(folder),
            Err(gsmax_hub::Error::Cancelled) => Err(Error::Cancelled),
            Err(gsmax_hub::Error::File { path, cause }) => Err(Error::File { path, cause }),
            Err(gsmax_hub::Error::Unanswered(cause)) => {
                Err(Error::File { path: remote.url.into(), cause })
            }
        }
    }
}

/// `folder` appears whole or not at all.
fn unpack(file: &mut File, cache: &Path, folder: &Path) -> io::Result<()> {
    let draft = tempfile::tempdir_in(cache)?;
    file.rewind()?;
    tar::Archive::new(GzDecoder::new(file)).unpack(&draft)?;
    fs::rename(&draft, folder)
}
