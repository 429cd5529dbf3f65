//! A pretrained ResNet as the start of a training.

use gsmax_autograd::{Parameters, Region};
use gsmax_core::Device;
use gsmax_nn::{ResnetShape, Tensors, Weights};
use gsmax_observe::Observer;
use serde::Deserialize;

use super::{FAMILY, Settings};
use crate::colours::Colours;
use crate::{Error, Precision, Preprocessing, Result, Standardisation, pretrained};

/// The weights of a pretrained ResNet, to be fine-tuned.
pub struct PretrainedResnet {
    /// Its blocks.
    pub shape: ResnetShape,
    colours: Colours,
    tensors: Tensors,
}

impl PretrainedResnet {
    /// The side of the pictures that suit it.
    pub const PIXELS: usize = super::USUAL_PIXELS;

    /// Takes any `name` that [`pretrained`] does.
    pub fn load(device: &Device, name: &str, observer: &dyn Observer) -> Result<Self> {
        let stored = pretrained(device, name, None, Precision::F32, observer)?.store()?;
        device.trim();
        let Some((stored, tensors)) = stored.filter(|(it, _)| it.family == FAMILY) else {
            let cause = "only a ResNet can be fine-tuned".into();
            return Err(Error::Backbone { name: name.into(), cause });
        };
        let Settings { depths, has_bottlenecks, colours, .. } =
            Settings::deserialize(stored.settings).map_err(Error::unfit)?;
        Ok(Self { shape: ResnetShape { depths, has_bottlenecks }, colours, tensors })
    }

    /// Overwrites the body's `parameters`, and gives the preprocessing that they expect.
    pub fn start(
        self,
        device: &Device,
        image: [usize; 3],
        parameters: &mut Parameters,
    ) -> Result<Preprocessing> {
        if image[2] != 3 {
            return Err(Error::WrongInput("images in three colours".into()));
        }
        let (mut weights, layout) = (Weights::download(device, parameters)?, parameters.layout());
        for (flat, regions) in [
            (&mut weights.values, layout.parameters()),
            (&mut weights.statistics, layout.statistics()),
        ] {
            for Region { name, shape, range } in
                regions.iter().filter(|it| self.tensors.shape(&it.name).is_some())
            {
                flat[range.clone()].copy_from_slice(&self.tensors.floats(name, shape)?);
            }
        }
        weights.upload(device, parameters)?;
        let mean = self.colours.means.map(|mean| 255.0 * mean).into();
        let scale = self.colours.deviations.map(|deviation| (255.0 * deviation).recip()).into();
        Ok(Preprocessing::read(&self.tensors, None, Standardisation { mean, scale })?)
    }
}
