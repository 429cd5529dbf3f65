//! Random choices among items.

use gsmax_core::rng::Rng;

/// Up to `count` of `items`, in a random order.
pub fn shuffled<T: Copy>(items: &[T], count: usize, rng: Rng) -> Vec<T> {
    let len = items.len() as u32;
    (0..len).take(count).map(|at| items[rng.shuffled(at, len) as usize]).collect()
}
