//! The layer that a search gives, and what a search refuses.

use std::sync::atomic::AtomicBool;

use gsmax_analysis::Rows;
use gsmax_cpu::device;
use gsmax_search::Search;

use crate::data::{Data, noise};

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: gsmax_core::Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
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
    let data = Data::new(20, &[vec![1500, 300, 12], vec![40, 40, 40]]);
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| data.search(Search::default()))
    };
    let alone = run(1);
    assert!(alone == run(2) && alone == run(5));
}

#[test]
fn what_cannot_be_searched_is_refused_with_its_numbers() {
    let data = Data::new(2, &[vec![3]]);
    let run = |search: Search, labels: &[u32]| search.run(&device(), data.rows(), labels);
    assert_refused(run(Search::default(), &[0, 0]), "3 rows of features but 2 labels");
    assert_refused(run(Search::default(), &[0, 2, 2]), "no item has class 1");
    assert_refused(run(Search::default().count(0), &[0; 3]), "0 sub-classes");
    assert_refused(run(Search::default().counts(&[1, 2]), &[0; 3]), "2 counts for 1 classes");
    assert_refused(run(Search::default().granularity(0.0), &[0; 3]), "granularity is 0");
    let cancelled =
        Search::default().run_observed(&device(), data.rows(), &[0; 3], &AtomicBool::new(true));
    assert_eq!(cancelled, Err(gsmax_core::Error::Cancelled));
    let layer = data.search(Search::default()).layer;
    assert_refused(layer.place(Rows::new(&[0.0; 3], 3).unwrap(), &[None]), "3 features");
}

#[test]
fn the_saliency_agrees_with_finite_differences_and_finds_the_planted_feature() {
    let mut values = noise(4, 200 * 6);
    values.chunks_mut(6).enumerate().for_each(|(at, row)| row[2] += 12.0 * (at % 2) as f32);
    let layer = Search::default()
        .run(&device(), Rows::new(&values, 6).unwrap(), &[0, 1].repeat(100))
        .unwrap()
        .layer;
    let item = [0.3, -0.2, 5.0, 0.1, 0.4, -0.5];
    let logit = |feature: usize, step: f32| {
        let mut moved = item;
        moved[feature] += step;
        layer.place(Rows::new(&moved, 6).unwrap(), &[Some(1)]).unwrap()[0].logit
    };
    let gradient = layer.saliency(&item, 1).unwrap();
    for (feature, found) in gradient.iter().enumerate() {
        let expected = (logit(feature, 0.05) - logit(feature, -0.05)) / 0.1;
        assert!((found - expected).abs() <= 2e-3 * gradient[2], "{found} {expected}");
        assert!(feature == 2 || found.abs() < 0.3 * gradient[2]);
    }
}
