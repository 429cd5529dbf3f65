//! The checks that ops share.

use crate::error::{Result, require};
use crate::memory::Queue;
use crate::{DType, Groups, Location, Sequences, View};

/// Checks an op's views for one device.
pub struct Checker {
    location: Location,
    queue: Option<Queue>,
}

impl Checker {
    pub(crate) fn new((location, queue): (Location, Option<Queue>)) -> Self {
        Self { location, queue }
    }

    /// `view` is not from another device on the same GPU.
    pub(crate) fn owned(&self, name: &str, view: View) -> Result<()> {
        require!(
            view.queue.is_none() || view.queue == self.queue,
            "{name} belongs to another device on {}: open one device, and clone it",
            view.location()
        );
        Ok(())
    }

    /// `view` holds exactly `len` elements of `dtype`.
    pub(crate) fn exact(&self, name: &str, view: View, dtype: DType, len: usize) -> Result<()> {
        let (location, found) = (view.location(), view.len());
        require!(location == self.location, "{name} is on {location}, not on {}", self.location);
        self.owned(name, view)?;
        require!(view.dtype() == dtype, "{name} is {}, but it must be {dtype}", view.dtype());
        require!(found == len, "{name} has {found} elements, but it must have {len}");
        Ok(())
    }

    /// `view` has the dtype and length of `model`.
    pub(crate) fn like(&self, name: &str, view: View, model: View) -> Result<()> {
        self.exact(name, view, model.dtype(), model.len())
    }

    /// `view` holds whole rows of `width` elements of `dtype`; returns how many.
    pub(crate) fn rows(&self, name: &str, view: View, dtype: DType, width: usize) -> Result<usize> {
        let len = view.len();
        self.exact(name, view, dtype, len)?;
        require!(
            width > 0 && len.is_multiple_of(width),
            "{name} has {len} elements, which do not make rows of {width}"
        );
        Ok(len / width)
    }

    /// As [`rows`](Self::rows), for any floating-point dtype.
    pub(crate) fn float_rows(&self, name: &str, view: View, width: usize) -> Result<usize> {
        let dtype = view.dtype();
        require!(dtype.is_float(), "{name} is {dtype}, but it must be f32, f16 or bf16");
        self.rows(name, view, dtype, width)
    }

    /// `x` holds rows of channels, and `pooled` one value per group; returns the number of rows.
    pub(crate) fn pooled(
        &self,
        groups: &Groups,
        x: View,
        name: &str,
        pooled: View,
    ) -> Result<usize> {
        let rows = self.float_rows("x", x, groups.width())?;
        self.exact(name, pooled, x.dtype(), rows * groups.count())?;
        Ok(rows)
    }

    /// `view` holds a row of floats for each token; returns their width.
    pub(crate) fn tokens(&self, sequences: &Sequences, name: &str, view: View) -> Result<usize> {
        self.rows("the sequences", sequences.starts(), DType::U32, 1)?;
        volume(&[view.len()])?;
        self.float_rows(name, view, 1)?;
        let width = view.len() / sequences.tokens().max(1);
        self.exact(name, view, view.dtype(), sequences.tokens() * width).map(|()| width)
    }

    /// `step` is the single `u32` that counts training steps on the device.
    pub(crate) fn step(&self, step: View) -> Result<()> {
        self.exact("step", step, DType::U32, 1)
    }
}

/// The number of elements in a shape. The training kernels index with 32 bits.
pub(crate) fn volume(shape: &[usize]) -> Result<usize> {
    let volume = shape.iter().fold(1usize, |product, &extent| product.saturating_mul(extent));
    require!(
        volume < 1 << 31 && shape.iter().all(|&extent| extent < 1 << 31),
        "the shape {shape:?} has 2^31 elements or more; use a smaller batch"
    );
    Ok(volume)
}
