//! A network's values on a device. Those that train lie in flat buffers, so the update is one kernel.

use std::ops::Range;

use gsmax_core::ops::linear::{Layer, Pack, Rounding};
use gsmax_core::ops::{bias, cast, multiply};
use gsmax_core::{Buffer, DType, Device, Error, Result, View, ViewMut};

use crate::layout::append;
use crate::tensor::converted;
use crate::{Layout, Parameter, Region, Running};

/// What becomes of a parameter in training.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It gets a gradient, and the optimiser changes it.
    Trained,
    /// It stays as it is, but gradients pass through its layer.
    Frozen,
    /// No gradient reaches its layer, so a linear layer's weights are packed for speed.
    Fixed,
    /// No pass reaches its layer, so its values are never asked for.
    Absent,
}

/// How a network computes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Arithmetic {
    /// The type of its activations.
    pub dtype: DType,
    /// What a CPU may round the operands of a [fixed](Role::Fixed) linear layer to. With 8 bits for those,
    /// attention has 16.
    pub rounding: Rounding,
}

impl From<DType> for Arithmetic {
    fn from(dtype: DType) -> Self {
        Self { dtype, rounding: Rounding::None }
    }
}

/// The values of a [`Layout`] on a device, with the gradients of those that train.
pub struct Parameters {
    layout: Layout,
    homes: Vec<Home>,
    trained: Trained,
    statistics: Buffer,
    /// One `f32` of 1, from which constants are made without a transfer.
    one: Buffer,
    pub(crate) rounding: Rounding,
}

/// Where one parameter lies.
enum Home {
    /// Its place among the trained regions.
    Trained(usize),
    Frozen {
        values: Buffer,
        rounded: Option<Buffer>,
    },
    Packed(Layer, Buffer),
    Absent,
}

/// The parameters that train, one after another.
pub(crate) struct Trained {
    regions: Vec<Region>,
    pub values: Buffer,
    /// `values` in `bf16`, if products run in that precision.
    pub rounded: Option<Buffer>,
    pub gradients: Buffer,
    pub velocity: Buffer,
    /// Whether each has had a gradient since the last step. If not, its buffer holds an old one.
    has_gradient: Vec<bool>,
}

impl Parameters {
    /// Uploads the flat `values`, all to be trained. Running means start at 0 and variances at 1.
    pub fn new(device: &Device, layout: &Layout, values: &[f32], precision: DType) -> Result<Self> {
        let trained = Trained::new(device, layout.parameters().into(), precision)?;
        let homes = (0..trained.regions.len()).map(Home::Trained).collect();
        let mut parameters = Self::around(device, layout, homes, trained)?;
        parameters.set_values(device, values).map(|()| parameters)
    }

    /// Asks for each parameter's `role` and its `values`. Only the trained ones cost more memory than that.
    pub fn load<E: From<Error>>(
        device: &Device,
        layout: &Layout,
        arithmetic: Arithmetic,
        role: impl Fn(&Region) -> Role,
        mut values: impl FnMut(&Region) -> Result<Vec<f32>, E>,
    ) -> Result<Self, E> {
        let all = || layout.parameters().iter().enumerate();
        let is_matrix = |index| layout.matrices.contains(&index);
        // Packing may touch only half of its room, and the rest costs nothing if that memory is fresh.
        // So all the room is taken before any values have come and gone.
        let room = |(index, region): (usize, &Region)| {
            let is_packed = is_matrix(index) && role(region) == Role::Fixed;
            is_packed.then(|| room_to_pack(device, &region.shape, arithmetic)).transpose()
        };
        let rooms = all().map(room).collect::<Result<Vec<_>>>()?;

        let (mut homes, mut regions, mut flat) = (Vec::new(), Vec::new(), Vec::new());
        for ((index, region @ Region { name, shape, range }), room) in all().zip(rooms) {
            if role(region) == Role::Absent {
                homes.push(Home::Absent);
                continue;
            }
            let values = values(region)?;
            if values.len() != range.len() {
                let cause =
                    format!("{name} is {shape:?}, but it was given {} values", values.len());
                return Err(Error::Invalid(cause).into());
            }
            homes.push(match (role(region), room) {
                (Role::Trained, _) => {
                    let place = append(&mut regions, name.clone(), shape);
                    flat.extend(values);
                    flat.resize(Region::flat_len(&regions), 0.0);
                    Home::Trained(place)
                }
                (_, Some((layer, mut packed))) => {
                    device.run(Pack {
                        layer,
                        w: device.upload(&values)?.view(),
                        packed: packed.view_mut(),
                    })?;
                    Home::Packed(layer, packed)
                }
                (_, None) => {
                    let is_factor = is_matrix(index) || shape.len() == 4;
                    let dtype = Some(arithmetic.dtype).filter(|&it| is_factor && it != DType::F32);
                    let values = device.upload(&values)?;
                    let rounded = dtype.map(|dtype| converted(device, values.view(), dtype));
                    Home::Frozen { rounded: rounded.transpose()?, values }
                }
            });
        }
        device.trim();
        let trained = Trained::new(device, regions, arithmetic.dtype)?;
        let mut parameters = Self::around(device, layout, homes, trained)?;
        parameters.rounding = arithmetic.rounding;
        parameters.set_values(device, &flat)?;
        Ok(parameters)
    }

