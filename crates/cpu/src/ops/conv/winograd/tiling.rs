//! Cuts images into tiles, and moves tiles between images and points.

use std::ops::Range;

use super::transform::{
    BLOCK, POINTS, WINDOW, block_to_points, points_to_block, square, window_to_points,
};
use crate::simd::traffic::prefetch_for_later;
use crate::simd::{MAX_LANES, Vector, inlined, vectorized};

/// The place of a pixel beyond the image: it reads as zero, and what is written to it is dropped.
const OUTSIDE: usize = usize::MAX / 2;

/// Where the `PIXELS` of each tile start in an image.
pub(super) struct Tiling<const PIXELS: usize> {
    tiles: Vec<[usize; PIXELS]>,
    pub(super) image_len: usize,
}

/// Overlapping windows, with a border of one pixel.
pub(super) type Windows = Tiling<POINTS>;
pub(super) type Blocks = Tiling<{ BLOCK * BLOCK }>;

/// The layout of a matrix for each point, with a row for each tile.
#[derive(Clone, Copy)]
pub(super) struct Points {
    /// The distance between rows.
    pub(super) width: usize,
    /// The distance between matrices.
    pub(super) stride: usize,
}

impl Points {
    pub(super) fn new(rows: usize, width: usize) -> Self {
        // An odd number of cache lines, so that a tile's points do not fight over one cache set.
        Self { width, stride: ((rows * width).div_ceil(MAX_LANES) | 1) * MAX_LANES }
    }

    pub(super) fn len(self) -> usize {
        POINTS * self.stride
    }
}

/// Some channels of some tiles, which are numbered on from image to image.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) tiles: Range<usize>,
    pub(super) channels: Range<usize>,
}

impl<const PIXELS: usize> Tiling<PIXELS> {
    pub(super) fn new([_, height, width, channels]: [usize; 4]) -> Self {
        let side = PIXELS.isqrt();
        let border = (side - BLOCK) / 2;
        let tile = |top: usize, left: usize| {
            std::array::from_fn(|pixel| {
                let row = (top + pixel / side).wrapping_sub(border);
                let column = (left + pixel % side).wrapping_sub(border);
                if row < height && column < width {
                    (row * width + column) * channels
                } else {
                    OUTSIDE
                }
            })
        };
        let row = |top| (0..width).step_by(BLOCK).map(move |left| tile(top, left));
        let tiles = (0..height).step_by(BLOCK).flat_map(row).collect();
        Self { tiles, image_len: height * width * channels }
    }

    pub(super) fn tiles_per_image(&self) -> usize {
        self.tiles.len()
    }

    /// Visits each vector of `part` with the tile's pixels, the index that they count from, and the
    /// vector's index in a point's matrix.
    #[inline(always)]
    fn for_each<V: Vector>(
        &self,
        (images, part): (*const f32, Part),
        layout: Points,
        mut visit: impl FnMut(&[usize; PIXELS], usize, usize),
    ) {
        let locate = |tile: usize| {
            let start = tile / self.tiles.len() * self.image_len + part.channels.start;
            (&self.tiles[tile % self.tiles.len()], start)
        };
        for (row, tile) in part.tiles.clone().enumerate() {
            let ((pixels, start), (next_pixels, next)) = (locate(tile), locate(tile + 1));
            for vector in 0..part.channels.len() / V::LANES {
                for pixel in next_pixels {
                    prefetch_for_later(images.wrapping_add(next + vector * V::LANES + pixel));
                }
                visit(pixels, start + vector * V::LANES, row * layout.width + vector * V::LANES);
            }
        }
    }

    #[inline(always)]
    fn gather<V: Vector, const SIDE: usize>(
        &self,
        rule: impl Fn([V; SIDE]) -> [V; WINDOW] + Copy,
        (images, part): (&[f32], Part),
        (points, layout): (&mut [f32], Points),
    ) {
        let visit = inlined!(|pixels: &[usize; PIXELS], start: usize, at: usize| {
            let load = inlined!(|pixel: usize| {
                let start = start + pixels[pixel];
                match images.get(start..start + V::LANES) {
                    Some(values) => V::load(values),
                    None => V::zero(),
                }
            });
            let store = inlined!(|point: usize, value: V| {
                value.store(&mut points[point * layout.stride + at..][..V::LANES]);
            });
            square(rule, load, store);
        });
        self.for_each::<V>((images.as_ptr(), part), layout, visit);
    }
}

impl Windows {
    pub(super) fn to_points<V: Vector>(&self, from: (&[f32], Part), to: (&mut [f32], Points)) {
        vectorized!(V, self.gather(inlined!(|side| window_to_points::<V>(side)), from, to));
    }
}

impl Blocks {
    pub(super) fn to_points<V: Vector>(&self, from: (&[f32], Part), to: (&mut [f32], Points)) {
        vectorized!(V, self.gather(inlined!(|side| block_to_points::<V>(side)), from, to));
    }

    pub(super) fn fill<V: Vector>(
        &self,
        (images, part): (&mut [f32], Part),
        (points, layout): (&[f32], Points),
    ) {
        let address = images.as_ptr();
        vectorized!(V, {
            let visit = inlined!(|pixels: &[usize; BLOCK * BLOCK], start: usize, at: usize| {
                let load = inlined!(|point: usize| {
                    V::load(&points[point * layout.stride + at..][..V::LANES])
                });
                let store = inlined!(|pixel: usize, value: V| {
                    let start = start + pixels[pixel];
                    if let Some(target) = images.get_mut(start..start + V::LANES) {
                        value.store(target);
                    }
                });
                square(inlined!(|side| points_to_block(side)), load, store);
            });
            self.for_each::<V>((address, part), layout, visit);
        });
    }
}
