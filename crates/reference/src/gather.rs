//! Takes rows of a table by their numbers. A number past the end stands for the last row.

/// `table[id]` for each id.
pub fn forward(width: usize, table: &[f64], ids: &[u32]) -> Vec<f64> {
    ids.iter().flat_map(|&id| &table[start(width, table.len(), id)..][..width]).copied().collect()
}

/// For each row of a table of `len` values, the sum of the rows of `dy` that were taken from it.
pub fn backward(width: usize, len: usize, ids: &[u32], dy: &[f64]) -> Vec<f64> {
    let mut dtable = vec![0.0; len];
    for (i, dy) in dy.iter().enumerate() {
        dtable[start(width, len, ids[i / width]) + i % width] += dy;
    }
    dtable
}

fn start(width: usize, len: usize, id: u32) -> usize {
    (id as usize * width).min(len - width)
}
