//! Bends a class's partition to its examples, so that each of their kinds has one part to itself.

use gsmax_analysis::matrix::squared_length;
use gsmax_analysis::{first_largest, part_count};

use crate::lesson::Lesson;
use crate::points::Points;

/// A kind takes a further part if that has this share of its examples, and two of them at least.
const SHARE: f32 = 0.2;

/// The parts of a class's `points`, which end with those of its `lesson`. The kinds have the first parts, in
/// their order. If a number of parts is `wanted`, the others are merged down to it. It also says which
/// examples are sound: their kind's part is the nearest or the next, or most of their fellows do not agree on one.
pub fn taught(
    points: &Points,
    parts: &[usize],
    lesson: &Lesson,
    wanted: Option<usize>,
) -> (Vec<usize>, Vec<bool>) {
    let (count, first) = (part_count(parts), points.len() - lesson.items.len());
    let mut distances = Vec::new();
    lesson
        .points
        .for_each_distances(&points.means(parts, count).0, |_, row| distances.push(row.to_vec()));

    // For each part, the kinds that claim it, each with its examples that are at home there.
    let (mut claims, mut is_sound) = (vec![Vec::new(); count], vec![true; lesson.items.len()]);
    for (kind, (_, own)) in lesson.kinds.iter().enumerate() {
        let votes = |part| own.iter().filter(|&&at| parts[first + at as usize] == part).count();
        let nearness =
            |part: usize| -own.iter().map(|&at| distances[at as usize][part]).sum::<f32>();
        let home = first_largest((0..count).map(|part| (votes(part), nearness(part))));
        let is_held = |part| {
            part == home || (votes(part) >= 2 && votes(part) as f32 >= SHARE * own.len() as f32)
        };
        (0..count).filter(|&part| is_held(part)).for_each(|part| claims[part].push(kind));
        for &at in own.iter().filter(|_| 2 * votes(home) > own.len()) {
            let row = &distances[at as usize];
            let nearer = row.iter().filter(|&&it| it < row[home]).count();
            is_sound[at as usize] = is_held(parts[first + at as usize]) || nearer <= 1;
        }
    }
    let seed = |(_, own): &(usize, Vec<u32>)| {
        lesson.points.select(own.iter().map(|&at| at as usize).filter(|&at| is_sound[at])).mean()
    };
    let (seeds, kinds) = (Points::stacked(lesson.kinds.iter().map(seed)), lesson.kinds.len());
    let mut new = Vec::with_capacity(points.len());
    points.for_each_distances(&seeds, |point, distances| {
        let rivals = &claims[parts[point]];
        let nearest = rivals.iter().min_by(|&&a, &&b| distances[a].total_cmp(&distances[b]));
        new.push(nearest.copied().unwrap_or(kinds + parts[point]));
    });
    for (kind, (_, own)) in lesson.kinds.iter().enumerate() {
        own.iter()
            .filter(|&&at| is_sound[at as usize])
            .for_each(|&at| new[first + at as usize] = kind);
    }
    close_gaps(&mut new);
    while wanted.is_some_and(|it| part_count(&new) > it.max(kinds)) {
        merge_nearest(points, &mut new, kinds);
    }
    (new, is_sound)
}

/// Numbers the parts from 0 again, in their order.
fn close_gaps(parts: &mut [usize]) {
    let mut used = parts.to_vec();
    used.sort_unstable();
    used.dedup();
    parts.iter_mut().for_each(|part| *part = used.partition_point(|it| it < part));
}

/// Makes the merge that adds the least variance, but none of two of the first `kinds`.
fn merge_nearest(points: &Points, parts: &mut [usize], kinds: usize) {
    let (means, sizes) = points.means(parts, part_count(parts));
    let cost = |&(a, b): &(usize, usize)| {
        let gap: Vec<_> = means.row(a).iter().zip(means.row(b)).map(|(a, b)| a - b).collect();
        squared_length(&gap) * (sizes[a] * sizes[b]) as f32 / (sizes[a] + sizes[b]) as f32
    };
    let pairs: Vec<_> = (kinds..sizes.len()).flat_map(|b| (0..b).map(move |a| (a, b))).collect();
    let (kept, gone) = pairs[first_largest(pairs.iter().map(|it| -cost(it)))];
    parts.iter_mut().filter(|it| **it == gone).for_each(|part| *part = kept);
    close_gaps(parts);
}
