//! The range of each setting, as far as it does not depend on the data.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use gsmax_encode::Precision;
use gsmax_nn::{Architecture, Body, HeadKind, Plan};

use super::{Format, Recipe, Schedule};
use crate::Fault;
use crate::error::require;

type Result<T> = std::result::Result<T, Fault>;

const MAX_LAYERS: usize = 1000;
const MAX_WIDTH: usize = 16_384;
const TEMPERATURES: RangeInclusive<f64> = 1e-6..=1e6;
const DROPOUTS: RangeInclusive<f64> = 0.0..=0.99;
const WEIGHTS: RangeInclusive<f64> = 0.0..=1e6;
const FRACTIONS: RangeInclusive<f64> = 0.0..=1.0;

impl Recipe {
    pub(super) fn check_limits(&self) -> Result<()> {
        let Self { data, network, head, optimiser, .. } = self;
        within("epochs", self.epochs, 0..=1_000_000)?;
        within("batch", self.batch, 1..=65_536)?;

        require!(
            !matches!(self.precision, Precision::Int8 | Precision::Bits16),
            "precision",
            "training takes auto, f32 or bf16"
        );
        require!(data.limit != Some(0), "data.limit", "0 leaves nothing to train on");
        stray(
            "data.classes",
            data.classes.is_some() && data.format != Format::Idx,
            "the format idx",
        )?;
        stray(
            "data.groups",
            data.groups.is_some() && data.format != Format::Imagenet,
            "the format imagenet",
        )?;
        if let Some(whitening) = data.whitening {
            within("data.whitening.length", whitening.length, 1e-3..=1e3)?;
            within("data.whitening.bias", whitening.bias, 1e-4..=1e6)?;
        }

        stray(
            "data.hold_out_share",
            data.hold_out_share.is_some() && data.format != Format::Images,
            "the format images",
        )?;
        within("data.hold_out_share", data.hold_out_share.unwrap_or_default(), 0.0..=0.9)?;
        within("augment.crop", self.augment.crop, 0.01..=1.0)?;
        within("augment.turn", self.augment.turn, 0.0..=180.0)?;
        within("augment.jitter", self.augment.jitter, FRACTIONS)?;
        within("augment.warp_until", self.augment.warp_until, FRACTIONS)?;

        check_network(network)?;
        stray(
            "data.whitening",
            data.whitening.is_some() && network.pretrained.is_some(),
            "a network that is not pretrained",
        )?;

        within("head.temperature", head.temperature(), TEMPERATURES)?;
        require!(
            self.batch > 1 || !head.normalises_logits(),
            "batch",
            "it is 1, but head.normalise_logits needs at least 2 items to compare"
        );
        within("head.balance", head.balance, WEIGHTS)?;
        let is_other = head.kind != HeadKind::Discover;
        stray("head.balance", is_other && head.balance != 0.0, "the discover head")?;
        stray("head.neighbours", is_other && head.neighbours.is_some(), "the discover head")?;
        stray("head.finer", is_other && head.finer.is_some(), "the discover head")?;
        if let Some(finer) = head.finer {
            within("head.finer.heads", finer.heads, 0..=16)?;
            within("head.finer.factor", finer.factor, 1..=1024)?;
        }
        if let Some(neighbours) = head.neighbours {
            within("head.neighbours.weight", neighbours.weight, WEIGHTS)?;
            within("head.neighbours.from_epoch", neighbours.from_epoch, 1..=1_000_000)?;
            within("head.neighbours.nearest", neighbours.nearest, 1..=1024)?;
            within("head.neighbours.draws", neighbours.draws, 1..=1024)?;
        }

        if let Some(search) = &self.search {
            let term = head.neighbours.filter(|_| head.normalises_logits());
            stray("search", term.is_none(), "a head with neighbours and normalised logits")?;
            within("the length of search.at", search.at.len(), 1..=100)?;
            for &at in &search.at {
                within("a fraction of the run in search.at", at, FRACTIONS)?;
            }
            within("search.anchors", search.anchors, 0..=term.map_or(0, |it| it.nearest))?;
        }

        within("optimiser.rate", optimiser.rate, WEIGHTS)?;
        within("optimiser.momentum", optimiser.momentum, FRACTIONS)?;
        within("optimiser.weight_decay", optimiser.weight_decay, WEIGHTS)?;
        match &self.schedule {
            Schedule::OneCycle(cycle) => within("schedule.warm_up", cycle.warm_up, FRACTIONS),
            Schedule::Steps(steps) => {
                within("the length of schedule.at", steps.at.len(), 0..=100)?;
                for &at in &steps.at {
                    within("a fraction of the run in schedule.at", at, FRACTIONS)?;
                }
                within("schedule.factor", steps.factor, FRACTIONS)
            }
            Schedule::Constant {} => Ok(()),
        }
    }
}

