//! Takes a model's published weights by name.

use gsmax_autograd::Region;
use gsmax_core::Device;
use gsmax_core::rng::Rng;
use gsmax_nn::Tensors;
use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// A model with a head keeps its body's weights under one of these.
const PREFIXES: [&str; 7] = ["", "vit.", "dinov2.", "bert.", "roberta.", "mpnet.", "model."];
/// A model file has this before the name of a parameter that was tuned, and lacks its published form.
const TUNED: &str = "tuned.";
const HASHED_AT_ONCE: usize = 1 << 20;

/// The `published` tensors, with some parameters `tuned`.
pub(crate) fn with_tuned(published: &Tensors, tuned: &Tensors) -> Tensors {
    let mut all = published.clone();
    tuned.views().for_each(|(name, _)| all.share(&format!("{TUNED}{name}"), tuned, name));
    all
}

pub(crate) struct Loader<'a> {
    /// `None` gives noise, for benchmarks.
    source: Option<&'a Tensors>,
    /// What has been taken, which is what a model file must hold.
    pub taken: Tensors,
}

impl<'a> Loader<'a> {
    pub fn new(source: Option<&'a Tensors>) -> Self {
        Self { source, taken: Tensors::default() }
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

    /// The values of a parameter, if it was tuned.
    pub fn tuned(&mut self, region: &Region) -> Option<Result<Vec<f32>>> {
        let name = format!("{TUNED}{}", region.name);
        self.shape(&name).map(|_| self.floats(&name, &region.shape))
    }

    /// A layer's `weight`, or its `bias`, which it need not have.
    pub fn part(&mut self, layer: &str, part: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let name = format!("{layer}.{part}");
        match part == "bias" && self.shape(&name).is_none() {
            true => Ok(vec![0.0; shape[0]]),
            false => self.floats(&name, shape),
        }
    }

    /// A layer norm's scales, and then its shifts, which it need not have.
    pub fn affine(&mut self, norm: &str, width: usize) -> Result<Vec<f32>> {
        let [scales, shifts] = ["weight", "bias"].map(|it| self.part(norm, it, &[width]));
        Ok([scales?, shifts?].concat())
    }

    /// Differs between encoders that could give an item different features.
    pub fn fingerprint(&self, device: &Device, settings: &impl Serialize) -> String {
        let settings = serde_json::to_string(settings).expect("settings are plain data");
        let mut hash =
            Sha256::new().chain_update(format!("{settings} {}", crate::cache::arithmetic(device)));
        let pieces: Vec<_> = self
            .taken
            .views()
            .flat_map(|(_, tensor)| tensor.data().chunks(HASHED_AT_ONCE))
            .collect();
        let digests: Vec<_> = pieces.into_par_iter().map(Sha256::digest).collect();
        digests.iter().for_each(|digest| hash.update(digest));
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
