//! What a case works with: the device, seeded data, and offsets that expose faults.

use std::cell::Cell;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use gsmax_core::backend::{Backend, Run};
use gsmax_core::ops::Op;
use gsmax_core::rng::Rng;
use gsmax_core::{DType, Device};

use crate::report::Step;

/// How many elements past an aligned address a case's tensors start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Offsets {
    first_input: usize,
    other_inputs: usize,
    outputs: usize,
}

impl Offsets {
    pub(crate) const ALIGNED: Self = Self::new(0, 0, 0);
    pub(crate) const MIXED: Self = Self::new(1, 6, 3);

    /// The offsets of the first input, of the other inputs and of the outputs.
    pub const fn new(first_input: usize, other_inputs: usize, outputs: usize) -> Self {
        Self { first_input, other_inputs, outputs }
    }
}

impl fmt::Display for Offsets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{} off alignment", self.first_input, self.other_inputs, self.outputs)
    }
}

/// The setting of one case.
pub struct Probe<'a> {
    pub(crate) device: &'a Device,
    /// The dtype of the case's main tensors.
    pub(crate) dtype: DType,
    offsets: Offsets,
    rng: Cell<Rng>,
    has_input: Cell<bool>,
    worst: Cell<f64>,
    digest: Cell<u64>,
}

impl<'a> Probe<'a> {
    /// A probe whose data depends only on `seed`.
    pub fn new(device: &'a Device, dtype: DType, offsets: Offsets, seed: u64) -> Self {
        let (has_input, worst, digest) = Default::default();
        Self { device, dtype, offsets, rng: Cell::new(Rng::new(seed)), has_input, worst, digest }
    }

    pub(crate) fn run<O: Op>(&self, op: O) -> Step
    where
        dyn Backend: Run<O>,
    {
        Ok(self.device.run(op)?)
    }

    /// A new stream of random numbers.
    pub(crate) fn rng(&self) -> Rng {
        self.rng.replace(self.rng.get().fork(0)).fork(1)
    }

    /// A random value for each index, bell-shaped about 0 and within four standard deviations.
    pub(crate) fn noise(&self, deviation: f64) -> impl Fn(usize) -> f64 + Sync + Copy + use<> {
        let rng = self.rng();
        move |index| {
            // Three uniform fields that overlap, so that the sum fills an `f32`'s mantissa.
            let bits = rng.bits(index as u32);
            let sum: f64 = [0, 11, 22].map(|by| f64::from(bits.rotate_left(by))).iter().sum();
            (sum / f64::from(u32::MAX) - 1.5) * 2.0 * deviation
        }
    }

    /// The offset of the next input that is made.
    pub(crate) fn input_offset(&self) -> usize {
        let Offsets { first_input, other_inputs, .. } = self.offsets;
        if self.has_input.replace(true) { other_inputs } else { first_input }
    }

    pub(crate) fn output_offset(&self) -> usize {
        self.offsets.outputs
    }

    pub(crate) fn note_error(&self, fraction_of_tolerance: f64) {
        self.worst.set(self.worst.get().max(fraction_of_tolerance));
    }

    pub(crate) fn note_output(&self, hashes: &[u64]) {
        self.digest.set(hash((self.digest.get(), hashes)));
    }

    pub(crate) fn worst(&self) -> f64 {
        self.worst.get()
    }

    pub(crate) fn digest(&self) -> u64 {
        self.digest.get()
    }
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
