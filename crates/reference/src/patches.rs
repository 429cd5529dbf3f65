//! Cuts pictures into the tokens of a vision transformer.

use gsmax_core::ops::patches::{CENTRE, Shape};

/// For each picture any row of zeros, and then each patch's centred bytes.
pub fn forward(shape: Shape, pixels: &[f64]) -> Vec<f64> {
    let Shape { across, patch, has_class } = shape;
    let (side, pictures) = (across * patch, pixels.len() / shape.bytes());
    let mut y = vec![0.0; pictures * shape.tokens() * shape.width()];
    for (at, byte) in pixels.iter().enumerate() {
        let (picture, row, column) = (at / shape.bytes(), at / 3 / side % side, at / 3 % side);
        let token = picture * shape.tokens()
            + usize::from(has_class)
            + row / patch * across
            + column / patch;
        let within = (row % patch * patch + column % patch) * 3 + at % 3;
        y[token * shape.width() + within] = byte - f64::from(CENTRE);
    }
    y
}
