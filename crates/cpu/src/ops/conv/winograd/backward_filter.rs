//! The filters' gradient: at each point, the sum over all tiles of the input times `dy`.
//!
//! A task takes a few filters and channels, so that its sums stay in the second-level cache, and a
//! slice of the tiles that depends on the shape alone. The slices are added in order.

use std::ops::Range;

use gsmax_core::Result;
use gsmax_core::ops::conv::Shape;
use rayon::prelude::*;

use super::tiling::{Blocks, Part, Points, Windows};
use super::transform::{POINTS, points_to_filter, square};
use crate::backend::Cpu;
use crate::memory::Scratch;
use crate::ops::conv::images::steps;
use crate::parallel;
use crate::product::{Gathered, Mode, Panel, Scattered, Terms, multiply, panels};
use crate::simd::{Vector, inlined, vectorized};

/// The filters of a task.
const FILTERS: usize = 64;
/// Tiles that are transformed at a time.
const TILES: usize = 32;
/// The fewest tiles that are worth a slice's own last transform.
const MIN_SLICE: usize = 4 * TILES;
const MAX_TASKS: usize = 16;

impl<V: Vector> Cpu<V> {
    pub(in crate::ops::conv) fn winograd_backward_filter(
        &self,
        shape: &Shape,
        x: &[f32],
        dy: &[f32],
        dw: &mut [f32],
    ) -> Result<()> {
        let (windows, blocks) = (Windows::new(shape.input()), Blocks::new(shape.output()));
        let count = shape.batch * windows.tiles_per_image();
        let panels = panels::<V>(shape.channels, Terms::Singles);
        let slices = MAX_TASKS.div_ceil(panels.len() * shape.filters.div_ceil(FILTERS));
        let slice = count.div_ceil(slices).next_multiple_of(TILES).max(MIN_SLICE);

        // Gives nine rows of the panel's width for each of the filters.
        let sum = |filters: Range<usize>, panel: &Panel, tiles: Range<usize>| {
            let (inputs, gradients) =
                (Points::new(TILES, panel.width), Points::new(TILES, FILTERS));
            let sums = Points::new(FILTERS, panel.width);
            let mut room = self.memory.scratch(inputs.len() + gradients.len() + sums.len())?;
            let (x_points, rest) = room.split_at_mut(inputs.len());
            let (dy_points, totals) = rest.split_at_mut(gradients.len());
            if panel.columns.len() < panel.width {
                x_points.fill(0.0);
            }
            let rows: &Vec<usize> = &(0..filters.len()).collect();
            let terms: Vec<usize> = steps(TILES, FILTERS).collect();
            let targets: &Vec<usize> = &steps(filters.len(), panel.width).collect();
            for first in tiles.clone().step_by(TILES) {
                let mode = if first == tiles.start { Mode::Assign } else { Mode::Add };
                let tiles = first..tiles.end.min(first + TILES);
                let terms = &terms[..tiles.len()];
                let part = |channels| Part { tiles: tiles.clone(), channels };
                windows.to_points::<V>((x, part(panel.columns.clone())), (x_points, inputs));
                blocks.to_points::<V>((dy, part(filters.clone())), (dy_points, gradients));
                for point in 0..POINTS {
                    let a =
                        Gathered { values: &dy_points[point * gradients.stride..], rows, terms };
                    let c = Scattered { values: &mut totals[point * sums.stride..], rows: targets };
                    multiply::<V>(a, panel, &x_points[point * inputs.stride..], c, mode);
                }
            }
            let mut taps = self.memory.scratch(filters.len() * 9 * panel.width)?;
            interpolate::<V>(totals, sums, panel.columns.len(), &mut taps);
            Ok(taps)
        };

        let tasks = dw.par_chunks_mut(FILTERS * 9 * shape.channels).enumerate();
        parallel::try_for_each(tasks, &|(index, dw)| {
            let filters = index * FILTERS..shape.filters.min((index + 1) * FILTERS);
            let sum_slices = |panel| -> Result<Vec<Scratch>> {
                let firsts = (0..count).into_par_iter().step_by(slice);
                parallel::try_map(firsts, &|at| {
                    sum(filters.clone(), panel, at..count.min(at + slice))
                })
            };
            let partial = parallel::try_map(panels.par_iter(), &sum_slices)?;
            let rows = dw.par_chunks_mut(shape.channels).enumerate().with_min_len(64);
            parallel::for_each(rows, &|(row, dw)| {
                dw.fill(0.0);
                for (panel, slices) in panels.iter().zip(&partial) {
                    for slice in slices {
                        let terms = dw[panel.columns.clone()].iter_mut();
                        terms.zip(&slice[row * panel.width..]).for_each(|(dw, term)| *dw += term);
                    }
                }
            });
            Ok(())
        })
    }
}

/// From the first `columns` of each filter's row at every point to its nine rows of taps.
fn interpolate<V: Vector>(points: &[f32], layout: Points, columns: usize, taps: &mut [f32]) {
    let Points { width, stride } = layout;
    vectorized!(V, {
        for (filter, taps) in taps.chunks_exact_mut(9 * width).enumerate() {
            for at in (0..columns).step_by(V::LANES) {
                let load = inlined!(|point: usize| {
                    V::load(&points[point * stride + filter * width + at..][..V::LANES])
                });
                let store = inlined!(|tap: usize, value: V| {
                    value.store(&mut taps[tap * width + at..][..V::LANES]);
                });
                square(inlined!(|side| points_to_filter(side)), load, store);
            }
        }
    });
}
