//! A ResNet's weights, from a safetensors file as timm or torchvision writes it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use gsmax_autograd::Region;
use gsmax_core::{bf16, f16};
use gsmax_data::Watcher;
use gsmax_train::{Error, Result, Weights};
use safetensors::{Dtype, SafeTensors};

use crate::backbone::Architecture;
use crate::hub;

const MAX_BYTES: u64 = 1 << 30;

/// The hub's name for a short one, the absolute path of a file, or else `name` itself.
pub(crate) fn full_name(name: &str) -> String {
    match name {
        "resnet18" | "resnet50" => format!("timm/{name}.a1_in1k"),
        "resnet18.a1_in1k" | "resnet50.a1_in1k" => format!("timm/{name}"),
        _ if Path::new(name).is_file() => {
            std::path::absolute(name).map_or(name.into(), |path| path.display().to_string())
        }
        _ => name.into(),
    }
}

/// Reads the file or the hub's model of this [`full_name`].
pub(crate) fn load(name: &str, watcher: &dyn Watcher) -> Result<(Architecture, Weights)> {
    let path = locate(name, watcher)?;
    let refuse = |cause: String| {
        Error::Recipe(format!(
            "{} is not a plain ResNet in safetensors format: {cause}",
            path.display()
        ))
    };
    if path.metadata().map_err(Error::at(&path))?.len() > MAX_BYTES {
        return Err(refuse(format!("it is larger than {MAX_BYTES} bytes")));
    }
    let bytes = fs::read(&path).map_err(Error::at(&path))?;
    let file = SafeTensors::deserialize(&bytes).map_err(|error| refuse(error.to_string()))?;
    let has = |name: String| file.tensor(&name).is_ok();
    let depth = |stage| (1..).find(|block| !has(format!("layer{stage}.{block}.conv1.weight")));
    let architecture = Architecture {
        depths: [1, 2, 3, 4].map(|stage| depth(stage).unwrap_or(1)),
        has_bottlenecks: has("layer1.0.conv3.weight".into()),
    };

    let (network, mut reader) =
        (architecture.network()?, Reader { file: &file, used: HashSet::new() });
    let values = reader.flat(network.layout().parameters()).map_err(refuse)?;
    let weights =
        Weights { values, statistics: reader.flat(network.layout().statistics()).map_err(refuse)? };
    let is_spare = |name: &str| name.starts_with("fc.") || name.ends_with("num_batches_tracked");
    match file.names().into_iter().filter(|&it| !reader.used.contains(it) && !is_spare(it)).min() {
        Some(name) => Err(refuse(format!("it also has {name}"))),
        None if !weights.is_finite() => Err(refuse("a weight is not finite".into())),
        None => Ok((architecture, weights)),
    }
}

fn locate(name: &str, watcher: &dyn Watcher) -> Result<PathBuf> {
    let is_word = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|it| it.is_alphanumeric() || "._-".contains(it))
    };
    match name.split_once('/') {
        _ if Path::new(name).is_file() => Ok(name.into()),
        Some((owner, model))
            if is_word(owner) && is_word(model) && !model.ends_with(".safetensors") =>
        {
            hub::fetch(name, watcher)
        }
        _ => Err(Error::Recipe(format!(
            "the backbone {name} is not a file, nor resnet18, resnet50, none or a model on the hub"
        ))),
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
