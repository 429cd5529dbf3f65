//! GSMax and its relatives, each in one pass over memory.
//!
//! There are two kinds of kernel, each for rows and for planes. A [`Weighing`] starts from the
//! logits, and a [`Summing`] from a saved result. The members differ only in their `formulas`.

mod formulas;
mod summing;
mod weighing;

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::family::{Backward, Forward, Member, Settings, TemperatureSource};
use gsmax_core::{Result, Temperature, View, ViewMut};

use self::formulas::{Ground, GroundGradient, LogGsmax, LogGsmaxGradient};
pub(super) use self::formulas::{Gsmax, GsmaxGradient, LogOdds, LogOddsGradient};
pub(super) use self::summing::Summing;
pub(super) use self::weighing::Weighing;
use crate::backend::Cpu;
use crate::planar;
use crate::simd::Vector;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { settings, x, y } = op.into_inner();
        let t = temperature(settings)?;
        match settings.member {
            Member::Gsmax => self.by_layout(settings, Weighing::new(Gsmax, t), [x], y),
            Member::LogGsmax => self.by_layout(settings, Weighing::new(LogGsmax, t), [x], y),
            Member::Ground => self.by_layout(settings, Weighing::new(Ground, t), [x], y),
            Member::LogOdds => self.by_layout(settings, Weighing::new(LogOdds, t), [x], y),
        }
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { settings, saved, dy, dx } = op.into_inner();
        let (t, inputs) = (temperature(settings)?, [saved, dy]);
        match settings.member {
            Member::Gsmax => self.by_layout(settings, Summing::new(GsmaxGradient, t), inputs, dx),
            Member::LogGsmax => {
                self.by_layout(settings, Summing::new(LogGsmaxGradient, t), inputs, dx)
            }
            Member::Ground => {
                self.by_layout(settings, Weighing::new(GroundGradient, t), inputs, dx)
            }
            Member::LogOdds => {
                self.by_layout(settings, Weighing::new(LogOddsGradient, t), inputs, dx)
            }
        }
    }
}

fn temperature(settings: Settings) -> Result<Temperature> {
    match settings.temperature {
        TemperatureSource::Fixed(temperature) => Ok(temperature),
        TemperatureSource::Stored(stored) => Temperature::new(stored.host()?[0]),
    }
}

impl<V: Vector> Cpu<V> {
    fn by_layout<const N: usize>(
        &self,
        Settings { groups, plane, .. }: Settings,
        kernel: impl planar::Kernel<N>,
        inputs: [View; N],
        output: ViewMut,
    ) -> Result<()> {
        match plane {
            1 => self.grouped_views(groups, kernel, inputs, output),
            _ => self.planar_views(groups, plane, kernel, inputs, output),
        }
    }
}
