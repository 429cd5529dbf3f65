//! Where a pretrained model's files come from: the hub, a folder in its layout, or one file.

use std::fs;
use std::path::{Path, PathBuf};

use gsmax_data::read_text;
use gsmax_nn::Tensors;
use gsmax_observe::Observer;
use safetensors::SafeTensors;

use crate::config::Config;
use crate::hub::Repository;
use crate::{Error, Result};

const WEIGHTS: &str = "model.safetensors";
const MAX_WEIGHTS_BYTES: u64 = 4 << 30;
const MAX_TEXT_MEBIBYTES: u64 = 128;

pub(crate) struct Source<'a> {
    pub name: &'a str,
    pub observer: &'a dyn Observer,
    place: Place,
}

enum Place {
    Hub(Repository),
    Folder(PathBuf),
    Weights(PathBuf),
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, observer: &'a dyn Observer) -> Result<Self> {
        let path = Path::new(name);
        let is_word = |part: &str| {
            part.starts_with(char::is_alphanumeric)
                && is_plain(part)
                && !part.ends_with(".safetensors")
        };
        let place = match (name.split_once('/'), path.parent()) {
            _ if path.is_dir() => Place::Folder(path.into()),
            // Its configuration may lie beside it.
            (_, Some(folder)) if path.is_file() && path.ends_with(WEIGHTS) => {
                Place::Folder(folder.into())
            }
            _ if path.is_file() => Place::Weights(path.into()),
            (Some((owner, model)), _) if is_word(owner) && is_word(model) => {
                Place::Hub(Repository::new(name))
            }
            _ => return Err(Error::UnknownBackbone(name.into())),
        };
        Ok(Self { name, observer, place })
    }

    /// The contents of a text file, if it has one of this name.
    pub fn text(&self, file: &str) -> Result<Option<String>> {
        Ok(self.path(file)?.map(|path| read_text(&path, MAX_TEXT_MEBIBYTES)).transpose()?)
    }

    /// A file of JSON. One that is absent has no keys.
    pub fn config(&self, file: &str) -> Result<Config> {
        Config::parse(file, self.text(file)?.as_deref())
    }

    pub fn weights(&self) -> Result<Tensors> {
        let path =
            &self.path(WEIGHTS)?.ok_or_else(|| Error::unfit(format!("it has no {WEIGHTS}")))?;
        let failed = |cause: std::io::Error| gsmax_data::Error::File {
            path: path.into(),
            cause: cause.to_string(),
        };
        if path.metadata().map_err(failed)?.len() > MAX_WEIGHTS_BYTES {
            return Err(Error::unfit("its weights are larger than the limit of 4 GiB"));
        }
        match SafeTensors::deserialize(&fs::read(path).map_err(failed)?) {
            Ok(file) => Ok(Tensors::from(&file)),
            Err(error) => Err(Error::unfit(format!(
                "{} is not in safetensors format: {error}",
                path.display()
            ))),
        }
    }

    fn path(&self, file: &str) -> Result<Option<PathBuf>> {
        // A model's own configuration names some of its files.
        if !file.split('/').all(|part| is_plain(part) && !part.is_empty() && !part.starts_with('.'))
        {
            return Err(Error::unfit(format!(
                "it names the file {file:?}, which is not among its own"
            )));
        }
        match &self.place {
            Place::Hub(repository) => repository.file(file, self.observer),
            Place::Folder(folder) => Ok(Some(folder.join(file)).filter(|path| path.is_file())),
            Place::Weights(path) => Ok((file == WEIGHTS).then(|| path.clone())),
        }
    }
}

fn is_plain(name: &str) -> bool {
    name.chars().all(|it| it.is_alphanumeric() || "._-".contains(it))
}
