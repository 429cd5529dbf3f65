//! Sets the bar for what is new by items that the run's features have not fitted.

use gsmax_analysis::Rows;
use gsmax_search::{Calibrated, Novelty, Subclasses};

use crate::discovery::Encoded;
use crate::earlier::Earlier;
use crate::{Result, tuning};

/// Also gives the foreign items. The `rows` are those of the `labelled` ones, and places are among those.
pub(crate) fn fit(
    found: &Subclasses,
    rows: Rows,
    encoded: &Encoded,
    items: &gsmax_data::Items,
    labelled: &[usize],
    earlier: Option<&Earlier>,
) -> Result<(Novelty, Vec<usize>)> {
    let mut unfitted: Vec<_> =
        encoded.unseen.iter().filter_map(|item| labelled.binary_search(item).ok()).collect();
    if let Some(first) = &encoded.first {
        let mut is_fitted = vec![false; labelled.len()];
        tuning::places(first, items, labelled)?
            .into_iter()
            .for_each(|at| is_fitted[at as usize] = true);
        unfitted = (0..labelled.len()).filter(|&at| !is_fitted[at]).collect();
    }
    let before = earlier.map(|it| it.model.novelty()).transpose()?.flatten();
    let calibrated = match &before {
        Some(novelty) => Calibrated::As(novelty),
        None if unfitted.is_empty() => Calibrated::OnAll,
        None => Calibrated::On(&unfitted),
    };
    Ok(Novelty::fit(found, rows, calibrated))
}
