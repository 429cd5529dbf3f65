//! Evaluation at 0, ±`A`, ±`B` and infinity, and interpolation from there.

use crate::simd::{Vector, inlined};

/// The side of a block of outputs.
pub(super) const BLOCK: usize = 4;
/// The side of the window of inputs that a block depends on.
pub(super) const WINDOW: usize = 6;
pub(super) const POINTS: usize = WINDOW * WINDOW;

// Nearly each other's inverse, which rounds better than the textbook's 1 and 2.
const A: f32 = 0.625;
const B: f32 = 1.5;

/// The inverse of the product of a point's distances from the others, for 0, ±`A` and ±`B`.
const WEIGHTS: [f32; 3] = [
    1.0 / (A * A * B * B),
    1.0 / (2.0 * A * A * (A * A - B * B)),
    1.0 / (2.0 * B * B * (B * B - A * A)),
];

/// Applies `rule` down the columns and then along the rows of a square, whose elements are numbered
/// row by row.
#[inline(always)]
pub(super) fn square<V: Vector, const FROM: usize, const TO: usize>(
    rule: impl Fn([V; FROM]) -> [V; TO],
    load: impl Fn(usize) -> V,
    mut store: impl FnMut(usize, V),
) {
    let mut half = [[V::zero(); FROM]; TO];
    unrolled::<FROM>(inlined!(|column: usize| {
        let mut values = [V::zero(); FROM];
        unrolled::<FROM>(inlined!(|row: usize| values[row] = load(row * FROM + column)));
        let values = rule(values);
        unrolled::<TO>(inlined!(|row: usize| half[row][column] = values[row]));
    }));
    unrolled::<TO>(inlined!(|row: usize| {
        let values = rule(half[row]);
        unrolled::<TO>(inlined!(|column: usize| store(row * TO + column, values[column])));
    }));
}

/// Visits `0..COUNT` without a loop. The compiler would keep one, and with it a square in memory
/// that it clears for every tile.
#[inline(always)]
fn unrolled<const COUNT: usize>(mut visit: impl FnMut(usize)) {
    const { assert!(COUNT <= 6) };
    macro_rules! visit {
        ($($index:literal)*) => { $(if $index < COUNT { visit($index) })* };
    }
    visit!(0 1 2 3 4 5);
}

/// `sum + factor · value`.
#[inline(always)]
fn plus<V: Vector>(sum: V, factor: f32, value: V) -> V {
    V::splat(factor).mul_add(value, sum)
}

/// `even ± point · odd`.
#[inline(always)]
fn both_signs<V: Vector>(even: V, point: f32, odd: V) -> [V; 2] {
    [plus(even, point, odd), plus(even, -point, odd)]
}

#[inline(always)]
pub(super) fn window_to_points<V: Vector>([d0, d1, d2, d3, d4, d5]: [V; WINDOW]) -> [V; WINDOW] {
    let (sum, product) = (A * A + B * B, A * A * B * B);
    let [a, minus_a] = both_signs(plus(d4, -B * B, d2), A, plus(d3, -B * B, d1));
    let [b, minus_b] = both_signs(plus(d4, -A * A, d2), B, plus(d3, -A * A, d1));
    let zero = plus(plus(d4, -sum, d2), product, d0);
    [zero, a, minus_a, b, minus_b, plus(plus(d5, -sum, d3), product, d1)]
}

#[inline(always)]
pub(super) fn filter_to_points<V: Vector>([g0, g1, g2]: [V; 3]) -> [V; WINDOW] {
    let [a, minus_a] = both_signs(plus(g0, A * A, g2), A, g1);
    let [b, minus_b] = both_signs(plus(g0, B * B, g2), B, g1);
    weighted([g0, a, minus_a, b, minus_b, g2])
}

/// The transpose of [`filter_to_points`].
#[inline(always)]
pub(super) fn points_to_filter<V: Vector>(points: [V; WINDOW]) -> [V; 3] {
    let points @ [.., infinity] = weighted(points);
    let [g0, g1, g2, _] = points_to_block(points);
    [g0, g1, g2 + infinity]
}

#[inline(always)]
pub(super) fn points_to_block<V: Vector>(points: [V; WINDOW]) -> [V; BLOCK] {
    let [zero, a, minus_a, b, minus_b, infinity] = points;
    let (even_a, odd_a, even_b, odd_b) = (a + minus_a, a - minus_a, b + minus_b, b - minus_b);
    [
        zero + even_a + even_b,
        plus(V::splat(A) * odd_a, B, odd_b),
        plus(V::splat(A * A) * even_a, B * B, even_b),
        plus(plus(infinity, A * A * A, odd_a), B * B * B, odd_b),
    ]
}

/// The transpose of [`points_to_block`].
#[inline(always)]
pub(super) fn block_to_points<V: Vector>([y0, y1, y2, y3]: [V; BLOCK]) -> [V; WINDOW] {
    let [a, minus_a] = both_signs(plus(y0, A * A, y2), A, plus(y1, A * A, y3));
    let [b, minus_b] = both_signs(plus(y0, B * B, y2), B, plus(y1, B * B, y3));
    [y0, a, minus_a, b, minus_b, y3]
}

#[inline(always)]
fn weighted<V: Vector>(mut points: [V; WINDOW]) -> [V; WINDOW] {
    for (index, point) in points[..WINDOW - 1].iter_mut().enumerate() {
        *point = *point * V::splat(WEIGHTS[index.div_ceil(2)]);
    }
    points
}
