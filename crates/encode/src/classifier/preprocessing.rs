//! What turns pixels into a network's input. It is fitted on the training items alone.

use gsmax_analysis::Whitening;
use gsmax_core::{Buffer, Device, Result, ViewMut};
use gsmax_data::{ChannelStatistics, Images};
use gsmax_nn::Tensors;
use serde::{Deserialize, Serialize};

/// What turns pixels into a network's input.
pub struct Preprocessing {
    /// Applied to the whole data set before it goes to the device.
    whitening: Option<Whitening>,
    /// Applied as each batch is drawn.
    pub standardisation: Standardisation,
}

/// `(value - mean) · scale` in each channel.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Standardisation {
    /// One for each channel.
    pub mean: Vec<f32>,
    /// One for each channel.
    pub scale: Vec<f32>,
}

/// The settings of contrast normalisation and ZCA [whitening](Whitening).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WhiteningSettings {
    /// The length that each image is brought to.
    pub length: f64,
    /// What is added to each eigenvalue.
    pub bias: f64,
}

impl Default for WhiteningSettings {
    fn default() -> Self {
        Self { length: 55.0, bias: 0.1 }
    }
}

impl Preprocessing {
    /// Without whitening, each channel gets mean 0 and, unless it is constant, variance 1.
    pub fn fit(images: &Images, whitening: Option<WhiteningSettings>) -> Result<Self> {
        let shape @ [.., channels] = images.shape();
        if let Some(WhiteningSettings { length, bias }) = whitening {
            let fitted =
                Whitening::fit(images.pixels(), shape.iter().product(), length as f32, bias as f32);
            let standardisation =
                Standardisation { mean: vec![0.0; channels], scale: vec![1.0; channels] };
            return Ok(Self { whitening: Some(fitted?), standardisation });
        }
        let of_channel = |ChannelStatistics { mean, deviation }| {
            (mean as f32, if deviation > 0.0 { deviation.recip() as f32 } else { 1.0 })
        };
        let (mean, scale) = images.statistics().into_iter().map(of_channel).unzip();
        Ok(Self { whitening: None, standardisation: Standardisation { mean, scale } })
    }

    /// The reverse of [`add_to`](Self::add_to).
    pub fn read(
        tensors: &Tensors,
        whitening: Option<WhiteningSettings>,
        standardisation: Standardisation,
    ) -> Result<Self> {
        let restore = |settings: WhiteningSettings| -> Result<_> {
            let (mean, matrix) =
                (tensors.values("whitening.mean")?, tensors.values("whitening.matrix")?);
            Whitening::restore(settings.length as f32, mean, matrix)
        };
        Ok(Self { whitening: whitening.map(restore).transpose()?, standardisation })
    }

    pub(super) fn upload(&self, device: &Device, images: &Images) -> Result<Buffer> {
        Ok(match &self.whitening {
            Some(whitening) => device.upload_data_set(&whitening.apply(images.pixels())?)?,
            None => device.upload_data_set(images.pixels())?,
        })
    }

    /// As [`upload`](Self::upload), into a buffer that holds as many images.
    pub(super) fn write(&self, device: &Device, images: &Images, target: ViewMut) -> Result<()> {
        match &self.whitening {
            Some(whitening) => device.write(&whitening.apply(images.pixels())?, target),
            None => device.write(images.pixels(), target),
        }
    }

    /// Adds what is too large for a file's description.
    pub fn add_to(&self, tensors: &mut Tensors) {
        if let Some(whitening) = &self.whitening {
            let size = whitening.mean().len();
            tensors.add("whitening.mean", &[size], whitening.mean());
            tensors.add("whitening.matrix", &[size, size], whitening.matrix());
        }
    }
}
