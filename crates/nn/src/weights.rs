//! What a network has learnt, on the host.

use gsmax_autograd::{Layout, Parameters};
use gsmax_core::{DType, Device, Result};

use crate::Tensors;

/// The flat buffers of a [`Layout`].
pub struct Weights {
    /// The parameters.
    pub values: Vec<f32>,
    /// The batch norms' running means and variances.
    pub statistics: Vec<f32>,
}

impl Weights {
    /// Copies them from a device.
    pub fn download(device: &Device, parameters: &Parameters) -> Result<Self> {
        let values = device.download(parameters.values())?;
        Ok(Self { values, statistics: device.download(parameters.statistics())? })
    }

    /// Overwrites those on a device.
    pub fn upload(&self, device: &Device, parameters: &mut Parameters) -> Result<()> {
        parameters.set_values(device, &self.values)?;
        parameters.set_statistics(device, &self.statistics)
    }

    /// Puts them on a device, for convolutions in `dtype`.
    pub fn to_parameters(
        &self,
        device: &Device,
        layout: &Layout,
        dtype: DType,
    ) -> Result<Parameters> {
        let mut parameters = Parameters::new(device, layout, &self.values, dtype)?;
        parameters.set_statistics(device, &self.statistics)?;
        Ok(parameters)
    }

    /// Whether no value is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.values.iter().chain(&self.statistics).all(|value| value.is_finite())
    }

    /// Each of them under its name.
    pub fn tensors(&self, layout: &Layout) -> Tensors {
        let mut tensors = Tensors::default();
        tensors.add_regions("", layout.parameters(), &self.values);
        tensors.add_regions("", layout.statistics(), &self.statistics);
        tensors
    }

    /// The reverse of [`tensors`](Self::tensors).
    pub fn read(tensors: &Tensors, layout: &Layout) -> Result<Self> {
        let values = tensors.regions("", layout.parameters())?;
        Ok(Self { values, statistics: tensors.regions("", layout.statistics())? })
    }
}
