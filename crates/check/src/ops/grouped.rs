//! The problems that the GSMax family and the group max share.

use std::fmt;
use std::ops::Range;

use gsmax_core::{DType, Groups, Location, Temperature};

use super::flat::tied;
use crate::plan::{Check, Effort, FLOATS, Plan, Problem};
use crate::probe::{Offsets, Probe};
use crate::report::{Step, Verdict};
use crate::tensor::{Extent, Tensor};

/// The ragged row that benchmarks use.
pub const BENCH_ROW: [usize; 10] = [3, 12, 5, 9, 4, 7, 11, 6, 2, 7];

/// What a block of GPU threads works on at once.
const TILE_BYTES: usize = 16 << 10;

const INF: f64 = f64::INFINITY;
const ALIGNED: Offsets = Offsets::ALIGNED;

/// Adds the cases of some rows to a plan.
type Add<'a> = &'a dyn Fn(&mut Plan, Offsets, &[DType], Grouped);

/// Rows of logits in groups.
#[derive(Debug, Clone)]
pub struct Grouped {
    pub groups: Groups,
    pub rows: usize,
    pub temperature: Temperature,
    pub logits: Logits,
}

/// What the logits are like.
#[derive(Debug, Clone)]
pub enum Logits {
    /// Random, with this standard deviation.
    Spread(f64),
    /// Few distinct values, so that maxima are tied.
    Tied,
    /// Random, but some groups hold a NaN, an infinity, nothing but `-inf`, or lie far from 0.
    Extreme,
    /// These, over and over.
    Repeating(Vec<f64>),
    /// Random in a few windows of rows; the rest is neither filled nor compared.
    Windows,
}

impl Grouped {
    pub(super) fn new(groups: Groups, rows: usize) -> Self {
        Self { groups, rows, temperature: Temperature::ONE, logits: Logits::Spread(2.0) }
    }

    pub(super) fn at(self, temperature: f32) -> Self {
        Self { temperature: self::temperature(temperature), ..self }
    }

    pub(super) fn with(self, logits: Logits) -> Self {
        Self { logits, ..self }
    }

    /// The temperature, for the reference.
    pub(super) fn divisor(&self) -> f64 {
        self.temperature.get().into()
    }

    /// Of a tensor with a value per channel.
    pub(super) fn extent(&self) -> Extent {
        self.extent_of(self.groups.width())
    }

    /// Of a tensor with a value per group.
    pub(super) fn pooled_extent(&self) -> Extent {
        self.extent_of(self.groups.count())
    }

    fn extent_of(&self, width: usize) -> Extent {
        let parts = self.filled_rows().into_iter().map(|rows| rows.start * width..rows.end * width);
        Extent { len: self.rows * width, parts: parts.collect() }
    }

    fn filled_rows(&self) -> Vec<Range<usize>> {
        let (rows, width) = (self.rows, self.groups.width());
        if !matches!(self.logits, Logits::Windows) {
            return std::iter::once(0..rows).collect();
        }
        // Both ends, and where 16 bits run out for rows and 32 bits for bytes or elements.
        let reach = 4096usize.div_ceil(width);
        let mut limits = [1 << 16, (1 << 29) / width, (1 << 30) / width, (1 << 31) / width];
        limits.sort_unstable();
        let mut windows: Vec<_> = std::iter::once(0..reach).collect();
        for limit in limits {
            if windows[windows.len() - 1].end + reach <= limit && limit + 2 * reach <= rows {
                windows.push(limit - reach..limit + reach);
            }
        }
        windows.push(rows - reach..rows);
        windows
    }

    /// The logits of the filled rows, rounded to the case's dtype.
    pub(super) fn values(&self, probe: &Probe) -> Step<Vec<f64>> {
        if self.extent().len > 1 << 31 && probe.device.location() == Location::Host {
            return Err(Verdict::Skipped("tensors this large are checked only on a GPU".into()));
        }
        let indices = 0..self.extent().parts.iter().map(Range::len).sum();
        let values: Vec<f64> = match &self.logits {
            Logits::Spread(deviation) => indices.map(probe.noise(*deviation)).collect(),
            Logits::Tied => indices.map(tied(probe)).collect(),
            Logits::Extreme => self.spoil(probe, indices.map(probe.noise(2.0)).collect()),
            Logits::Repeating(values) => indices.map(|i| values[i % values.len()]).collect(),
            Logits::Windows => indices.map(probe.noise(2.0)).collect(),
        };
        Ok(gsmax_reference::cast::forward(probe.dtype, &values))
    }

