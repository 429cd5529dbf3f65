//! One of a pretrained model's JSON files. Its errors name the file and the key.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result};

pub(crate) struct Config {
    file: String,
    pub value: Value,
}

impl Config {
    pub fn parse(file: &str, text: Option<&str>) -> Result<Self> {
        let value = text.map_or(Ok(Value::Null), serde_json::from_str);
        let value =
            value.map_err(|error| Error::unfit(format!("its {file} is not JSON: {error}")))?;
        Ok(Self { file: file.into(), value })
    }

    /// Fails if the file is absent.
    pub fn require(&self) -> Result<()> {
        if self.value.is_null() {
            Err(Error::unfit(format!("it has no {}", self.file)))
        } else {
            Ok(())
        }
    }

    /// The object under a key.
    pub fn part(&self, key: &str) -> Self {
        Self { file: self.file.clone(), value: self.value[key].clone() }
    }

    pub fn find<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        serde_json::from_value(self.value[key].clone()).map_err(|_| self.refusal(key))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        self.find(key)?.ok_or_else(|| Error::unfit(format!("its {} has no {key}", self.file)))
    }

    /// A number for each colour, which may be written once for all three.
    pub fn colours(&self, key: &str) -> Result<Option<[f32; 3]>> {
        self.find(key).or_else(|_| Ok(self.find(key)?.map(|all| [all; 3])))
    }

    /// Fails unless the key is absent, or has the one value that gsmax implements.
    pub fn allow_only(&self, key: &str, value: impl Into<Value>) -> Result<()> {
        if self.value[key].is_null() || self.value[key] == value.into() {
            Ok(())
        } else {
            Err(self.refusal(key))
        }
    }

    pub fn refusal(&self, key: &str) -> Error {
        let (file, value) = (&self.file, &self.value[key]);
        Error::unfit(format!("its {file} has {key} = {value}, which gsmax does not implement"))
    }
}
