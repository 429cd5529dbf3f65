//! A tensor on the device between guard zones, with its contents mirrored on the host.

use std::ops::Range;
use std::sync::LazyLock;

use gsmax_core::{Buffer, DType, View, ViewMut};

use crate::mirror::{Mirror, Values, in_runs, mirror};
use crate::probe::Probe;
use crate::report::{Step, Verdict};

/// Elements of poison on each side of a tensor; a multiple of every alignment that kernels use.
///
/// `GSMAX_POOL=off` announces a sanitizer. It sees stray reads too, but only outside the
/// allocation, so then there are no guard zones to hide them.
static GUARD: LazyLock<usize> = LazyLock::new(|| {
    if std::env::var_os("GSMAX_POOL").is_some_and(|pool| pool == "off") { 0 } else { 256 }
});

/// A tensor's length, and the parts of it that a case fills and reads. They are in order, and the
/// first and last touch the ends. On the host they lie end to end, so a huge tensor costs little.
#[derive(Clone)]
pub(crate) struct Extent {
    pub len: usize,
    pub parts: Vec<Range<usize>>,
}

impl From<usize> for Extent {
    fn from(len: usize) -> Self {
        Self { len, parts: std::iter::once(0..len).collect() }
    }
}

impl From<[usize; 4]> for Extent {
    fn from(shape: [usize; 4]) -> Self {
        shape.iter().product::<usize>().into()
    }
}

pub(crate) struct Tensor<'a> {
    pub probe: &'a Probe<'a>,
    pub name: &'static str,
    buffer: Buffer,
    /// The tensor within `buffer`.
    inside: Range<usize>,
    /// The parts of `buffer` that `host` mirrors, guard zones included.
    mirrored: Vec<Range<usize>>,
    host: Box<dyn Mirror>,
    /// The tensor's parts within `host`.
    filled: Range<usize>,
}

impl Probe<'_> {
    /// An input whose element `i` is `value(i)`, rounded to `dtype`.
    pub(crate) fn input(
        &self,
        dtype: DType,
        extent: impl Into<Extent>,
        value: impl Fn(usize) -> f64 + Sync,
    ) -> Step<Tensor<'_>> {
        Tensor::new(
            self,
            "an input",
            dtype,
            extent.into(),
            self.input_offset(),
            Some(&in_runs(value)),
        )
    }

    /// An input of the case's dtype, of standard [`noise`](Self::noise).
    pub(crate) fn random(&self, extent: impl Into<Extent>) -> Step<Tensor<'_>> {
        self.input(self.dtype, extent, self.noise(1.0))
    }

    /// An input that holds `values`.
    pub(crate) fn holding<T: Copy + Into<f64> + Sync>(
        &self,
        dtype: DType,
        values: &[T],
    ) -> Step<Tensor<'_>> {
        self.input(dtype, values.len(), |i| values[i].into())
    }

    /// An output, full of poison.
    pub(crate) fn output(
        &self,
        name: &'static str,
        dtype: DType,
        extent: impl Into<Extent>,
    ) -> Step<Tensor<'_>> {
        Tensor::new(self, name, dtype, extent.into(), self.output_offset(), None)
    }

    /// A tensor that the op updates in place.
    pub(crate) fn state(
        &self,
        name: &'static str,
        dtype: DType,
        len: usize,
        value: impl Fn(usize) -> f64 + Sync,
    ) -> Step<Tensor<'_>> {
        Tensor::new(self, name, dtype, len.into(), self.output_offset(), Some(&in_runs(value)))
    }
}

impl<'a> Tensor<'a> {
    /// Starts `offset` elements off alignment, and holds poison if there are no `values`.
    fn new(
        probe: &'a Probe<'a>,
        name: &'static str,
        dtype: DType,
        Extent { len, parts }: Extent,
        offset: usize,
        values: Option<Values>,
    ) -> Step<Self> {
        let start = *GUARD + offset;
        let total = start + len + *GUARD;
        let filled = start..start + parts.iter().map(Range::len).sum::<usize>();
        let mut mirrored: Vec<_> =
            parts.iter().map(|part| start + part.start..start + part.end).collect();
        mirrored[0].start = 0;
        mirrored[parts.len() - 1].end = total;

        let host = mirror(dtype, filled.end + *GUARD, &filled, values);
        let mut buffer = probe.device.allocate(dtype, total)?;
        host.write(probe, &mirrored, &mut buffer)?;
        Ok(Self { probe, name, buffer, inside: start..start + len, mirrored, host, filled })
    }

    pub fn view(&self) -> View<'_> {
        self.buffer.view().slice(self.inside.clone())
    }

    pub fn view_mut(&mut self) -> ViewMut<'_> {
        self.buffer.view_mut().slice(self.inside.clone())
    }

    pub fn dtype(&self) -> DType {
        self.buffer.view().dtype()
    }

    /// The elements as the device was given them, or as they were last [fetched](Self::fetch).
    pub fn values(&self) -> Vec<f64> {
        self.host.values(self.filled.clone())
    }

    /// Some of the [`values`](Self::values).
    pub fn values_at(&self, indices: &[usize]) -> Vec<f64> {
        indices.iter().map(|index| self.host.value(self.filled.start + index)).collect()
    }

    /// Where element `index` of the [`values`](Self::values) lies in the whole tensor.
    pub fn position(&self, index: usize) -> usize {
        let mut positions = self.mirrored.iter().cloned().flatten();
        positions
            .nth(self.filled.start + index)
            .map_or(index, |position| position - self.inside.start)
    }

    /// Reads the tensor back. Fails if a guard zone was written, or if poison is left inside.
    pub fn fetch(&mut self) -> Step {
        self.host.read(self.probe, &self.mirrored, &self.buffer)?;
        let (name, Range { start, end }) = (self.name, self.filled.clone());
        let failure = if let Some(at) = self.host.find(0..start, false) {
            format!("the element {} before the start of {name} was overwritten", start - at)
        } else if let Some(at) = self.host.find(end..end + *GUARD, false) {
            format!("the element {} after the end of {name} was overwritten", at - end + 1)
        } else if self.dtype().is_float()
            && let Some(at) = self.host.find(start..end, true)
        {
            let position = self.position(at - start);
            format!("{name}[{position}] is poison: it was not written, or comes from a stray read")
        } else {
            return Ok(());
        };
        Err(Verdict::Failed(failure))
    }
}
