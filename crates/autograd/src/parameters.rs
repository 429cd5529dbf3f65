//! A network's state as a few flat buffers, so that the update is one kernel.

use std::ops::Range;

use gsmax_core::ops::{cast, sgd};
use gsmax_core::{Buffer, DType, Device, Error, Result, View, ViewMut};

/// Regions start at multiples of this many elements, which suits every vector load and library.
const ALIGNMENT: usize = 64;

/// A named tensor within a flat buffer.
#[derive(Debug, Clone)]
pub struct Region {
    /// Its name in a model file.
    pub name: String,
    /// The extent of each axis.
    pub shape: Vec<usize>,
    /// Its elements.
    pub range: Range<usize>,
}

impl Region {
    /// The length of the flat buffer that holds `regions`.
    pub fn flat_len(regions: &[Self]) -> usize {
        regions.last().map_or(0, |region| region.range.end.next_multiple_of(ALIGNMENT))
    }
}

/// A trained tensor of a [`Layout`].
#[derive(Debug, Clone, Copy)]
pub struct Parameter(usize);

/// A batch norm's running means and variances in a [`Layout`].
#[derive(Debug, Clone, Copy)]
pub struct Running(usize);

/// Where each parameter and each running statistic lies.
#[derive(Debug, Clone, Default)]
pub struct Layout {
    parameters: Vec<Region>,
    statistics: Vec<Region>,
}

impl Layout {
    /// Makes room for a parameter.
    pub fn add_parameter(&mut self, name: String, shape: &[usize]) -> Parameter {
        Parameter(append(&mut self.parameters, name, shape))
    }

    /// Makes room for `channels` means and as many variances.
    pub fn add_running(&mut self, name: String, channels: usize) -> Running {
        Running(append(&mut self.statistics, name, &[2, channels]))
    }

    /// The parameters, in the order in which they were added.
    pub fn parameters(&self) -> &[Region] {
        &self.parameters
    }

    /// The running statistics, in the order in which they were added.
    pub fn statistics(&self) -> &[Region] {
        &self.statistics
    }

    /// The number of trained values.
    pub fn count(&self) -> usize {
        self.parameters.iter().map(|region| region.range.len()).sum()
    }

    /// The length of the parameters' flat buffer, with the gaps between them.
    pub fn flat_len(&self) -> usize {
        Region::flat_len(&self.parameters)
    }
}

fn append(regions: &mut Vec<Region>, name: String, shape: &[usize]) -> usize {
    let start = Region::flat_len(regions);
    let range = start..start + shape.iter().product::<usize>();
    regions.push(Region { name, shape: shape.to_vec(), range });
    regions.len() - 1
}

/// The settings of stochastic gradient descent.
#[derive(Debug, Clone, Copy)]
pub struct Sgd {
    /// How much of the velocity is kept from step to step.
    pub momentum: f32,
    /// Whether to step from where the velocity leads.
    pub nesterov: bool,
    /// The L2 penalty, on every parameter.
    pub weight_decay: f32,
}

/// The values of a [`Layout`] on a device, with their gradients and velocity.
pub struct Parameters {
    layout: Layout,
    values: Buffer,
    /// `values` in `bf16`, if convolutions run in that precision.
    rounded: Option<Buffer>,
    gradients: Buffer,
    velocity: Buffer,
    statistics: Buffer,
    /// How often each parameter's gradient was written in this backward pass.
    writes: Vec<usize>,
}

impl Parameters {
    /// Uploads the flat `values`. Running means start at 0 and variances at 1.
    pub fn new(device: &Device, layout: &Layout, values: &[f32], precision: DType) -> Result<Self> {
        let zeros = vec![0f32; layout.flat_len()];
        let mut statistics = vec![0f32; Region::flat_len(&layout.statistics)];
        for Region { range, .. } in &layout.statistics {
            statistics[range.start + range.len() / 2..range.end].fill(1.0);
        }
        let rounded = (precision != DType::F32).then(|| device.allocate(precision, zeros.len()));
        let mut parameters = Self {
            layout: layout.clone(),
            values: device.allocate(DType::F32, zeros.len())?,
            rounded: rounded.transpose()?,
            gradients: device.upload(&zeros)?,
            velocity: device.upload(&zeros)?,
            statistics: device.upload(&statistics)?,
            writes: vec![0; layout.parameters.len()],
        };
        parameters.set_values(device, values)?;
        Ok(parameters)
    }

