//! Where a pretrained model's files come from: the hub, a folder in its layout, or one file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use gsmax_data::read_text;
use gsmax_hub::Repository;
use gsmax_nn::Tensors;
use gsmax_observe::{Event, Observer};

use crate::config::Config;
use crate::{Error, Result};

const WEIGHTS: &str = "model.safetensors";
/// Says which file has each tensor, where the weights are in several.
const INDEX: &str = "model.safetensors.index.json";
/// Says how a text's tokens become its features.
pub(crate) const MODULES: &str = "modules.json";
const MAX_WEIGHTS_BYTES: u64 = 4 << 30;
const MAX_TEXT_MEBIBYTES: u64 = 128;

pub(crate) struct Source<'a> {
    pub name: &'a str,
    pub observer: &'a dyn Observer,
    place: Place,
}

enum Place {
    Hub(Box<Repository>),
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
                Place::Hub(Repository::new(name).into())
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

    /// Those whose names start with this `prefix`, without it.
    pub fn weights(&self, prefix: &str) -> Result<Tensors> {
        let (mut tensors, mut bytes) = (Tensors::default(), 0);
        for file in self.weight_files()? {
            let path =
                &self.path(&file)?.ok_or_else(|| Error::unfit(format!("it has no {file}")))?;
            let failed = |cause| gsmax_data::Error::file(path, cause);
            bytes += path.metadata().map_err(failed)?.len();
            if bytes > MAX_WEIGHTS_BYTES {
                return Err(Error::unfit("its weights are larger than the limit of 4 GiB"));
            }
            tensors.append(Tensors::read(path, prefix).map_err(|error| match error.kind() {
                ErrorKind::InvalidData | ErrorKind::UnexpectedEof => Error::unfit(format!(
                    "{} is not in safetensors format: {error}",
                    path.display()
                )),
                _ => failed(error).into(),
            })?);
        }
        Ok(tensors)
    }

    fn weight_files(&self) -> Result<BTreeSet<String>> {
        let shards: Option<BTreeMap<String, String>> = match self.path(WEIGHTS)? {
            Some(_) => None,
            None => self.config(INDEX)?.find("weight_map")?,
        };
        Ok(shards.map_or([WEIGHTS.into()].into(), |it| it.into_values().collect()))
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
            Place::Hub(repository) => self.fetch(repository, file),
            Place::Folder(folder) => Ok(Some(folder.join(file)).filter(|path| path.is_file())),
            Place::Weights(path) => Ok((file == WEIGHTS).then(|| path.clone())),
        }
    }

    fn fetch(&self, repository: &Repository, file: &str) -> Result<Option<PathBuf>> {
        let has_weights = || [WEIGHTS, INDEX].iter().any(|it| repository.cached(it).is_some());
        match repository.file(file, self.observer) {
            Ok(path) => Ok(path),
            Err(gsmax_hub::Error::Cancelled) => Err(Error::Cancelled),
            // Python's `snapshot_download` leaves no mark for a file that a model lacks.
            Err(gsmax_hub::Error::Unanswered(cause)) if has_weights() => {
                if file == MODULES {
                    self.observer.on(Event::Warning(&format!(
                        "the cache has no {file} for {} and the hub cannot be asked ({cause}), so its features are the plain mean of its tokens",
                        self.name
                    )));
                }
                Ok(None)
            }
            Err(cause) => Err(Error::Download {
                model: self.name.into(),
                file: file.into(),
                cache: repository.cache().into(),
                cause: cause.to_string(),
            }),
        }
    }
}

fn is_plain(name: &str) -> bool {
    name.chars().all(|it| it.is_alphanumeric() || "._-".contains(it))
}
