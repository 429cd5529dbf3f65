//! Adam with decoupled weight decay.

use gsmax_core::ops::adamw::{RUN, Settings, Update};
use gsmax_core::ops::end_step;
use gsmax_core::{Buffer, DType, Device, Result, View};

use crate::{Parameters, Region};

/// What may differ from one parameter to the next.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Group {
    /// A factor on the learning rate.
    pub rate: f32,
    /// Each step takes the learning rate times this share from the parameter.
    pub weight_decay: f32,
}

impl Default for Group {
    fn default() -> Self {
        Self { rate: 1.0, weight_decay: 0.0 }
    }
}

/// The optimiser, with its count of steps and their losses. All of that stays on the device.
pub struct AdamW {
    settings: Settings,
    rates: Buffer,
    runs: Buffer,
    /// The mean gradients are the parameters' [velocity](Parameters::velocity).
    squares: Buffer,
    counter: Buffer,
    losses: Buffer,
}

impl AdamW {
    /// `rates` has the learning rate of every step, and its last holds from then on. `group` is asked
    /// about each parameter that is trained.
    pub fn new(
        device: &Device,
        parameters: &Parameters,
        rates: &[f32],
        settings: Settings,
        group: impl Fn(&Region) -> Group,
    ) -> Result<Self> {
        let mut runs = Vec::new();
        for region in parameters.trained() {
            let Group { rate, weight_decay } = group(region);
            runs.extend([rate, weight_decay].repeat(region.range.len().div_ceil(RUN)));
        }
        Ok(Self {
            settings,
            rates: device.upload(rates)?,
            runs: device.upload(&runs)?,
            squares: device.upload(&vec![0f32; parameters.values().len()])?,
            counter: device.upload(&[0u32])?,
            losses: device.allocate(DType::F32, rates.len())?,
        })
    }

    /// The number of steps so far, as one `u32`, for [`Tape::training`](crate::Tape::training).
    pub fn counter(&self) -> View<'_> {
        self.counter.view()
    }

    /// Takes one step down the gradients, and notes the mean of the `f32` `losses`.
    pub fn step(
        &mut self,
        device: &Device,
        parameters: &mut Parameters,
        losses: View,
    ) -> Result<()> {
        let trained = parameters.for_step();
        device.run(Update {
            settings: self.settings,
            rates: self.rates.view(),
            step: self.counter.view(),
            runs: self.runs.view(),
            gradients: trained.gradients.view(),
            means: trained.velocity.view_mut(),
            squares: self.squares.view_mut(),
            parameters: trained.values.view_mut(),
            rounded: trained.rounded.as_mut().map(Buffer::view_mut),
        })?;
        let (history, step) = (self.losses.view_mut(), self.counter.view_mut());
        device.run(end_step::Update { losses, history, step })
    }

    /// All that changes in a step: the trained values, and both moments of their gradients.
    pub fn state(&self, device: &Device, parameters: &Parameters) -> Result<[Vec<f32>; 3]> {
        let views = [parameters.values(), parameters.velocity(), self.squares.view()];
        let [values, means, squares] = views.map(|view| device.download(view));
        Ok([values?, means?, squares?])
    }

    /// Goes on from the [`state`](Self::state) after so many `steps`, whose losses then count as 0.
    pub fn resume(
        &mut self,
        device: &Device,
        parameters: &mut Parameters,
        [values, means, squares]: [&[f32]; 3],
        steps: u32,
    ) -> Result<()> {
        parameters.set_values(device, values)?;
        parameters.set_velocity(device, means)?;
        device.write(squares, self.squares.view_mut())?;
        device.write(&vec![0f32; self.losses.view().len()], self.losses.view_mut())?;
        device.write(&[steps], self.counter.view_mut())
    }

    /// The loss of each step so far that had a rate of its own. This waits for the device.
    pub fn losses(&self, device: &Device) -> Result<Vec<f32>> {
        let (steps, losses) = (device.download::<u32>(self.counter())?[0], self.losses.view());
        device.download(losses.slice(0..losses.len().min(steps as usize)))
    }
}
