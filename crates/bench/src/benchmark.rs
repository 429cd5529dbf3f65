//! The description of one op's benchmark.

use gsmax_core::{DType, Error, Result};

use crate::workload::{Call, Setup};

pub(crate) const FLOATS: [DType; 3] = [DType::F32, DType::F16, DType::BF16];

/// No tensor has more elements. It is beyond any device, and far from overflow.
const MOST_ELEMENTS: usize = 1 << 40;

/// What the numbers of a shape mean.
#[derive(Clone, Copy)]
pub(crate) struct Axes {
    pub names: &'static [&'static str],
    /// The axis that takes the product of any further numbers, such as the rows of a batch of texts.
    pub folding: Option<usize>,
    /// The values of the last axes, where they are left out.
    pub defaults: &'static [usize],
}

impl Axes {
    pub const fn of(names: &'static [&'static str]) -> Self {
        Self { names, folding: None, defaults: &[] }
    }

    pub const fn folding(self, axis: usize) -> Self {
        Self { folding: Some(axis), ..self }
    }

    pub const fn ending_in(self, defaults: &'static [usize]) -> Self {
        Self { defaults, ..self }
    }
}

/// What a usual shape is chosen for.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub is_gpu: bool,
    /// Of a tensor that is well beyond the caches.
    pub elements: usize,
    /// The fewest channels that hold the groups.
    pub period: usize,
}

/// What a shape means, and the usual one.
pub(crate) type Shape = (Axes, fn(Scale) -> Vec<usize>);

/// How to time one op.
#[derive(Clone, Copy)]
pub struct Benchmark {
    /// The op's name, as `gsmax check` has it.
    pub op: &'static str,
    /// What is fused into the op, if it has several benchmarks. It may be empty.
    pub form: &'static str,
    pub(crate) axes: Axes,
    /// The axis that splits into groups, if any does.
    pub(crate) grouped_axis: Option<usize>,
    pub(crate) dtypes: &'static [DType],
    pub(crate) usual_shape: fn(Scale) -> Vec<usize>,
    pub(crate) prepare: fn(&mut Setup) -> Result<Call>,
}

impl Benchmark {
    pub(crate) const fn new(
        op: &'static str,
        (axes, usual_shape): Shape,
        prepare: fn(&mut Setup) -> Result<Call>,
    ) -> Self {
        Self { op, form: "", axes, grouped_axis: None, dtypes: &FLOATS, usual_shape, prepare }
    }

    pub(crate) const fn with(self, form: &'static str) -> Self {
        Self { form, ..self }
    }

    pub(crate) const fn grouped_along(self, axis: usize) -> Self {
        Self { grouped_axis: Some(axis), ..self }
    }

    pub(crate) const fn only_in(self, dtypes: &'static [DType]) -> Self {
        Self { dtypes, ..self }
    }

    /// The meaning of its shape, such as `rows,channels`. Axes in brackets may be left out.
    pub fn usage(&self) -> String {
        let (needed, optional) =
            self.axes.names.split_at(self.axes.names.len() - self.axes.defaults.len());
        needed.join(",") + &optional.iter().map(|name| format!("[,{name}]")).collect::<String>()
    }

    /// One number for each axis, from a shape as a user gives it.
    pub(crate) fn shape_from(&self, given: &[usize]) -> Result<Vec<usize>> {
        let Axes { names, folding, defaults } = self.axes;
        let volume = given.iter().fold(1usize, |volume, &extent| volume.saturating_mul(extent));
        if !(1..=MOST_ELEMENTS).contains(&volume) {
            let message =
                format!("the numbers of the shape {given:?} must multiply to between 1 and 2^40");
            return Err(Error::Invalid(message));
        }
        let mut shape = given.to_vec();
        match (given.len().checked_sub(names.len()), folding) {
            (Some(0), _) => {}
            (Some(more), Some(axis)) => {
                let folded = given[axis..=axis + more].iter().product();
                shape.splice(axis..=axis + more, [folded]);
            }
            (None, _) if given.len() + defaults.len() >= names.len() => {
                shape.extend(&defaults[given.len() + defaults.len() - names.len()..]);
            }
            _ => {
                let (op, usage) = (self.op, self.usage());
                return Err(Error::Invalid(format!("the shape of {op} is {usage}, not {given:?}")));
            }
        }
        Ok(shape)
    }
}
