//! The matrix product that convolutions and attention run on.

use std::ops::Range;

use crate::simd::traffic::{prefetch, prefetch_for_later};
use crate::simd::{Vector, vectorized};

/// Terms that are summed at a time, so that their rows of a panel stay in the first-level cache.
pub(crate) const DEPTH: usize = 128;

/// Rows that are finished at a time, so that they stay in the second-level cache.
const HEIGHT: usize = 384;

/// A matrix whose element `(i, k)` is `values[rows[i] + terms[k]]`.
#[derive(Clone, Copy)]
pub(crate) struct Gathered<'a> {
    pub values: &'a [f32],
    pub rows: &'a [usize],
    pub terms: &'a [usize],
}

/// A matrix whose row `i` starts at `values[rows[i]]`.
pub(crate) struct Scattered<'a> {
    pub values: &'a mut [f32],
    pub rows: &'a [usize],
}

/// What each value of both operands holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Terms {
    Singles,
    /// Two `bf16`s, if the vector [multiplies pairs](Vector::multiplies_pairs).
    Pairs,
    /// Two 16-bit integers, if it [fuses those](Vector::fuses_integer_pairs). The results are floats.
    Integers,
}

/// The same, as a kernel's constant.
const SINGLES: u8 = Terms::Singles as u8;
const PAIRS: u8 = Terms::Pairs as u8;
const INTEGERS: u8 = Terms::Integers as u8;

/// Neighbouring columns of the dense operand, which one register tile spans.
#[derive(Clone)]
pub(crate) struct Panel {
    pub columns: Range<usize>,
    /// The length of a packed row: the columns, then zeros up to the width of the tile.
    pub width: usize,
    pub terms: Terms,
}

pub(crate) fn panels<V: Vector>(columns: usize, terms: Terms) -> Vec<Panel> {
    assert!(match terms {
        Terms::Singles => true,
        Terms::Pairs => V::multiplies_pairs(),
        Terms::Integers => V::fuses_integer_pairs(),
    });
    let widest = V::REGISTERS / 8 * V::LANES;
    let panel = |start: usize| {
        let columns = start..columns.min(start + widest);
        Panel { width: columns.len().next_power_of_two().max(V::LANES), columns, terms }
    };
    (0..columns).step_by(widest).map(panel).collect()
}

/// Whether a product replaces its target or adds to it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Assign,
    Add,
}

/// Multiplies `a` by a packed panel `b`, giving the first `columns` of each row of `c`.
pub(crate) fn multiply<V: Vector>(a: Gathered, panel: &Panel, b: &[f32], c: Scattered, mode: Mode) {
    let (columns, width) = (panel.columns.len(), panel.width);
    let [row, term] = vectorized!(V, [furthest(a.rows), furthest(a.terms)]);
    assert!(row + term < a.values.len() && a.terms.len() * width <= b.len());
    for (rows, targets) in a.rows.chunks(HEIGHT).zip(c.rows.chunks(HEIGHT)) {
        // An empty sum still assigns its zeros.
        for first in (0..a.terms.len().max(1)).step_by(DEPTH) {
            let terms = &a.terms[first..a.terms.len().min(first + DEPTH)];
            let (a, b) = (Gathered { rows, terms, ..a }, &b[first * width..]);
            let c = Scattered { values: c.values, rows: targets };
            let mode = if first == 0 { mode } else { Mode::Add };
            // SAFETY: the assertion covers these parts of `a` and `b`, a tile is `width` wide,
            // and a panel has pairs only if the processor multiplies them.
            unsafe {
                match (panel.terms, width / V::LANES) {
                    (Terms::Singles, 1) => tiles::<V, 10, 1, SINGLES>(a, b, c, columns, mode),
                    (Terms::Integers, 1) if V::HAS_INTEGER_PAIRS => {
                        tiles::<V, 10, 1, INTEGERS>(a, b, c, columns, mode)
                    }
                    (Terms::Integers, 4) if V::HAS_INTEGER_PAIRS && V::REGISTERS == 32 => {
                        tiles::<V, 6, 4, INTEGERS>(a, b, c, columns, mode)
                    }
                    (Terms::Integers, _) if V::HAS_INTEGER_PAIRS => {
                        tiles::<V, 6, 2, INTEGERS>(a, b, c, columns, mode)
                    }
                    _ if V::REGISTERS < 32 => tiles::<V, 6, 2, SINGLES>(a, b, c, columns, mode),
                    (Terms::Singles, 4) => tiles::<V, 6, 4, SINGLES>(a, b, c, columns, mode),
                    (Terms::Singles, _) => tiles::<V, 8, 2, SINGLES>(a, b, c, columns, mode),
                    (_, 4) => tiles::<V, 6, 4, PAIRS>(a, b, c, columns, mode),
                    (_, 1) => tiles::<V, 10, 1, PAIRS>(a, b, c, columns, mode),
                    _ => tiles::<V, 8, 2, PAIRS>(a, b, c, columns, mode),
                }
            }
        }
    }
}

