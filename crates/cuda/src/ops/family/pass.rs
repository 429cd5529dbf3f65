//! What all the kernels of the family take.

use gsmax_core::ops::family::{self, Settings};

use crate::layout::Temperature;
use crate::ops::prelude::*;

structs! {
    pub struct TemperatureSource { fixed: Temperature, stored: Address }
    pub struct Tensors { x: Address, dy: Address, output: Address, temperature: TemperatureSource }
}

/// One direction of a checked op.
pub struct Pass<'a> {
    pub settings: Settings<'a>,
    /// The logits, or what was saved.
    pub x: View<'a>,
    /// Only a backward pass has it.
    pub dy: Option<View<'a>>,
    pub output: View<'a>,
}

impl Pass<'_> {
    /// Such as `ground_forward`.
    pub fn name(&self) -> &'static str {
        self.settings.member.op_names(false)[usize::from(self.dy.is_some())]
    }

    /// Whether it reads a value per channel and writes one per group.
    pub fn pools(&self) -> bool {
        self.settings.member.is_pooled() && self.dy.is_none()
    }

    pub fn uniform_size(&self) -> Option<usize> {
        let groups = self.settings.groups;
        groups.offsets().is_none().then(|| groups.largest())
    }

    pub fn tensors(&self) -> Tensors {
        let (fixed, stored) = match self.settings.temperature {
            family::TemperatureSource::Fixed(fixed) => (fixed, None),
            family::TemperatureSource::Stored(stored) => {
                (gsmax_core::Temperature::ONE, Some(stored))
            }
        };
        let temperature = fill!(TemperatureSource { fixed, stored });
        fill!(Tensors { x: self.x, dy: self.dy, output: self.output, temperature })
    }
}
