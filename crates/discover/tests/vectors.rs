//! From vectors in memory to a run, and from that to new items' places.

use std::collections::BTreeSet;
use std::path::Path;

use gsmax_core::rng::Rng;
use gsmax_data::Items;
use gsmax_discover::{Discover, Error, Predict, Result};

const WIDTH: usize = 8;
const KINDS: usize = 4;

/// Four kinds in turn, which lie far apart. Two are fish and two are trees.
fn items(count: usize, seed: u64, is_labelled: bool) -> Result<Items> {
    let value = |at: usize| {
        Rng::new(seed).uniform(at as u32) as f32
            + if at / WIDTH % KINDS == at % WIDTH { 9.0 } else { 0.0 }
    };
    let items = Items::from_vectors((0..count * WIDTH).map(value).collect(), WIDTH)?;
    let labels = (0..count).map(|item| ["fish", "tree"][item % 2]);
    Ok(if is_labelled { items.with_labels(labels)? } else { items })
}

fn run_in(folder: &Path) -> Result<()> {
    Discover::default().search(&gsmax_cpu::device(), items(160, 0, true)?, &())?.save(folder, &())
}

#[test]
fn new_items_of_one_kind_share_a_sub_class_with_or_without_labels() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    run_in(folder.path())?;
    let place = |is_labelled| -> Result<Vec<u32>> {
        let placed = Predict::new(folder.path()).place(
            &gsmax_cpu::device(),
            items(40, 1, is_labelled)?,
            &(),
        )?;
        Ok(placed.placements.iter().map(|it| it.subclass).collect())
    };
    let subclasses = place(true)?;
    assert_eq!(BTreeSet::from_iter(&subclasses).len(), KINDS);
    assert!(subclasses.chunks(KINDS).all(|turn| turn == &subclasses[..KINDS]));
    assert_eq!(place(false)?, subclasses);
    Ok(())
}

#[test]
fn items_of_another_kind_are_refused() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    run_in(folder.path())?;
    let refusal = |items| Predict::new(folder.path()).place(&gsmax_cpu::device(), items, &()).err();
    let narrow = refusal(Items::from_vectors(vec![1.0; 6], 3)?).unwrap().to_string();
    assert!(narrow.contains('8') && narrow.contains('3'), "{narrow}");
    assert!(refusal(Items::from_texts(["a trout"])).unwrap().to_string().contains("texts"));
    Ok(())
}

#[test]
fn a_run_is_not_replaced_unasked() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    run_in(folder.path())?;
    assert!(matches!(run_in(folder.path()), Err(Error::Run(_))));
    Ok(())
}
