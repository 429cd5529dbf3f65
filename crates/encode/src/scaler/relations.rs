//! What each scaled column says about the others, if they are taken as jointly normal.

use std::ops::Range;

use gsmax_analysis::matrix::second_moments;
use nalgebra::{DMatrix, DVector};

/// Wider tables get none, since the cost grows with the cube of the width.
const MOST_FEATURES: usize = 512;
/// It is added to each variance, since a column's categories add up to a constant.
const RIDGE: f64 = 0.1;
/// A category that nothing else predicts still counts this much. On 13 tables, 0.1 to 0.25 did alike.
const LEAST_WEIGHT: f64 = 0.1;

#[derive(Default)]
pub(super) struct Relations {
    /// The inverse of the covariance, or nothing.
    precision: Vec<f32>,
    /// Only while it is being fitted.
    variances: Vec<f64>,
}

impl Relations {
    /// From scaled `rows`, in which a blank is NaN.
    pub fn fit(mut rows: Vec<f32>, width: usize) -> Self {
        if width > MOST_FEATURES {
            return Self::default();
        }
        rows.iter_mut().filter(|it| it.is_nan()).for_each(|it| *it = 0.0);
        let moments = second_moments(&rows, width);
        let covariance = DMatrix::from_iterator(width, width, moments.into_iter().map(f64::from));
        let variances = covariance.diagonal().iter().copied().collect();
        match (covariance + DMatrix::identity(width, width) * RIDGE).cholesky() {
            Some(factor) => Self {
                precision: factor.inverse().iter().map(|&it| it as f32).collect(),
                variances,
            },
            None => Self::default(),
        }
    }

    pub fn of_precision(precision: Vec<f32>, width: usize) -> Option<Self> {
        (width > 0 && [0, width * width].contains(&precision.len()))
            .then_some(Self { precision, variances: Vec::new() })
    }

    pub fn precision(&self) -> &[f32] {
        &self.precision
    }

    /// How well the other features predict those of one column, from 0 to 1, in so many `rows`.
    ///
    /// A category parts the items cleanly whether or not it has to do with anything else. At full
    /// weight, each mix of sex and region would be a sub-class.
    pub fn weight(&self, own: Range<usize>, rows: usize) -> f32 {
        let others = self.variances.len().saturating_sub(own.len());
        let Some(block) =
            (others > 0).then(|| self.block(&Vec::from_iter(own.clone())).cholesky()).flatten()
        else {
            return 1.0;
        };
        let (variance, unexplained) = (
            self.variances[own.clone()].iter().sum::<f64>(),
            block.inverse().trace() - RIDGE * own.len() as f64,
        );
        // So much is explained by chance.
        let chance = (others as f64 / rows as f64).min(0.9);
        let explained = (1.0 - unexplained / variance - chance) / (1.0 - chance);
        explained.max(LEAST_WEIGHT.powi(2)).min(1.0).sqrt() as f32
    }

    /// Replaces each NaN with the value that the rest of its row makes likeliest.
    pub fn fill_blanks(&self, row: &mut [f32]) {
        let blanks: Vec<_> = (0..row.len()).filter(|&at| row[at].is_nan()).collect();
        blanks.iter().for_each(|&at| row[at] = 0.0);
        if blanks.is_empty() || self.precision.is_empty() {
            return;
        }
        let pull = |&at: &usize| {
            -f64::from(gsmax_analysis::matrix::dot(
                &self.precision[at * row.len()..][..row.len()],
                row,
            ))
        };
        let pulls = DVector::from_iterator(blanks.len(), blanks.iter().map(pull));
        if let Some(factor) = self.block(&blanks).cholesky() {
            blanks
                .iter()
                .zip(&factor.solve(&pulls))
                .for_each(|(&at, &value)| row[at] = value as f32);
        }
    }

    fn block(&self, features: &[usize]) -> DMatrix<f64> {
        let width = self.precision.len().isqrt();
        DMatrix::from_fn(features.len(), features.len(), |a, b| {
            self.precision[features[a] * width + features[b]].into()
        })
    }
}
