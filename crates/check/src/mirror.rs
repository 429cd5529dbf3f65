//! The host's copy of a tensor, in the tensor's own dtype.

use std::ops::Range;

use gsmax_core::{Buffer, DType, Element, bf16, f16};
use rayon::prelude::*;

use crate::probe::{Probe, hash};
use crate::report::Step;

/// The least work that is worth a thread.
const GRAIN: usize = 1 << 16;

/// How many [`Values`] are asked for at a time.
const RUN: usize = 256;

/// Writes the values from an index on. It is `dyn` so that [`mirror`] is not compiled again for each
/// formula, and takes a run so that the formula is still vectorised.
pub(crate) type Values<'a> = &'a (dyn Fn(usize, &mut [f64]) + Sync);

/// [`Values`] from the value at each index.
pub(crate) fn in_runs(value: impl Fn(usize) -> f64 + Sync) -> impl Fn(usize, &mut [f64]) + Sync {
    move |first, run| run.iter_mut().enumerate().for_each(|(at, to)| *to = value(first + at))
}

/// An element type, with a value that no kernel produces by itself.
trait Stored: Element + Into<f64> {
    /// For floats, a NaN with a payload: it spreads if it is read, yet differs from a computed NaN.
    const POISON: Self;
    fn round(value: f64) -> Self;
}

macro_rules! stored {
    ($($type:ty: $poison:expr, $round:expr;)+) => {$(
        impl Stored for $type {
            const POISON: Self = $poison;
            fn round(value: f64) -> Self {
                $round(value)
            }
        }
    )+};
}
stored! {
    f32: f32::from_bits(0x7fd5_a5a5), |value| value as f32;
    f16: f16::from_bits(0x7ea5), |value| f16::from_f32(value as f32);
    bf16: bf16::from_bits(0x7fd5), |value| bf16::from_f32(value as f32);
    u8: 0xa5, |value| value as u8;
    u32: 0xa5a5_a5a5, |value| value as u32;
}

/// A vector of any [`Stored`] type.
pub(crate) trait Mirror {
    fn value(&self, index: usize) -> f64;
    fn values(&self, range: Range<usize>) -> Vec<f64>;
    /// The first index in `range` that is, or is not, poison.
    fn find(&self, range: Range<usize>, poison: bool) -> Option<usize>;
    fn write(&self, probe: &Probe, parts: &[Range<usize>], buffer: &mut Buffer) -> Step;
    fn read(&mut self, probe: &Probe, parts: &[Range<usize>], buffer: &Buffer) -> Step;
}

/// `len` elements, which are poison outside `filled`, and everywhere if there are no `values`.
pub(crate) fn mirror(
    dtype: DType,
    len: usize,
    filled: &Range<usize>,
    values: Option<Values>,
) -> Box<dyn Mirror> {
    match dtype {
        DType::F32 => mirror_of::<f32>(len, filled, values),
        DType::F16 => mirror_of::<f16>(len, filled, values),
        DType::BF16 => mirror_of::<bf16>(len, filled, values),
        DType::U8 => mirror_of::<u8>(len, filled, values),
        _ => mirror_of::<u32>(len, filled, values),
    }
}

fn mirror_of<T: Stored>(
    len: usize,
    filled: &Range<usize>,
    values: Option<Values>,
) -> Box<dyn Mirror> {
    let mut elements = bytemuck::zeroed_vec::<T>(len);
    elements[..filled.start].fill(T::POISON);
    elements[filled.end..].fill(T::POISON);
    elements[filled.clone()].par_chunks_mut(GRAIN).enumerate().for_each(|(task, chunk)| {
        let Some(values) = values else { return chunk.fill(T::POISON) };
        let mut run = [0.0; RUN];
        for (index, elements) in chunk.chunks_mut(RUN).enumerate() {
            values(task * GRAIN + index * RUN, &mut run[..elements.len()]);
            elements.iter_mut().zip(&run).for_each(|(element, &value)| *element = T::round(value));
        }
    });
    Box::new(elements)
}

impl<T: Stored> Mirror for Vec<T> {
    fn value(&self, index: usize) -> f64 {
        self[index].into()
    }

    fn values(&self, range: Range<usize>) -> Vec<f64> {
        self[range].iter().map(|&element| element.into()).collect()
    }

    fn find(&self, range: Range<usize>, poison: bool) -> Option<usize> {
        let is_poison = |element: &T| bytemuck::bytes_of(element) == bytemuck::bytes_of(&T::POISON);
        let chunks = self[range.clone()].par_chunks(GRAIN).enumerate();
        chunks.find_map_first(|(index, chunk)| {
            let at = chunk.iter().position(|element| is_poison(element) == poison)?;
            Some(range.start + index * GRAIN + at)
        })
    }

    fn write(&self, probe: &Probe, parts: &[Range<usize>], buffer: &mut Buffer) -> Step {
        let mut start = 0;
        for part in parts {
            probe
                .device
                .write(&self[start..][..part.len()], buffer.view_mut().slice(part.clone()))?;
            start += part.len();
        }
        Ok(())
    }

    fn read(&mut self, probe: &Probe, parts: &[Range<usize>], buffer: &Buffer) -> Step {
        let download =
            |part: &Range<usize>| probe.device.download::<T>(buffer.view().slice(part.clone()));
        *self = download(&parts[0])?;
        for part in &parts[1..] {
            self.extend(download(part)?);
        }
        let chunks = bytemuck::cast_slice::<T, u8>(self).par_chunks(4 * GRAIN);
        probe.note_output(&chunks.map(hash).collect::<Vec<_>>());
        Ok(())
    }
}