    /// The logits, on the device.
    pub(super) fn input<'a>(&self, probe: &'a Probe) -> Step<Tensor<'a>> {
        let values = self.values(probe)?;
        probe.input(probe.dtype, self.extent(), |i| values[i])
    }

    fn spoil(&self, probe: &Probe, mut values: Vec<f64>) -> Vec<f64> {
        let rng = probe.rng();
        for (index, group) in gsmax_reference::spans(&self.groups, values.len()).enumerate() {
            let group = &mut values[group];
            let one = rng.below(index as u32, group.len() as u32) as usize;
            // Every other group stays ordinary, to show that its neighbours do not leak into it.
            match index % 13 {
                1 => group[one] = f64::NAN,
                3 => group[one] = INF,
                5 => group[one] = -INF,
                7 => group.fill(-INF),
                9 => group.iter_mut().for_each(|logit| *logit += 1000.0),
                11 => group.iter_mut().for_each(|logit| *logit -= 1000.0),
                _ => {}
            }
        }
        values
    }
}

impl fmt::Display for Grouped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { groups, rows, temperature, logits } = self;
        write!(f, "{rows} rows of {}, T = {}, {logits:?}", describe(groups), temperature.get())
    }
}

pub(super) fn describe(groups: &Groups) -> String {
    let sizes: Vec<usize> = groups.ranges().take(12).map(|group| group.len()).collect();
    let (width, more) = (groups.width(), if groups.count() > sizes.len() { "..." } else { "" });
    match groups.offsets() {
        None => format!("{width} in groups of {}", groups.largest()),
        Some(_) => format!("{width} in groups of {sizes:?}{more}"),
    }
}

pub(super) fn temperature(value: f32) -> Temperature {
    Temperature::new(value).expect("the suite's temperatures are positive")
}

pub(super) fn ragged(sizes: &[usize]) -> Groups {
    Groups::ragged(sizes.iter().sum(), sizes).expect("the suite's groups are not empty")
}

pub(super) fn uniform(count: usize, size: usize) -> Groups {
    ragged(&vec![size; count])
}

/// Groups of `size`, and a shorter last one if they do not fill `width`.
pub(super) fn chunks(width: usize, size: usize) -> Groups {
    ragged(&(0..width).step_by(size).map(|start| size.min(width - start)).collect::<Vec<_>>())
}

/// Adds every problem. Below the effort `all_dtypes_from`, the long lists take the dtypes in turn.
pub(super) fn plan<P: Problem>(
    plan: &mut Plan,
    checks: &[Check<P>],
    all_dtypes_from: Effort,
    problem_of: &dyn Fn(Grouped) -> P,
) {
    let add = &|plan: &mut Plan, offsets, dtypes: &[DType], rows| {
        plan.add_at(offsets, checks, dtypes, problem_of(rows));
    };
    for (turn, groups) in layouts().into_iter().enumerate() {
        for &dtype in plan.floats(all_dtypes_from, turn) {
            let bytes = plan.quick_or(2, 4) * TILE_BYTES + TILE_BYTES / 3;
            let rows = (bytes / dtype.size()).div_ceil(groups.width()).max(2) | 1;
            let problem = Grouped::new(groups.clone(), rows).at([1.0, 0.5, 0.7, 3.0][turn % 4]);
            add(plan, ALIGNED, &[dtype], problem);
        }
        let rows = 14usize.div_ceil(groups.count()).max(300 / groups.width());
        if groups.largest() <= plan.quick_or(1100, usize::MAX) {
            let problem = Grouped::new(groups, rows).with(Logits::Extreme);
            add(
                plan,
                ALIGNED,
                plan.floats(all_dtypes_from.max(Effort::Standard), turn + 1),
                problem,
            );
        }
    }
    // Where groups are smaller than a vector, a GPU has other kernels for tensors of whole vectors.
    for size in [1, 2, 4] {
        add(plan, ALIGNED, &FLOATS, Grouped::new(uniform(3, size), 8 * (731 / size)).at(0.5));
        add(plan, ALIGNED, &FLOATS, Grouped::new(uniform(3, size), 24).with(Logits::Extreme));
    }
    widths(plan, add, all_dtypes_from);
    alignments(plan, add);
    hard_values(plan, add);
    many_rows(plan, add);
}

/// The group sizes at which kernels change their plan, and ragged rows of every kind.
fn layouts() -> Vec<Groups> {
    let larger = [24, 32, 33, 50, 64, 65, 128, 129, 256, 500, 1000, 1100, 2048, 4096, 4097, 10000];
    let sizes = (1..=17).chain(larger);
    let mut layouts: Vec<_> =
        sizes.map(|size| uniform(if size < 500 { 3 } else { 1 }, size)).collect();
    layouts.extend([
        ragged(&BENCH_ROW),
        ragged(&[1, 2]),
        ragged(&[33, 64, 1, 130, 17]),
        chunks(384, 11),
        // Rows wider than a tile: of small groups, and of tiny and huge ones together.
        ragged(&BENCH_ROW.repeat(131)),
        ragged(&[1, 5000, 2, 1, 9001, 3, 40]),
    ]);
    layouts
}

