//! The six analyses of what a network knows, on the lecture's examples and against known values.

use approx::assert_abs_diff_eq;
use gsmax_analysis::*;

use crate::{assert_refused, assert_same_for_any_threads, cycle, noise};

const CORNERS: [[f32; 2]; 4] = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];

fn rows(values: &[f32], width: usize) -> Rows<'_> {
    Rows::new(values, width).unwrap()
}

fn unit(weights: &[f32], threshold: f32) -> ThresholdUnit {
    ThresholdUnit { weights: weights.to_vec(), threshold }
}

#[test]
fn and_and_or_are_separable_and_xor_is_not() {
    assert_eq!(CORNERS.map(|it| unit(&[0.5, 0.5], 1.0).respond(&it)), [-1.0, -1.0, -1.0, 1.0]);
    assert_eq!(CORNERS.map(|it| unit(&[0.5, 0.5], 0.0).respond(&it)), [-1.0, 1.0, 1.0, 1.0]);
    let corners = rows(CORNERS.as_flattened(), 2);
    let accuracy =
        |labels| LinearProbe::fit(corners, labels).unwrap().accuracy(corners, labels).unwrap();
    assert_eq!([accuracy(&[0, 0, 0, 1]), accuracy(&[0, 1, 1, 1])], [1.0, 1.0]);
    assert!(accuracy(&[0, 1, 1, 0]) <= 0.75);
}

#[test]
fn three_borders_carve_out_a_region() {
    let borders = [unit(&[-1.0, 1.0], 0.0), unit(&[1.0, 1.0], 5.0), unit(&[4.0, 1.0], 30.0)];
    let (region, any) = (unit(&[-1.0, 1.0, -1.0], 3.0), unit(&[1.0], 0.0));
    let holds = |point: [f32; 2]| {
        any.respond(&[region.respond(&borders.each_ref().map(|it| it.respond(&point)))])
    };
    assert_eq!(
        [[4.0, 2.0], [2.0, 4.0], [8.0, 2.0], [1.0, 0.0]].map(holds),
        [1.0, -1.0, -1.0, -1.0]
    );
}

#[test]
fn a_probe_is_scored_on_rows_that_it_has_not_seen() {
    let (mut values, labels) = (noise(1, 200 * 300), cycle(4, 200));
    let accuracy =
        |values: &[f32]| LinearProbe::held_out_accuracy(rows(values, 300), &labels, 0).unwrap();
    // This much noise is separable, but tells nothing of other rows.
    assert!(accuracy(&values) < 0.45);
    values.iter_mut().enumerate().for_each(|(at, x)| *x += f32::from(at % 4 == at / 300 % 4));
    assert_eq!(accuracy(&values), 1.0);
    assert_same_for_any_threads(|| LinearProbe::fit(rows(&values, 300), &labels).unwrap());
    assert_refused(LinearProbe::held_out_accuracy(rows(&[1.0], 1), &[0], 0), "1 rows");
}

#[test]
fn the_mice_and_elephants_sums() {
    let animals = [-0.27, -0.04, -0.27, -0.02, -0.27, 0.04, 0.27, -0.03, 0.26, 0.03, 0.26, 0.05];
    let change = hebbian_change(rows(&animals, 2), &[0.1, 0.1], 0.2).unwrap();
    assert_abs_diff_eq!(change[..], [0.0089, 0.0005][..], epsilon = 5e-5);
}

#[test]
fn sanger_s_rule_comes_within_a_degree_of_the_eigenvectors() {
    // Every pattern of signs makes the covariance exactly diagonal in these axes.
    let axes =
        [[2.0, 1.0, 2.0], [-2.0, 2.0, 1.0], [1.0, 2.0, -2.0]].map(|it| it.map(|x: f32| x / 3.0));
    let value = |at: usize| {
        let along = |axis: usize| {
            [3.0, 2.8, 1.0][axis] * if (at / 3) >> axis & 1 == 1 { 1.0 } else { -1.0 }
        };
        50.0 + (0..3).map(|axis| along(axis) * axes[axis][at % 3]).sum::<f32>()
    };
    let found =
        Components::by_sanger(rows(&(0..24).map(value).collect::<Vec<_>>(), 3), 2, 0).unwrap();
    for (found, axis) in found.axes.iter().zip(axes) {
        let cosine: f32 = found.iter().zip(axis).map(|(a, b)| a * b).sum();
        assert!(cosine.abs() > 1f32.to_radians().cos(), "{cosine}");
    }
    assert_abs_diff_eq!(found.shares[..], [9.0 / 17.84, 7.84 / 17.84][..], epsilon = 1e-4);
    assert_eq!(Components::by_sanger(rows(&[1.0; 6], 3), 2, 0).unwrap().shares, [0.0, 0.0]);
}

