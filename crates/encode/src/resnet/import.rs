//! A ResNet's weights, from a safetensors file as timm or torchvision writes it.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io};

use gsmax_autograd::Region;
use gsmax_core::{bf16, f16};
use gsmax_nn::{Resnet, Weights};
use safetensors::{Dtype, SafeTensors};

use crate::{Error, Result};

const MAX_BYTES: u64 = 1 << 30;

pub(super) struct Imported {
    pub depths: [usize; 4],
    pub has_bottlenecks: bool,
    pub network: Resnet,
    pub weights: Weights,
}

pub(super) fn read(path: &Path) -> Result<Imported> {
    let refuse = |cause| Error::Weights { path: path.into(), cause };
    let failed =
        |cause: io::Error| gsmax_data::Error::File { path: path.into(), cause: cause.to_string() };
    if path.metadata().map_err(failed)?.len() > MAX_BYTES {
        return Err(refuse(format!("it is larger than {MAX_BYTES} bytes")));
    }
    let bytes = fs::read(path).map_err(failed)?;
    let file = SafeTensors::deserialize(&bytes).map_err(|error| refuse(error.to_string()))?;
    let has = |name: String| file.tensor(&name).is_ok();
    let depth = |stage| (1..).find(|block| !has(format!("layer{stage}.{block}.conv1.weight")));
    let depths = [1, 2, 3, 4].map(|stage| depth(stage).unwrap_or(1));
    let has_bottlenecks = has("layer1.0.conv3.weight".into());

    let network = Resnet::new(depths, has_bottlenecks)?;
    let mut reader = Reader { file: &file, used: HashSet::new() };
    let values = reader.flat(network.layout().parameters()).map_err(refuse)?;
    let weights =
        Weights { values, statistics: reader.flat(network.layout().statistics()).map_err(refuse)? };
    let is_spare = |name: &str| name.starts_with("fc.") || name.ends_with("num_batches_tracked");
    match file.names().into_iter().filter(|&it| !reader.used.contains(it) && !is_spare(it)).min() {
        Some(name) => Err(refuse(format!("it also has {name}"))),
        None if !weights.is_finite() => Err(refuse("a weight is not finite".into())),
        None => Ok(Imported { depths, has_bottlenecks, network, weights }),
    }
}

struct Reader<'a> {
    file: &'a SafeTensors<'a>,
    used: HashSet<String>,
}

impl Reader<'_> {
    fn flat(&mut self, regions: &[Region]) -> Result<Vec<f32>, String> {
        let mut flat = vec![0.0; Region::flat_len(regions)];
        for Region { name, shape, range } in regions {
            let (layer, kind) = name.rsplit_once('.').unwrap_or_default();
            let values = match shape[..] {
                [filters, rows, columns, channels] => {
                    let planar = self.tensor(name.clone(), &[filters, channels, rows, columns])?;
                    channels_last(&planar, channels, rows * columns)
                }
                _ => {
                    let pair = if kind == "affine" {
                        ["weight", "bias"]
                    } else {
                        ["running_mean", "running_var"]
                    };
                    let [first, second] =
                        pair.map(|it| self.tensor(format!("{layer}.{it}"), &shape[1..]));
                    [first?, second?].concat()
                }
            };
            flat[range.clone()].copy_from_slice(&values);
        }
        Ok(flat)
    }

    fn tensor(&mut self, name: String, shape: &[usize]) -> Result<Vec<f32>, String> {
        let tensor = self.file.tensor(&name).map_err(|_| format!("it has no {name}"))?;
        if tensor.shape() != shape {
            return Err(format!("{name} is {:?}, not {shape:?}", tensor.shape()));
        }
        let halves = || bytemuck::pod_collect_to_vec::<u8, u16>(tensor.data()).into_iter();
        let values = match tensor.dtype() {
            Dtype::F32 => bytemuck::pod_collect_to_vec(tensor.data()),
            Dtype::F16 => halves().map(|bits| f16::from_bits(bits).into()).collect(),
            Dtype::BF16 => halves().map(|bits| bf16::from_bits(bits).into()).collect(),
            other => return Err(format!("{name} is {other}")),
        };
        self.used.insert(name);
        Ok(values)
    }
}

fn channels_last(filters: &[f32], channels: usize, taps: usize) -> Vec<f32> {
    let reorder = |filter: &[f32]| {
        (0..filter.len()).map(|at| filter[at % channels * taps + at / channels]).collect::<Vec<_>>()
    };
    filters.chunks(channels * taps).flat_map(reorder).collect()
}
