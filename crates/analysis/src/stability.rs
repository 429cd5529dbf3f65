//! How nearly other attempts find the parts of a partition again.

/// For each part, the mean Jaccard index with the part most like it in each of some other partitions.
pub fn stability(parts: &[usize], drafts: &[Vec<usize>]) -> Vec<f32> {
    let count = part_count(parts);
    let overlaps: Vec<_> = drafts.iter().map(|draft| best_overlaps(parts, count, draft)).collect();
    let mean = |part: usize| overlaps.iter().map(|it| it[part]).sum::<f32>() / drafts.len() as f32;
    (0..count).map(mean).collect()
}

fn best_overlaps(ours: &[usize], count: usize, theirs: &[usize]) -> Vec<f32> {
    let their_count = part_count(theirs);
    let (mut both, mut their_sizes) = (vec![vec![0; their_count]; count], vec![0; their_count]);
    for (&our, &their) in ours.iter().zip(theirs) {
        both[our][their] += 1;
        their_sizes[their] += 1;
    }
    let best = |both: Vec<usize>| {
        let size: usize = both.iter().sum();
        let jaccard =
            |(&both, theirs): (&usize, &usize)| both as f32 / (size + theirs - both).max(1) as f32;
        both.iter().zip(&their_sizes).map(jaccard).fold(0.0, f32::max)
    };
    both.into_iter().map(best).collect()
}

/// How many parts a partition has, which numbers them from 0.
pub fn part_count(parts: &[usize]) -> usize {
    parts.iter().max().map_or(0, |last| last + 1)
}
