//! All that a run's page shows, and its file `report.json`.

use gsmax_edits::{Groups, Item, Layout, Located, Quarters};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::contents::{Contents, Neuron};
use crate::{Error, migrate};

const VERSION: u32 = 3;
/// A sub-class with fewer items has no stability, since any search finds so small a group again. The
/// search itself makes none so small unless a count is forced.
pub const FEWEST_JUDGED: usize = 6;

/// All that a run's page shows.
#[derive(Debug, Clone)]
pub struct Report(pub(crate) Contents);

#[derive(Serialize)]
struct Stored<'a> {
    version: u32,
    #[serde(flatten)]
    contents: &'a Contents,
}

#[derive(Deserialize)]
struct Version {
    version: u32,
}

impl Report {
    /// The text of `report.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&Stored { version: VERSION, contents: &self.0 })
            .expect("it is plain data")
    }

    /// The reverse of [`to_json`](Self::to_json), for the file of any release. The first one listed
    /// only some items, and takes the rest from the text of the run's `assignments`, if there is one.
    pub fn from_json(
        json: &str,
        assignments: impl FnOnce() -> Option<String>,
    ) -> Result<Self, Error> {
        let damaged = |error: serde_json::Error| Error::Damaged(error.to_string());
        let contents: Contents =
            match serde_json::from_str::<Version>(json).map_err(damaged)?.version {
                1 => migrate::from_1(
                    serde_json::from_str::<Value>(json).map_err(damaged)?,
                    assignments(),
                )
                .map(migrate::from_2)
                .map_err(damaged)?,
                2 => migrate::from_2(serde_json::from_str(json).map_err(damaged)?),
                VERSION => serde_json::from_str(json).map_err(damaged)?,
                found => return Err(Error::Version { found, known: VERSION }),
            };
        let report = Self(contents);
        (report.0.is_whole() && report.0.tree.fits(&report.layout()))
            .then_some(report)
            .ok_or_else(|| Error::Damaged("its lists do not fit together".into()))
    }

    /// What tells the run's model from any other.
    pub fn model(&self) -> &str {
        &self.0.model
    }

    /// The names of the classes.
    pub fn classes(&self) -> Vec<String> {
        self.0.classes.iter().map(|class| class.name.clone()).collect()
    }

    /// The model's sub-classes.
    pub fn layout(&self) -> Layout {
        let numbers: Vec<_> = self.0.neurons().map(|it| it.number).collect();
        Layout::new(self.0.classes.iter().map(|class| class.neurons.len()), &numbers)
    }

    /// The broader groups of its tables, if they have any.
    pub fn groups(&self) -> Option<Groups> {
        self.0.tree.cut(&self.layout())
    }

    /// That of each neuron; 0 where it is not known.
    pub fn stability(&self) -> Vec<f32> {
        self.0.neurons().map(|it| it.stability.unwrap_or(0.0)).collect()
    }

    /// That of each neuron that is large enough to judge.
    pub fn judged_stability(&self) -> Vec<Option<f32>> {
        let size = |neuron: &Neuron| neuron.parts.iter().map(|it| it[0]).sum::<usize>();
        self.0.neurons().map(|it| it.stability.filter(|_| size(it) >= FEWEST_JUDGED)).collect()
    }

    /// What a split must know of each neuron.
    pub fn quarters(&self) -> Vec<Quarters> {
        let sizes = |neuron: &Neuron| neuron.parts.iter().map(|it| it[0]).collect();
        self.0.neurons().map(|it| Quarters { sizes: sizes(it), names: it.names.clone() }).collect()
    }

    /// The item at a place in the list.
    pub(crate) fn located(&self, place: usize) -> Located {
        let listed = &self.0.listed;
        Located {
            item: Item::new(&listed.ids[place], listed.marks[place]),
            neuron: listed.neurons[place] as usize,
            quarter: listed.parts[place] as usize,
        }
    }
}
