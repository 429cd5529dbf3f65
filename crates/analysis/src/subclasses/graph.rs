//! A class's neighbour graph, and its spectrum.

use gsmax_core::rng::Rng;

use super::points::Points;
use crate::factorisations::{eigenpairs, orthonormal_columns};
use crate::products::{dot_products, transposed};

const MIN_NEIGHBOURS: usize = 12;
/// Vectors beyond those that are wanted, which speed the wanted ones up.
const SPARE_VECTORS: usize = 6;
/// A steeper filter would lose the later vectors in the rounding of the first.
const MAX_GAIN: f32 = 1e4;
const MAX_DEGREE: usize = 32;
const MAX_ROUNDS: usize = 40;

/// Each point's edges, scaled by the roots of both ends' degrees.
pub(super) struct Graph(Vec<Vec<(usize, f32)>>);

/// The cheapest ways to cut a graph: the low end of its normalised Laplacian's spectrum.
pub(super) struct Cuts {
    /// The eigenvalues, rising from 0. There is a small one for each part that is nearly cut off.
    pub costs: Vec<f64>,
    /// A row for each point, with a column for each eigenvector.
    pub vectors: Points,
}

impl Graph {
    /// Joins two points or more to their nearest neighbours. An edge weighs the square of the
    /// neighbours that its ends share, so a rare sub-class is hardly tied to a large one nearby.
    pub fn new(points: &Points) -> Self {
        let len = points.len();
        let count = (len.isqrt() * 2 / 5).max(MIN_NEIGHBOURS).min(len.div_ceil(3));
        let others = |found: Vec<(f32, usize)>| found.into_iter().map(|it| it.1).collect();
        let neighbours: Vec<Vec<_>> = points.neighbours(count).into_iter().map(others).collect();

        let (mut edges, mut near) = (vec![Vec::new(); len], vec![usize::MAX; len]);
        for (point, own) in neighbours.iter().enumerate() {
            own.iter().chain([&point]).for_each(|&other| near[other] = point);
            for &other in own {
                let theirs = &neighbours[other];
                if point < other || !theirs.contains(&point) {
                    let shared = 1 + theirs.iter().filter(|&&third| near[third] == point).count();
                    edges[point].push((other, shared.pow(2) as f32));
                    edges[other].push((point, shared.pow(2) as f32));
                }
            }
        }
        let root = |edges: &Vec<(usize, f32)>| edges.iter().map(|it| it.1).sum::<f32>().sqrt();
        let roots: Vec<_> = edges.iter().map(root).collect();
        for (edges, root) in edges.iter_mut().zip(&roots) {
            edges.iter_mut().for_each(|(other, weight)| *weight /= root * roots[*other]);
        }
        Self(edges)
    }

    /// At least `count` cuts, or one for each point, by Chebyshev-filtered subspace iteration.
    pub fn cuts(&self, count: usize, rng: Rng) -> Cuts {
        let len = self.0.len();
        let width = (count + SPARE_VECTORS).next_multiple_of(8).min(len);
        let noise = (0..(len * width) as u32).map(|at| rng.uniform(at) as f32 - 0.5);
        let (mut vectors, mut costs) = (noise.collect::<Vec<_>>(), vec![1f64; width]);
        for _ in 0..MAX_ROUNDS {
            let edge = (1.0 - costs[width - 1]).max(0.0) as f32;
            let filtered = if width < len { self.filter(vectors, width, edge) } else { vectors };
            let basis = orthonormal_columns(&filtered, width);
            let image = self.step(&basis, width, [1.0, 0.0], vec![0.0; basis.len()]);
            let reduced = dot_products(&transposed(&basis, width), &transposed(&image, width), len);
            let (values, rotation) = eigenpairs(&reduced);
            vectors = dot_products(&basis, &rotation, width);
            let found = values.iter().map(|value| (1.0 - value).max(0.0)).collect();
            let earlier = std::mem::replace(&mut costs, found);
            let mut changes = earlier.iter().zip(&costs).take(count);
            if changes.all(|(earlier, cost)| earlier - cost < 0.01 * cost + 1e-6) {
                break;
            }
        }
        Cuts { costs, vectors: Points { values: vectors, width } }
    }

    /// Keeps what lies below the eigenvalue `edge` small, and raises the rest steeply.
    fn filter(&self, vectors: Vec<f32>, width: usize, edge: f32) -> Vec<f32> {
        let (gain, shift) = (2.0 / (1.0 + edge), (1.0 - edge) / (1.0 + edge));
        let first = self.step(&vectors, width, [gain, shift], vec![0.0; vectors.len()]);
        let next = |(before, now): (_, Vec<_>), _| {
            let next = self.step(&now, width, [2.0 * gain, 2.0 * shift], before);
            (now, next)
        };
        let degree = (MAX_GAIN.acosh() / (gain + shift).max(1.0).acosh()) as usize;
        (1..degree.min(MAX_DEGREE)).fold((vectors, first), next).1
    }

    /// `gain · graph · vectors + shift · vectors - less`.
    fn step(
        &self,
        vectors: &[f32],
        width: usize,
        [gain, shift]: [f32; 2],
        mut less: Vec<f32>,
    ) -> Vec<f32> {
        let row = |point: usize| &vectors[point * width..][..width];
        for (point, (sums, edges)) in less.chunks_exact_mut(width).zip(&self.0).enumerate() {
            sums.iter_mut().zip(row(point)).for_each(|(sum, value)| *sum = shift * value - *sum);
            for &(other, weight) in edges {
                sums.iter_mut()
                    .zip(row(other))
                    .for_each(|(sum, value)| *sum += gain * weight * value);
            }
        }
        less
    }
}
