//! A ResNet's weights, as timm or torchvision names them.

use std::collections::HashSet;

use gsmax_autograd::Region;
use gsmax_nn::{Resnet, Tensors, Weights};

use crate::config::Config;
use crate::{Error, Result};

/// Others, such as `resnetblur50`, have weights of the same shapes and compute something else.
const PLAIN: [&str; 7] =
    ["resnet18", "resnet26", "resnet34", "resnet50", "resnet101", "resnet152", "resnet200"];

pub(super) struct Imported {
    pub depths: [usize; 4],
    pub has_bottlenecks: bool,
    pub network: Resnet,
    pub weights: Weights,
}

/// Refuses what timm's configuration shows not to be a plain ResNet.
pub(super) fn check(config: &Config) -> Result<()> {
    if config.find::<String>("architecture")?.is_some_and(|it| !PLAIN.contains(&&*it)) {
        return Err(config.refusal("architecture"));
    }
    config.allow_only("global_pool", "avg")?;
    config.allow_only("model_args", serde_json::Map::new())
}

pub(super) fn read(tensors: &Tensors) -> Result<Imported> {
    let others = "any other model needs its folder, with its config.json";
    let refuse = |cause| Error::unfit(format!("it is not a plain ResNet, since {cause}; {others}"));
    let has = |name: String| tensors.shape(&name).is_some();
    let depth = |stage| (1..).find(|block| !has(format!("layer{stage}.{block}.conv1.weight")));
    let depths = [1, 2, 3, 4].map(|stage| depth(stage).unwrap_or(1));
    let has_bottlenecks = has("layer1.0.conv3.weight".into());

    let (network, mut used) = (Resnet::new(depths, has_bottlenecks)?, HashSet::new());
    let mut take = |name: String, shape: &[usize]| {
        let values = tensors.floats(&name, shape).map_err(|error| refuse(error.to_string()));
        used.insert(name);
        values
    };
    let values = flat(network.layout().parameters(), &mut take)?;
    let weights = Weights { values, statistics: flat(network.layout().statistics(), &mut take)? };
    let is_spare = |name: &str| name.starts_with("fc.") || name.ends_with("num_batches_tracked");
    match tensors.views().find(|(name, _)| !used.contains(*name) && !is_spare(name)) {
        Some((name, _)) => Err(refuse(format!("it also has {name}"))),
        None => Ok(Imported { depths, has_bottlenecks, network, weights }),
    }
}

fn flat(
    regions: &[Region],
    take: &mut impl FnMut(String, &[usize]) -> Result<Vec<f32>>,
) -> Result<Vec<f32>> {
    let mut flat = vec![0.0; Region::flat_len(regions)];
    for Region { name, shape, range } in regions {
        let (layer, kind) = name.rsplit_once('.').unwrap_or_default();
        let values = match shape[..] {
            [filters, rows, columns, channels] => {
                let planar = take(name.clone(), &[filters, channels, rows, columns])?;
                channels_last(&planar, channels, rows * columns)
            }
            _ => {
                let pair = if kind == "affine" {
                    ["weight", "bias"]
                } else {
                    ["running_mean", "running_var"]
                };
                let [first, second] = pair.map(|it| take(format!("{layer}.{it}"), &shape[1..]));
                [first?, second?].concat()
            }
        };
        flat[range.clone()].copy_from_slice(&values);
    }
    Ok(flat)
}

fn channels_last(filters: &[f32], channels: usize, taps: usize) -> Vec<f32> {
    let reorder = |filter: &[f32]| {
        (0..filter.len()).map(|at| filter[at % channels * taps + at / channels]).collect::<Vec<_>>()
    };
    filters.chunks(channels * taps).flat_map(reorder).collect()
}
