//! The search for sub-classes, on Gaussian clusters.

use std::sync::atomic::AtomicBool;

use gsmax_analysis::{Rows, Search, Subclasses};

use crate::{assert_refused, assert_same_for_any_threads, noise};

#[derive(Default, Clone)]
struct Data {
    width: usize,
    values: Vec<f32>,
    labels: Vec<u32>,
    fine: Vec<u32>,
}

impl Data {
    /// A cluster of unit variance for each size in each class, far from the others.
    fn new(width: usize, classes: &[Vec<usize>]) -> Self {
        let mut data = Self { width, ..Self::default() };
        let clusters = (0..)
            .zip(classes)
            .flat_map(|(class, sizes)| sizes.iter().map(move |&size| (class, size)));
        for (fine, (class, size)) in (0..).zip(clusters) {
            let centre: Vec<_> =
                noise(1000 + u64::from(fine), width).iter().map(|x| 4.0 * x).collect();
            data.add(&centre, size, class, fine);
        }
        data
    }

    fn add(&mut self, centre: &[f32], size: usize, class: u32, fine: u32) {
        let offsets = noise(fine.into(), size * self.width);
        self.values.extend(offsets.iter().zip(centre.iter().cycle()).map(|(x, centre)| x + centre));
        self.labels.extend(vec![class; size]);
        self.fine.extend(vec![fine; size]);
    }

    fn rows(&self) -> Rows<'_> {
        Rows::new(&self.values, self.width).unwrap()
    }

    fn search(&self, search: Search) -> Subclasses {
        search.run(self.rows(), &self.labels).unwrap()
    }

    fn masked_match(&self, found: &Subclasses) -> f64 {
        found.choices().scores(&self.fine).unwrap().masked_match
    }
}

fn counts(found: &Subclasses) -> Vec<usize> {
    found.layer.groups().ranges().map(|range| range.len()).collect()
}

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
fn a_forced_split_of_a_gaussian_is_unstable_and_unsupported() {
    let found = Data::new(16, &[vec![300]]).search(Search::default().count(4));
    assert_eq!((counts(&found), &found.supported), (vec![4], &vec![1]));
    assert!(found.stability.iter().all(|&stability| stability < 0.6), "{:?}", found.stability);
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
fn units_offsets_and_constant_columns_change_no_sub_class() {
    let data = Data::new(12, &[vec![60, 30], vec![50]]);
    let expected = data.search(Search::default()).choices();
    for (scale, offset) in [(1e30, 0.0), (1e-30, 0.0), (1.0, 1e4)] {
        let row = |row: &[f32]| {
            row.iter().map(|x| scale * x + offset).chain([7.0, 0.0]).collect::<Vec<_>>()
        };
        let values = data.values.chunks(12).flat_map(row).collect();
        let changed = Data { values, width: 14, ..data.clone() };
        assert_eq!(changed.search(Search::default()).choices(), expected, "{scale} {offset}");
    }
}

#[test]
fn copies_make_no_sub_class() {
    let mut data = Data::new(8, &[vec![100]]);
    (data.values, data.labels) = (data.values.repeat(20), data.labels.repeat(20));
    assert_eq!(counts(&data.search(Search::default())), [1]);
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
fn an_item_without_a_label_is_placed_in_its_predicted_class() {
    let data = Data::new(12, &[vec![60, 30], vec![50, 40]]);
    let found = data.search(Search::default());
    assert_eq!(found.layer.place(data.rows(), &[None; 180]).unwrap(), found.placements);
    let far = found.layer.place(Rows::new(&[f32::MAX; 12], 12).unwrap(), &[None]).unwrap();
    assert!(far[0].ground > 0.5);
}

#[test]
fn the_threads_change_nothing() {
    let data = Data::new(20, &[vec![300, 30], vec![40, 40, 40]]);
    assert_same_for_any_threads(|| data.search(Search::default()));
}

#[test]
fn what_cannot_be_searched_is_refused_with_its_numbers() {
    let data = Data::new(2, &[vec![3]]);
    let run = |search: Search, labels: &[u32]| search.run(data.rows(), labels);
    assert_refused(run(Search::default(), &[0, 0]), "3 rows of features but 2 labels");
    assert_refused(run(Search::default(), &[0, 2, 2]), "no item has class 1");
    assert_refused(run(Search::default().count(0), &[0; 3]), "0 sub-classes");
    assert_refused(run(Search::default().counts(&[1, 2]), &[0; 3]), "2 counts for 1 classes");
    let cancelled = Search::default().run_observed(data.rows(), &[0; 3], &AtomicBool::new(true));
    assert_eq!(cancelled, Err(gsmax_core::Error::Cancelled));
    let layer = data.search(Search::default()).layer;
    assert_refused(layer.place(Rows::new(&[0.0; 3], 3).unwrap(), &[None]), "3 features");
}
