//! The output from the input. With the filters turned round, that is also the input's gradient.

use gsmax_core::{Result, View, ViewMut};
use rayon::prelude::*;

use super::tiling::{Blocks, Part, Points, Windows};
use super::transform::{POINTS, filter_to_points, square};
use crate::backend::Cpu;
use crate::memory::Scratch;
use crate::ops::conv::images::{images_per_task, steps};
use crate::parallel;
use crate::product::{Gathered, Mode, Panel, Scattered, multiply};
use crate::simd::{Vector, inlined, vectorized};

/// Tiles that are transformed at a time: enough to pay for a pass over the filters, and few enough
/// for their points to stay in the second-level cache.
const TILES: usize = 48;

impl<V: Vector> Cpu<V> {
    /// Convolves images of the shape `input` with packed `filters`, whose terms run over rows,
    /// columns and channels.
    pub(in crate::ops::conv) fn winograd(
        &self,
        input @ [batch, height, width, channels]: [usize; 4],
        filters: Vec<(Panel, Scratch)>,
        x: View,
        y: ViewMut,
    ) -> Result<()> {
        let outputs = y.view().len() / (batch * height * width);
        let (windows, blocks) = (Windows::new(input), Blocks::new([batch, height, width, outputs]));
        let transform = |(panel, taps): (Panel, Scratch)| {
            let layout = Points::new(channels, panel.width);
            let mut points = self.memory.scratch(layout.len())?;
            transform_filters::<V>(&taps, &mut points, layout);
            Ok((panel, points, layout))
        };
        let filters = parallel::try_map(filters.into_par_iter(), &transform)?;

        let (inputs, sums) = (Points::new(TILES, channels), Points::new(TILES, filters[0].0.width));
        let rows: Vec<usize> = steps(TILES, inputs.width).collect();
        let targets: Vec<usize> = steps(TILES, sums.width).collect();
        let terms: &Vec<usize> = &(0..channels).collect();
        let images = images_per_task(batch, TILES.div_ceil(windows.tiles_per_image()));
        self.fill_blocks(y, images * blocks.image_len, &|index, y| {
            let x = &*self.block(x, images * windows.image_len, index)?;
            let mut room = self.memory.scratch(inputs.len() + sums.len())?;
            let (points, products) = room.split_at_mut(inputs.len());
            let count = x.len() / windows.image_len * windows.tiles_per_image();
            let step = count.div_ceil(count.div_ceil(TILES));
            for tiles in (0..count).step_by(step).map(|first| first..count.min(first + step)) {
                let (rows, targets) = (&rows[..tiles.len()], &targets[..tiles.len()]);
                let part = |channels| Part { tiles: tiles.clone(), channels };
                windows.to_points::<V>((x, part(0..channels)), (points, inputs));
                for (panel, filters, layout) in &filters {
                    for point in 0..POINTS {
                        let a = Gathered { values: &points[point * inputs.stride..], rows, terms };
                        let values = &mut products[point * sums.stride..];
                        let (b, c) = (
                            &filters[point * layout.stride..],
                            Scattered { values, rows: targets },
                        );
                        multiply::<V>(a, panel, b, c, Mode::Assign);
                    }
                    blocks.fill::<V>((y, part(panel.columns.clone())), (products, sums));
                }
            }
            Ok(())
        })
    }
}

/// From a matrix for each of the nine taps to one for each point.
fn transform_filters<V: Vector>(taps: &[f32], points: &mut [f32], layout: Points) {
    let len = taps.len() / 9;
    vectorized!(V, {
        for at in (0..len).step_by(V::LANES) {
            let load = inlined!(|tap: usize| V::load(&taps[tap * len + at..][..V::LANES]));
            let store = inlined!(|point: usize, value: V| {
                value.store(&mut points[point * layout.stride + at..][..V::LANES]);
            });
            square(inlined!(|side| filter_to_points(side)), load, store);
        }
    });
}
