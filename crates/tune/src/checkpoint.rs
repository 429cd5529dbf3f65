//! Keeps a tuning in the user's cache, so that one that was stopped goes on and a finished one is not repeated.

use bytemuck::{cast_slice, pod_collect_to_vec};
use gsmax_encode::{Cache, Key};
use gsmax_observe::Observer;

/// The method is part of the key, so that the work of another is never taken up.
const METHOD: [&str; 6] = [
    include_str!("goal.rs"),
    include_str!("plan.rs"),
    include_str!("rounds.rs"),
    include_str!("sample.rs"),
    include_str!("trainer.rs"),
    include_str!("trust.rs"),
];

pub struct Checkpoint<'a> {
    cache: Cache<'a>,
    key: Key,
}

impl<'a> Checkpoint<'a> {
    /// `settings` and `inputs` are all that the tuning depends on.
    pub fn open(settings: &str, inputs: &[&[u8]], observer: &'a dyn Observer) -> Self {
        let key = Cache::key(&(METHOD.concat() + settings), &inputs.concat());
        Self { cache: Cache::open(observer), key }
    }

    /// Replaces what it holds.
    pub fn save(&self, arrays: &[&[f32]]) {
        self.cache.keep([(&self.key, Some(cast_slice(&arrays.concat())))].into_iter());
    }

    /// What it holds, if that is arrays of these `lengths`.
    pub fn load<const N: usize>(&self, lengths: [usize; N]) -> Option<[Vec<f32>; N]> {
        let bytes = self.cache.get(&self.key, lengths.iter().sum::<usize>() * size_of::<f32>())?;
        self.cache.keep([(&self.key, None)].into_iter());
        let mut rest = &bytes[..];
        Some(lengths.map(|len| {
            pod_collect_to_vec(rest.split_off(..len * size_of::<f32>()).unwrap_or_default())
        }))
    }
}
