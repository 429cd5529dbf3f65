//! `model.safetensors`.

use std::fs;
use std::path::Path;

use crate::{Error, Model, Result, TensorFile, draft, files, migrate};

const VERSION: u32 = 5;

/// What tells a model file from any other: its CRC-32. A saved `names.json` holds it, which is why
/// an older file is never rewritten in the present format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelId(pub String);

impl ModelId {
    /// That of the file with these bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(format!("{:08x}", crc32fast::hash(bytes)))
    }
}

impl Model {
    /// The model of the run in this folder, whichever release wrote it.
    pub fn open(run: &Path) -> Result<(Self, ModelId)> {
        draft::settle(run)?;
        let path = run.join(files::MODEL);
        let bytes = fs::read(&path).map_err(Error::at(&path))?;
        Ok((Self::decode(&path, &bytes)?, ModelId::of(&bytes)))
    }

    /// Reads the `bytes` of the file at `path`.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self> {
        let TensorFile { version, mut description, tensors } =
            TensorFile::decode(path, bytes, VERSION)?;
        if version == 1 {
            description = migrate::model_from_1(description, path);
        }
        if version <= 2 {
            description = migrate::model_from_2(description);
        }
        if version <= 3 {
            description = migrate::model_from_3(description);
        }
        let model: Self =
            serde_json::from_value(description).map_err(|it| Error::damaged(path, it))?;
        if !model.tree.forks.is_empty() && !model.tree.fits(&model.layout()) {
            return Err(Error::damaged(path, "its tree does not fit its neurons"));
        }
        Ok(Self { tensors, ..model })
    }

    /// The file's bytes.
    pub fn encode(&self) -> Vec<u8> {
        TensorFile::encode(VERSION, self, &self.tensors)
    }
}
