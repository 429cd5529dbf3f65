//! How samples of more than eight bits become bytes.

use image::{DynamicImage, RgbaImage};
use serde::{Deserialize, Serialize};

/// One sample in so many, at each end, may be a dead or a hot pixel.
const OUTLIERS: usize = 1 << 14;
/// So many samples stand for a picture.
const SAMPLED: usize = 1 << 20;
/// What maps and scanners write where they have no value.
const NO_DATA: [f32; 2] = [-9999.0, -32768.0];
const SATURATED: f32 = 65535.0;

/// The values that become black and white in pictures of more than eight bits. Instruments use
/// only a part of their type's range. One scale serves a whole set, since brightness may be what
/// tells its pictures apart. A type that has none takes its [full](Self::FULL) range.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    /// For whole numbers.
    pub integers: Option<[f32; 2]>,
    /// For floating-point numbers.
    pub floats: Option<[f32; 2]>,
    /// Whether the values of any picture are taken for sRGB, whatever its colour profile says.
    #[serde(default)]
    pub ignores_profiles: bool,
}

impl Levels {
    /// The ranges that a viewer assumes.
    pub const FULL: Self =
        Self { integers: Some([0.0, 65535.0]), floats: Some([0.0, 1.0]), ignores_profiles: false };

    pub(crate) fn of(&mut self, floats: bool) -> &mut Option<[f32; 2]> {
        if floats { &mut self.floats } else { &mut self.integers }
    }

    /// Black and white for samples from `low` to `high`. They are round numbers, so a few more
    /// pictures leave them as they are, and 12 bits get exactly their own range.
    pub(crate) fn around([low, high]: [f32; 2]) -> [f32; 2] {
        let power_above = |value: f32| value.max(1e-30).log2().ceil().exp2();
        if low >= 0.0 && (low <= 0.75 * high || low == high) {
            return [0.0, power_above(high)];
        }
        let step = power_above((high - low).max(low.abs() * 1e-4)) / 8.0;
        let black = (low / step).floor() * step;
        [black, ((high / step).ceil() * step).max(black + step)]
    }
}

/// A decoded picture.
pub(crate) enum Pixels {
    Bytes(DynamicImage),
    Deep(Deep),
}

/// A picture whose samples have more than eight bits.
pub(crate) struct Deep {
    pub size: (u32, u32),
    /// Grey or three colours, each perhaps followed by an alpha.
    pub channels: usize,
    pub samples: Vec<f32>,
    pub has_floats: bool,
}

impl Deep {
    /// The least and the greatest colour sample, apart from outliers, if any is a number.
    pub fn range(&self) -> Option<[f32; 2]> {
        let step = (self.samples.len() / SAMPLED) | 1;
        let pixels = self.samples.chunks(self.channels).step_by(step);
        let colours = pixels.flat_map(|pixel| &pixel[..self.colours()]).copied();
        let mut values: Vec<_> =
            colours.filter(|it| it.abs() < 1e30 && !NO_DATA.contains(it)).collect();
        // A small patch of these is a fault or a mark, and a large one is white paper.
        if 10 * values.iter().filter(|&&it| it == SATURATED).count() < values.len() {
            values.retain(|&it| it != SATURATED);
        }
        let last = values.len().checked_sub(1)?;
        let cut = values.len().div_ceil(OUTLIERS).min(last / 2);
        Some([cut, last - cut].map(|rank| *values.select_nth_unstable_by(rank, f32::total_cmp).1))
    }

    pub fn to_bytes(&self, mut levels: Levels) -> DynamicImage {
        let full = { Levels::FULL }.of(self.has_floats).unwrap_or_default();
        let own = levels.of(self.has_floats).unwrap_or(full);
        let byte = |value: f32, [black, white]: [f32; 2]| {
            (255.0 * (value - black) / (white - black) + 0.5) as u8
        };
        let colours = self.colours();
        // Writers call any fourth band an alpha. A real one is opaque somewhere.
        let mut alphas = self.samples.chunks(self.channels).filter_map(|pixel| pixel.get(colours));
        let has_alpha = alphas.any(|&alpha| byte(alpha, full) == 255);
        let pixel = |pixel: &[f32]| {
            let [red, green, blue] = [0, 1, 2].map(|at| byte(pixel[at % colours], own));
            [
                red,
                green,
                blue,
                pixel.get(colours).filter(|_| has_alpha).map_or(255, |&alpha| byte(alpha, full)),
            ]
        };
        let bytes = self.samples.chunks(self.channels).flat_map(pixel).collect();
        RgbaImage::from_raw(self.size.0, self.size.1, bytes).expect("each pixel has samples").into()
    }

    fn colours(&self) -> usize {
        if self.channels < 3 { 1 } else { 3 }
    }
}

#[cfg(test)]
mod tests {
    use super::Levels;

    #[test]
    fn the_levels_are_round_and_hold_the_samples() {
        for (range, expected) in [
            ([3.0, 4095.0], [0.0, 4096.0]),
            ([0.0, 1.0], [0.0, 1.0]),
            ([-1000.0, 3000.0], [-1024.0, 3072.0]),
            ([29_000.0, 31_000.0], [28_928.0, 31_232.0]),
            ([700.0, 700.0], [0.0, 1024.0]),
        ] {
            assert_eq!(Levels::around(range), expected);
        }
        for flat in [0.0, -5.0] {
            let [black, white] = Levels::around([flat; 2]);
            assert!(black <= flat && flat < white);
        }
    }
}
