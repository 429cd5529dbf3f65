//! The paper's first experiment: how a stored model's first filters are turned within their groups.

use std::path::{Path, PathBuf};

use gsmax_analysis::GroupAngles;
use gsmax_data::Images;
use gsmax_nn::Hidden;
use gsmax_report::{FirstLayer, Panel, Strip, write_picture};
use serde::Deserialize;

use crate::folder::{self, write_whole};
use crate::recipe::Network;
use crate::tensor_file::TensorFile;
use crate::{Error, Result, model_file};

const GROUPS_IN_A_PANEL: usize = 8;
/// The names that the networks give their first weights.
const FIRST_LAYERS: [&str; 3] = ["layers.0.weight", "stages.0.0.conv.weight", "stem.weight"];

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

#[derive(Deserialize)]
struct Description {
    network: Option<Network>,
}

impl Filters {
    /// Measures the model in the folder `run`, and draws its groups there.
    pub fn measure(run: &Path, seed: u64) -> Result<Self> {
        let path = run.join(folder::MODEL);
        let bytes = std::fs::read(&path).map_err(Error::at(&path))?;
        let file = TensorFile::decode(&path, &bytes, model_file::VERSION)?;
        let subject = path.display().to_string();
        let Some(layer) = first_layer(&file)? else {
            return Err(Error::about(&subject)(
                "it has no first layer of its own with filters of 2×2 or more",
            ));
        };
        let (angles, coherence) = layer.measure(seed).map_err(Error::about(&subject))?;
        let (images, picture) = (
            Images::new(layer.shape, layer.pictures().flatten().collect())?,
            run.join(folder::FILTERS),
        );
        write_whole(&picture, |file| write_picture(file, &images, &panels(&angles, layer.group)))?;
        Ok(Self { activation: layer.activation, angles, coherence, picture })
    }
}

/// The first layer of a training run's model, if it has filters of 2×2 or more.
pub fn first_layer(file: &TensorFile) -> Result<Option<FirstLayer>> {
    let first = FIRST_LAYERS.into_iter().find_map(|name| Some((name, file.shape(name)?)));
    let (
        Some((name, &[_, rows @ (2..), columns, channels])),
        Description { network: Some(network) },
    ) = (first, file.description()?)
    else {
        return Ok(None);
    };
    let activation = match network.hidden()? {
        Hidden::Relu => "ReLU",
        Hidden::Gsmax { .. } => "GSMax",
        Hidden::Maxout => "Maxout",
    };
    let (weights, group) = (file.values(name)?, network.first_group());
    Ok(Some(FirstLayer { weights, shape: [rows, columns, channels], group, activation }))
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