    /// Overwrites every parameter.
    pub fn set_values(&mut self, device: &Device, values: &[f32]) -> Result<()> {
        device.write(values, self.values.view_mut())?;
        self.rounded.as_mut().map_or(Ok(()), |rounded| {
            device.run(cast::Forward { x: self.values.view(), y: rounded.view_mut() })
        })
    }

    /// Overwrites the optimiser's [`velocity`](Self::velocity).
    pub fn set_velocity(&mut self, device: &Device, velocity: &[f32]) -> Result<()> {
        device.write(velocity, self.velocity.view_mut())
    }

    /// Overwrites every running mean and variance.
    pub fn set_statistics(&mut self, device: &Device, statistics: &[f32]) -> Result<()> {
        device.write(statistics, self.statistics.view_mut())
    }

    /// Takes one step down the gradients, at the rate `rates[step]`.
    pub fn update(&mut self, device: &Device, sgd: Sgd, rates: View, step: View) -> Result<()> {
        device.run(sgd::Update {
            momentum: sgd.momentum,
            nesterov: sgd.nesterov,
            weight_decay: sgd.weight_decay,
            rates,
            step,
            gradients: self.gradients.view(),
            velocity: self.velocity.view_mut(),
            parameters: self.values.view_mut(),
            rounded: self.rounded.as_mut().map(Buffer::view_mut),
        })
    }

    /// Where everything lies.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Every parameter, in `f32`.
    pub fn values(&self) -> View<'_> {
        self.values.view()
    }

    /// The gradients of [`values`](Self::values) from the last backward pass.
    pub fn gradients(&self) -> View<'_> {
        self.gradients.view()
    }

    /// The same, to be changed before an [update](Self::update).
    pub fn gradients_mut(&mut self) -> ViewMut<'_> {
        self.gradients.view_mut()
    }

    /// The momentum of each of the [`values`](Self::values).
    pub fn velocity(&self) -> View<'_> {
        self.velocity.view()
    }

    /// Every running mean and variance.
    pub fn statistics(&self) -> View<'_> {
        self.statistics.view()
    }

    pub(crate) fn shape(&self, parameter: Parameter) -> &[usize] {
        &self.layout.parameters[parameter.0].shape
    }

    /// One parameter, rounded if that is what `dtype` asks for.
    pub(crate) fn value(&self, parameter: Parameter, dtype: DType) -> View<'_> {
        let rounded = self.rounded.as_ref().filter(|rounded| rounded.view().dtype() == dtype);
        rounded.unwrap_or(&self.values).view().slice(self.range(parameter))
    }

    /// One parameter in `f32`, and its gradient to be overwritten.
    pub(crate) fn value_and_gradient(&mut self, parameter: Parameter) -> (View<'_>, ViewMut<'_>) {
        self.writes[parameter.0] += 1;
        let range = self.range(parameter);
        (self.values.view().slice(range.clone()), self.gradients.view_mut().slice(range))
    }

    pub(crate) fn gradient(&mut self, parameter: Parameter) -> ViewMut<'_> {
        self.value_and_gradient(parameter).1
    }

    pub(crate) fn affine_and_running(
        &mut self,
        affine: Option<Parameter>,
        running: Running,
    ) -> (Option<View<'_>>, ViewMut<'_>) {
        let affine = affine.map(|affine| self.range(affine));
        let running = self.layout.statistics[running.0].range.clone();
        let values = self.values.view();
        (affine.map(|range| values.slice(range)), self.statistics.view_mut().slice(running))
    }

    pub(crate) fn begin_backward(&mut self) {
        self.writes.fill(0);
    }

    /// A gradient that was not written is stale, and one written twice has lost a term.
    pub(crate) fn end_backward(&self) -> Result<()> {
        match self.layout.parameters.iter().zip(&self.writes).find(|(_, writes)| **writes != 1) {
            None => Ok(()),
            Some((Region { name, .. }, writes)) => {
                Err(Error::Invalid(format!("{name} reaches the loss {writes} times, not once")))
            }
        }
    }

    fn range(&self, parameter: Parameter) -> Range<usize> {
        self.layout.parameters[parameter.0].range.clone()
    }
}
