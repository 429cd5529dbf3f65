//! What a network's last layer says about each item.

use gsmax_core::{Groups, Result, Temperature};

use crate::ranking::first_largest;
use crate::{Rows, require};

/// The logits of some items, after any batch norm: a row each, with a group for each class.
#[derive(Debug, Clone, Copy)]
pub struct Logits<'a> {
    rows: Rows<'a>,
    groups: &'a Groups,
    temperature: Temperature,
}

/// What one class's group says about one item.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The group's strongest neuron.
    pub neuron: u32,
    /// That neuron's logit.
    pub logit: f32,
    /// That neuron's share of its group, from 0 to 1.
    pub confidence: f32,
    /// The group's log-odds of being active, in the units of the logits.
    pub log_odds: f64,
}

impl<'a> Logits<'a> {
    /// Any whole number of rows of finite logits, read at the head's `temperature`.
    pub fn new(values: &'a [f32], groups: &'a Groups, temperature: Temperature) -> Result<Self> {
        Ok(Self { rows: Rows::new(values, groups.width())?, groups, temperature })
    }

    /// Reads each item inside its class in `classes`.
    pub fn read(&self, classes: &[u32]) -> Result<Vec<Reading>> {
        self.check(classes)?;
        let readings = self.rows.iter().zip(classes);
        Ok(readings.map(|(row, &class)| self.reading(row, class as usize)).collect())
    }

    /// For each neuron, up to `count` of the items that it wins inside their class in `classes`,
    /// the one with the highest logit first.
    pub fn best_items(&self, classes: &[u32], count: usize) -> Result<Vec<Vec<usize>>> {
        let readings = self.read(classes)?;
        let mut best = ranked_items(readings.iter().map(|it| (it.neuron, it.logit)), self.groups);
        best.iter_mut().for_each(|items| items.truncate(count));
        Ok(best)
    }

    pub(crate) fn groups(&self) -> &Groups {
        self.groups
    }

    /// The log-odds of every class, an item at a time.
    pub fn log_odds(&self) -> Vec<f64> {
        let classes = 0..self.groups.count();
        let of_row = |row| classes.clone().map(move |class| self.reading(row, class).log_odds);
        self.rows.iter().flat_map(of_row).collect()
    }

    pub(crate) fn check(&self, classes: &[u32]) -> Result<()> {
        let (rows, labels) = (self.rows.len(), classes.len());
        require!(rows == labels, "there are {rows} rows of logits but {labels} labels");
        crate::labels::check_range(classes, self.groups)
    }

    fn reading(&self, row: &[f32], class: usize) -> Reading {
        let range = self.groups.range(class);
        let neuron = range.start + first_largest(&row[range.clone()]);
        let (top, temperature) = (f64::from(row[neuron]), f64::from(self.temperature.get()));
        let sum: f64 =
            row[range].iter().map(|&it| ((f64::from(it) - top) / temperature).exp()).sum();
        Reading {
            neuron: neuron as u32,
            logit: row[neuron],
            confidence: sum.recip() as f32,
            log_odds: top + temperature * sum.ln(),
        }
    }

    /// The next strongest neurons of the group that an item was `read` in, with their shares.
    pub(crate) fn rivals<const N: usize>(
        &self,
        item: usize,
        class: u32,
        read: Reading,
    ) -> [(u32, f32); N] {
        let (row, mut rivals) = (self.rows.row(item), [(read.neuron, 0.0); N]);
        for other in self.groups.range(class as usize).filter(|&it| it != read.neuron as usize) {
            let share =
                read.confidence * ((row[other] - read.logit) / self.temperature.get()).exp();
            if let Some(at) = rivals.iter().position(|it| it.1 < share) {
                rivals[at..].rotate_right(1);
                rivals[at] = (other as u32, share);
            }
        }
        rivals
    }
}

/// Each neuron's items, the one with the highest logit first, from each item's neuron and logit.
pub(crate) fn ranked_items(
    items: impl Iterator<Item = (u32, f32)>,
    groups: &Groups,
) -> Vec<Vec<usize>> {
    let mut won = vec![Vec::new(); groups.width()];
    for (item, (neuron, logit)) in items.enumerate() {
        won[neuron as usize].push((logit, item));
    }
    let rank = |mut won: Vec<(f32, usize)>| {
        won.sort_by(|a, b| b.0.total_cmp(&a.0));
        won.into_iter().map(|(_, item)| item).collect()
    };
    won.into_iter().map(rank).collect()
}