    fn around(
        device: &Device,
        layout: &Layout,
        homes: Vec<Home>,
        trained: Trained,
    ) -> Result<Self> {
        let mut statistics = vec![0f32; Region::flat_len(layout.statistics())];
        for Region { range, .. } in layout.statistics() {
            statistics[range.start + range.len() / 2..range.end].fill(1.0);
        }
        let (statistics, one) = (device.upload(&statistics)?, device.upload(&[1f32])?);
        Ok(Self {
            layout: layout.clone(),
            homes,
            trained,
            statistics,
            one,
            rounding: Rounding::None,
        })
    }

    /// Overwrites the [`values`](Self::values).
    pub fn set_values(&mut self, device: &Device, values: &[f32]) -> Result<()> {
        let Trained { values: own, rounded, .. } = &mut self.trained;
        device.write(values, own.view_mut())?;
        let Some(rounded) = rounded else { return Ok(()) };
        device.run(cast::Forward { x: own.view(), y: rounded.view_mut() })
    }

    /// Overwrites the optimiser's [`velocity`](Self::velocity).
    pub fn set_velocity(&mut self, device: &Device, velocity: &[f32]) -> Result<()> {
        device.write(velocity, self.trained.velocity.view_mut())
    }

    /// Overwrites every running mean and variance.
    pub fn set_statistics(&mut self, device: &Device, statistics: &[f32]) -> Result<()> {
        device.write(statistics, self.statistics.view_mut())
    }

    /// The names and shapes of everything.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Where each trained parameter lies in the [`values`](Self::values). If all train, that is as in
    /// the layout.
    pub fn trained(&self) -> &[Region] {
        &self.trained.regions
    }

