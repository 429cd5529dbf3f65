//! Counts that a user steers, and how sure the search is of its own.

use gsmax_search::{Search, Warning};

use crate::data::{Data, counts, noise};

#[test]
fn a_forced_split_of_a_gaussian_is_unstable_and_unsupported() {
    let found = Data::new(16, &[vec![300]]).search(Search::default().count(4));
    assert_eq!((counts(&found), found.warning(0)), (vec![4], Some(Warning::Arbitrary)));
    assert!(found.stability.iter().all(|&stability| stability < 0.6), "{:?}", found.stability);
}

/// Three clusters, each of three nearer ones.
fn nested() -> Data {
    let mut data = Data { width: 16, ..Data::default() };
    for fine in 0..9 {
        let (coarse, own) = (noise(50 + u64::from(fine / 3), 16), noise(60 + u64::from(fine), 16));
        data.add(
            &Vec::from_iter(coarse.iter().zip(own).map(|(a, b)| 4.0 * a + 1.5 * b)),
            60,
            0,
            fine,
        );
    }
    data
}

#[test]
fn the_granularity_goes_from_one_level_of_a_hierarchy_to_the_next() {
    let data = nested();
    let count = |granularity| counts(&data.search(Search::default().granularity(granularity)))[0];
    let found = [0.01, 0.33, 1.0, 1.5].map(count);
    assert!(
        found.is_sorted() && found[0] == 1 && found.contains(&3) && found.contains(&9),
        "{found:?}"
    );
}

#[test]
fn no_granularity_splits_noise() {
    let data = Data::new(16, &[vec![400]]);
    assert_eq!(counts(&data.search(Search::default().granularity(4.0))), [1]);
}

#[test]
fn some_counts_are_given_and_the_others_found() {
    let data = Data::new(16, &[vec![50; 3], vec![50; 4], vec![50; 2]]);
    let found = data.search(Search::default().counts(&[None, Some(2), Some(1)]));
    assert_eq!(counts(&found), [3, 2, 1]);
    assert_eq!(Vec::from_iter(found.support.iter().map(|it| it.count)), [3, 4, 2]);
    assert_eq!(found.warning(2), Some(Warning::MayHaveParts));
}

#[test]
fn a_whole_class_is_less_sure_the_nearer_it_comes_to_having_parts() {
    let sureness = |gap: f32| {
        let mut data = Data { width: 8, ..Data::default() };
        data.add(&[0.0; 8], 200, 0, 0);
        data.add(&[gap; 8], 200, 0, 1);
        data.search(Search::default().count(1)).stability[0]
    };
    let found = [0.0, 1.5, 4.0].map(sureness);
    assert!(
        found[0] > 0.8 && found[0] > found[1] && found[1] >= found[2] && found[2] < 0.1,
        "{found:?}"
    );
}

#[test]
fn a_limit_that_is_reached_is_reported() {
    let found = Data::new(32, &[vec![7; 290]]).search(Search::default());
    assert_eq!(found.warning(0), Some(Warning::AtLimit), "{:?}", found.support);
}
