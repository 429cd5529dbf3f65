//! Runs a transformer that does not train, with packed weights and in one block of memory.

use gsmax_autograd::{Arithmetic, Layout, Parameters, Region, Role, Tape, Tensor};
use gsmax_core::ops::linear::Rounding;
use gsmax_core::{DType, Device, Float, Location, View, bf16, f16};
use half::vec::HalfFloatVecExt;

use crate::{Error, Result};

/// The tokens in a pass: enough to fill a GPU, or few enough to stay in a CPU's caches.
pub(crate) fn pass_tokens(device: &Device) -> usize {
    if device.location() == Location::Host { 800 * rayon::current_num_threads() } else { 66_000 }
}

pub(crate) struct Runner {
    pub device: Device,
    pub dtype: DType,
    parameters: Parameters,
}

impl Runner {
    /// Packs the `values` of a layout.
    pub fn new(
        device: &Device,
        layout: &Layout,
        arithmetic: Arithmetic,
        values: impl FnMut(&Region) -> Result<Vec<f32>>,
    ) -> Result<Self> {
        // A patch's detail is small beside its mean colour, so 8 bits are too few for it.
        let is_exact = |region: &Region| {
            arithmetic.rounding == Rounding::Bits8 && region.name.starts_with("embed.")
        };
        let role = |region: &Region| if is_exact(region) { Role::Frozen } else { Role::Fixed };
        let parameters = Parameters::load(device, layout, arithmetic, role, values)?;
        Ok(Self { device: device.clone(), dtype: arithmetic.dtype, parameters })
    }

    /// Sets aside the memory of the largest `pass`, which all later ones then reuse.
    ///
    /// # Safety
    /// The pass is only rehearsed, so it may not read any result, and must keep no tensor.
    pub unsafe fn make_room<M: ?Sized>(
        &mut self,
        network: &M,
        pass: impl for<'a> FnOnce(&'a M, Tape<'a>) -> gsmax_core::Result<()>,
    ) -> Result<()> {
        let rehearsal =
            |device: &Device| pass(network, Tape::evaluation(device, &mut self.parameters));
        // SAFETY: the caller vouches for the pass.
        self.device = unsafe { self.device.with_arena_for(rehearsal)? };
        Ok(())
    }

    pub fn layout(&self) -> &Layout {
        self.parameters.layout()
    }

    pub fn tape(&mut self) -> Tape<'_> {
        Tape::evaluation(&self.device, &mut self.parameters)
    }
}

/// A network's results on the host.
pub(crate) fn download(device: &Device, results: View) -> Result<Vec<f32>> {
    fn widened<T: Float>(device: &Device, results: View) -> Result<Vec<f32>> {
        Ok(device.download(results)?.into_iter().map(T::to_f32).collect())
    }
    let values = match results.dtype() {
        DType::F16 => widened::<f16>(device, results)?,
        DType::BF16 => widened::<bf16>(device, results)?,
        _ => device.download(results)?,
    };
    finite(values, results.dtype())
}

/// Tokens on the host, in half the room of `f32`, cut into sequences of these `lengths`.
pub(crate) fn download_tokens(
    device: &Device,
    tokens: &Tensor,
    lengths: impl Iterator<Item = usize>,
) -> Result<Vec<Vec<bf16>>> {
    let all = download(device, tokens.view())?;
    let mut rest = &all[..];
    let take = |count: usize| {
        Vec::from_f32_slice(rest.split_off(..count * tokens.channels()).unwrap_or_default())
    };
    Ok(lengths.map(take).collect())
}

/// The results of a network that computed in this dtype, unless it overflowed.
pub(crate) fn finite(values: Vec<f32>, dtype: DType) -> Result<Vec<f32>> {
    if values.iter().all(|it| it.is_finite()) { Ok(values) } else { Err(Error::Overflow(dtype)) }
}
