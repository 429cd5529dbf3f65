//! From what a user asks for to the cases that are timed.

use std::fmt;

use gsmax_core::{DType, Device, Error, Groups, Location, Result};

use crate::benchmark::{Benchmark, Scale};
use crate::group::Group;
use crate::ops::benchmarks;
use crate::workload::{Setup, Work, Workload};

/// Which cases to time. What is left empty stands for all the usual values.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The starts of the ops' names.
    pub ops: Vec<String>,
    /// A shape for all of them, in the terms of [`Benchmark::usage`].
    pub shape: Vec<usize>,
    /// For the ops that have groups.
    pub groups: Vec<Group>,
    /// An op is timed in those of them that it has.
    pub dtypes: Vec<DType>,
    /// In MiB, the size of a tensor for the ops whose usual shape is simply large.
    pub megabytes: Option<usize>,
}

/// One op with all its settings.
#[derive(Clone)]
pub struct Case {
    /// The op.
    pub benchmark: Benchmark,
    /// Of its main tensors.
    pub dtype: DType,
    /// A number for each of the benchmark's axes.
    pub shape: Vec<usize>,
    /// How the channels split, if they do.
    pub group: Option<Group>,
}

impl Request {
    /// Its cases, at sizes that suit this device. An op that has none is an error.
    pub fn cases(&self, device: &Device) -> Result<Vec<Case>> {
        let is_chosen = |it: &Benchmark| {
            self.ops.is_empty() || self.ops.iter().any(|start| it.op.starts_with(start))
        };
        let mut cases = Vec::new();
        for forms in benchmarks().chunk_by(|a, b| a.op == b.op).filter(|it| is_chosen(&it[0])) {
            let before = cases.len();
            for benchmark in forms {
                for &dtype in benchmark.dtypes {
                    if self.dtypes.is_empty() || self.dtypes.contains(&dtype) {
                        cases.extend(self.cases_in(device, *benchmark, dtype)?);
                    }
                }
            }
            if cases.len() == before && !self.ops.is_empty() {
                return Err(self.why_none(&forms[0]));
            }
        }
        Ok(cases)
    }

    fn cases_in(&self, device: &Device, benchmark: Benchmark, dtype: DType) -> Result<Vec<Case>> {
        let is_gpu = device.location() != Location::Host;
        let elements =
            (self.megabytes.unwrap_or(if is_gpu { 1024 } else { 64 }) << 20) / dtype.size();
        let case = |group: Option<Group>| {
            let period = group.as_ref().map_or(1, Group::period);
            let shape = match self.shape[..] {
                [] => (benchmark.usual_shape)(Scale { is_gpu, elements, period }),
                _ => benchmark.shape_from(&self.shape)?,
            };
            Ok(Case { benchmark, dtype, shape, group })
        };
        if benchmark.grouped_axis.is_none() {
            return Ok(vec![case(None)?]);
        }
        let groups = if self.groups.is_empty() { Group::usual() } else { self.groups.clone() };
        let mut cases = Vec::new();
        for case in groups.into_iter().map(Some).map(case) {
            let case: Case = case?;
            match case.groups() {
                Ok(_) => cases.push(case),
                Err(error) if !self.groups.is_empty() => return Err(error),
                // Of the usual groups, those that fit the shape are timed.
                Err(_) => {}
            }
        }
        Ok(cases)
    }

    fn why_none(&self, Benchmark { op, dtypes, .. }: &Benchmark) -> Error {
        let has_dtype = self.dtypes.is_empty() || self.dtypes.iter().any(|it| dtypes.contains(it));
        let names: Vec<_> = dtypes.iter().map(|dtype| dtype.name()).collect();
        Error::Invalid(match has_dtype {
            true => format!(
                "none of the usual groups fits the shape {:?} of {op}, so name some",
                self.shape
            ),
            false => format!("{op} runs only in {}", names.join(" and ")),
        })
    }
}

impl Case {
    /// The op, ready to run on random tensors.
    pub fn workload(&self, device: &Device) -> Result<Workload> {
        let Self { benchmark, dtype, shape, .. } = self;
        Setup::new(device, benchmark.op, *dtype, shape, self.groups()?).finish(benchmark.prepare)
    }

    /// What the op has to do, without the cost of making its tensors.
    pub fn work(&self, device: &Device) -> Result<Work> {
        let mut work = None;
        // SAFETY: a workload only allocates, writes and runs ops, and it is dropped at once.
        unsafe {
            device.rehearse(|stand_in| self.workload(stand_in).map(|it| work = Some(it.work)))?
        };
        Ok(work.expect("the rehearsal has succeeded"))
    }

    /// The op with its form, such as `linear_forward/gelu`.
    pub fn name(&self) -> String {
        let Benchmark { op, form, .. } = self.benchmark;
        if form.is_empty() { op.into() } else { format!("{op}/{form}") }
    }

    fn groups(&self) -> Result<Option<Groups>> {
        let split = self.group.as_ref().zip(self.benchmark.grouped_axis);
        split.map(|(group, axis)| group.split(self.shape[axis])).transpose()
    }
}

/// Such as `gsmax_forward/f32/5`, which is its name under criterion.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.name(), self.dtype)?;
        self.group.iter().try_for_each(|group| write!(f, "/{group}"))
    }
}
