//! What turns pixels into a network's input. It is fitted on the training items alone.

use gsmax_analysis::Whitening;
use gsmax_core::{Buffer, Device};
use gsmax_data::{ChannelStatistics, Images};
use serde::{Deserialize, Serialize};

use crate::tensor_file::{TensorFile, Tensors};
use crate::{Error, Result, recipe};

pub(crate) struct Preprocessing {
    /// Applied to the whole data set before it goes to the device.
    whitening: Option<Whitening>,
    /// Applied as each batch is drawn.
    pub(crate) standardisation: Standardisation,
}

/// `(value - mean) · scale` in each channel.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Standardisation {
    pub(crate) mean: Vec<f32>,
    pub(crate) scale: Vec<f32>,
}

impl Preprocessing {
    /// Without whitening, each channel gets mean 0 and, unless it is constant, variance 1.
    pub(crate) fn fit(images: &Images, whitening: Option<recipe::Whitening>) -> Result<Self> {
        let shape @ [.., channels] = images.shape();
        if let Some(recipe::Whitening { length, bias }) = whitening {
            let fitted =
                Whitening::fit(images.pixels(), shape.iter().product(), length as f32, bias as f32);
            let standardisation =
                Standardisation { mean: vec![0.0; channels], scale: vec![1.0; channels] };
            return Ok(Self {
                whitening: Some(fitted.map_err(Error::about("data.whitening"))?),
                standardisation,
            });
        }
        let of_channel = |ChannelStatistics { mean, deviation }| {
            (mean as f32, if deviation > 0.0 { deviation.recip() as f32 } else { 1.0 })
        };
        let (mean, scale) = images.statistics().into_iter().map(of_channel).unzip();
        Ok(Self { whitening: None, standardisation: Standardisation { mean, scale } })
    }

    /// The reverse of [`add_to`](Self::add_to).
    pub(crate) fn read(
        file: &TensorFile,
        whitening: Option<recipe::Whitening>,
        standardisation: Standardisation,
    ) -> Result<Self> {
        let restore = |settings: recipe::Whitening| -> Result<_> {
            let (mean, matrix) = (file.values("whitening.mean")?, file.values("whitening.matrix")?);
            Ok(Whitening::restore(settings.length as f32, mean, matrix)?)
        };
        Ok(Self { whitening: whitening.map(restore).transpose()?, standardisation })
    }

    pub(crate) fn upload(&self, device: &Device, images: &Images) -> Result<Buffer> {
        Ok(match &self.whitening {
            Some(whitening) => device.upload_data_set(&whitening.apply(images.pixels())?)?,
            None => device.upload_data_set(images.pixels())?,
        })
    }

    /// Adds what is too large for a file's description.
    pub(crate) fn add_to<'a>(&'a self, tensors: &mut Tensors<'a>) {
        if let Some(whitening) = &self.whitening {
            let size = whitening.mean().len();
            tensors.add("whitening.mean", &[size], whitening.mean());
            tensors.add("whitening.matrix", &[size, size], whitening.matrix());
        }
    }
}