/// A network with settings that no other has.
pub(super) struct Owner {
    /// Its `network.name`.
    pub(super) name: &'static str,
    title: &'static str,
}

const SMALL: Owner = Owner { name: "small", title: "the small network" };
const STACK: Owner = Owner { name: "stack", title: "the stack network" };
const RESNET: Owner = Owner { name: "resnet", title: "a ResNet" };

type IsSet = fn(&Architecture) -> bool;

pub(super) const OWN_SETTINGS: [(&str, Owner, IsSet); 4] = [
    ("network.widths", SMALL, |it| it.widths.is_some()),
    ("network.stack", STACK, |it| it.stack.is_some()),
    ("network.resnet", RESNET, |it| it.resnet.is_some()),
    ("network.pretrained", RESNET, |it| it.pretrained.is_some()),
];

fn check_network(network: &Architecture) -> Result<()> {
    let Architecture { name, stack, gsmax, .. } = network;
    let body = network.body().map_err(Fault::of("network"))?;
    for (key, owner, is_set) in OWN_SETTINGS {
        stray(key, is_set(network) && name != owner.name, owner.title)?;
    }
    match body {
        Body::Resnet(shape) => {
            stray("network.gsmax", gsmax.is_some(), "the networks other than a ResNet")?;
            stray("network.dropout", network.dropout > 0.0, "the networks other than a ResNet")?;
            for depth in shape.depths {
                within("a depth in network.resnet.depths", depth, 1..=MAX_LAYERS)?;
            }
        }
        Body::Small(widths) => {
            let layers = widths.concat();
            within("the number of layers in network.widths", layers.len(), 1..=MAX_LAYERS)?;
            for width in layers {
                within("a width in network.widths", width, 1..=MAX_WIDTH)?;
            }
        }
        Body::WideResnet { depth, width } => {
            within("the depth in network.name", depth, 10..=MAX_LAYERS)?;
            within("the width in network.name", width, 1..=256)?;
        }
        Body::Stack(Plan { layers, .. }) => {
            within("the number of network.stack.layers", layers.len(), 1..=MAX_LAYERS)?;
            for layer in layers {
                within("a width in network.stack.layers", layer.width, 1..=MAX_WIDTH)?;
                within("a group in network.stack.layers", layer.group, 1..=MAX_WIDTH)?;
                let kernel = layer.window.map_or(1, |window| window.kernel);
                within("a kernel in network.stack.layers", kernel, 1..=64)?;
            }
        }
    }
    within("network.dropout", network.dropout, DROPOUTS)?;
    if let Some(bound) = network.initial_weights {
        within("network.initial_weights", bound, 1e-9..=1e3)?;
    }
    if let Some(gsmax) = gsmax {
        within("network.gsmax.temperature", gsmax.temperature, TEMPERATURES)?;
    }
    if let Some(stack) = stack {
        within("network.stack.input_dropout", stack.input_dropout, DROPOUTS)?;
        stray("network.gsmax", gsmax.is_some() && stack.maxout, "a network without Maxout")?;
    }
    Ok(())
}

fn stray(key: &'static str, is_stray: bool, applies_to: &'static str) -> Result<()> {
    if is_stray { Err(Fault::Stray { key, applies_to }) } else { Ok(()) }
}

pub(super) fn within<T>(what: &str, value: T, range: RangeInclusive<T>) -> Result<()>
where
    T: PartialOrd + Debug,
{
    if range.contains(&value) {
        return Ok(());
    }
    let range = format!("{:?} to {:?}", range.start(), range.end());
    Err(Fault::OutOfRange { what: what.into(), value: format!("{value:?}"), range })
}
