//! How often each neuron meets each fine class, and the scores that follow from those counts.

use gsmax_core::Result;
use pathfinding::prelude::{Matrix, kuhn_munkres};

use crate::ranking::first_largest;
use crate::require;

/// The table is dense, and a match takes cubic time.
const MAX_CELLS: usize = 1 << 26;

/// A row for each neuron that occurs and a column for each fine class that does.
pub struct Contingency {
    neurons: Vec<u32>,
    classes: Vec<u32>,
    counts: Matrix<i64>,
    items: f64,
}

impl Contingency {
    /// There must be at least one choice.
    pub fn new(choices: &[u32], fine: &[u32]) -> Result<Self> {
        let (items, labels) = (choices.len(), fine.len());
        require!(items == labels, "there are {items} items but {labels} fine labels");
        let (neurons, classes) = (distinct(choices), distinct(fine));
        let (rows, columns) = (neurons.len(), classes.len());
        require!(
            rows.saturating_mul(columns) <= MAX_CELLS,
            "{rows} neurons and {columns} fine classes make more than {MAX_CELLS} pairs to score"
        );
        let mut counts = Matrix::new(rows, columns, 0);
        let place = |ids: &[u32], id| ids.partition_point(|&other| other < id);
        for (&neuron, &class) in choices.iter().zip(fine) {
            counts[(place(&neurons, neuron), place(&classes, class))] += 1;
        }
        Ok(Self { neurons, classes, counts, items: items as f64 })
    }

    /// Each neuron, its commonest fine class, and that class's fraction of the neuron's items.
    pub fn winners(&self) -> impl Iterator<Item = (u32, u32, f64)> {
        self.neurons.iter().zip(&self.counts).map(|(&neuron, row)| {
            let column = first_largest(row);
            (neuron, self.classes[column], row[column] as f64 / row.iter().sum::<i64>() as f64)
        })
    }

    pub fn vote(&self) -> f64 {
        self.counts.iter().map(|row| row[first_largest(row)]).sum::<i64>() as f64 / self.items
    }

    pub fn best_match(&self) -> f64 {
        let (matched, _) = if self.counts.rows <= self.counts.columns {
            kuhn_munkres(&self.counts)
        } else {
            kuhn_munkres(&self.counts.transposed())
        };
        matched as f64 / self.items
    }

    pub fn adjusted_rand_index(&self) -> f64 {
        let pairs = |count: i64| i128::from(count) * i128::from(count - 1) / 2;
        let [both, rows, columns] =
            self.distributions().map(|counts| counts.into_iter().map(pairs).sum::<i128>());
        // Multiplied through by the number of pairs, so that the differences are exact.
        let all = pairs(self.items as i64);
        let (found, most) =
            (both * all - rows * columns, (rows + columns) * all - 2 * rows * columns);
        // Only two equal partitions, into one part or into single items, leave no room.
        if most == 0 { 1.0 } else { 2.0 * found as f64 / most as f64 }
    }

    pub fn normalised_mutual_information(&self) -> f64 {
        let [joint, rows, columns] = self.distributions().map(|counts| {
            let chances = counts.into_iter().map(|count| count as f64 / self.items);
            chances.map(|chance| -chance * chance.ln()).sum::<f64>()
        });
        let total = rows + columns;
        if total == 0.0 { 1.0 } else { (2.0 * (total - joint) / total).clamp(0.0, 1.0) }
    }

    /// The counts above zero of the cells, of the rows and of the columns.
    fn distributions(&self) -> [Vec<i64>; 3] {
        [
            self.counts.values().copied().filter(|&count| count > 0).collect(),
            self.counts.iter().map(|row| row.iter().sum()).collect(),
            (0..self.counts.columns)
                .map(|at| self.counts.iter().map(|row| row[at]).sum())
                .collect(),
        ]
    }
}

fn distinct(ids: &[u32]) -> Vec<u32> {
    let mut ids = ids.to_vec();
    ids.sort_unstable();
    ids.dedup();
    ids
}
