//! Evens out how much the items of a sub-class vary in each direction.
//!
//! A network that has fitted some items leaves them little room in most directions, and what it has not seen
//! shows there. Pretrained features gain nothing from this.

use gsmax_analysis::matrix::{parallel_dot_products, squared_length, transposed};
use gsmax_analysis::{Rows, inverse_root};

use crate::Subclasses;

/// This share of the mean variance is added to each. From 0.02 to 1, less was better on four tuned training sets.
const SHRINKAGE: f32 = 0.02;
const MOST_ITEMS: usize = 20_000;

/// A square matrix to multiply the centred `features` by, which is empty if the items do not vary. It is not
/// fitted to the items that are `left_out`, which are in rising order.
pub fn evening(found: &Subclasses, features: Rows, left_out: &[usize]) -> Vec<f32> {
    let fitted: Vec<_> =
        (0..features.len()).filter(|it| left_out.binary_search(it).is_err()).collect();
    let step = fitted.len().div_ceil(MOST_ITEMS).max(1);
    let items: Vec<_> = fitted.into_iter().step_by(step).map(|it| it as u32).collect();
    let parts: Vec<_> =
        items.iter().map(|&it| found.placements[it as usize].subclass as usize).collect();
    let (points, width) =
        (found.layer.space.centring.apply(features, &items).directions(), features.width());
    let residuals = points.residuals(&points.means(&parts, found.layer.groups().width()).0, &parts);
    let usual = squared_length(&residuals.values) / width as f32;
    if usual < 1e-9 {
        return Vec::new();
    }
    let columns = transposed(&residuals.scaled(usual.sqrt().recip()).values, width);
    let mut covariance = parallel_dot_products(&columns, &columns, points.len());
    covariance.iter_mut().step_by(width + 1).for_each(|variance| *variance += SHRINKAGE);
    inverse_root(&covariance, SHRINKAGE).unwrap_or_default()
}
