//! Turns rows into columns, a square of vectors at a time. Any bits pass unchanged.

use super::{MAX_LANES, Vector, vectorized};

/// So many `rows` of `columns` values, which start every `stride` values.
#[derive(Clone, Copy)]
pub(crate) struct Strided<'a> {
    pub values: &'a [f32],
    pub stride: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Strided<'_> {
    /// Writes each column at every `stride` of `target`, filled up with zeros to `len` values.
    pub(crate) fn transpose<V: Vector>(self, target: &mut [f32], stride: usize, len: usize) {
        vectorized!(V, {
            for first_row in (0..len).step_by(V::LANES) {
                let height = V::LANES.min(len - first_row);
                for first_column in (0..self.columns).step_by(V::LANES) {
                    let width = V::LANES.min(self.columns - first_column);
                    let mut square = [V::zero(); MAX_LANES];
                    for (at, vector) in square.iter_mut().enumerate().take(V::LANES) {
                        if first_row + at < self.rows {
                            let start = (first_row + at) * self.stride + first_column;
                            *vector = V::load(&self.values[start..][..width]);
                        }
                    }
                    let square = turned(square);
                    for (at, vector) in square.iter().enumerate().take(V::LANES) {
                        if at < width {
                            let start = (first_column + at) * stride + first_row;
                            vector.store(&mut target[start..][..height]);
                        }
                    }
                }
            }
        });
    }
}

/// Sorting even from odd, as often as a row can be halved, transposes a square.
#[inline(always)]
fn turned<V: Vector>(mut rows: [V; MAX_LANES]) -> [V; MAX_LANES] {
    let blocks = V::LANES / 4;
    for block in 0..blocks {
        let at = 4 * block;
        let [even, odd] = rows[at].unzip_lanes(rows[at + 1]);
        let [next_even, next_odd] = rows[at + 2].unzip_lanes(rows[at + 3]);
        [rows[at], rows[at + 2]] = even.unzip_lanes(next_even);
        [rows[at + 1], rows[at + 3]] = odd.unzip_lanes(next_odd);
    }
    for _ in 0..blocks.ilog2() {
        let before = rows;
        for at in 0..V::LANES / 2 {
            let source = at / 4 * 8 + at % 4;
            [rows[at], rows[V::LANES / 2 + at]] = before[source].unzip_blocks(before[source + 4]);
        }
    }
    rows
}