fn widths(plan: &mut Plan, add: Add, all_dtypes_from: Effort) {
    let stride = match plan.effort.cmp(&all_dtypes_from) {
        _ if plan.effort == Effort::Quick => 157,
        std::cmp::Ordering::Greater => 1,
        _ => 7,
    };
    for (turn, width) in (1..=1100).step_by(stride).enumerate() {
        let dtypes = plan.floats(Effort::Full, turn);
        add(plan, ALIGNED, dtypes, Grouped::new(uniform(1, width), 2));
        if turn % 4 == 1 {
            add(plan, ALIGNED, dtypes, Grouped::new(chunks(width, 7), 3));
        }
    }
}

fn alignments(plan: &mut Plan, add: Add) {
    let together = (1..8).map(|by| Offsets::new(by, by, by));
    let apart = (0..8).map(|by| Offsets::new(by, (3 * by + 2) % 8, (by + 5) % 8));
    let alone = [Offsets::new(1, 0, 0), Offsets::new(0, 1, 0), Offsets::new(0, 0, 1)];
    let layouts = [
        uniform(4, 2),
        uniform(3, 5),
        uniform(2, 8),
        uniform(1, 50),
        ragged(&BENCH_ROW),
        uniform(1, 129),
        uniform(1, 4097),
    ];
    for (i, offsets) in together.chain(apart).chain(alone).enumerate() {
        for (j, groups) in layouts.iter().enumerate() {
            if plan.effort > Effort::Quick || (i + j) % 4 == 0 {
                let rows = plan.quick_or(1500usize, 9000).div_ceil(groups.width()) | 1;
                let dtypes = plan.floats(Effort::Full, i + j);
                add(plan, offsets, dtypes, Grouped::new(groups.clone(), rows));
            }
        }
    }
}

fn hard_values(plan: &mut Plan, add: Add) {
    let pairs = [
        [0.0, 0.0],
        [1.0, 2.0],
        [1000.0, 1000.0],
        [-1000.0, -1000.0],
        [-INF, -INF],
        [-INF, 1.0],
        [f64::NAN, 1.0],
        [1.0, f64::NAN],
        [f64::NAN, f64::NAN],
        [-INF, f64::NAN],
        [INF, 1.0],
        [INF, -INF],
        [65504.0, 0.0],
        [-65504.0, 0.0],
    ];
    let repeating = |groups, rows, values: &[f64]| {
        Grouped::new(groups, rows).with(Logits::Repeating(values.to_vec()))
    };
    for temperature in [1.0, 0.5, 0.25] {
        add(
            plan,
            ALIGNED,
            &FLOATS,
            repeating(uniform(1, 2), pairs.len(), pairs.as_flattened()).at(temperature),
        );
    }
    // Dividing these by the temperature before the shift would overflow.
    let huge = repeating(uniform(1, 2), 3, &[3e38, 0.0, 3e38, 3e38, -3e38, -3e38]);
    add(plan, ALIGNED, &[DType::F32, DType::BF16], huge.at(0.25));
    add(plan, ALIGNED, &FLOATS, repeating(uniform(1, 3), 1, &[3f64.ln()]));
    add(plan, ALIGNED, &FLOATS, repeating(uniform(1, 4096), 1, &[0.0]));
    add(plan, ALIGNED, &FLOATS, Grouped::new(uniform(1, 5), 0));
    for groups in [uniform(3, 5), uniform(2, 50), ragged(&BENCH_ROW), uniform(1, 700)] {
        let problem = Grouped::new(groups.clone(), 2100 / groups.width());
        add(plan, ALIGNED, &FLOATS, problem.clone().with(Logits::Tied));
        add(plan, ALIGNED, &FLOATS, problem.with(Logits::Spread(10.0)));
    }
}

fn many_rows(plan: &mut Plan, add: Add) {
    add(plan, ALIGNED, &[DType::BF16], Grouped::new(ragged(&[1, 2]), 70_001).with(Logits::Windows));
    if plan.effort >= Effort::Standard {
        add(plan, ALIGNED, &[DType::F32], Grouped::new(uniform(1, 5), 70_001));
        add(plan, ALIGNED, &[DType::F16], Grouped::new(ragged(&BENCH_ROW), 4001));
    }
    if plan.effort == Effort::Full {
        for groups in [
            uniform(3, 2),
            uniform(3, 5),
            uniform(3, 50),
            ragged(&BENCH_ROW),
            uniform(1, 1100),
            uniform(1, 10000),
        ] {
            let rows = ((1 << 31) + (1 << 20)) / groups.width();
            let problem = Grouped::new(groups, rows).with(Logits::Windows);
            plan.alone(|plan| add(plan, ALIGNED, &[DType::F32, DType::BF16], problem));
        }
    }
}
