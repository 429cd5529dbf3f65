//! Ward's tree: from single points to one part, by the merges that add the least variance (Ward, 1963).

/// The merges of some points, in order.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree {
    /// A part goes by the number of one of its points. The second part joins the first.
    pub merges: Vec<[usize; 2]>,
}

impl Tree {
    /// From the squared distance of each of one point or more from each.
    pub fn new(distances: &[Vec<f32>]) -> Self {
        let later = distances.iter().enumerate().flat_map(|(at, row)| &row[at + 1..]);
        let mut pairs: Vec<_> = later.map(|square| square.max(0.0).sqrt()).collect();
        let tree = kodama::linkage(&mut pairs, distances.len(), kodama::Method::Ward);
        let (mut names, mut merges) = (Vec::from_iter(0..distances.len()), Vec::new());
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
