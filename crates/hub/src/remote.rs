//! A file on the web whose length is known, and perhaps its checksum.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use gsmax_observe::{Event, Observer};
use sha2::{Digest, Sha256};
use ureq::http::StatusCode;

use crate::{Error, Result, Web};

/// A download gives up after so many connections in a row that bring it no further.
const FRUITLESS_TRIES: usize = 3;

/// A file on the web.
pub struct Remote<'a> {
    /// How it is reached.
    pub web: &'a Web,
    /// Its address.
    pub url: String,
    /// Its length.
    pub bytes: u64,
    /// Its SHA-256, in lower-case hexadecimal.
    pub sha256: Option<String>,
}

impl Remote<'_> {
    /// Unless `target` is there, downloads to `part` and has `install` make `target` from it. A
    /// download that was cut off, in this process or an earlier one, goes on from where it stopped.
    pub fn fetch(
        &self,
        [part, target]: [&Path; 2],
        observer: &dyn Observer,
        install: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<()> {
        if target.exists() {
            return Ok(());
        }
        let failed = |error| Error::file(part, error);
        part.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
        let mut file =
            File::options().read(true).append(true).create(true).open(part).map_err(failed)?;
        // Another process may be at it, and may be done by the time that this returns.
        // Not every file system has locks, and without them the checksum still guards the result.
        file.lock().ok();
        if !target.exists() {
            self.download(&mut file, part, observer)?;
            if let Some(expected) = &self.sha256
                && sha256(&mut file).map_err(failed)? != *expected
            {
                fs::remove_file(part).map_err(failed)?;
                return Err(Error::file(&self.url, "the download has the wrong checksum"));
            }
            install(&mut file).map_err(|error| Error::file(target, error))?;
        }
        // The other process may have removed it.
        fs::remove_file(part).ok();
        Ok(())
    }

    fn download(&self, file: &mut File, path: &Path, observer: &dyn Observer) -> Result<()> {
        let length =
            |file: &File| file.metadata().map_err(|it| Error::file(path, it)).map(|it| it.len());
        let (mut furthest, mut fruitless) = (length(file)?, 0);
        while length(file)? < self.bytes {
            let outcome = self.request(file, observer);
            if observer.is_cancelled() {
                return Err(Error::Cancelled);
            }
            fruitless = if length(file)? > furthest { 0 } else { fruitless + 1 };
            furthest = furthest.max(length(file)?);
            if fruitless == FRUITLESS_TRIES {
                let cause = outcome.map_or_else(|it| it.to_string(), |()| "it is too short".into());
                let cause = format!("cannot download to {}: {cause}", path.display());
                return Err(Error::file(&self.url, cause));
            }
        }
        Ok(())
    }

    /// Adds what one connection brings.
    fn request(&self, file: &mut File, observer: &dyn Observer) -> Result<(), ureq::Error> {
        let response = self.web.get(&self.url, file.metadata()?.len(), observer)?;
        match response.status() {
            StatusCode::PARTIAL_CONTENT => {}
            StatusCode::OK => file.set_len(0)?,
            other => return Err(ureq::Error::StatusCode(other.as_u16())),
        }
        let done = file.metadata()?.len();
        observer
            .on(Event::Started { task: &format!("downloading {}", self.url), total: self.bytes });
        observer.on(Event::Advanced(done));
        let mut body = response.into_body().into_reader().take(self.bytes - done);
        let mut chunk = vec![0; 1 << 16];
        while !observer.is_cancelled()
            && let count @ 1.. = body.read(&mut chunk)?
        {
            file.write_all(&chunk[..count])?;
            observer.on(Event::Advanced(count as u64));
        }
        Ok(())
    }
}

fn sha256(file: &mut File) -> io::Result<String> {
    let mut hasher = Sha256::new();
    file.rewind()?;
    io::copy(file, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}
