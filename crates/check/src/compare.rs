//! Tolerances, and the comparison of an output with the reference.

use gsmax_core::DType;
use gsmax_core::ops::gsmax::NEGLIGIBLE;
use gsmax_reference::cast;

use crate::report::{Step, Verdict};
use crate::tensor::Tensor;

/// The relative error that `f32` arithmetic may gather, whatever dtype stores the result.
pub(crate) const ARITHMETIC: f64 = 1e-5;

/// The tolerance of an element that the op leaves open: any value will do, if it is written.
pub(crate) const UNSPECIFIED: f64 = f64::INFINITY;

/// The error allowed in a result of this magnitude. The absolute part is the smallest step of
/// `f16`, or the threshold below which kernels may return zero.
pub(crate) fn tolerance(dtype: DType, magnitude: f64) -> f64 {
    let (relative, absolute) = match dtype {
        DType::F16 => (1e-3, 2f64.powi(-24)),
        DType::BF16 => (1.6e-2, NEGLIGIBLE.into()),
        _ => (ARITHMETIC, NEGLIGIBLE.into()),
    };
    relative * magnitude.abs() + absolute
}

/// The error allowed in a sum that may cancel, given the summed magnitudes of its terms.
pub(crate) fn sum_tolerance(dtype: DType, sum: f64, terms: f64) -> f64 {
    tolerance(dtype, sum) + ARITHMETIC * terms
}

pub(crate) fn magnitudes(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| value.abs()).collect()
}

impl Tensor<'_> {
    /// The output is `expected`, rounded to its dtype.
    pub fn expect_exactly(&mut self, expected: &[f64]) -> Step {
        self.expect_within(&cast::forward(self.dtype(), expected), |_| 0.0)
    }

    /// Each element is within the [`tolerance`] of its own magnitude.
    pub fn expect_near(&mut self, expected: &[f64]) -> Step {
        let dtype = self.dtype();
        self.expect_within(expected, |i| tolerance(dtype, expected[i]))
    }

    /// Each element is within the [`sum_tolerance`] of its `terms`.
    pub fn expect_sums(&mut self, expected: &[f64], terms: impl Fn(usize) -> f64) -> Step {
        let dtype = self.dtype();
        self.expect_within(expected, |i| sum_tolerance(dtype, expected[i], terms(i)))
    }

    pub fn expect_within(&mut self, expected: &[f64], allowed: impl Fn(usize) -> f64) -> Step {
        self.fetch()?;
        self.compare(&self.values(), expected, &allowed, &|i| i)
    }

    /// As [`expect_within`](Self::expect_within), where `expected` holds only the elements at
    /// `indices`. The others need only be written.
    pub fn expect_sample(
        &mut self,
        indices: &[usize],
        expected: &[f64],
        allowed: impl Fn(usize) -> f64,
    ) -> Step {
        self.fetch()?;
        self.compare(&self.values_at(indices), expected, &allowed, &|i| indices[i])
    }

    fn compare(
        &self,
        found: &[f64],
        expected: &[f64],
        allowed: &dyn Fn(usize) -> f64,
        index: &dyn Fn(usize) -> usize,
    ) -> Step {
        assert_eq!(found.len(), expected.len(), "the reference gave another length");
        let (mut wrong, mut worst, mut at) = (0, 0.0, 0);
        for i in 0..found.len() {
            let excess = fraction_of_tolerance(found[i], expected[i], allowed(i));
            wrong += usize::from(excess > 1.0);
            if excess > worst {
                (worst, at) = (excess, i);
            }
        }
        self.probe.note_error(worst);
        if wrong == 0 {
            return Ok(());
        }
        Err(Verdict::Failed(format!(
            "{}[{}] is {:e}, but the reference gives {:e} ± {:.1e} (the worst of {wrong} wrong in {})",
            self.name,
            self.position(index(at)),
            found[at] as f32,
            expected[at] as f32,
            allowed(at),
            found.len(),
        )))
    }
}

/// Never NaN: a NaN or an infinity is right only where the reference has the same.
fn fraction_of_tolerance(found: f64, expected: f64, allowed: f64) -> f64 {
    let is_open = allowed == UNSPECIFIED && expected.is_finite();
    if found == expected || (found.is_nan() && expected.is_nan()) || is_open {
        return 0.0;
    }
    let fraction = (found - expected).abs() / allowed;
    if fraction.is_nan() { f64::INFINITY } else { fraction }
}

#[cfg(test)]
mod tests {
    use super::fraction_of_tolerance;

    #[test]
    fn values_that_are_not_finite_match_only_themselves() {
        let values = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1.0];
        for (i, found) in values.into_iter().enumerate() {
            for (j, expected) in values.into_iter().enumerate() {
                for allowed in [0.0, 1e30, 1e-5 * expected.abs(), f64::NAN] {
                    assert_eq!(fraction_of_tolerance(found, expected, allowed) <= 1.0, i == j);
                }
            }
        }
    }
}
