//! MPNet: a BERT whose attention has a bias for each bucket of distances.

use gsmax_autograd::Region;
use gsmax_nn::BertShape;

use super::bert;
use crate::Result;
use crate::config::Config;
use crate::transformer::{Loader, Names};

/// All greater distances share this one's bucket.
pub(super) const REACH: usize = 128;
const BUCKETS: usize = 32;
const UNUSED_PLACES: usize = 2;
const NAMES: Names = Names {
    qkv: &["attention.attn.q", "attention.attn.k", "attention.attn.v"],
    mix: "attention.attn.o",
    norms: ["attention.LayerNorm", "output.LayerNorm"],
    ..bert::NAMES
};

pub(super) fn shape(config: &Config) -> Result<BertShape> {
    config.allow_only("relative_attention_num_buckets", BUCKETS)?;
    bert::shape(config, UNUSED_PLACES)
}

pub(super) fn read(loader: &mut Loader, region: &Region) -> Result<Vec<f32>> {
    match (&*region.name, &region.shape[..]) {
        ("distances.weight", &[heads, each]) => {
            let biases =
                loader.floats("encoder.relative_attention_bias.weight", &[BUCKETS, heads])?;
            Ok((0..heads * each).map(|at| biases[bucket(at % each) * heads + at / each]).collect())
        }
        (name, _) if name.starts_with("blocks.") => NAMES.read(loader, region),
        _ => bert::read(loader, region, UNUSED_PLACES),
    }
}

/// That of a key which lies `at - REACH` tokens before its query. Each direction has half of the buckets. Of
/// those, half are for one distance each, and the others grow in proportion.
fn bucket(at: usize) -> usize {
    const EXACT: usize = BUCKETS / 4;
    let distance = at.abs_diff(REACH);
    // The distances from EXACT to REACH double four times, so each doubling has two buckets.
    let own = if distance < EXACT {
        distance
    } else {
        EXACT + (distance.pow(2) / EXACT.pow(2)).ilog2() as usize
    };
    own.min(2 * EXACT - 1) + if at < REACH { 2 * EXACT } else { 0 }
}
