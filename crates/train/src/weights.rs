//! What a network has learnt, on the host.

use gsmax_autograd::{Layout, Parameters};
use gsmax_core::{DType, Device};

use crate::Result;
use crate::tensor_file::{TensorFile, Tensors};

/// The flat buffers of a [`Layout`].
pub struct Weights {
    pub values: Vec<f32>,
    pub statistics: Vec<f32>,
}

impl Weights {
    pub fn download(device: &Device, parameters: &Parameters) -> Result<Self> {
        let values = device.download(parameters.values())?;
        Ok(Self { values, statistics: device.download(parameters.statistics())? })
    }

    pub fn upload(&self, device: &Device, parameters: &mut Parameters) -> Result<()> {
        parameters.set_values(device, &self.values)?;
        Ok(parameters.set_statistics(device, &self.statistics)?)
    }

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

    pub fn is_finite(&self) -> bool {
        self.values.iter().chain(&self.statistics).all(|value| value.is_finite())
    }

    pub fn tensors(&self, layout: &Layout) -> Tensors<'_> {
        let mut tensors = Tensors::default();
        tensors.add_regions("", layout.parameters(), &self.values);
        tensors.add_regions("", layout.statistics(), &self.statistics);
        tensors
    }

    pub fn read(file: &TensorFile, layout: &Layout) -> Result<Self> {
        let values = file.regions("", layout.parameters())?;
        Ok(Self { values, statistics: file.regions("", layout.statistics())? })
    }
}
