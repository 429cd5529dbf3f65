//! Max pooling, a vector of channels at a time and an image per task.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::max_pool::{Backward, Forward, Shape};
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::columns::columns;
use crate::parallel;
use crate::simd::{Vector, vectorized};

/// A pixel of a window that lies inside the image.
#[derive(Clone, Copy)]
struct Candidate {
    /// Where the pixel starts in the image.
    start: usize,
    /// What `winners` holds if it wins.
    position: f32,
}

/// The candidates of every window of an image.
struct Windows {
    candidates: Vec<Candidate>,
    bounds: Vec<usize>,
}

impl Windows {
    fn new(shape: &Shape) -> Self {
        let &Shape { height, width, channels, window, stride, padding, .. } = shape;
        let [_, rows, columns, _] = shape.output();
        // The positions in a window along one side, each with its coordinate in the image.
        let side = |index: usize, len: usize| {
            let first = index * stride;
            (first.max(padding)..(first + window).min(len + padding))
                .map(move |padded| (padded - first, padded - padding))
        };
        let (mut candidates, mut bounds) = (Vec::new(), vec![0]);
        for row in 0..rows {
            for column in 0..columns {
                for (r, i) in side(row, height) {
                    candidates.extend(side(column, width).map(|(s, j)| Candidate {
                        start: (i * width + j) * channels,
                        position: (r * window + s) as f32,
                    }));
                }
                bounds.push(candidates.len());
            }
        }
        Self { candidates, bounds }
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = &[Candidate]> {
        self.bounds.windows(2).map(|bounds| &self.candidates[bounds[0]..bounds[1]])
    }
}

/// The elements in one image of the input and of the output.
fn image_lens(shape: &Shape) -> [usize; 2] {
    [shape.input(), shape.output()].map(|[_, height, width, channels]| height * width * channels)
}

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { shape, x, y, winners } = op.into_inner();
        let (x, mut y, winners) = (self.input(x)?, self.output(y)?, winners.host::<u8>()?);
        let (windows, [input, output]) = (&Windows::new(&shape), image_lens(&shape));
        let images =
            (x.par_chunks(input), y.par_chunks_mut(output), winners.par_chunks_mut(output));
        parallel::for_each(images.into_par_iter(), &|(x, y, winners)| {
            vectorized!(V, {
                for (pixel, window) in windows.iter().enumerate() {
                    for column in columns::<V>(shape.channels) {
                        let mut best = column.load_in_turn(x, window[0].start);
                        let mut winner = V::splat(window[0].position);
                        for candidate in &window[1..] {
                            let value = column.load_in_turn(x, candidate.start);
                            let wins = value.beats(best);
                            best = V::select(wins, value, best);
                            winner = V::select(wins, V::splat(candidate.position), winner);
                        }
                        column.store(y, pixel * shape.channels, best);
                        column.store_bytes(winners, pixel * shape.channels, winner);
                    }
                }
            });
        });
        Ok(())
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { shape, winners, dy, dx } = op.into_inner();
        let (dy, mut dx, winners) = (self.input(dy)?, self.output(dx)?, winners.host::<u8>()?);
        let (windows, [input, output]) = (&Windows::new(&shape), image_lens(&shape));
        // Windows that cover each pixel once need nothing added up.
        let is_tiled =
            shape.window == shape.stride && windows.candidates.len() == shape.height * shape.width;
        let images = (dx.par_chunks_mut(input), dy.par_chunks(output), winners.par_chunks(output));
        parallel::for_each(images.into_par_iter(), &|(dx, dy, winners)| {
            if !is_tiled {
                dx.fill(0.0);
            }
            vectorized!(V, {
                for (pixel, window) in windows.iter().enumerate() {
                    for column in columns::<V>(shape.channels) {
                        let dy = column.load_in_turn(dy, pixel * shape.channels);
                        let winner = column.load_bytes(winners, pixel * shape.channels);
                        for &Candidate { start, position } in window {
                            let share = dy.only(winner.eq(V::splat(position)));
                            let earlier = if is_tiled { V::zero() } else { column.load(dx, start) };
                            column.store_in_turn(dx, start, earlier + share);
                        }
                    }
                }
            });
        });
        Ok(())
    }
}
