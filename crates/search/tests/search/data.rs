//! Gaussian clusters to search.

use gsmax_analysis::Rows;
use gsmax_core::rng::Rng;
use gsmax_cpu::device;
use gsmax_search::{Search, Subclasses};

#[derive(Default, Clone)]
pub struct Data {
    pub width: usize,
    pub values: Vec<f32>,
    pub labels: Vec<u32>,
    pub fine: Vec<u32>,
}

impl Data {
    /// A cluster of unit variance for each size in each class, far from the others.
    pub fn new(width: usize, classes: &[Vec<usize>]) -> Self {
        let mut data = Self { width, ..Self::default() };
        let clusters = (0..)
            .zip(classes)
            .flat_map(|(class, sizes)| sizes.iter().map(move |&size| (class, size)));
        for (fine, (class, size)) in (0..).zip(clusters) {
            let centre: Vec<_> =
                noise(1000 + u64::from(fine), width).iter().map(|x| 4.0 * x).collect();
            data.add(&centre, size, class, fine);
        }
        data
    }

    pub fn add(&mut self, centre: &[f32], size: usize, class: u32, fine: u32) {
        let offsets = noise(fine.into(), size * self.width);
        self.values.extend(offsets.iter().zip(centre.iter().cycle()).map(|(x, centre)| x + centre));
        self.labels.extend(vec![class; size]);
        self.fine.extend(vec![fine; size]);
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows::new(&self.values, self.width).unwrap()
    }

    pub fn search(&self, search: Search) -> Subclasses {
        search.run(&device(), self.rows(), &self.labels).unwrap()
    }

    pub fn masked_match(&self, found: &Subclasses) -> f64 {
        found.choices().scores(&self.fine).unwrap().masked_match
    }
}

pub fn counts(found: &Subclasses) -> Vec<usize> {
    found.layer.groups().ranges().map(|range| range.len()).collect()
}

pub fn noise(seed: u64, count: usize) -> Vec<f32> {
    (0..count as u32).map(|at| Rng::new(seed).normal(at) as f32).collect()
}
