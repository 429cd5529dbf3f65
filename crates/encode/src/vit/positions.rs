//! A vision transformer's learnt positions, for another number of patches than it was trained on.

/// Resizes a square `grid` of rows of `width` values to `side` rows each way, as PyTorch's bicubic
/// interpolation does without antialiasing or aligned corners.
pub(super) fn resized(grid: &[f32], width: usize, side: usize) -> Vec<f32> {
    let old = (grid.len() / width).isqrt();
    let taps = |at: usize| {
        let centre = (at as f32 + 0.5) * old as f32 / side as f32 - 0.5;
        [-1.0, 0.0, 1.0, 2.0].map(|step| {
            let place = centre.floor() + step;
            (place.clamp(0.0, old as f32 - 1.0) as usize, cubic((place - centre).abs()))
        })
    };
    let mut new = vec![0.0; side * side * width];
    for (at, sums) in new.chunks_mut(width).enumerate() {
        for (row, down) in taps(at / side) {
            for (column, across) in taps(at % side) {
                let values = &grid[(row * old + column) * width..];
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += down * across * value);
            }
        }
    }
    new
}

/// Keys' kernel, with the slope that PyTorch uses.
fn cubic(distance: f32) -> f32 {
    const SLOPE: f32 = -0.75;
    match distance {
        ..=1.0 => ((SLOPE + 2.0) * distance - (SLOPE + 3.0)) * distance * distance + 1.0,
        _ => SLOPE * (((distance - 5.0) * distance + 8.0) * distance - 4.0),
    }
}
