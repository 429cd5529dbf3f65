//! An op on random tensors, with the work that it must do.

use std::sync::LazyLock;

use gsmax_core::backend::Factors;
use gsmax_core::ops::cast;
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, DType, Device, Element, Groups, Result};

/// Random numbers are drawn for this many elements, and repeated on the device.
const NOISE: usize = 1 << 21;

/// Runs an op once, on tensors that it owns.
pub(crate) type Call = Box<dyn FnMut(&Device) -> Result<()>>;

/// The least that an op has to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Work {
    /// Each input read once and each output written once.
    pub bytes: usize,
    /// The multiplications and additions of its matrix products, if it has any.
    pub operations: usize,
}

/// An op that is ready to be timed.
pub struct Workload {
    /// What each call has to do.
    pub work: Work,
    pub(crate) factors: Factors,
    call: Call,
}

impl Workload {
    /// Runs it once.
    pub fn run(&mut self, device: &Device) -> Result<()> {
        (self.call)(device)
    }
}

/// What a benchmark makes its tensors with. Their bytes are counted as they are made.
pub(crate) struct Setup<'a> {
    pub device: &'a Device,
    pub op: &'static str,
    pub dtype: DType,
    shape: &'a [usize],
    pub groups: Option<Groups>,
    pub bytes: usize,
    pub operations: usize,
    pub factors: Factors,
}

impl<'a> Setup<'a> {
    pub fn new(
        device: &'a Device,
        op: &'static str,
        dtype: DType,
        shape: &'a [usize],
        groups: Option<Groups>,
    ) -> Self {
        Self {
            device,
            op,
            dtype,
            shape,
            groups,
            bytes: 0,
            operations: 0,
            factors: Factors::Floats(dtype),
        }
    }

    pub fn finish(mut self, prepare: fn(&mut Setup) -> Result<Call>) -> Result<Workload> {
        let call = prepare(&mut self)?;
        Ok(Workload {
            work: Work { bytes: self.bytes, operations: self.operations },
            factors: self.factors,
            call,
        })
    }

    pub fn shape<const N: usize>(&self) -> [usize; N] {
        self.shape.try_into().expect("a shape has a number for each axis")
    }

    pub fn groups(&self) -> Groups {
        self.groups.clone().expect("the benchmark has a grouped axis")
    }

    /// An input or an output, in the case's dtype.
    pub fn tensor(&mut self, len: usize) -> Result<Buffer> {
        self.tensor_of(self.dtype, len)
    }

    pub fn tensor_of(&mut self, dtype: DType, len: usize) -> Result<Buffer> {
        let buffer = match dtype.is_float() {
            true => self.uncounted(dtype, len)?,
            false => self.device.allocate(dtype, len)?,
        };
        self.bytes += buffer.view().bytes();
        Ok(buffer)
    }

    /// A tensor that is both read and written.
    pub fn state(&mut self, dtype: DType, len: usize) -> Result<Buffer> {
        self.bytes += len * dtype.size();
        self.tensor_of(dtype, len)
    }

    /// An input whose element `i` is `value(i)`.
    pub fn holding<T: Element>(
        &mut self,
        len: usize,
        value: impl Fn(usize) -> T,
    ) -> Result<Buffer> {
        // The device refuses a length that is too large more kindly than the host would.
        let mut buffer = self.device.allocate(T::DTYPE, len)?;
        self.bytes += buffer.view().bytes();
        self.device.write(&(0..len).map(value).collect::<Vec<_>>(), buffer.view_mut())?;
        Ok(buffer)
    }

    /// Random whole numbers below `limit`.
    pub fn indices(&mut self, len: usize, limit: usize) -> Result<Buffer> {
        self.holding(len, |at| Rng::new(0).below(at as u32, limit as u32))
    }

    /// Normal numbers with a deviation of 2, since constant data would draw less power and run
    /// faster. The op reads none or only a part of them.
    pub fn uncounted(&self, dtype: DType, len: usize) -> Result<Buffer> {
        static VALUES: LazyLock<Vec<f32>> = LazyLock::new(|| {
            (0..NOISE as u32).map(|index| 2.0 * Rng::new(0).normal(index) as f32).collect()
        });
        let mut buffer = self.device.allocate(dtype, len)?;
        let noise = self.device.upload(&VALUES[..len.min(NOISE)])?;
        for start in (0..len).step_by(NOISE) {
            let count = NOISE.min(len - start);
            let (x, y) =
                (noise.view().slice(0..count), buffer.view_mut().slice(start..start + count));
            self.device.run(cast::Forward { x, y })?;
        }
        Ok(buffer)
    }
}
