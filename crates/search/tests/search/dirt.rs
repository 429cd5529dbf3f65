//! Features as they really come: with copies, wild cells and columns that are no measurements.

use gsmax_search::Search;

use crate::data::{Data, counts, noise};

fn six() -> Data {
    Data::new(32, &[vec![50; 3], vec![50; 3]])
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
fn bursts_count_as_one_item() {
    let clean = six().search(Search::default());
    for jitter in [1e-6, 1e-3, 0.05] {
        let mut data = six();
        (data.labels, data.fine) = (data.labels.repeat(10), data.fine.repeat(10));
        let repeated = data.values.iter().cycle().zip(noise(9, 10 * data.values.len()));
        data.values = repeated.map(|(value, noise)| value + jitter * noise).collect();
        let found = data.search(Search::default());
        assert_eq!((counts(&found), data.masked_match(&found)), (vec![3, 3], 1.0));
        // The rim of a loose burst may lie too near another item to count as a copy.
        assert!((2690..=2700).contains(&found.flaws.copies), "{jitter} {}", found.flaws.copies);
        assert!(found.stability.iter().sum::<f32>() <= clean.stability.iter().sum());
    }
}

#[test]
fn repeats_make_no_forced_split_look_stable() {
    let mut data = Data::new(32, &[vec![150]]);
    let repeated = data.values.iter().cycle().zip(noise(9, 10 * data.values.len()));
    data.values = repeated.map(|(value, noise)| value + 1e-6 * noise).collect();
    data.labels = data.labels.repeat(10);
    let found = data.search(Search::default().count(4));
    assert!(found.stability.iter().all(|&it| it < 0.6), "{:?}", found.stability);
}

#[test]
fn a_wild_cell_is_named_and_changes_no_sub_class() {
    for value in [-999.0, 1e9, f32::MAX] {
        let mut data = six();
        data.values[17 * 32 + 4] = value;
        let found = data.search(Search::default());
        assert_eq!((counts(&found), data.masked_match(&found)), (vec![3, 3], 1.0), "{value}");
        assert_eq!(found.flaws.wild_cells, [(17, 4)]);
    }
}

#[test]
fn a_column_of_row_numbers_is_named_and_left_out() {
    let numbers: [fn(usize) -> usize; 3] = [|row| row, |row| 5000 + row, |row| row * 7 % 300];
    for number in numbers {
        let mut data = six();
        data.values.chunks_mut(32).enumerate().for_each(|(row, it)| it[2] = number(row) as f32);
        let found = data.search(Search::default());
        assert_eq!((counts(&found), data.masked_match(&found)), (vec![3, 3], 1.0));
        assert_eq!(found.flaws.row_numbers, [2]);
    }
}

#[test]
fn clean_features_have_no_flaws() {
    assert_eq!(six().search(Search::default()).flaws, Default::default());
}