    /// Every trained parameter, in `f32`.
    pub fn values(&self) -> View<'_> {
        self.trained.values.view()
    }

    /// Their gradients, summed over the backward passes that lead to one step of the optimiser.
    pub fn gradients(&self) -> View<'_> {
        self.trained.gradients.view()
    }

    /// The same, to be changed before that step.
    pub fn gradients_mut(&mut self) -> ViewMut<'_> {
        self.trained.gradients.view_mut()
    }

    /// Has the next backward pass start a new sum, as it does after a step of the optimiser.
    pub fn discard_gradients(&mut self) {
        self.trained.has_gradient.fill(false);
    }

    /// The optimiser's running sum or mean of each gradient.
    pub fn velocity(&self) -> View<'_> {
        self.trained.velocity.view()
    }

    /// Every running mean and variance.
    pub fn statistics(&self) -> View<'_> {
        self.statistics.view()
    }

    pub(crate) fn for_step(&mut self) -> &mut Trained {
        self.discard_gradients();
        &mut self.trained
    }

    pub(crate) fn region(&self, parameter: Parameter) -> &Region {
        &self.layout.parameters()[parameter.0]
    }

    pub(crate) fn is_trained(&self, parameter: Parameter) -> bool {
        matches!(self.homes[parameter.0], Home::Trained(_))
    }

    pub(crate) fn packed(&self, parameter: Parameter) -> Option<(Layer, View<'_>)> {
        let Home::Packed(layer, packed) = &self.homes[parameter.0] else { return None };
        Some((*layer, packed.view()))
    }

    /// One parameter, rounded if that is what `dtype` asks for.
    pub(crate) fn value(&self, parameter: Parameter, dtype: DType) -> Result<View<'_>> {
        let found = self.homes[parameter.0].value(&self.trained, dtype);
        found.ok_or_else(|| {
            let name = &self.region(parameter).name;
            Error::Invalid(match self.homes[parameter.0] {
                Home::Absent => format!("{name} is absent, but a pass has reached it"),
                _ => format!("{name} is fixed, so only its own layer can use it, and no gradient can pass; freeze it instead"),
            })
        })
    }

    /// Gives `write` a parameter in `f32` and room for its gradient. That joins the sum if the
    /// parameter trains and the gradient `counts`.
    pub(crate) fn add_gradient(
        &mut self,
        device: &Device,
        parameter: Parameter,
        counts: bool,
        write: impl FnOnce(View, ViewMut) -> Result<()>,
    ) -> Result<()> {
        let place = match self.homes[parameter.0] {
            Home::Trained(place) if counts => Some(place),
            _ => None,
        };
        if let Some(place) = place.filter(|&place| !self.trained.has_gradient[place]) {
            let range = self.trained.range(place);
            let Trained { values, gradients, has_gradient, .. } = &mut self.trained;
            has_gradient[place] = true;
            return write(values.view().slice(range.clone()), gradients.view_mut().slice(range));
        }
        let value = self.value(parameter, DType::F32)?;
        let mut term = device.allocate(DType::F32, value.len())?;
        write(value, term.view_mut())?;
        let Some(range) = place.map(|place| self.trained.range(place)) else { return Ok(()) };
        // A bias as long as its tensor is a sum in place.
        device.run(bias::Forward { bias: term.view(), y: self.gradients_mut().slice(range) })
    }

    /// Gives zeros to the parameters that no gradient has reached.
    pub(crate) fn end_backward(&mut self, device: &Device) -> Result<()> {
        for place in 0..self.trained.regions.len() {
            if !std::mem::replace(&mut self.trained.has_gradient[place], true) {
                let range = self.trained.range(place);
                let y = self.trained.gradients.view_mut().slice(range);
                device.run(multiply::Forward { factor: 0.0, a: self.one.view(), b: None, y })?;
            }
        }
        Ok(())
    }

    /// So many `f32`s of one value.
    pub(crate) fn filled(&self, device: &Device, value: f32, len: usize) -> Result<Buffer> {
        let mut y = device.allocate(DType::F32, len)?;
        device.run(multiply::Forward {
            factor: value,
            a: self.one.view(),
            b: None,
            y: y.view_mut(),
        })?;
        Ok(y)
    }

    pub(crate) fn affine_and_running(
        &mut self,
        affine: Option<Parameter>,
        running: Running,
    ) -> (Option<View<'_>>, ViewMut<'_>) {
        let affine = affine.and_then(|it| self.homes[it.0].value(&self.trained, DType::F32));
        let running = self.layout.statistics()[running.0].range.clone();
        (affine, self.statistics.view_mut().slice(running))
    }
}

fn room_to_pack(
    device: &Device,
    shape: &[usize],
    arithmetic: Arithmetic,
) -> Result<(Layer, Buffer)> {
    let Arithmetic { dtype, rounding } = arithmetic;
    let layer = Layer { inputs: shape[1], outputs: shape[0], dtype, rounding };
    Ok((layer, device.allocate(DType::U32, layer.packed_len())?))
}

impl Home {
    fn value<'a>(&'a self, trained: &'a Trained, dtype: DType) -> Option<View<'a>> {
        let choose = |values: &'a Buffer, rounded: &'a Option<Buffer>| {
            rounded.as_ref().filter(|it| it.view().dtype() == dtype).unwrap_or(values).view()
        };
        match self {
            &Self::Trained(place) => {
                Some(choose(&trained.values, &trained.rounded).slice(trained.range(place)))
            }
            Self::Frozen { values, rounded } => Some(choose(values, rounded)),
            Self::Packed(..) | Self::Absent => None,
        }
    }
}

impl Trained {
    fn new(device: &Device, regions: Vec<Region>, dtype: DType) -> Result<Self> {
        let zeros = vec![0f32; Region::flat_len(&regions)];
        let rounded = (dtype != DType::F32).then(|| device.allocate(dtype, zeros.len()));
        Ok(Self {
            values: device.allocate(DType::F32, zeros.len())?,
            rounded: rounded.transpose()?,
            gradients: device.upload(&zeros)?,
            velocity: device.upload(&zeros)?,
            has_gradient: vec![false; regions.len()],
            regions,
        })
    }

    fn range(&self, place: usize) -> Range<usize> {
        self.regions[place].range.clone()
    }
}
