//! A tree of merges, from single points to one part.

use kodama::Method;

/// The merges of some points, in order.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree {
    /// A part goes by the number of one of its points. The second part joins the first.
    pub merges: Vec<[usize; 2]>,
}

impl Tree {
    /// By the merges that add the least variance (Ward, 1963), from the squared distance of each of one
    /// point or more from each.
    pub fn ward(distances: &[Vec<f32>]) -> Self {
        Self::linked(distances.len(), Method::Ward, |a, b| distances[a][b].max(0.0).sqrt().into())
    }

    /// By the merges of the least mean `gap` between the two parts' points.
    pub fn average(len: usize, gap: impl Fn(usize, usize) -> f64) -> Self {
        Self::linked(len, Method::Average, gap)
    }

    fn linked(len: usize, method: Method, gap: impl Fn(usize, usize) -> f64) -> Self {
        let mut gaps = Vec::with_capacity(len * len / 2);
        (0..len).for_each(|a| gaps.extend((a + 1..len).map(|b| gap(a, b))));
        let tree = kodama::linkage(&mut gaps, len, method);
        let (mut names, mut merges) = (Vec::from_iter(0..len), Vec::new());
        for step in tree.steps() {
            merges.push([names[step.cluster1], names[step.cluster2]]);
            names.push(names[step.cluster1]);
        }
        Self { merges }
    }

    /// Each point's part among `count`, or among as many as there are points.
    pub fn cut(&self, count: usize) -> Vec<usize> {
        let len = self.merges.len() + 1;
        let (done, undone) = self.merges.split_at(len - count.clamp(1, len));
        let mut parts = vec![0; len];
        undone.iter().zip(1..).for_each(|(&[_, gone], part)| parts[gone] = part);
        done.iter().rev().for_each(|&[kept, gone]| parts[gone] = parts[kept]);
        parts
    }
}
