//! Where a user's classifier fails.

use std::cmp::Reverse;

use gsmax_analysis::{Rows, Scan, members};
use gsmax_core::rng::Rng;
use gsmax_data::{Items, Labels, Numbering};
use gsmax_observe::Observer;
use gsmax_report::{Slice, Slices};
use gsmax_search::Subclasses;

use crate::{Error, Result};

/// Keeps these draws apart from any others that are made from the same seed.
const STREAM: u64 = u64::from_le_bytes(*b"failures");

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
    let (mut all, mut scans) = (Slices::default(), Vec::new());
    for (class, mut items) in members(labels.ids()) {
        items.retain(|&item| guesses[item as usize].is_some());
        if observer.is_cancelled() {
            return Err(Error::Cancelled);
        } else if items.is_empty() {
            continue;
        }
        let (points, flags) =
            (found.layer.points(features, &items), Vec::from_iter(items.iter().map(is_wrong)));
        let groups: Vec<_> =
            items.iter().map(|&item| found.placements[item as usize].subclass).collect();
        let rng = Rng::new(seed).fork(STREAM).fork(class as u64);
        let scan = Scan::new(Rows::new(&points, points.len() / items.len())?, &flags, &groups, rng);
        let errors = flags.iter().filter(|&&it| it).count();
        (all.items, all.errors) = (all.items + items.len(), all.errors + errors);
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
                members: own,
            });
        }
    }
    all.slices.sort_by(|a, b| b.low.total_cmp(&a.low));
    Ok(all)
}
