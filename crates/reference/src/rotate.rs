//! Rotary positions.

/// Turns the queries and keys of `qkv`. A row of `angles` has the cosines for a place, and then the sines.
pub fn forward(
    lengths: &[usize],
    heads: usize,
    angles: &[f64],
    back: bool,
    qkv: &[f64],
) -> Vec<f64> {
    let width = qkv.len() / lengths.iter().sum::<usize>() / 3;
    let (half, mut y) = (width / heads / 2, qkv.to_vec());
    let places = lengths.iter().flat_map(|&length| 0..length);
    for (token, place) in y.chunks_mut(3 * width).zip(places) {
        for head in token[..2 * width].chunks_mut(2 * half) {
            for at in 0..half {
                let (cosine, sine) =
                    (angles[2 * place * half + at], angles[(2 * place + 1) * half + at]);
                let (sine, first, second) =
                    (if back { -sine } else { sine }, head[at], head[half + at]);
                head[at] = first * cosine - second * sine;
                head[half + at] = second * cosine + first * sine;
            }
        }
    }
    y
}