#[inline(always)]
fn furthest(offsets: &[usize]) -> usize {
    offsets.iter().fold(0, |furthest, &offset| furthest.max(offset))
}

/// Computes the product in register tiles of `ROWS` rows by `VECTORS` vectors.
///
/// # Safety
/// Every element of `a` must lie within its values, and `b` must hold `VECTORS` vectors per term.
/// The processor must multiply these `TERMS`.
unsafe fn tiles<V: Vector, const ROWS: usize, const VECTORS: usize, const TERMS: u8>(
    a: Gathered,
    b: &[f32],
    c: Scattered,
    columns: usize,
    mode: Mode,
) {
    vectorized!(V, {
        for (tile, (rows, targets)) in a.rows.chunks(ROWS).zip(c.rows.chunks(ROWS)).enumerate() {
            // A short last tile repeats its last row.
            let starts: [*const f32; ROWS] = std::array::from_fn(|row| {
                a.values.as_ptr().wrapping_add(rows[row.min(rows.len() - 1)])
            });
            let mut sums = [[V::zero(); VECTORS]; ROWS];
            let mut b = b.as_ptr();
            // What follows `b` is multiplied next; the tiles take turns to fetch its lines.
            let ahead = (a.terms.len() * VECTORS + tile % VECTORS) * V::LANES;
            for &target in targets {
                for vector in 0..VECTORS {
                    prefetch(c.values.as_ptr().wrapping_add(target + vector * V::LANES));
                }
            }
            for &term in a.terms {
                prefetch_for_later(b.wrapping_add(ahead));
                let mut factors = [V::zero(); VECTORS];
                for factor in &mut factors {
                    // SAFETY: the caller vouches for this term's vectors.
                    (*factor, b) = unsafe { (V::read(b), b.add(V::LANES)) };
                }
                for row in 0..ROWS {
                    // SAFETY: the caller vouches for every element of `a`.
                    let value = V::splat(unsafe { *starts[row].add(term) });
                    for (sum, factor) in sums[row].iter_mut().zip(factors) {
                        *sum = match TERMS {
                            // SAFETY: the caller vouches for the instruction.
                            INTEGERS => unsafe {
                                value.mul_add_integer_pairs::<true>(factor, *sum)
                            },
                            // SAFETY: the caller vouches for the instruction.
                            PAIRS => unsafe { value.mul_add_pairs(factor, *sum) },
                            _ => value.mul_add(factor, *sum),
                        };
                    }
                }
            }
            if TERMS == INTEGERS {
                for sum in sums.as_flattened_mut() {
                    *sum = sum.integers_as_floats();
                }
            }
            if targets.len() == ROWS && columns == VECTORS * V::LANES {
                for row in 0..ROWS {
                    finish(sums[row], &mut c.values[targets[row]..][..VECTORS * V::LANES], mode);
                }
            } else {
                for (sums, &target) in sums.into_iter().zip(targets) {
                    finish(sums, &mut c.values[target..][..columns], mode);
                }
            }
        }
    });
}

#[inline(always)]
fn finish<V: Vector, const VECTORS: usize>(sums: [V; VECTORS], row: &mut [f32], mode: Mode) {
    for (vector, sum) in sums.into_iter().enumerate() {
        if let Some(target) = row.get_mut(vector * V::LANES..) {
            if mode == Mode::Add { sum + V::load(target) } else { sum }.store(target);
        }
    }
}
