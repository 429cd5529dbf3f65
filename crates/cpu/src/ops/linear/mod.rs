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
use gsmax_core::ops::linear::{Epilogue, Forward};

use self::pack::{LAST_ROWS, first_panel};
use self::tile::{SUMS, height, sums};
use self::words::{Words, Writer};
use crate::backend::Cpu;
use crate::simd::math::gelu;
use crate::simd::traffic::prefetch;
use crate::simd::{Vector, vectorized};

/// The rows of a task. They stay in the second-level cache while all the weights pass by.
const ROWS: usize = 48;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { layer, packed, bias, epilogue, x, y } = op.into_inner();
        let (words, height) = (Words::of::<V>(layer), height::<V>());
        let addend = if let Epilogue::Add(it) = epilogue { Some(self.input(it)?) } else { None };
        let (factors, panels) =
            bytemuck::cast_slice(packed.host::<u32>()?).split_at(first_panel(layer));
        let weights = Weights { words, panels, bias: bias.host()? };
        self.fill_blocks(y, ROWS * layer.outputs, &|index, y| {
            let x = self.block(x, ROWS * layer.inputs, index)?;
            let mut scratch = self.memory.scratch(ROWS * words.count + words.turned())?;
            let (tiles, turned) = scratch.split_at_mut(ROWS * words.count);
            let mut writer = Writer { words, factors, turned, is_first: true };
            let mut rows = [Row { step: 0.0, addend: &[] }; ROWS];
            for (at, row) in
                rows.iter_mut().enumerate().take((x.len() / layer.inputs).next_multiple_of(height))
            {
                let values = x.chunks(layer.inputs).nth(at).unwrap_or_default();
                let start = at / height * height * words.count + at % height * V::LANES;
                row.step = writer.write::<V>(values, &mut tiles[start..], height * V::LANES);
                if let Some(addend) = &addend {
                    row.addend = &addend[(index * ROWS + at) * layer.outputs % addend.len()..];
                }
            }
            weights.apply::<V>(tiles, &rows, matches!(epilogue, Epilogue::Gelu), y);
            Ok(())
        })
    }
}

struct Weights<'a> {
    words: Words,
    panels: &'a [f32],
    bias: &'a [f32],
}

#[derive(Clone, Copy)]
struct Row<'a> {
    /// What its words are to be multiplied by.
    step: f32,
    /// Empty if there is none.
    addend: &'a [f32],
}

impl Weights<'_> {
    fn apply<V: Vector>(&self, tiles: &[f32], rows: &[Row], has_gelu: bool, y: &mut [f32]) {
        let (depth, outputs) = (self.words.count, self.bias.len());
        vectorized!(V, {
            let (height, columns) = (height::<V>(), 2 * V::LANES);
            let mut found = [0.0; SUMS];
            let panels = self.panels.chunks((depth + LAST_ROWS) * columns);
            for (first, panel) in (0..outputs).step_by(columns).zip(panels) {
                let (panel, last) = panel.split_at(depth * columns);
                let (zeros, steps) = last.split_at(columns);
                let tiles = tiles.chunks(height * depth).zip(rows.chunks(height));
                for ((tile, rows), y) in tiles.zip(y.chunks_mut(height * outputs)) {
                    for (at, row) in rows.iter().enumerate() {
                        prefetch(y.as_ptr().wrapping_add(at * outputs + first));
                        if !row.addend.is_empty() {
                            prefetch(row.addend.as_ptr().wrapping_add(first));
                        }
                    }
                    sums::<V>(self.words, tile, panel, &mut found);
                    for half in [0, V::LANES].into_iter().filter(|half| first + half < outputs) {
                        let column = first + half;
                        let (zeros, steps, bias) = (
                            V::load(&zeros[half..]),
                            V::load(&steps[half..]),
                            V::load(&self.bias[column..]),
                        );
                        for (at, (row, y)) in
                            rows.iter().zip(y.chunks_exact_mut(outputs)).enumerate()
                        {
                            let sum = (V::load(&found[at * columns + half..]) - zeros)
                                * V::splat(row.step);
                            let mut value = sum.mul_add(steps, bias);
                            if has_gelu {
                                value = gelu(value);
                            } else if !row.addend.is_empty() {
                                value = value + V::load(&row.addend[column..]);
                            }
                            value.store(&mut y[column..]);
                        }
                    }
                }
            }
        });
    }
}
