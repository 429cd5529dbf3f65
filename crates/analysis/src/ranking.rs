//! Picks among some candidates by their order. Ties go to the first.

/// The `count` candidates of least cost other than `own`, each after its cost, in rising order.
pub fn cheapest_others<T: PartialEq>(
    own: T,
    candidates: impl Iterator<Item = (f32, T)>,
    count: usize,
) -> Vec<(f32, T)> {
    let mut best: Vec<(f32, T)> = Vec::with_capacity(count + 1);
    // Nearly every candidate fails this one comparison.
    let mut bar = f32::INFINITY;
    for (cost, other) in candidates {
        if cost < bar && other != own {
            best.insert(best.partition_point(|kept| kept.0 <= cost), (cost, other));
            best.truncate(count);
            bar = best.get(count - 1).map_or(bar, |last| last.0);
        }
    }
    best
}

/// Where the largest value is; the first, if several tie.
pub fn first_largest<T: PartialOrd>(values: impl IntoIterator<Item = T>) -> usize {
    let values = values.into_iter().enumerate();
    values.reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(0, |best| best.0)
}

/// The index at `fraction` of the way through the sum of `weights`.
pub fn draw(weights: &[f64], fraction: f64) -> usize {
    let mut left = fraction * weights.iter().sum::<f64>();
    let reached = weights.iter().position(|weight| {
        left -= weight;
        left < 0.0
    });
    reached.unwrap_or(0)
}

/// The value that this share of the others lie below. There is one value or more.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    let rank = (share * (values.len() - 1) as f64) as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
