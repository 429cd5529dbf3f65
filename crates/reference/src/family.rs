//! GSMax and its relatives in any layout: the formulas for rows, on transposed images.

use gsmax_core::Groups;
use gsmax_core::ops::family::Member;

use crate::{ground, gsmax, log_gsmax, log_odds};

/// Each image has a plane of `plane` values for each channel.
pub fn forward(
    member: Member,
    groups: &Groups,
    temperature: f64,
    plane: usize,
    x: &[f64],
) -> Vec<f64> {
    let formula = match member {
        Member::Gsmax => gsmax::forward,
        Member::LogGsmax => log_gsmax::forward,
        Member::Ground => ground::forward,
        Member::LogOdds => log_odds::forward,
    };
    let y = formula(groups, temperature, &transposed(x, groups.width(), plane));
    transposed(&y, plane, member.result_width(groups))
}

/// The gradient of [`forward`], from its input if the member is pooled and else from its result.
pub fn backward(
    member: Member,
    groups: &Groups,
    temperature: f64,
    plane: usize,
    saved: &[f64],
    dy: &[f64],
) -> Vec<f64> {
    let formula = match member {
        Member::Gsmax => gsmax::backward,
        Member::LogGsmax => log_gsmax::backward,
        Member::Ground => ground::backward,
        Member::LogOdds => log_odds::backward,
    };
    let saved = transposed(saved, groups.width(), plane);
    let dy = transposed(dy, member.result_width(groups), plane);
    transposed(&formula(groups, temperature, &saved, &dy), plane, groups.width())
}

/// Transposes each of several matrices of `rows × columns`.
pub fn transposed(values: &[f64], rows: usize, columns: usize) -> Vec<f64> {
    let mut result = Vec::with_capacity(values.len());
    for matrix in values.chunks(rows * columns) {
        for column in 0..columns {
            result.extend((0..rows).map(|row| matrix[row * columns + column]));
        }
    }
    result
}
