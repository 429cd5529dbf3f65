//! A shared buffer with a shape.

use std::cell::Cell;
use std::rc::Rc;

use gsmax_core::ops::{add, bias, cast};
use gsmax_core::{Buffer, DType, Device, Error, Result, View};

/// Contiguous values with channels last. Clones share the values and the gradient.
#[derive(Clone)]
pub struct Tensor {
    pub(crate) buffer: Rc<Buffer>,
    shape: Vec<usize>,
    /// `None` where no gradient is wanted.
    pub(crate) gradient: Option<Gradient>,
    /// The step that made it, in a pass that is traced.
    pub(crate) step: Option<usize>,
}

impl Tensor {
    /// A constant: no gradient is computed for it.
    pub fn new(buffer: Buffer, shape: &[usize]) -> Result<Self> {
        Self::sharing(buffer.into(), shape)
    }

    /// The same values and the same gradient, in another shape.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        Ok(Self { gradient: self.gradient.clone(), ..Self::sharing(self.buffer.clone(), shape)? })
    }

    /// The same values as a constant, which stops any gradient.
    #[must_use]
    pub fn detached(&self) -> Self {
        Self { gradient: None, ..self.clone() }
    }

    pub(crate) fn sharing(buffer: Rc<Buffer>, shape: &[usize]) -> Result<Self> {
        let len = buffer.view().len();
        let volume = shape.iter().try_fold(1usize, |volume, &extent| volume.checked_mul(extent));
        if shape.is_empty() || volume != Some(len) {
            return Err(Error::Invalid(format!("{len} elements do not have the shape {shape:?}")));
        }
        Ok(Self { buffer, shape: shape.to_vec(), gradient: None, step: None })
    }

    /// The same values, with a gradient that [`take_gradient`](Self::take_gradient) can collect.
    #[must_use]
    pub fn tracked(self) -> Self {
        Self { gradient: Some(Gradient::default()), ..self }
    }

    /// The gradient that reached a [`tracked`](Self::tracked) input, if any did.
    pub fn take_gradient(&self) -> Option<Self> {
        let buffer = self.gradient.as_ref()?.take()?;
        Some(Self { buffer, shape: self.shape.clone(), gradient: None, step: None })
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

    pub(crate) fn is_tracked(&self) -> bool {
        self.gradient.is_some()
    }

    /// Adds `part` to its gradient, if it has one.
    pub(crate) fn receive(&self, device: &Device, part: impl Into<Rc<Buffer>>) -> Result<()> {
        self.gradient.as_ref().map_or(Ok(()), |sum| sum.add(device, part))
    }

    /// An error from `op`, unless its last axis has so many channels.
    pub(crate) fn require_channels(&self, op: &str, channels: usize) -> Result<()> {
        self.require(op, self.channels() == channels, || format!("rows of {channels}"))
    }

    /// An error that says what `op` takes, unless this tensor `fits`.
    pub(crate) fn require(
        &self,
        op: &str,
        fits: bool,
        wanted: impl FnOnce() -> String,
    ) -> Result<()> {
        let refusal =
            || format!("{op} takes {}, but it was given the shape {:?}", wanted(), self.shape);
        if fits { Ok(()) } else { Err(Error::Invalid(refusal())) }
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

pub(crate) fn converted(device: &Device, x: View, dtype: DType) -> Result<Buffer> {
    let mut y = device.allocate(dtype, x.len())?;
    device.run(cast::Forward { x, y: y.view_mut() })?;
    Ok(y)
}

/// The gradient of `len` values that were repeated to fill `dy`, in its dtype.
pub(crate) fn folded(device: &Device, dy: Rc<Buffer>, len: usize) -> Result<Rc<Buffer>> {
    if dy.view().len() == len {
        return Ok(dy);
    }
    let mut sums = device.allocate(DType::F32, len)?;
    device.run(bias::Backward { dy: dy.view(), dbias: sums.view_mut() })?;
    in_dtype(device, sums, dy.view().dtype()).map(Rc::new)
}

pub(crate) fn in_dtype(device: &Device, x: Buffer, dtype: DType) -> Result<Buffer> {
    if x.view().dtype() == dtype { Ok(x) } else { converted(device, x.view(), dtype) }
}
