//! What is found, and what is left whole.

use gsmax_core::rng::Rng;
use gsmax_search::Search;

use crate::data::{Data, counts, noise};

#[test]
fn one_to_ten_uneven_sub_classes_are_counted_and_found() {
    let sizes = |count: usize| (0..count).map(|at| 150 - 135 * at / (count - 1).max(1)).collect();
    let data = Data::new(24, &(1..=10).map(sizes).collect::<Vec<_>>());
    let found = data.search(Search::default());
    assert_eq!(counts(&found), (1..=10).collect::<Vec<_>>());
    assert!(data.masked_match(&found) > 0.999);
    assert!(found.stability.iter().all(|&stability| stability > 0.8), "{:?}", found.stability);
}

#[test]
fn a_gaussian_is_not_split_however_long_it_is() {
    for (width, items) in [(2, 400), (5, 40), (32, 300), (300, 60)] {
        for stretch in [1.0, 10.0] {
            let mut data = Data::new(width, &[vec![items]]);
            data.values.iter_mut().step_by(width).for_each(|value| *value *= stretch);
            assert_eq!(counts(&data.search(Search::default())), [1], "{width} {items} {stretch}");
        }
    }
}

#[test]
fn clusters_on_one_line_and_a_rare_one_beside_the_origin_stay_apart() {
    for (width, sizes) in [(2, &[80; 5][..]), (64, &[80; 5]), (2, &[480, 20]), (64, &[480, 20])] {
        let mut data = Data { width, ..Data::default() };
        for (fine, &size) in (0..).zip(sizes) {
            data.add(&[&[14.0 * fine as f32][..], &vec![0.0; width - 1]].concat(), size, 0, fine);
        }
        let found = data.search(Search::default());
        assert!(
            counts(&found) == [sizes.len()] && data.masked_match(&found) == 1.0,
            "{width} {sizes:?}"
        );
    }
}

#[test]
fn wrong_labels_and_foreign_items_have_the_highest_ground_and_no_neuron() {
    let mut data = Data::new(24, &[vec![400, 100], vec![400, 100]]);
    let is_odd = |item: usize| item.is_multiple_of(20) || item >= 1000;
    data.labels.iter_mut().step_by(20).for_each(|label| *label = 1 - *label);
    for item in 0..4 {
        data.add(&noise(77 + item, 24).iter().map(|x| 4.0 * x).collect::<Vec<_>>(), 1, 0, 9);
    }
    let found = data.search(Search::default());
    assert_eq!(counts(&found), [2, 2]);
    let grounds = |odd| {
        let items = found.placements.iter().enumerate().filter(move |it| is_odd(it.0) == odd);
        items.map(|it| it.1.ground)
    };
    let (usual, odd) = (grounds(false).fold(0.0, f32::max), grounds(true).fold(1.0, f32::min));
    assert!(usual < odd, "{usual} {odd}");
}

#[test]
fn with_one_class_a_foreign_item_still_stands_out() {
    let mut data = Data::new(24, &[vec![200, 100]]);
    data.add(&noise(77, 24).iter().map(|x| 4.0 * x).collect::<Vec<_>>(), 1, 0, 9);
    let found = data.search(Search::default());
    let (foreign, usual) = found.placements.split_last().unwrap();
    assert!(foreign.ground > 0.9 && usual.iter().all(|it| it.ground < foreign.ground));
}

#[test]
fn tiny_and_featureless_inputs_get_as_many_neurons_as_they_can_fill() {
    for items in 1..=14 {
        for width in [1, 3, 40] {
            let mut data = Data::new(width, &[vec![items], vec![1]]);
            let found = data.search(Search::default().count(3));
            assert!(counts(&found)[0] <= items.min(3) && counts(&found)[1] == 1);
            assert!(found.placements.iter().all(|it| (0.0..=1.0).contains(&it.ground)));
            data.values.fill(5.0);
            assert_eq!(counts(&data.search(Search::default().count(3))), [1, 1]);
        }
    }
}

#[test]
fn a_cube_and_heavy_tails_stay_whole() {
    for (seed, (width, items)) in (0..).zip([(2, 600), (8, 1000), (64, 500)]) {
        let mut data = Data::new(width, &[vec![items]]);
        let cube = (0..).map(|at| Rng::new(seed).uniform(at) as f32);
        // Student's t with three degrees of freedom, with one scale for each row.
        let scales = noise(100 + seed, 3 * items);
        let scales =
            scales.chunks(3).map(|it| (3.0 / it.iter().map(|x| x * x).sum::<f32>()).sqrt());
        let scales = scales.flat_map(|scale| vec![scale; width]);
        let tails = noise(seed, items * width).into_iter().zip(scales).map(|(x, scale)| x * scale);
        for values in [cube.take(items * width).collect(), tails.collect()] {
            data.values = values;
            assert_eq!(counts(&data.search(Search::default())), [1], "{width} {items}");
        }
    }
}

#[test]
fn twenty_items_among_ten_thousand_are_found() {
    for (seed, sizes) in (0..).zip([vec![9980, 20], vec![5000, 3000, 1980, 20]]) {
        let data = Data::new(32, std::slice::from_ref(&sizes));
        let found = data.search(Search::default().seed(seed));
        assert_eq!((counts(&found), data.masked_match(&found)), (vec![sizes.len()], 1.0));
    }
}

#[test]
fn there_may_be_very_many_sub_classes() {
    for (count, size) in [(33, 12), (33, 30), (40, 20), (150, 12)] {
        let data = Data::new(32, &[vec![size; count]]);
        let found = data.search(Search::default());
        assert_eq!((counts(&found), data.masked_match(&found)), (vec![count], 1.0));
        assert_eq!(found.warning(0), None);
    }
}
