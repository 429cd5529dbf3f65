//! GSMax and its relatives, in any layout. This is the op that back ends implement.
//!
//! [`gsmax`](super::gsmax), [`log_gsmax`](super::log_gsmax), [`ground`](super::ground) and
//! [`log_odds`](super::log_odds) are its short forms for rows, and give each member's formula.
//!
//! A tensor is any number of images, each of which has a *plane* of values for every channel. The
//! groups run across the planes, at each place in them. Rows are images whose planes hold one value.

use super::{Checker, Op};
use crate::error::require;
use crate::{DType, Groups, Result, Temperature, View, ViewMut};

/// What is computed from each group of logits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Member {
    /// The chance that each channel is the active one.
    Gsmax,
    /// The logarithm of that chance.
    LogGsmax,
    /// The chance that no channel of the group is active.
    Ground,
    /// The log-odds that some channel of the group is active, times the temperature.
    LogOdds,
}

impl Member {
    /// Every one.
    pub const ALL: [Self; 4] = [Self::Gsmax, Self::LogGsmax, Self::Ground, Self::LogOdds];

    /// The name of its module.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Gsmax => "gsmax",
            Self::LogGsmax => "log_gsmax",
            Self::Ground => "ground",
            Self::LogOdds => "log_odds",
        }
    }

    /// Whether the result has one value for each group, and not one for each channel.
    pub const fn is_pooled(self) -> bool {
        matches!(self, Self::Ground | Self::LogOdds)
    }

    /// The values in a row of the result, or the planes in an image of it.
    pub fn result_width(self, groups: &Groups) -> usize {
        if self.is_pooled() { groups.count() } else { groups.width() }
    }

    /// The names of its forward and backward ops, such as `planar_ground_forward`.
    pub const fn op_names(self, is_planar: bool) -> [&'static str; 2] {
        macro_rules! names {
            ($name:literal) => {
                match is_planar {
                    true => names!("planar_", $name),
                    false => names!("", $name),
                }
            };
            ($layout:literal, $name:literal) => {
                [concat!($layout, $name, "_forward"), concat!($layout, $name, "_backward")]
            };
        }
        match self {
            Self::Gsmax => names!("gsmax"),
            Self::LogGsmax => names!("log_gsmax"),
            Self::Ground => names!("ground"),
            Self::LogOdds => names!("log_odds"),
        }
    }
}

/// Where the temperature comes from.
#[derive(Debug, Clone, Copy)]
pub enum TemperatureSource<'a> {
    /// It is known when the op is queued.
    Fixed(Temperature),
    /// One `f32` on the device, which is read when the op runs. A value that is no [`Temperature`]
    /// is an error on the CPU. A GPU cannot report it, and makes every result NaN.
    Stored(View<'a>),
}

/// All that the two directions have in common.
#[derive(Debug, Clone, Copy)]
pub struct Settings<'a> {
    /// What to compute.
    pub member: Member,
    /// How the channels split.
    pub groups: &'a Groups,
    /// `T`.
    pub temperature: TemperatureSource<'a>,
    /// The values in a plane: `H × W` for NCHW, and 1 for rows.
    pub plane: usize,
}

impl<'a> Settings<'a> {
    /// For rows, at a fixed temperature.
    pub fn rows(member: Member, groups: &'a Groups, temperature: Temperature) -> Self {
        Self { member, groups, temperature: TemperatureSource::Fixed(temperature), plane: 1 }
    }

    /// Returns the number of images, given a tensor like the logits and one like the result.
    fn check(self, checker: &Checker, logits: (&str, View), result: (&str, View)) -> Result<usize> {
        let Self { member, groups, temperature, plane } = self;
        require!(plane > 0, "a plane has 0 values, but it needs at least 1");
        if let TemperatureSource::Stored(stored) = temperature {
            checker.exact("the temperature", stored, DType::F32, 1)?;
        }
        let images =
            checker.float_rows(logits.0, logits.1, groups.width().saturating_mul(plane))?;
        let len = images * member.result_width(groups) * plane;
        checker.exact(result.0, result.1, logits.1.dtype(), len).map(|()| images)
    }
}

/// A member's result.
#[derive(Debug)]
pub struct Forward<'a> {
    /// The member, its groups and the layout.
    pub settings: Settings<'a>,
    /// Any number of images of logits, in `f32`, `f16` or `bf16`.
    pub x: View<'a>,
    /// The result, in the dtype of `x`.
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "family_forward";

    fn name(&self) -> &'static str {
        self.settings.member.op_names(self.settings.plane > 1)[0]
    }

    fn check(&self, checker: &Checker) -> Result<usize> {
        self.settings.check(checker, ("x", self.x), ("y", self.y.view()))
    }
}

/// The gradient of [`Forward`].
#[derive(Debug)]
pub struct Backward<'a> {
    /// As they were for [`Forward`].
    pub settings: Settings<'a>,
    /// The logits if the member [is pooled](Member::is_pooled), and else its result.
    pub saved: View<'a>,
    /// The gradient of the result.
    pub dy: View<'a>,
    /// The gradient of the logits.
    pub dx: ViewMut<'a>,
}

impl Op for Backward<'_> {
    const NAME: &'static str = "family_backward";

    fn name(&self) -> &'static str {
        self.settings.member.op_names(self.settings.plane > 1)[1]
    }

    fn check(&self, checker: &Checker) -> Result<usize> {
        let saved = if self.settings.member.is_pooled() { "x" } else { "y" };
        checker.like("dx", self.dx.view(), self.saved)?;
        self.settings.check(checker, (saved, self.saved), ("dy", self.dy))
    }
}

/// Makes a module's `Forward` and `Backward` short forms of these. `$saved` is the field of its
/// `Backward` that is saved, and `$plane` the field, if any, that holds the length of a plane.
macro_rules! short_forms {
    ($member:ident, saves $saved:ident $(, $plane:ident)?) => {
        $crate::ops::family::short_forms!(Forward { x: x, y: y }, $member $(, $plane)?);
        $crate::ops::family::short_forms!(
            Backward { saved: $saved, dy: dy, dx: dx }, $member $(, $plane)?
        );
    };
    ($op:ident { $($to:ident: $from:ident),+ }, $member:ident $(, $plane:ident)?) => {
        impl<'a> $crate::ops::Call for $op<'a> {
            type Op = $crate::ops::family::$op<'a>;

            fn into_op(self) -> Self::Op {
                use $crate::ops::family::{Member, Settings};
                let rows = Settings::rows(Member::$member, self.groups, self.temperature);
                Self::Op { settings: Settings { $(plane: self.$plane,)? ..rows }, $($to: self.$from),+ }
            }
        }
    };
}
pub(super) use short_forms;
