//! Looks tokens up in a table.

use crate::{add, gather};

/// `words[word] + places[place]` for each token. An id past the end takes the last row.
pub fn forward(width: usize, words: &[f64], places: &[f64], ids: [&[u32]; 2]) -> Vec<f64> {
    add::forward(&gather::forward(width, words, ids[0]), &gather::forward(width, places, ids[1]))
}
