//! Layers whose weights lie on a device.

use gsmax_core::ops::layer_norm;
use gsmax_core::ops::linear::{self, Epilogue, Layer};
use gsmax_core::{Buffer, DType, Device, Float, View, ViewMut, bf16, f16};

use crate::{Error, Result};

pub(crate) struct Linear {
    pub layer: Layer,
    pub packed: Buffer,
    pub bias: Buffer,
}

impl Linear {
    /// Takes so many `rows` from the start of `x`, and writes them at the start of `y`.
    pub fn run(
        &self,
        device: &Device,
        rows: usize,
        x: &Buffer,
        epilogue: Epilogue,
        y: &mut Buffer,
    ) -> Result<()> {
        let Self { layer, ref packed, ref bias } = *self;
        let (x, y) =
            (x.view().slice(0..rows * layer.inputs), y.view_mut().slice(0..rows * layer.outputs));
        Ok(device.run(linear::Forward {
            layer,
            packed: packed.view(),
            bias: bias.view(),
            epilogue,
            x,
            y,
        })?)
    }
}

pub(crate) struct Norm {
    pub epsilon: f32,
    pub affine: Buffer,
}

impl Norm {
    /// As [`Linear::run`].
    pub fn run(&self, device: &Device, rows: usize, x: &Buffer, y: ViewMut) -> Result<()> {
        let (epsilon, affine) = (self.epsilon, self.affine.view());
        let own = 0..rows * affine.len() / 2;
        Ok(device.run(layer_norm::Forward {
            epsilon,
            affine,
            x: x.view().slice(own.clone()),
            y: y.slice(own),
        })?)
    }
}

/// A network's results on the host.
pub(crate) fn download(device: &Device, results: View) -> Result<Vec<f32>> {
    fn widened<T: Float>(device: &Device, results: View) -> Result<Vec<f32>> {
        Ok(device.download(results)?.into_iter().map(T::to_f32).collect())
    }
    let values = match results.dtype() {
        DType::F16 => widened::<f16>(device, results)?,
        DType::BF16 => widened::<bf16>(device, results)?,
        _ => device.download(results)?,
    };
    if values.iter().all(|it| it.is_finite()) {
        Ok(values)
    } else {
        Err(Error::Overflow(results.dtype()))
    }
}
