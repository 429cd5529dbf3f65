//! A linear layer for inference.
//!
//! Where it may, it multiplies 16-bit integers. Every x86 processor since AVX2 takes two of them
//! in each lane at once, and a row that is scaled by its length keeps more bits than `bf16` has.

mod tile;
mod words;

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::linear::{Epilogue, Forward, Pack};
use rayon::prelude::*;

use self::tile::{height, sums};
use self::words::Words;
use crate::backend::Cpu;
use crate::parallel;
use crate::simd::math::gelu;
use crate::simd::traffic::prefetch;
use crate::simd::{MAX_LANES, Vector, vectorized};

/// The rows of a task. They stay in the second-level cache while all the weights pass by.
const ROWS: usize = 48;

/// The weights are packed in panels of two vectors of outputs. A panel has a row for each word of
/// the input, and a last row with what each output's words are to be multiplied by.
impl<V: Vector> Run<Pack<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Pack>) -> Result<()> {
        let Pack { layer, w, packed } = op.into_inner();
        let (words, columns) = (Words::of::<V>(layer), 2 * V::LANES);
        let panels = bytemuck::cast_slice_mut::<u32, f32>(packed.host()?);
        let panels = panels.par_chunks_mut((words.count + 1) * columns);
        let weights = w.host::<f32>()?.par_chunks(layer.inputs * columns);
        parallel::for_each(panels.zip(weights), &|(panel, weights)| {
            let mut own = vec![0.0; words.count + 1];
            panel.fill(0.0);
            for (column, row) in weights.chunks(layer.inputs).enumerate() {
                own[words.count] = words.write::<V>(row, &mut own, V::LANES);
                panel.chunks_mut(columns).zip(&own).for_each(|(to, &word)| to[column] = word);
            }
        });
        Ok(())
    }
}

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { layer, packed, bias, epilogue, x, y } = op.into_inner();
        let (words, height) = (Words::of::<V>(layer), height::<V>());
        let addend = if let Epilogue::Add(it) = epilogue { Some(self.input(it)?) } else { None };
        let weights = Weights {
            words,
            panels: bytemuck::cast_slice(packed.host::<u32>()?),
            bias: bias.host()?,
        };
        self.fill_blocks(y, ROWS * layer.outputs, &|index, y| {
            let x = self.block(x, ROWS * layer.inputs, index)?;
            let mut tiles = self.memory.scratch(ROWS * words.count)?;
            let mut rows = [Row { step: 0.0, addend: &[] }; ROWS];
            for (at, row) in
                rows.iter_mut().enumerate().take((x.len() / layer.inputs).next_multiple_of(height))
            {
                let values = x.chunks(layer.inputs).nth(at).unwrap_or_default();
                let start = at / height * height * words.count + at % height * V::LANES;
                row.step = words.write::<V>(values, &mut tiles[start..], height * V::LANES);
                if let Some(addend) = &addend {
                    row.addend = &addend[(index * ROWS + at) * layer.outputs % addend.len()..];
                }
            }
            weights.apply::<V>(&tiles, &rows, matches!(epilogue, Epilogue::Gelu), y);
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
            let mut found = [0.0; 12 * 2 * MAX_LANES];
            let panels = self.panels.chunks((depth + 1) * columns);
            for (first, panel) in (0..outputs).step_by(columns).zip(panels) {
                let (panel, steps) = panel.split_at(depth * columns);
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
                        let (steps, bias) =
                            (V::load(&steps[half..]), V::load(&self.bias[column..]));
                        for (at, (row, y)) in
                            rows.iter().zip(y.chunks_exact_mut(outputs)).enumerate()
                        {
                            let sum = V::load(&found[at * columns + half..]) * V::splat(row.step);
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
