//! How good each cut of a tree is.

use crate::neighbours::Neighbours;
use crate::tree::Tree;

/// A class's parts have no fewer items than this on average, unless more parts are asked for.
pub const PART_ITEMS: usize = 6;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Quality {
    /// How much nearer a point is to the others of its part than to those of the next, by squared
    /// distances: 1 for parts that lie far apart, and 0 for no better than chance (Rousseeuw, 1987).
    pub silhouette: f32,
    /// The same, or its mean over the parts if that is less. A few outliers make a part that is far
    /// from the rest, but not near itself.
    pub separation: f32,
    /// The share of neighbours that it keeps together.
    pub cohesion: f32,
    /// Of the parts' sizes.
    pub entropy: f32,
}

/// A part, with the sum of its members' squared distances from each point.
struct Part {
    members: Vec<usize>,
    sums: Vec<f32>,
}

impl Quality {
    /// With 1 to `most` parts, of points that have these squared `distances`.
    pub fn of_cuts(
        tree: &Tree,
        distances: Vec<Vec<f32>>,
        neighbours: &Neighbours,
        most: usize,
    ) -> Vec<Self> {
        let alone = |(point, sums)| Some(Part { members: vec![point], sums });
        let mut parts: Vec<_> = distances.into_iter().enumerate().map(alone).collect();
        let mut qualities = Vec::new();
        for (merged, &[kept, gone]) in tree.merges.iter().enumerate() {
            if parts.len() - merged <= most {
                qualities.push(Self::of(&Vec::from_iter(parts.iter().flatten()), neighbours));
            }
            let (gone, kept) = parts[gone].take().zip(parts[kept].as_mut()).expect("both are left");
            kept.members.extend(gone.members);
            kept.sums.iter_mut().zip(gone.sums).for_each(|(sum, more)| *sum += more);
        }
        qualities.push(Self { cohesion: 1.0, ..Self::default() });
        qualities.reverse();
        qualities
    }

    fn of(parts: &[&Part], neighbours: &Neighbours) -> Self {
        let len = neighbours.0.len();
        let (mut owners, mut next) = (vec![0; len], vec![f32::INFINITY; len]);
        for (part, number) in parts.iter().zip(0u32..) {
            part.members.iter().for_each(|&point| owners[point] = number);
        }
        for (Part { members, sums }, number) in parts.iter().zip(0..) {
            let weight = (members.len() as f32).recip();
            for ((next, sum), &owner) in next.iter_mut().zip(sums).zip(&owners) {
                *next = next.min(if owner == number { f32::INFINITY } else { weight * sum });
            }
        }
        let mut all = Self::default();
        for Part { members, sums } in parts {
            let (size, mut silhouettes) = (members.len() as f32, 0.0);
            for &point in members {
                let (own, near) = (sums[point] / (size - 1.0), &neighbours.0[point]);
                let score = (next[point] - own) / own.max(next[point]);
                // A point that is alone counts as 0.
                silhouettes += if score.is_finite() { score } else { 0.0 };
                let together = near.iter().filter(|&&it| owners[it] == owners[point]).count();
                all.cohesion += together as f32 / (near.len().max(1) * len) as f32;
            }
            all.silhouette += silhouettes / len as f32;
            all.separation += silhouettes / size / parts.len() as f32;
            // A stray point or two must not gain by being a part.
            all.entropy -= size / len as f32 * (size.max(PART_ITEMS as f32) / len as f32).ln();
        }
        Self { separation: all.separation.min(all.silhouette), ..all }
    }
}
