//! A shared buffer with a shape.

use std::cell::Cell;
use std::rc::Rc;

use gsmax_core::ops::add;
use gsmax_core::{Buffer, DType, Device, Error, Result, View};

/// Contiguous values with channels last. Clones share the values and the gradient.
#[derive(Clone)]
pub struct Tensor {
    pub(crate) buffer: Rc<Buffer>,
    shape: Vec<usize>,
    /// `None` where no gradient is wanted.
    pub(crate) gradient: Option<Gradient>,
}

impl Tensor {
    /// A constant: no gradient is computed for it.
    pub fn new(buffer: Buffer, shape: &[usize]) -> Result<Self> {
        let len = buffer.view().len();
        if shape.is_empty() || shape.iter().product::<usize>() != len {
            return Err(Error::Invalid(format!("{len} elements do not have the shape {shape:?}")));
        }
        Ok(Self { buffer: Rc::new(buffer), shape: shape.to_vec(), gradient: None })
    }

    /// The same values, with a gradient that [`take_gradient`](Self::take_gradient) can collect.
    #[must_use]
    pub fn tracked(self) -> Self {
        Self { gradient: Some(Gradient::default()), ..self }
    }

    /// The gradient that reached a [`tracked`](Self::tracked) input, if any did.
    pub fn take_gradient(&self) -> Option<Self> {
        let buffer = self.gradient.as_ref()?.take()?;
        Some(Self { buffer, shape: self.shape.clone(), gradient: None })
    }

    /// The values.
    pub fn view(&self) -> View<'_> {
        self.buffer.view()
    }

    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The type of the values.
    pub fn dtype(&self) -> DType {
        self.view().dtype()
    }

    /// The extent of the last axis.
    pub fn channels(&self) -> usize {
        self.shape[self.shape.len() - 1]
    }

    /// The shape, with another extent for the last axis.
    pub(crate) fn shape_with_channels(&self, channels: usize) -> Vec<usize> {
        [&self.shape[..self.shape.len() - 1], &[channels]].concat()
    }

    /// Batch, height, width and channels.
    pub(crate) fn images(&self) -> Result<[usize; 4]> {
        self.shape().try_into().map_err(|_| {
            Error::Invalid(format!("expected a batch of images, but the shape is {:?}", self.shape))
        })
    }
}

impl From<Tensor> for Rc<Buffer> {
    fn from(tensor: Tensor) -> Self {
        tensor.buffer
    }
}

/// Where a tensor's gradient gathers. It points to no other tensor, so dropping a long tape does
/// not recurse.
#[derive(Clone, Default)]
pub(crate) struct Gradient(Rc<Cell<Option<Rc<Buffer>>>>);

impl Gradient {
    /// Adds one contribution. The first is kept as it is, so several tensors can share it.
    pub(crate) fn add(&self, device: &Device, part: impl Into<Rc<Buffer>>) -> Result<()> {
        let mut total = part.into();
        if let Some(earlier) = self.take() {
            let mut sum = allocate_like(device, total.view())?;
            device.run(add::Forward { a: earlier.view(), b: total.view(), y: sum.view_mut() })?;
            total = Rc::new(sum);
        }
        self.0.set(Some(total));
        Ok(())
    }

    pub(crate) fn take(&self) -> Option<Rc<Buffer>> {
        self.0.take()
    }
}

pub(crate) fn allocate_like(device: &Device, model: View) -> Result<Buffer> {
    device.allocate(model.dtype(), model.len())
}
