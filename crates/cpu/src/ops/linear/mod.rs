//! A linear layer for inference.
//!
//! Where it may, it multiplies integers. Every x86 processor since AVX2 takes two of 16 bits in each lane at
//! once. Newer ones, and most of ARM's, take four bytes.

mod hadamard;
mod pack;
mod tile;
mod words;

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::linear::{Epilogue, Forward, Layer};

use self::pack::{LAST_ROWS, first_panel};
use self::tile::{SUMS, height, sums};
use self::words::{Words, Writer};
use crate::backend::Cpu;
use crate::simd::math::gelu;
use crate::simd::traffic::prefetch;
use crate::simd::{Vector, vectorized};

/// The most rows of a task. They stay in the second-level cache while all the weights pass by.
const ROWS: usize = 48;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { layer, packed, bias, epilogue, x, y } = op.into_inner();
        let (Layer { inputs, outputs, .. }, words, height) =
            (layer, Words::of::<V>(layer), height::<V>());
        let addend = if let Epilogue::Add(it) = epilogue { Some(self.input(it)?) } else { None };
        let (factors, panels) =
            bytemuck::cast_slice(packed.host::<u32>()?).split_at(first_panel(layer));
        let has_gelu = matches!(epilogue, Epilogue::Gelu);
        let weights = Weights { words, panels, bias: bias.host()?, has_gelu };
        self.fill_blocks(y, ROWS * outputs, &|index, y| {
            let own = self.block(x, ROWS * inputs, index)?;
            let mut scratch = self.memory.scratch(ROWS * words.count + words.turned())?;
            let (tiles, turned) = scratch.split_at_mut(ROWS * words.count);
            let mut writer = Writer { words, factors, turned, is_first: true };
            let mut rows = [Row { step: 0.0, addend: &[] }; ROWS];
            for (at, row) in
                rows[..(own.len() / inputs).next_multiple_of(height)].iter_mut().enumerate()
            {
                let values = own.get(at * inputs..(at + 1) * inputs).unwrap_or_default();
                let start = at / height * height * words.count + at % height * V::LANES;
                row.step = writer.write::<V>(values, &mut tiles[start..], height * V::LANES);
                if let Some(addend) = &addend {
                    row.addend = &addend[(index * ROWS + at) * outputs % addend.len()..];
                }
            }
            // This thread is likely to take the next rows too.
            let next = x.slice(
                x.len().min((index + 1) * ROWS * inputs)..x.len().min((index + 2) * ROWS * inputs),
            );
            weights.apply::<V>(tiles, &rows, y, next.host().unwrap_or_default());
            Ok(())
        })
    }
}

struct Weights<'a> {
    words: Words,
    panels: &'a [f32],
    bias: &'a [f32],
    has_gelu: bool,
}

#[derive(Clone, Copy)]
struct Row<'a> {
    /// What its words are to be multiplied by.
    step: f32,
    /// Empty if there is none.
    addend: &'a [f32],
}

impl Weights<'_> {
    /// It also fetches the `next` input into the cache, a little with each tile.
    fn apply<V: Vector>(&self, tiles: &[f32], rows: &[Row], y: &mut [f32], next: &[f32]) {
        let (depth, outputs) = (self.words.count, self.bias.len());
        vectorized!(V, {
            let (height, columns, mut found) = (height::<V>(), 2 * V::LANES, [0.0; SUMS]);
            let count = (y.len() / outputs).div_ceil(height);
            let mut shares =
                next.chunks(next.len().div_ceil(count * outputs.div_ceil(columns)).max(1));
            for (number, first) in (0..outputs).step_by(columns).enumerate() {
                let panel = &self.panels[number * (depth + LAST_ROWS) * columns..];
                let (panel, last) =
                    panel[..(depth + LAST_ROWS) * columns].split_at(depth * columns);
                for tile in 0..count {
                    let (rows, y) =
                        (&rows[tile * height..][..height], &mut y[tile * height * outputs..]);
                    for (at, row) in rows.iter().enumerate() {
                        for column in [first, first + V::LANES] {
                            prefetch(y.as_ptr().wrapping_add(at * outputs + column));
                            if !row.addend.is_empty() {
                                prefetch(row.addend.as_ptr().wrapping_add(column));
                            }
                        }
                    }
                    let tile = &tiles[tile * height * depth..][..height * depth];
                    sums::<V>(
                        self.words,
                        tile,
                        panel,
                        &mut found,
                        shares.next().unwrap_or_default(),
                    );
                    self.finish::<V>(&found, last, rows, first, y);
                }
            }
        });
    }

    /// Writes a tile's results from the column `first` on, from what it `found` and its panel's `last` rows.
    #[inline(always)]
    fn finish<V: Vector>(
        &self,
        found: &[f32; SUMS],
        last: &[f32],
        rows: &[Row],
        first: usize,
        y: &mut [f32],
    ) {
        let (columns, outputs) = (2 * V::LANES, self.bias.len());
        for half in [0, V::LANES] {
            let column = first + half;
            let Some(bias) = self.bias.get(column..) else { break };
            let (zeros, steps, bias) =
                (V::load(&last[half..]), V::load(&last[columns + half..]), V::load(bias));
            for ((row, found), y) in
                rows.iter().zip(found.chunks_exact(columns)).zip(y.chunks_exact_mut(outputs))
            {
                let sum = (V::load(&found[half..]) - zeros) * V::splat(row.step);
                let mut value = sum.mul_add(steps, bias);
                if self.has_gelu {
                    value = gelu(value);
                } else if !row.addend.is_empty() {
                    value = value + V::load(&row.addend[column..]);
                }
                value.store(&mut y[column..]);
            }
        }
    }
}
