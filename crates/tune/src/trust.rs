//! Keeps labels that look wrong out of the training, which would otherwise learn them and hide them.

use gsmax_analysis::{Rows, members, nearest_among, quantile};

/// The nearest items, of any class, whose labels are compared with an item's.
const WITNESSES: usize = 10;
/// An item is trusted if so many of them share its label, as a share of what is usual in its class. Studied.
const AGREEMENT: f64 = 0.35;

pub struct Trust {
    /// The items to train on, in rising order.
    pub trusted: Vec<u32>,
    doubted: Vec<u32>,
    /// For each class, the share of witnesses that an item needs.
    bars: Vec<f64>,
}

impl Trust {
    /// From features that have not fitted any label. At least half of each class is trusted.
    pub fn new(features: Rows, labels: &[u32]) -> Self {
        let all = Vec::from_iter(0..labels.len() as u32);
        let shares = agreement(features, labels, &all, &all);
        let bar = |(_, items): (_, Vec<u32>)| {
            AGREEMENT * quantile(items.iter().map(|&item| shares[item as usize]), 0.5)
        };
        let bars: Vec<_> = members(labels).into_iter().map(bar).collect();
        let passes = |&item: &u32| shares[item as usize] >= bars[labels[item as usize] as usize];
        let (trusted, doubted) = all.into_iter().partition(passes);
        Self { trusted, doubted, bars }
    }

    /// Trusts the doubted items that better `features` bear out. Those have not fitted them, so their
    /// verdict is fair.
    pub fn review(&mut self, features: Rows, labels: &[u32]) {
        let mut shares = agreement(features, labels, &self.doubted, &self.trusted).into_iter();
        let passes =
            |item: &mut u32| shares.next() > Some(2.0 * self.bars[labels[*item as usize] as usize]);
        self.trusted.extend(self.doubted.extract_if(.., passes));
        self.trusted.sort_unstable();
    }

    pub fn doubted(&self) -> &[u32] {
        &self.doubted
    }

    /// Goes on from where these items were still `doubted`.
    pub fn resume(&mut self, is_doubted: impl Fn(u32) -> bool) {
        self.trusted.extend(self.doubted.extract_if(.., |item| !is_doubted(*item)));
        self.trusted.sort_unstable();
    }
}

/// For each of some `items`, the share of its nearest `candidates` that have its label.
fn agreement(features: Rows, labels: &[u32], items: &[u32], candidates: &[u32]) -> Vec<f64> {
    let nearest = nearest_among(features, &features.mean(), items, candidates, WITNESSES);
    let share = |(near, &item): (&[u32], &u32)| {
        let alike = near.iter().filter(|&&it| labels[it as usize] == labels[item as usize]);
        alike.count() as f64 / WITNESSES as f64
    };
    nearest.chunks(WITNESSES).zip(items).map(share).collect()
}
