//! Random resized crops, turns and colour jitter, as the table of the `warp` op.

use gsmax_core::ops::warp::ENTRY;
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, Device, Result, View};

use crate::recipe::Augment;

/// So many that an image hardly meets one twice.
const ENTRIES: u64 = 1 << 14;
/// A crop's sides differ by at most this factor.
const STRETCH: f64 = 4.0 / 3.0;
/// The row that leaves an image as it is.
const UNCHANGED: [f32; ENTRY] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0];

/// The table on the device. Warped pictures are larger and softer than those that are scored, so a
/// run may end on plain ones. That rewrites the table, which leaves a recorded step valid.
pub(crate) struct Warps {
    table: Buffer,
    /// The first step with plain pictures, until it has been reached.
    end: Option<usize>,
}

impl Warps {
    /// For a run of so many `steps`; `None` if the settings ask for no warp.
    pub(crate) fn new(
        device: &Device,
        augment: Augment,
        image: [usize; 3],
        rng: Rng,
        steps: usize,
    ) -> Result<Option<Self>> {
        let Some(table) = table(augment, image, rng) else { return Ok(None) };
        let end = Some((augment.warp_until * steps as f64).round() as usize);
        Ok(Some(Self { table: device.upload(&table)?, end }))
    }

    /// Makes the table that of `step`. Steps never go back.
    pub(crate) fn reach(&mut self, device: &Device, step: usize) -> Result<()> {
        if self.end.take_if(|end| step >= *end).is_some() {
            device.write(&UNCHANGED.repeat(ENTRIES as usize), self.table.view_mut())?;
        }
        Ok(())
    }

    pub(crate) fn table(&self) -> View<'_> {
        self.table.view()
    }
}

fn table(augment: Augment, image: [usize; 3], rng: Rng) -> Option<Vec<f32>> {
    let is_wanted = augment.crop < 1.0 || augment.turn > 0.0 || augment.jitter > 0.0;
    let entries = (0..ENTRIES).flat_map(|at| entry(augment, image, rng.fork(at)));
    is_wanted.then(|| entries.map(|value| value as f32).collect())
}

fn entry(Augment { crop, turn, jitter, .. }: Augment, image: [usize; 3], rng: Rng) -> [f64; ENTRY] {
    let [area, stretch, down, right, angle, contrast, saturation, brightness] =
        std::array::from_fn(|at| 2.0 * rng.uniform(at as u32) - 1.0);
    let side = (1.0 - (1.0 - crop) * (area + 1.0) / 2.0).sqrt();
    let stretch = if crop < 1.0 { STRETCH.powf(stretch / 2.0) } else { 1.0 };
    let (tall, wide) = ((side * stretch).min(1.0), (side / stretch).min(1.0));
    let (sine, cosine) = (angle * turn).to_radians().sin_cos();
    let (a, b, d, e) = (tall * cosine, -wide * sine, tall * sine, wide * cosine);
    let [row, column] = [image[0], image[1]].map(|len| (len - 1) as f64 / 2.0);
    let c = row * (1.0 + down * (1.0 - tall)) - a * row - b * column;
    let f = column * (1.0 + right * (1.0 - wide)) - d * row - e * column;
    let (contrast, saturation) = (1.0 + jitter * contrast, 1.0 + jitter * saturation);
    // A picture's mean is about two of its deviations.
    [
        a,
        b,
        c,
        d,
        e,
        f,
        contrast * saturation,
        contrast * (1.0 - saturation),
        2.0 * jitter * brightness,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crop_lies_inside_its_picture_and_keeps_its_share_of_it() {
        let augment = Augment { crop: 0.3, ..Augment::default() };
        let table = table(augment, [20, 30, 3], Rng::new(0)).unwrap();
        let mut areas = Vec::new();
        for &[a, b, c, d, e, f, gain, grey, offset] in table.as_chunks().0 {
            assert_eq!([b, d, gain, grey, offset], [0.0, 0.0, 1.0, 0.0, 0.0]);
            assert!(c.min(f) > -1e-4 && 19.0 * a + c < 19.001 && 29.0 * e + f < 29.001);
            areas.push(a * e);
        }
        areas.sort_by(f32::total_cmp);
        assert!((0.3..0.31).contains(&areas[0]) && areas[areas.len() - 1] > 0.98);
        assert_eq!(super::table(Augment::default(), [20, 30, 3], Rng::new(0)), None);
    }
}
