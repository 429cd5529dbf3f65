//! A safetensors file with a description, a format version and a checksum.
//!
//! All three are one JSON object under the metadata key `gsmax`, because several keys would be
//! written in an order that changes between processes.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use gsmax_autograd::Region;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const KEY: &str = "gsmax";

/// Stored contents with the version of their format.
#[derive(Serialize, Deserialize)]
pub struct Versioned<T> {
    pub version: u32,
    #[serde(flatten)]
    pub contents: T,
}

/// The types of the elements that files hold.
pub trait Stored: Pod {
    const DTYPE: Dtype;
}

impl Stored for f32 {
    const DTYPE: Dtype = Dtype::F32;
}

impl Stored for u32 {
    const DTYPE: Dtype = Dtype::U32;
}

/// The tensors of a file that is being written.
#[derive(Default)]
pub struct Tensors<'a>(BTreeMap<String, TensorView<'a>>);

impl<'a> Tensors<'a> {
    pub fn add<T: Stored>(&mut self, name: &str, shape: &[usize], values: &'a [T]) {
        let view = TensorView::new(T::DTYPE, shape.to_vec(), bytemuck::cast_slice(values));
        self.0.insert(name.to_owned(), view.expect("the values fill the shape"));
    }

    /// Adds each region of a flat buffer, with `prefix` before its name.
    pub fn add_regions(&mut self, prefix: &str, regions: &[Region], flat: &'a [f32]) {
        for Region { name, shape, range } in regions {
            self.add(&format!("{prefix}{name}"), shape, &flat[range.clone()]);
        }
    }

    /// The file's bytes. `contents` must serialise as a JSON object.
    pub fn encode(self, version: u32, contents: impl Serialize) -> Vec<u8> {
        let json = serde_json::to_string(&Versioned { version, contents });
        let sealed = self.seal(&json.expect("a description is plain data")[1..]);
        let metadata = HashMap::from([(KEY.to_owned(), sealed)]);
        safetensors::serialize(self.0, Some(metadata)).expect("the header is small and sound")
    }

    /// Starts a JSON object with the checksum of the tensors and of `rest`, which ends the object.
    fn seal(&self, rest: &str) -> String {
        let mut crc = crc32fast::Hasher::new();
        crc.update(rest.as_bytes());
        for (name, tensor) in &self.0 {
            crc.update(format!("{name} {} {:?}", tensor.dtype(), tensor.shape()).as_bytes());
            crc.update(tensor.data());
        }
        format!(r#"{{"crc32":"{:08x}",{rest}"#, crc.finalize())
    }
}

/// A file whose version and checksum are right.
pub struct TensorFile<'a> {
    path: PathBuf,
    description: String,
    tensors: Tensors<'a>,
}

impl<'a> TensorFile<'a> {
    pub fn decode(path: &Path, bytes: &'a [u8], version: u32) -> Result<Self> {
        let damaged = |cause: String| Error::damaged(path, cause);
        let tensors = SafeTensors::deserialize(bytes).map_err(|it| damaged(it.to_string()))?;
        let (_, header) = SafeTensors::read_metadata(bytes).expect("it has just been read");
        let description = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY));
        let file = Self {
            path: path.to_owned(),
            description: description.ok_or_else(|| damaged("it has no description".into()))?.into(),
            tensors: Tensors(tensors.tensors().into_iter().collect()),
        };

        // Another version may have another kind of checksum.
        let found = file.description::<Versioned<()>>()?.version;
        if found != version {
            return Err(Error::Version { path: file.path, found, known: version });
        }
        let rest = file.description.split_once(',').map_or("", |(_checksum, rest)| rest);
        match file.tensors.seal(rest) == file.description {
            true => Ok(file),
            false => Err(damaged("its checksum is wrong".into())),
        }
    }

    pub fn description<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.description).map_err(|cause| Error::damaged(&self.path, cause))
    }

    pub fn into_tensors(self) -> Tensors<'a> {
        self.tensors
    }

    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.tensors.0.get(name).map(TensorView::shape)
    }

    /// The elements of a tensor, whatever its shape.
    pub fn values<T: Stored>(&self, name: &str) -> Result<Vec<T>> {
        let tensor = self.tensors.0.get(name).filter(|tensor| tensor.dtype() == T::DTYPE);
        let missing = || Error::damaged(&self.path, format!("it has no {} {name}", T::DTYPE));
        Ok(bytemuck::pod_collect_to_vec(tensor.ok_or_else(missing)?.data()))
    }

    /// The reverse of [`Tensors::add_regions`].
    pub fn regions(&self, prefix: &str, regions: &[Region]) -> Result<Vec<f32>> {
        let mut flat = vec![0.0; Region::flat_len(regions)];
        for Region { name, shape, range } in regions {
            let name = format!("{prefix}{name}");
            let values = self.values(&name)?;
            if self.shape(&name) != Some(shape) {
                return Err(Error::damaged(&self.path, format!("{name} is not {shape:?}")));
            }
            flat[range.clone()].copy_from_slice(&values);
        }
        Ok(flat)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn sample(version: u32) -> Vec<u8> {
        let mut tensors = Tensors::default();
        tensors.add("weight", &[2, 1], &[1.5f32, -2.0]);
        tensors.add("table", &[1], &[7u32]);
        tensors.encode(version, json!({ "classes": ["a,b", "\"c\""] }))
    }

    fn failure(bytes: &[u8]) -> Option<String> {
        TensorFile::decode(Path::new("the-file"), bytes, 1).err().map(|error| error.to_string())
    }

    #[test]
    fn a_sound_file_gives_its_values_back() {
        let bytes = sample(1);
        let file = TensorFile::decode(Path::new(""), &bytes, 1).unwrap();
        assert_eq!(file.values::<f32>("weight").unwrap(), [1.5, -2.0]);
        assert_eq!(file.values::<u32>("table").unwrap(), [7]);
        assert!(file.values::<f32>("table").is_err());
    }

    #[test]
    fn every_truncation_and_every_flipped_bit_names_the_file() {
        let bytes = sample(1);
        for at in 0..bytes.len() {
            assert!(failure(&bytes[..at]).is_some_and(|it| it.contains("the-file")), "cut at {at}");
            for bit in 0..8 {
                let mut flipped = bytes.clone();
                flipped[at] ^= 1 << bit;
                assert!(failure(&flipped).is_some_and(|it| it.contains("the-file")), "{at}.{bit}");
            }
        }
    }

    #[test]
    fn a_later_version_is_not_called_damaged() {
        let message = failure(&sample(2)).unwrap();
        assert!(message.contains("version 2") && !message.contains("damaged"), "{message}");
    }
}
