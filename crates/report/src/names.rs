//! `names.json`: the names and the merges that a user saves from the page.

use serde::{Deserialize, Serialize};

use crate::Error;

const VERSION: u32 = 1;

/// What a user calls a run's sub-classes, and which of them are one.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Names {
    /// For each neuron, the lowest of those that it is merged with; or nothing.
    merged: Vec<u32>,
    /// The name of each neuron that stands for itself, which may be blank; or nothing.
    names: Vec<String>,
}

#[derive(Deserialize)]
struct Version {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    model: Option<String>,
    names: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    subclasses: Vec<u32>,
    #[serde(default)]
    name: String,
}

impl Names {
    /// Reads the file's text for the run of this `model`, whose classes have `sizes` neurons.
    pub fn parse(json: &str, model: &str, sizes: &[usize]) -> Result<Self, Error> {
        let unreadable = |error: serde_json::Error| Error::NotNames(error.to_string());
        let Version { version } = serde_json::from_str(json).map_err(unreadable)?;
        if let Some(found) = version.filter(|&it| it != VERSION) {
            return Err(Error::Version { found, known: VERSION });
        }
        let file: File = serde_json::from_str(json).map_err(unreadable)?;
        if file.model.is_some_and(|it| it != model) {
            return Err(Error::OtherModel);
        }

        let classes: Vec<_> =
            sizes.iter().enumerate().flat_map(|(class, &size)| vec![class; size]).collect();
        let count = classes.len();
        let mut names =
            Self { merged: (0..count as u32).collect(), names: vec![String::new(); count] };
        let mut is_listed = vec![false; count];
        for Entry { subclasses, name } in file.names {
            let Some(&first) = subclasses.iter().min() else { continue };
            for neuron in subclasses.into_iter().map(|it| it as usize) {
                if neuron >= count {
                    return Err(Error::NoSuchSubclass { subclass: neuron, count });
                } else if classes[neuron] != classes[first as usize] {
                    return Err(Error::AcrossClasses(first as usize, neuron));
                } else if std::mem::replace(&mut is_listed[neuron], true) {
                    return Err(Error::ListedTwice(neuron));
                }
                names.merged[neuron] = first;
            }
            names.names[first as usize] = name;
        }
        Ok(names)
    }

    /// For each neuron, the one that stands for it; empty if no file was read.
    pub fn merged(&self) -> &[u32] {
        &self.merged
    }

    /// The name of a neuron that stands for itself; blank if it has none.
    pub fn of(&self, neuron: u32) -> &str {
        self.names.get(neuron as usize).map_or("", String::as_str)
    }
}
