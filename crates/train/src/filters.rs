//! The paper's first experiment: how a stored model's first filters are turned within their groups.

use std::path::{Path, PathBuf};

use gsmax_analysis::GroupAngles;
use gsmax_data::Images;
use gsmax_report::{Panel, Strip, write_contact_sheet};
use gsmax_run::{Model, files, write_whole};

use crate::{Error, Result};

const GROUPS_IN_A_PANEL: usize = 8;

/// The measurements of one run's first layer.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Filters {
    /// What follows the layer. A ReLU has no groups, so its neighbours stand in for them.
    pub activation: &'static str,
    /// The angles within the groups.
    pub angles: GroupAngles,
    /// The filters' mean [coherence](gsmax_analysis::Orientation::coherence).
    pub coherence: f64,
    /// Where the picture of the groups is.
    pub picture: PathBuf,
}

impl Filters {
    /// Measures the model in the folder `run`, and draws its groups there.
    pub fn measure(run: &Path, seed: u64) -> Result<Self> {
        let refuse = |cause: String| Error::NoFilters { path: run.join(files::MODEL), cause };
        let (model, _) = Model::open(run)?;
        let layer =
            model.network().map_or(Ok(None), |network| network.first_layer(&model.tensors))?;
        let none = || refuse("it has no first layer of its own with filters of 2×2 or more".into());
        let layer = layer.ok_or_else(none)?;
        let (angles, coherence) = layer.measure(seed).map_err(|it| refuse(it.to_string()))?;
        let images = Images::new(layer.shape, layer.pictures().flatten().collect())?;
        let (picture, panels) = (run.join(files::FILTERS), panels(&angles, layer.group));
        write_whole(&picture, &mut |file| write_contact_sheet(file, &images, &panels))?;
        Ok(Self { activation: layer.activation, angles, coherence, picture })
    }
}

fn panels(angles: &GroupAngles, size: usize) -> Vec<Panel> {
    let strip = |(group, angle): (usize, &f64)| Strip {
        caption: format!("group {group}\n{angle:.0}° apart"),
        items: (group * size..(group + 1) * size).collect(),
    };
    let strips: Vec<_> = angles.angles.iter().enumerate().map(strip).collect();
    let panel = |(at, strips): (usize, &[Strip])| {
        let first = at * GROUPS_IN_A_PANEL;
        let title = format!("groups {first} to {}", first + strips.len() - 1);
        Panel { title, strips: strips.to_vec() }
    };
    strips.chunks(GROUPS_IN_A_PANEL).enumerate().map(panel).collect()
}
