//! Takes a model's weights by name, and packs them for a device.

use gsmax_core::ops::linear::{Layer, Pack};
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, DType, Device, Location};
use gsmax_nn::Tensors;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::layers::{Linear, Norm};
use crate::{Error, Precision, Result};

/// A model with a head keeps its body's weights under one of these.
const PREFIXES: [&str; 4] = ["", "vit.", "dinov2.", "bert."];

pub(crate) struct Loader<'a> {
    pub device: &'a Device,
    /// Of the activations.
    pub dtype: DType,
    rounded: bool,
    /// `None` gives noise, for benchmarks.
    source: Option<&'a Tensors>,
    /// What has been taken, which is what a model file must hold.
    pub taken: Tensors,
}

/// A linear layer on the host.
#[derive(Default)]
pub(crate) struct Dense {
    /// A row for each output.
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl<'a> Loader<'a> {
    pub fn new(device: &'a Device, precision: Precision, source: Option<&'a Tensors>) -> Self {
        // `f16` has three more bits than `bf16`, and range enough for these networks.
        let dtype = match (precision, device.location()) {
            (Precision::Auto, Location::Cuda(_)) => DType::F16,
            _ => precision.dtype(device),
        };
        Self {
            device,
            dtype,
            rounded: precision != Precision::F32,
            source,
            taken: Tensors::default(),
        }
    }

    /// The shape of a tensor, if it is there.
    pub fn shape(&self, name: &str) -> Option<&'a [usize]> {
        self.source?.shape(&self.published(name))
    }

    pub fn floats(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let Some(source) = self.source else {
            let (rng, len) = (
                Rng::new(crc32fast::hash(name.as_bytes()).into()),
                shape.iter().product::<usize>(),
            );
            let scale = ((len / shape[0]) as f32 * 3.0).sqrt().recip();
            return Ok((0..len as u32)
                .map(|at| rng.bits(at) as i32 as f32 / i32::MAX as f32 * scale)
                .collect());
        };
        let published = self.published(name);
        self.taken.share(name, source, &published);
        source.floats(&published, shape).map_err(Error::unfit)
    }

    /// A layer may have no bias.
    pub fn dense(&mut self, name: &str, shape: &[usize]) -> Result<Dense> {
        let (weights, bias) =
            (self.floats(&format!("{name}.weight"), shape)?, format!("{name}.bias"));
        let bias = if self.shape(&bias).is_some() {
            self.floats(&bias, &shape[..1])?
        } else {
            vec![0.0; shape[0]]
        };
        Ok(Dense { weights, bias })
    }

    pub fn pack(&self, Dense { weights, bias }: &Dense) -> Result<Linear> {
        let Self { device, dtype, rounded, .. } = *self;
        let layer =
            Layer { inputs: weights.len() / bias.len(), outputs: bias.len(), dtype, rounded };
        let mut packed = device.allocate(DType::U32, layer.packed_len())?;
        device.run(Pack { layer, w: device.upload(weights)?.view(), packed: packed.view_mut() })?;
        Ok(Linear { layer, packed, bias: device.upload(bias)? })
    }

    pub fn norm(&mut self, name: &str, width: usize, epsilon: f32) -> Result<Norm> {
        let [scales, shifts] =
            ["weight", "bias"].map(|it| self.floats(&format!("{name}.{it}"), &[width]));
        Ok(Norm { epsilon, affine: self.device.upload(&[scales?, shifts?].concat())? })
    }

    /// Room for activations.
    pub fn buffer(&self, len: usize) -> Result<Buffer> {
        Ok(self.device.allocate(self.dtype, len)?)
    }

    /// Differs between encoders that could give an item different features.
    pub fn fingerprint(&self, settings: &impl Serialize) -> String {
        let settings = serde_json::to_string(settings).expect("settings are plain data");
        let mut hash = Sha256::new()
            .chain_update(format!("{settings} {}", crate::cache::arithmetic(self.device)));
        self.taken.views().for_each(|(_, tensor)| hash.update(tensor.data()));
        format!("{:x}", hash.finalize())
    }

    /// The first BERTs call a layer norm's weights `gamma` and `beta`.
    fn published(&self, name: &str) -> String {
        let older = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let mut names =
            PREFIXES.iter().flat_map(|prefix| [name, &older].map(|it| format!("{prefix}{it}")));
        names
            .find(|it| self.source.is_some_and(|source| source.shape(it).is_some()))
            .unwrap_or(name.into())
    }
}
