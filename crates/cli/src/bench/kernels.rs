//! The speed of single ops.

use std::fmt;

use anyhow::{Context, Result};
use gsmax_bench::{Case, Group, Limit, Request, Speed, Stopwatch, Work};
use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::Value;

use crate::variants::Variant;

#[derive(Default, Serialize)]
pub struct KernelSpeeds(Vec<KernelSpeed>);

#[derive(Serialize)]
struct KernelSpeed {
    op: String,
    dtype: &'static str,
    shape: Vec<usize>,
    /// A size, a text or nothing.
    group: Value,
    variant: &'static str,
    bytes: usize,
    microseconds: f64,
    spread: f64,
    gb_per_second: f64,
    gflop_per_second: f64,
    fraction_of_copy: f64,
    limit: &'static str,
    fraction_of_limit: f64,
}

impl KernelSpeeds {
    /// Each case, on each variant that changes its op.
    pub fn measure(request: &Request, variants: &[Variant]) -> Result<Self> {
        let cases = request.cases(&variants[0].device)?;
        let mut stopwatches: Vec<_> =
            variants.iter().map(|it| Stopwatch::new(&it.device)).collect();
        let (mut speeds, bar) = (Vec::new(), ProgressBar::new(cases.len() as u64));
        for case in bar.wrap_iter(cases.iter()) {
            for (variant, stopwatch) in variants.iter().zip(&mut stopwatches) {
                if case.benchmark.op.starts_with(variant.ops) {
                    let speed = KernelSpeed::measure(case, variant, stopwatch);
                    speeds.push(
                        speed.with_context(|| format!("cannot time {case} at {:?}", case.shape))?,
                    );
                    variant.device.trim();
                }
            }
        }
        bar.finish_and_clear();
        Ok(Self(speeds))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl KernelSpeed {
    fn measure(case: &Case, variant: &Variant, stopwatch: &mut Stopwatch) -> Result<Self> {
        let workload = &mut case.workload(&variant.device)?;
        let Speed { seconds, spread, fraction_of_copy, limit, fraction_of_limit } =
            stopwatch.time(workload)?;
        let Work { bytes, operations } = workload.work;
        let group =
            |group: &Group| group.size().map_or_else(|| group.to_string().into(), Value::from);
        Ok(Self {
            op: case.name(),
            dtype: case.dtype.name(),
            shape: case.shape.clone(),
            group: case.group.as_ref().map_or(Value::Null, group),
            variant: variant.name,
            bytes,
            microseconds: 1e6 * seconds,
            spread,
            gb_per_second: bytes as f64 / seconds / 1e9,
            gflop_per_second: operations as f64 / seconds / 1e9,
            fraction_of_copy,
            limit: if limit == Limit::Bandwidth { "bandwidth" } else { "arithmetic" },
            fraction_of_limit,
        })
    }

    fn cells(&self) -> [String; 10] {
        let shape: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        let operations = self.gflop_per_second;
        [
            self.op.clone(),
            self.dtype.into(),
            shape.join(","),
            match &self.group {
                Value::Null => "-".into(),
                Value::String(sizes) => sizes.clone(),
                size => size.to_string(),
            },
            self.variant.into(),
            format!("{:.1}", self.microseconds),
            format!("±{:.1}%", 100.0 * self.spread),
            format!("{:.1}", self.gb_per_second),
            if operations > 0.0 { format!("{operations:.0}") } else { "-".into() },
            format!("{:.0}% of {:<10}", 100.0 * self.fraction_of_limit, self.limit),
        ]
    }
}

impl fmt::Display for KernelSpeeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const HEADS: [&str; 10] = [
            "op",
            "dtype",
            "shape",
            "group",
            "variant",
            "µs",
            "spread",
            "GB/s",
            "GFLOP/s",
            "share of the limit",
        ];
        const TEXT_COLUMNS: usize = 5;
        let rows: Vec<_> = [HEADS.map(String::from)]
            .into_iter()
            .chain(self.0.iter().map(KernelSpeed::cells))
            .collect();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let widths: [_; 10] = std::array::from_fn(|column| width(column).unwrap_or_default());
        let line = |row: &[String; 10]| {
            let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
                if column < TEXT_COLUMNS {
                    format!("{cell:<width$}")
                } else {
                    format!("{cell:>width$}")
                }
            });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        f.write_str(&rows.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
