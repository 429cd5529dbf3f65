use std::collections::BTreeMap;

use gsmax_data::{Images, Labelled, Labels};
use gsmax_datasets::Dataset;

#[test]
fn the_sample_is_balanced_and_grouped() {
    let data = Dataset::sample();
    for (split, each) in [(data.train, 400), (data.test, 100)] {
        let (coarse, fine) = (split.coarse.labels(), split.fine.as_ref().unwrap());
        let mut counts = BTreeMap::new();
        for (&class, &subclass) in coarse.ids().iter().zip(fine.ids()) {
            let names = [&*coarse.names()[class as usize], &*fine.names()[subclass as usize]];
            *counts.entry(names).or_insert(0) += 1;
        }
        let tops = ["T-shirt", "pullover", "coat", "shirt"].map(|name| ["tops", name]);
        let footwear = ["sandal", "sneaker", "ankle boot"].map(|name| ["footwear", name]);
        let rest = ["trouser", "dress", "bag"].map(|name| ["rest", name]);
        let expected = tops.into_iter().chain(footwear).chain(rest).map(|names| (names, each));
        assert_eq!(counts, expected.collect());
    }
}

#[test]
fn a_limit_keeps_the_first_items_and_the_last_are_held_out() {
    let whole = Dataset::sample().train;
    let mut train = whole.clone();
    train.truncate(usize::MAX);
    assert_eq!(train, whole);
    train.truncate(10);
    assert!(train.hold_out(0).is_err() && train.hold_out(10).is_err());
    let held = train.hold_out(3).unwrap();
    for (part, items) in [(train, 0..7), (held, 7..10)] {
        let pixels = &whole.coarse.images().pixels()[items.start * 784..items.end * 784];
        assert_eq!(part.coarse.images().pixels(), pixels);
        assert_eq!(part.coarse.labels().ids(), &whole.coarse.labels().ids()[items.clone()]);
        assert_eq!(part.fine.unwrap().ids(), &whole.fine.as_ref().unwrap().ids()[items]);
    }
}

#[test]
fn statistics_are_per_channel() {
    let statistics = |pixels: &[u8]| {
        let channels = Images::new([1, 1, 3], pixels.to_vec()).unwrap().statistics();
        channels.iter().map(|channel| (channel.mean, channel.deviation)).collect::<Vec<_>>()
    };
    assert_eq!(statistics(&[0, 1, 255, 255, 3, 255]), [(127.5, 127.5), (2.0, 1.0), (255.0, 0.0)]);
    assert_eq!(statistics(&[]), [(0.0, 0.0); 3]);
}

#[test]
fn parts_that_do_not_fit_are_refused() {
    for shape in [[2, 2, 1], [0, 1, 1], [usize::MAX, 2, 1]] {
        assert!(Images::new(shape, vec![0; 6]).is_err());
    }
    assert!(Labels::new(vec![1], vec!["only".into()]).is_err());
    let labels = Labels::new(vec![0], vec!["only".into()]).unwrap();
    assert!(Labelled::new(Images::new([1, 1, 1], vec![0; 2]).unwrap(), labels).is_err());
}
