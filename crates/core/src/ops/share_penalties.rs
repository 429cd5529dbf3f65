//! The `discover` head's optional terms, which shape how a class's items spread over its neurons.
//!
//! An item's *shares* `q` are the softmax of `logits / T` over the group of its own class, and
//! zero elsewhere.

use super::cross_entropy::check_head;
use super::{Checker, Op};
use crate::error::require;
use crate::rng::Rng;
use crate::{DType, Groups, Result, Temperature, View, ViewMut};

/// Added inside each logarithm, to keep it finite.
pub const EPSILON: f32 = 1e-8;

/// Pulls an item toward its near neighbours: the mean over `draws` of `-ln(q · q' + EPSILON)`.
///
/// Draw `d` of row `r` takes the neighbour in column
/// `rng.fork(step).below(r * draws + d, nearest)` of the item's row in `table`.
pub struct Neighbours<'a> {
    /// May be 0, which still keeps `memory` current.
    pub weight: f32,
    pub draws: usize,
    /// Columns of `table`.
    pub nearest: usize,
    pub rng: Rng,
    /// The step counter.
    pub step: View<'a>,
    /// Each row's `u32` index in the data set; no two are equal. Indices past the end of the data
    /// set, here and in `table`, count as its last item.
    pub items: View<'a>,
    /// For each item of the data set, `nearest` `u32` items of the same class.
    pub table: View<'a>,
    /// For each item of the data set, `groups.largest()` `f32`s that start with its last shares.
    /// `q'` is read from here; once all are read, this batch's shares are stored.
    pub memory: ViewMut<'a>,
}

/// Adds the terms to what [`cross_entropy`](super::cross_entropy) wrote. A row whose label is out
/// of range has no shares, and is left alone.
pub struct Loss<'a> {
    pub groups: &'a Groups,
    pub temperature: Temperature,
    pub logits: View<'a>,
    pub labels: View<'a>,
    /// The weight of `Σ m[i] ln(m[i] / target[i] + EPSILON)`, where `m` is the batch's mean `q`: its
    /// divergence from the target. Every row's loss gets the whole term.
    pub balance: f32,
    /// A positive `f32` share for each neuron. By default each has `1 / width`.
    pub target: Option<View<'a>>,
    pub neighbours: Option<Neighbours<'a>>,
    /// Added to.
    pub losses: ViewMut<'a>,
    /// Added to: the gradient of the mean of the added losses, with `q'` held constant.
    pub dlogits: ViewMut<'a>,
}

impl Op for Loss<'_> {
    const NAME: &'static str = "share_penalties";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let Self { groups, logits, labels, losses, dlogits, .. } = self;
        let rows = check_head(checker, groups, *logits, *labels, losses.view(), dlogits.view())?;
        if let Some(target) = self.target {
            checker.exact("target", target, DType::F32, groups.width())?;
        }
        if let Some(Neighbours { draws, nearest, step, items, table, memory, .. }) =
            &self.neighbours
        {
            require!((1..=1024).contains(draws), "{draws} neighbours are drawn, outside 1 to 1024");
            checker.step(*step)?;
            checker.exact("items", *items, DType::U32, rows)?;
            let known = checker.rows("table", *table, DType::U32, *nearest)?;
            require!(known > 0, "the table of neighbours is empty");
            let shares = super::checker::volume(&[known, groups.largest()])?;
            super::checker::volume(&[known, *nearest])?;
            checker.exact("memory", memory.view(), DType::F32, shares)?;
        }
        Ok(rows)
    }
}
