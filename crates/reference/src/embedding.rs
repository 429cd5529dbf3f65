//! Looks tokens up in a table.

/// `words[word] + places[place]` for each pair of `ids`. An id past the end takes the last row.
pub fn forward(width: usize, words: &[f64], places: &[f64], ids: &[u32]) -> Vec<f64> {
    let at = |table: &[f64], id: u32, c| table[(id as usize * width).min(table.len() - width) + c];
    let row = |ids: &[u32]| {
        (0..width).map(|c| at(words, ids[0], c) + at(places, ids[1], c)).collect::<Vec<_>>()
    };
    ids.chunks(2).flat_map(row).collect()
}
