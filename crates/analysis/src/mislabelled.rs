//! The errors of a classifier that may well be errors of the labels.

use std::collections::BTreeMap;

use gsmax_core::Result;
use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::labels::members;
use crate::neighbours::{nearest_among, sample};
use crate::{Rows, require};

/// Of so many neighbours, so many must have the class that was guessed. docs/results.md has what that finds.
const NEAREST: usize = 10;
const MAJORITY: usize = 6;

/// The items that a classifier takes for another class, and that lie among that class's items. Each comes
/// with the nearest of those.
///
/// No neighbour may vouch for an item's label by having it and being guessed rightly. Neighbours that are
/// mislabelled alike are guessed wrongly too, so a few of those do not hide each other.
pub fn likely_mislabelled(
    features: Rows,
    labels: &[u32],
    guesses: &[Option<u32>],
    rng: Rng,
) -> Result<BTreeMap<usize, usize>> {
    let (rows, items, guessed) = (features.len(), labels.len(), guesses.len());
    require!(
        [items, guessed] == [rows; 2],
        "there are {rows} rows, {items} labels and {guessed} guesses"
    );
    let (classes, mean) = (BTreeMap::from_iter(members(labels)), features.mean());
    let mut confusions = BTreeMap::<_, Vec<_>>::new();
    for (item, (&label, &guess)) in (0..).zip(labels.iter().zip(guesses)) {
        if let Some(guess) = guess.filter(|&it| it != label) {
            confusions.entry([label, guess]).or_default().push(item);
        }
    }
    let search = |(&[label, guess], items): (&[u32; 2], &Vec<u32>)| {
        let both = [label, guess].map(|it| classes.get(&(it as usize)).map_or(&[][..], |it| it));
        if both[1].len() < MAJORITY {
            return Vec::new();
        }
        let nearest = nearest_among(features, &mean, items, &sample(&both.concat(), rng), NEAREST);
        let judge = |(&item, near): (&u32, &[u32])| {
            let near = near.iter().map(|&it| it as usize);
            let mut theirs = near.clone().filter(|&it| labels[it] == guess);
            let is_vouched_for =
                near.clone().any(|it| labels[it] == label && guesses[it] == Some(label));
            let is_among_them = theirs.clone().count() >= MAJORITY && !is_vouched_for;
            Some((item as usize, theirs.next().filter(|_| is_among_them)?))
        };
        items.iter().zip(nearest.chunks(NEAREST)).filter_map(judge).collect()
    };
    Ok(confusions.par_iter().flat_map_iter(search).collect())
}