#[test]
fn similarity_survives_a_rotation_and_not_a_shuffle() {
    let inputs = noise(2, 2 * 900);
    let turned: Vec<_> =
        inputs.chunks(2).flat_map(|p| [0.6 * p[0] - 0.8 * p[1], 0.8 * p[0] + 0.6 * p[1]]).collect();
    let correlation =
        |other: &[f32]| similarity_correlation(rows(&inputs, 2), rows(other, 2)).unwrap();
    assert_abs_diff_eq!(correlation(&turned).unwrap(), 1.0, epsilon = 1e-6);
    let shuffled: Vec<_> = turned.chunks(2).rev().flatten().copied().collect();
    assert!(correlation(&shuffled).unwrap().abs() < 0.1);
    assert_eq!(correlation(&[0.0; 1800]), None);
}

#[test]
fn rows_that_take_turns_are_all_sampled() {
    let values: Vec<_> = cycle(5, 2000).into_iter().map(|it| it as f32).collect();
    assert_eq!(similarity_correlation(rows(&values, 1), rows(&values, 1)).unwrap(), Some(1.0));
}

#[test]
fn cats_part_from_dogs() {
    let pets = "110000111000101111011001001111000001110110110101";
    let bits: Vec<_> = pets.bytes().map(|bit| f32::from(bit - b'0')).collect();
    let merges = dendrogram(rows(&bits, 8), Metric::Hamming, Linkage::Average).unwrap();
    let mut members: Vec<_> = (0..6).map(|pet| vec![pet]).collect();
    for merge in &merges {
        members.push(merge.clusters.map(|it| members[it].clone()).concat());
        members.last_mut().unwrap().sort_unstable();
    }
    let mut branches = merges[4].clusters.map(|it| members[it].clone());
    branches.sort();
    assert_eq!(branches, [[0, 1, 2], [3, 4, 5]]);
}

#[test]
fn merge_heights_are_scipy_s() {
    let points: Vec<_> = (0..21).map(|at| (at * at * 7 % 23) as f32).collect();
    // From `scipy.cluster.hierarchy.linkage` on the same rows.
    for (linkage, heights) in [
        (Linkage::Single, [4.2426407, 5.6568542, 5.9160798, 5.9160798, 10.2469508, 20.7364414]),
        (Linkage::Complete, [4.2426407, 5.6568542, 10.0498756, 15.2970585, 15.5563492, 26.7581763]),
        (Linkage::Average, [4.2426407, 5.6568542, 7.9829777, 10.5074349, 12.246218, 23.2614284]),
    ] {
        let merges = dendrogram(rows(&points, 3), Metric::Euclidean, linkage).unwrap();
        let found: Vec<_> = merges.iter().map(|merge| merge.height).collect();
        assert_abs_diff_eq!(found[..], heights[..], epsilon = 1e-6);
    }
    assert_eq!(dendrogram(rows(&[1.0], 1), Metric::Euclidean, Linkage::Single).unwrap(), []);
}

#[test]
fn neighbours_on_a_plane_stay_neighbours_on_the_map() {
    let point = |at: usize| {
        let (x, y) = ((at / 30) as f32, 0.9 * (at % 30) as f32);
        [x + y, x - y, 0.0]
    };
    let map =
        TopographicMap::fit(rows(&(0..900).flat_map(point).collect::<Vec<_>>(), 3), 8, 0).unwrap();
    let touch = |a: usize, b: usize| (a / 8).abs_diff(b / 8) <= 1 && (a % 8).abs_diff(b % 8) <= 1;
    assert!((30..900).all(|at| touch(map.cells[at], map.cells[at - 30])));
    assert!((0..900).filter(|at| at % 30 > 0).all(|at| touch(map.cells[at], map.cells[at - 1])));
    assert!(map.topographic_error < 0.01 && map.exemplars.iter().all(Option::is_some));
    // No plane can hold a ball of many dimensions.
    assert!(TopographicMap::fit(rows(&noise(3, 9000), 10), 8, 0).unwrap().topographic_error > 0.05);
}

#[test]
fn ascent_finds_the_pattern_that_a_linear_neuron_looks_for() {
    let pattern: Vec<_> = (0..64).map(|at| if at % 8 < 4 { 1.0 } else { -1.0 }).collect();
    let found =
        most_exciting_inputs([8, 8, 1], 1, 0, |_| gsmax_core::Result::<_>::Ok(pattern.clone()))
            .unwrap();
    assert!(found.iter().zip(&pattern).map(|(a, b)| a * b).sum::<f32>() > 0.95 * 64.0);
}
