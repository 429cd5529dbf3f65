//! From features to the points that the search and its layer work on.

use gsmax_analysis::Rows;
use gsmax_analysis::matrix::{PANEL_ROWS, dot_products, transposed};
use rayon::prelude::*;

use crate::Screen;
use crate::points::Points;
use crate::polar::Polar;

/// Brings features to about the origin, and to about 1, so that no product of them leaves `f32`.
#[derive(Debug, Clone, PartialEq)]
pub struct Centring {
    pub screen: Screen,
    pub mean: Vec<f32>,
    pub scale: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Space {
    pub centring: Centring,
    /// A row for each axis.
    pub axes: Vec<f32>,
    pub polar: Polar,
}

impl Centring {
    /// There is one item or more.
    pub fn fit(features: Rows, items: &[u32], screen: Screen) -> Self {
        let rows = || items.iter().map(|&item| features.row(item as usize));
        let mut columns = vec![(0.0, f32::MAX, f32::MIN); features.width()];
        for row in rows() {
            for ((sum, low, high), &value) in columns.iter_mut().zip(row) {
                (*sum, *low, *high) = (*sum + f64::from(value), low.min(value), high.max(value));
            }
        }
        let mean = columns.iter().map(|it| (it.0 / items.len() as f64) as f32).collect();
        let used = columns.iter().enumerate().filter(|(at, _)| !screen.ignored.contains(at));
        let reach = used.map(|(_, it)| f64::from(it.2) - f64::from(it.1)).fold(0.0, f64::max);
        Self { screen, mean, scale: if reach > 0.0 { reach.recip() } else { 1.0 } }
    }

    pub fn apply(&self, features: Rows, items: &[u32]) -> Points {
        // A new item may lie any distance out, and its products must stay finite too.
        let offset = |(&x, &mean): (&f32, &f32)| {
            ((f64::from(x) - f64::from(mean)) * self.scale).clamp(-1e6, 1e6) as f32
        };
        let mut values = Vec::with_capacity(items.len() * self.mean.len());
        for row in items.iter().map(|&item| features.row(item as usize)) {
            let start = values.len();
            values.extend(row.iter().zip(&self.mean).map(offset));
            self.screen.missing(row).into_iter().for_each(|column| values[start + column] = 0.0);
        }
        Points { values, width: self.mean.len() }
    }
}

impl Space {
    /// Where `items` lie on the axes.
    pub fn project(&self, features: Rows, items: &[u32]) -> Points {
        let panel = |items| self.centring.apply(features, items).times(&self.axes).values;
        let panels: Vec<_> = items.par_chunks(PANEL_ROWS).map(panel).collect();
        Points { values: panels.concat(), width: self.axes.len() / self.centring.mean.len() }
    }

    /// Where `items` lie in polar form.
    pub fn place(&self, features: Rows, items: &[u32]) -> Points {
        self.polar.apply(&self.project(features, items))
    }

    /// From a gradient on the axes to one on the features.
    pub fn pull_back(&self, gradient: &[f32]) -> Vec<f32> {
        let Centring { screen, mean, scale } = &self.centring;
        let mut sums = dot_products(gradient, &transposed(&self.axes, mean.len()), gradient.len());
        screen.ignored.iter().for_each(|&column| sums[column] = 0.0);
        sums.into_iter().map(|sum| (f64::from(sum) * scale) as f32).collect()
    }
}
