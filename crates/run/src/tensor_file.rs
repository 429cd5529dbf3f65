//! A safetensors file with a description, a format version and a checksum.
//!
//! All three are one JSON object under the metadata key `gsmax`, because several keys would be
//! written in an order that changes between processes.

use std::collections::HashMap;
use std::path::Path;

use gsmax_nn::Tensors;
use safetensors::SafeTensors;
use serde::Serialize;
use serde_json::Value;

use crate::{Error, Result, Versioned};

const KEY: &str = "gsmax";

/// The contents of a safetensors file whose checksum is right.
pub struct TensorFile {
    /// The version of its format.
    pub version: u32,
    /// What it says about its tensors.
    pub description: Value,
    /// The tensors.
    pub tensors: Tensors,
}

impl TensorFile {
    /// A file's bytes. `contents` must serialise as a JSON object.
    pub fn encode(version: u32, contents: &impl Serialize, tensors: &Tensors) -> Vec<u8> {
        let json = serde_json::to_string(&Versioned { version, contents });
        serialise(&json.expect("a description is plain data"), tensors)
    }

    /// Reads the `bytes` of the file at `path`, whose version may be up to `known`.
    pub fn decode(path: &Path, bytes: &[u8], known: u32) -> Result<Self> {
        let damaged = |cause: &dyn ToString| Error::damaged(path, cause.to_string());
        let tensors = Tensors::from(&SafeTensors::deserialize(bytes).map_err(|it| damaged(&it))?);
        let (_, header) = SafeTensors::read_metadata(bytes).expect("it has just been read");
        let json = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY));
        let json = json.ok_or_else(|| damaged(&"it has no description"))?;
        let Versioned { version, contents } =
            serde_json::from_str(json).map_err(|it| damaged(&it))?;

        // A later version may have another kind of checksum.
        if version > known {
            return Err(Error::Version { path: path.into(), found: version, known });
        }
        match sealed(json.split_once(',').map_or("", |(_checksum, rest)| rest), &tensors) == *json {
            true => Ok(Self { version, description: contents, tensors }),
            false => Err(damaged(&"its checksum is wrong")),
        }
    }
}

fn serialise(json: &str, tensors: &Tensors) -> Vec<u8> {
    let metadata = HashMap::from([(KEY.to_owned(), sealed(&json[1..], tensors))]);
    safetensors::serialize(tensors.views(), Some(metadata)).expect("the header is small and sound")
}

/// Starts a JSON object with the checksum of the tensors and of `rest`, which ends the object.
fn sealed(rest: &str, tensors: &Tensors) -> String {
    let mut crc = crc32fast::Hasher::new();
    crc.update(rest.as_bytes());
    for (name, tensor) in tensors.views() {
        crc.update(format!("{name} {} {:?}", tensor.dtype(), tensor.shape()).as_bytes());
        crc.update(tensor.data());
    }
    format!(r#"{{"crc32":"{:08x}",{rest}"#, crc.finalize())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn sample(version: u32) -> Vec<u8> {
        let mut tensors = Tensors::default();
        tensors.add("weight", &[2, 1], &[1.5f32, -2.0]);
        tensors.add("table", &[1], &[7u32]);
        TensorFile::encode(version, &json!({ "classes": ["a,b", "\"c\""] }), &tensors)
    }

    fn failure(bytes: &[u8]) -> Option<String> {
        TensorFile::decode(Path::new("the-file"), bytes, 1).err().map(|error| error.to_string())
    }

    #[test]
    fn a_sound_file_gives_its_values_back() {
        let bytes = sample(1);
        let file = TensorFile::decode(Path::new(""), &bytes, 1).unwrap().tensors;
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
