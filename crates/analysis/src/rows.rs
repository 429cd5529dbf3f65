//! A table of numbers with a row for each item.

use gsmax_core::Result;

use crate::require;

/// Rows of finite numbers, one after another: an item's logits or features in each.
#[derive(Debug, Clone, Copy)]
pub struct Rows<'a> {
    values: &'a [f32],
    width: usize,
}

impl<'a> Rows<'a> {
    /// Any whole number of rows of `width` values. NaNs and infinities are refused.
    pub fn new(values: &'a [f32], width: usize) -> Result<Self> {
        let count = values.len();
        require!(
            width > 0 && count.is_multiple_of(width),
            "{count} values are not a whole number of rows of {width}"
        );
        require!(u32::try_from(count / width).is_ok(), "there are more than 2^32 - 1 rows");
        for (at, value) in values.iter().enumerate() {
            require!(value.is_finite(), "row {} holds {value}", at / width);
        }
        Ok(Self { values, width })
    }

    /// The number of rows.
    pub fn len(self) -> usize {
        self.values.len() / self.width
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.values.is_empty()
    }

    /// The values in each.
    pub fn width(self) -> usize {
        self.width
    }

    /// One row.
    pub fn row(self, item: usize) -> &'a [f32] {
        &self.values[item * self.width..][..self.width]
    }

    /// Every row.
    pub fn iter(self) -> impl Iterator<Item = &'a [f32]> {
        self.values.chunks_exact(self.width)
    }

    /// So many rows at a time.
    pub fn chunks(self, rows: usize) -> impl Iterator<Item = Self> {
        self.values.chunks(rows * self.width).map(move |values| Self { values, ..self })
    }

    /// The mean of each column.
    pub fn mean(self) -> Vec<f64> {
        let mut sums = vec![0.0; self.width];
        for row in self.iter() {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        sums.iter().map(|sum| sum / self.len().max(1) as f64).collect()
    }

    /// The rows less their mean, brought to a mean squared length of 1 unless they are all alike.
    pub(crate) fn centred_and_scaled(self) -> Vec<f32> {
        let mean = self.mean();
        let offsets =
            || self.values.iter().zip(mean.iter().cycle()).map(|(&x, mean)| f64::from(x) - mean);
        let squares: f64 = offsets().map(|offset| offset * offset).sum();
        let scale = if squares > 0.0 { (self.len() as f64 / squares).sqrt() } else { 0.0 };
        offsets().map(|offset| (offset * scale) as f32).collect()
    }

    /// The unit vector from `origin` toward each of `items`; zeros for one that lies at `origin`.
    pub fn directions(self, items: &[u32], origin: &[f64]) -> Vec<f32> {
        let mut directions = Vec::with_capacity(items.len() * self.width);
        for &item in items {
            let offsets =
                self.row(item as usize).iter().zip(origin).map(|(&x, o)| f64::from(x) - o);
            let length = offsets.clone().map(|offset| offset * offset).sum::<f64>().sqrt();
            let scale = if length > 0.0 { length.recip() } else { 0.0 };
            directions.extend(offsets.map(|offset| (offset * scale) as f32));
        }
        directions
    }
}
