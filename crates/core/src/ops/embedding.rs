//! Looks tokens up in a table.

use super::checker::volume;
use super::{Checker, Op};
use crate::error::require;
use crate::{DType, Result, View, ViewMut};

/// `y[i] = words[ids[0][i]] + places[ids[1][i]]`. An id past the end takes a table's last row.
pub struct Forward<'a> {
    pub width: usize,
    /// `f32`.
    pub words: View<'a>,
    /// `f32`.
    pub places: View<'a>,
    /// Each token's word, and each token's place in its text, as `u32`s.
    pub ids: [View<'a>; 2],
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "embedding";

    fn check(&self, checker: &Checker) -> Result<usize> {
        for (name, table) in [("words", self.words), ("places", self.places)] {
            volume(&[table.len()])?;
            require!(checker.rows(name, table, DType::F32, self.width)? > 0, "{name} is empty");
        }
        let tokens = checker.float_rows("y", self.y.view(), self.width)?;
        volume(&[tokens, self.width])?;
        for ids in self.ids {
            checker.exact("ids", ids, DType::U32, tokens)?;
        }
        Ok(tokens)
    }
}
