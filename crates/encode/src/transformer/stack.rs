//! A transformer's blocks, and the four buffers that serve them all.

use std::mem::swap;

use gsmax_core::ops::attention::{self, MAX_HEAD_WIDTH};
use gsmax_core::ops::linear::Epilogue::{Add, Gelu, Nothing};
use gsmax_core::ops::token_pool::{self, Pooling};
use gsmax_core::{Buffer, Device, Location, Sequences, View, ViewMut};
use serde::{Deserialize, Serialize};

use super::layers::{Linear, Norm};
use super::loader::{Dense, Loader};
use crate::config::Config;
use crate::{Error, Result};

/// The tokens in a pass: enough to fill a GPU, or few enough to stay in a CPU's caches.
pub(crate) fn pass_tokens(device: &Device) -> usize {
    if device.location() == Location::Host { 800 * rayon::current_num_threads() } else { 66_000 }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub blocks: usize,
    pub width: usize,
    pub hidden: usize,
    pub heads: usize,
    pub epsilon: f32,
}

impl Shape {
    /// `hidden` is the width inside a block's two-layer network.
    pub fn read(config: &Config, hidden: usize) -> Result<Self> {
        config.allow_only("hidden_act", "gelu")?;
        Ok(Self {
            blocks: config.get("num_hidden_layers")?,
            width: config.get("hidden_size")?,
            hidden,
            heads: config.get("num_attention_heads")?,
            epsilon: config.get("layer_norm_eps")?,
        })
    }
}

/// What a family calls the parts of a block.
pub(crate) struct Names {
    /// What holds the query, the key and the value.
    pub attention: &'static str,
    pub network: [&'static str; 2],
    pub norms: [&'static str; 2],
    /// The factors on the two branches, which are folded into their last layers.
    pub scales: Option<[&'static str; 2]>,
    /// Whether a branch starts with its norm, or the norm follows the sum.
    pub norms_first: bool,
}

struct Block {
    qkv: Linear,
    mix: Linear,
    expand: Linear,
    contract: Linear,
    norms: [Norm; 2],
}

pub(crate) struct Stack {
    pub device: Device,
    shape: Shape,
    norms_first: bool,
    blocks: Vec<Block>,
    /// The tokens, before and after the blocks.
    pub x: Buffer,
    /// These are free outside [`run`](Self::run). The last has the width that was asked for.
    pub branch: Buffer,
    sum: Buffer,
    pub wide: Buffer,
}

impl Stack {
    /// For passes of up to so many `tokens`, which have up to `input` values before the first block.
    pub fn load(
        loader: &mut Loader,
        shape: Shape,
        names: &Names,
        [tokens, input]: [usize; 2],
    ) -> Result<Self> {
        let Shape { blocks, width, hidden, heads, .. } = shape;
        if [blocks, width, hidden].contains(&0)
            || !width.is_multiple_of(heads)
            || width / heads > MAX_HEAD_WIDTH
        {
            return Err(Error::unfit(format!(
                "it has {blocks} blocks of {width} and {hidden} channels in {heads} heads, which gsmax does not implement"
            )));
        }
        let blocks =
            (0..blocks).map(|at| Block::load(loader, shape, names, &format!("encoder.layer.{at}")));
        Ok(Self {
            blocks: blocks.collect::<Result<_>>()?,
            device: loader.device.clone(),
            shape,
            norms_first: names.norms_first,
            x: loader.buffer(tokens * width)?,
            branch: loader.buffer(tokens * width)?,
            sum: loader.buffer(tokens * width)?,
            wide: loader.buffer(tokens * hidden.max(3 * width).max(input))?,
        })
    }

    /// Runs `x` through the blocks, and shows it to `watch` before each. With `only_first`, it ends
    /// with just each sequence's first token, which spares the rest most of the last block.
    pub fn run(
        &mut self,
        sequences: &Sequences,
        only_first: bool,
        watch: &mut dyn FnMut(usize, View) -> Result<()>,
    ) -> Result<()> {
        let (Shape { width, heads, .. }, norms_first) = (self.shape, self.norms_first);
        let Self { device, blocks, x, branch, sum, wide, .. } = self;
        let mut rows = sequences.tokens();
        for (at, Block { qkv, mix, expand, contract, norms }) in blocks.iter().enumerate() {
            watch(at, x.view().slice(0..rows * width))?;
            if norms_first {
                norms[0].run(device, rows, x, branch.view_mut())?;
            }
            qkv.run(device, rows, if norms_first { branch } else { x }, Nothing, wide)?;
            let (qkv, y) =
                (wide.view().slice(0..rows * 3 * width), branch.view_mut().slice(0..rows * width));
            device.run(attention::Forward { sequences, heads, qkv, y })?;
            if only_first && at + 1 == blocks.len() {
                for tokens in [&mut *x, branch] {
                    pool(
                        device,
                        sequences,
                        Pooling::First,
                        tokens.view().slice(0..rows * width),
                        sum.view_mut(),
                    )?;
                    swap(tokens, sum);
                }
                rows = sequences.count();
            }
            mix.run(device, rows, branch, Add(x.view().slice(0..rows * width)), sum)?;
            norms[usize::from(norms_first)].run(device, rows, sum, branch.view_mut())?;
            expand.run(device, rows, branch, Gelu, wide)?;
            if norms_first {
                contract.run(device, rows, wide, Add(sum.view().slice(0..rows * width)), x)?;
            } else {
                contract.run(device, rows, wide, Add(branch.view().slice(0..rows * width)), sum)?;
                norms[1].run(device, rows, sum, x.view_mut())?;
            }
        }
        Ok(())
    }
}

/// Writes a row for each sequence at the start of `y`.
pub(crate) fn pool(
    device: &Device,
    sequences: &Sequences,
    pooling: Pooling,
    x: View,
    y: ViewMut,
) -> Result<()> {
    let y = y.slice(0..x.len() / sequences.tokens() * sequences.count());
    Ok(device.run(token_pool::Forward { sequences, pooling, x, y })?)
}

impl Block {
    fn load(loader: &mut Loader, shape: Shape, names: &Names, block: &str) -> Result<Self> {
        let Shape { width, hidden, epsilon, .. } = shape;
        let mut qkv = Dense::default();
        for part in ["query", "key", "value"] {
            let dense =
                loader.dense(&format!("{block}.{}.{part}", names.attention), &[width, width])?;
            qkv.weights.extend(dense.weights);
            qkv.bias.extend(dense.bias);
        }
        let mut mix = loader.dense(&format!("{block}.attention.output.dense"), &[width, width])?;
        let expand = loader.dense(&format!("{block}.{}", names.network[0]), &[hidden, width])?;
        let mut contract =
            loader.dense(&format!("{block}.{}", names.network[1]), &[width, hidden])?;
        for (name, Dense { weights, bias }) in
            names.scales.into_iter().flatten().zip([&mut mix, &mut contract])
        {
            let (factors, inputs) =
                (loader.floats(&format!("{block}.{name}"), &[width])?, weights.len() / width);
            for ((row, bias), factor) in weights.chunks_mut(inputs).zip(bias).zip(factors) {
                row.iter_mut().chain([bias]).for_each(|it| *it *= factor);
            }
        }
        let [first, second] =
            names.norms.map(|it| loader.norm(&format!("{block}.{it}"), width, epsilon));
        Ok(Self {
            qkv: loader.pack(&qkv)?,
            mix: loader.pack(&mix)?,
            expand: loader.pack(&expand)?,
            contract: loader.pack(&contract)?,
            norms: [first?, second?],
        })
    }
}
