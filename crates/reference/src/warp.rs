//! Affine maps of images, with changes of colour.

/// One image under one row of the table.
pub fn image([height, width, channels]: [usize; 3], entry: [f64; 9], x: &[f64]) -> Vec<f64> {
    let [a, b, c, d, e, f, gain, grey, offset] = entry;
    let weight = |at: usize, wanted: f64, len: usize| {
        (1.0 - (at as f64 - wanted.clamp(0.0, (len - 1) as f64)).abs()).max(0.0)
    };
    let mut y = Vec::new();
    for pixel in 0..height * width {
        let (i, j) = ((pixel / width) as f64, (pixel % width) as f64);
        let mut values = vec![0.0; channels];
        for (source, colours) in x.chunks(channels).enumerate() {
            let share = weight(source / width, a * i + b * j + c, height)
                * weight(source % width, d * i + e * j + f, width);
            values.iter_mut().zip(colours).for_each(|(sum, colour)| *sum += share * colour);
        }
        let mean = values.iter().sum::<f64>() / channels as f64;
        y.extend(values.iter().map(|value| gain * value + grey * mean + offset));
    }
    y
}
