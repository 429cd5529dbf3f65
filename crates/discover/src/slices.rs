//! Where a user's classifier fails.

use std::cmp::Reverse;

use gsmax_analysis::{Rows, Scan, likely_mislabelled, members};
use gsmax_core::rng::Rng;
use gsmax_data::{Items, Labels, Numbering};
use gsmax_observe::Observer;
use gsmax_report::{ClassErrors, Slice, Slices};
use gsmax_search::Subclasses;

use crate::{Error, Result};

/// Keeps these draws apart from any others that are made from the same seed.
const STREAM: u64 = u64::from_le_bytes(*b"failures");

/// A class is called failing from this error rate on, if that is so many deviations above the others'.
/// Of a thousand classes, chance takes hardly one so far.
const FAILING_RATE: f64 = 0.25;
const DEVIATIONS: f64 = 3.5;

/// The class that the classifier took each labelled item for, if it says.
pub(crate) fn guesses(items: &Items, classes: &Numbering) -> Vec<Option<u32>> {
    let guesses = Numbering::among(items.predictions(), classes.names());
    classes.labelled().into_iter().map(|item| guesses.id(item)).collect()
}

/// Scans each class for its errors, in the space of the search. All lists are of the labelled items.
pub(crate) fn find(
    (features, found): (Rows, &Subclasses),
    labels: &Labels,
    guesses: &[Option<u32>],
    seed: u64,
    observer: &dyn Observer,
) -> Result<Slices> {
    let is_wrong = |&item: &u32| guesses[item as usize] != Some(labels.ids()[item as usize]);
    let rng = Rng::new(seed).fork(STREAM);
    let suspects = likely_mislabelled(features, labels.ids(), guesses, rng)?;
    let (mut all, mut scans) = (Slices::default(), Vec::new());
    for (class, mut items) in members(labels.ids()) {
        items.retain(|&item| {
            guesses[item as usize].is_some() && !suspects.contains_key(&(item as usize))
        });
        if observer.is_cancelled() {
            return Err(Error::Cancelled);
        } else if items.is_empty() {
            continue;
        }
        let (points, flags) =
            (found.layer.points(features, &items), Vec::from_iter(items.iter().map(is_wrong)));
        let groups: Vec<_> =
            items.iter().map(|&item| found.placements[item as usize].subclass).collect();
        let rng = rng.fork(class as u64);
        let scan = Scan::new(Rows::new(&points, points.len() / items.len())?, &flags, &groups, rng);
        let errors = flags.iter().filter(|&&it| it).count();
        (all.items, all.errors) = (all.items + items.len(), all.errors + errors);
        let label = labels.names()[class].clone();
        all.classes.push(ClassErrors {
            label,
            items: items.len(),
            errors,
            fails_as_a_whole: false,
        });
        scans.push((scan, class, errors as f64 / items.len() as f64, items));
    }

    let threshold = Scan::threshold(scans.iter().map(|it| &it.0));
    for (scan, class, usual_rate, items) in &scans {
        for spot in scan.spots(threshold) {
            let own: Vec<_> = spot.items.iter().map(|&at| items[at as usize] as usize).collect();
            let wrong: Vec<_> = own
                .iter()
                .filter_map(|&item| guesses[item])
                .filter(|&it| it as usize != *class)
                .collect();
            let mut taken_for: Vec<_> = members(&wrong)
                .into_iter()
                .map(|(it, all)| (labels.names()[it].clone(), all.len()))
                .collect();
            taken_for.sort_by_key(|it| Reverse(it.1));
            let ([low, high], label) = (spot.bounds(threshold), labels.names()[*class].clone());
            all.slices.push(Slice {
                label,
                items: own.len(),
                errors: spot.flagged,
                low,
                high,
                usual_rate: *usual_rate,
                taken_for,
                name: String::new(),
                members: own,
            });
        }
    }
    all.slices.sort_by(|a, b| b.low.total_cmp(&a.low));
    for class in 0..all.classes.len() {
        all.classes[class].fails_as_a_whole = fails_as_a_whole(&all.classes[class], &all);
    }
    all.classes.sort_by(|a, b| b.error_rate().total_cmp(&a.error_rate()));
    Ok(Slices { mislabelled: suspects.len(), suspects, ..all })
}

/// Whether the items of a class that are in no slice fail often, and far more often than other classes'.
fn fails_as_a_whole(class: &ClassErrors, all: &Slices) -> bool {
    let (mut items, mut errors) = (class.items as f64, class.errors as f64);
    for slice in all.slices.iter().filter(|it| it.label == class.label) {
        (items, errors) = (items - slice.items as f64, errors - slice.errors as f64);
    }
    let (others, their_errors) =
        ((all.items - class.items) as f64, (all.errors - class.errors) as f64);
    let (rate, their_rate) = (errors / items, their_errors / others);
    let usual = (errors + their_errors) / (items + others);
    let deviation = (usual * (1.0 - usual) * (items.recip() + others.recip())).sqrt();
    rate >= FAILING_RATE && rate >= 2.0 * their_rate && rate - their_rate > DEVIATIONS * deviation
}
