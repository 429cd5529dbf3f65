//! Nests the sub-classes of each class in ever broader groups.

use gsmax_analysis::matrix::dot_products;
use gsmax_analysis::{Placement, Rows};

use crate::Subclasses;
use crate::bearings::Bearings;

impl Subclasses {
    /// The merges that lead from the neurons to their classes, the cheapest first. A group goes by its first
    /// neuron, and the second of a pair joins the first.
    ///
    /// A merge costs what it takes from the cosines of the items with their groups' centres. That is Ward's rule
    /// on a sphere, which found the classes of six sets better than the plain one, or than ties between neighbours.
    pub fn nesting(&self, features: Rows) -> Vec<[usize; 2]> {
        let members = Placement::members(&self.placements, self.layer.groups());
        let means = Bearings::fit(&self.layer, &[], features).means(features, &members);
        let mut merges = Vec::new();
        for neurons in self.layer.groups().ranges() {
            let sum = |neuron: usize| {
                let count = members[neuron].len() as f32;
                means.row(neuron).iter().map(move |it| it * count)
            };
            let sums: Vec<_> = neurons.clone().flat_map(sum).collect();
            let own = merged(dot_products(&sums, &sums, means.width));
            merges.extend(
                own.into_iter().map(|(cost, pair)| (cost, pair.map(|it| neurons.start + it))),
            );
        }
        merges.sort_by(|a, b| a.0.total_cmp(&b.0));
        merges.into_iter().map(|it| it.1).collect()
    }
}

/// From the `products` of each group's sum with each other's. No merge costs less than the one before it, so
/// that sorting keeps their order.
fn merged(products: Vec<f32>) -> Vec<(f64, [usize; 2])> {
    let count = products.len().isqrt();
    let mut products: Vec<Vec<_>> =
        products.chunks(count).map(|row| row.iter().map(|&it| f64::from(it)).collect()).collect();
    let (mut left, mut merges, mut highest) = (Vec::from_iter(0..count), Vec::new(), 0f64);
    loop {
        let cost = |[a, b]: [usize; 2]| {
            let (first, second) = (products[a][a], products[b][b]);
            (
                first.sqrt() + second.sqrt()
                    - (first + second + 2.0 * products[a][b]).max(0.0).sqrt(),
                [a, b],
            )
        };
        let pairs = left
            .iter()
            .enumerate()
            .flat_map(|(at, &a)| left[at + 1..].iter().map(move |&b| [a, b]));
        let Some((least, [kept, gone])) = pairs.map(cost).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return merges;
        };
        products.iter_mut().for_each(|row| row[kept] += row[gone]);
        (0..count).for_each(|other| products[kept][other] += products[gone][other]);
        left.retain(|&it| it != gone);
        highest = highest.max(least);
        merges.push((highest, [kept, gone]));
    }
}
