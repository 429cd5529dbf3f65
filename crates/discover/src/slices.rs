//! Where a user's classifier fails.

use std::cmp::Reverse;

use gsmax_analysis::{Rows, Scan, Spot, likely_mislabelled, members};
use gsmax_core::rng::Rng;
use gsmax_data::{Items, Labels, Numbering};
use gsmax_observe::Observer;
use gsmax_report::{ClassErrors, Slice, Slices};
use gsmax_search::{Region, Subclasses};

use crate::slice_order::Judged;
use crate::{Error, Result};

/// Keeps these draws apart from any others that are made from the same seed.
const STREAM: u64 = u64::from_le_bytes(*b"failures");

/// A class is called failing from this error rate on, if that is so many deviations above the others'.
/// Of a thousand classes, chance takes hardly one so far.
const FAILING_RATE: f64 = 0.25;
const DEVIATIONS: f64 = 3.5;
/// So many slices that chance may explain follow the others.
const HINTS: usize = 3;
const PRIOR: f32 = 10.0;

/// The class that the classifier took each labelled item for, if it says.
pub(crate) fn guesses(items: &Items, classes: &Numbering) -> Vec<Option<u32>> {
    let guesses = Numbering::among(items.predictions(), classes.names());
    classes.labelled().into_iter().map(|item| guesses.id(item)).collect()
}

/// Scans each class for its errors, in the space of the search. All lists are of the labelled items, and
/// `chances` has the probability that the classifier gave each one's label. Each slice gets its class and its region.
pub(crate) fn find(
    (features, found): (Rows, &Subclasses),
    labels: &Labels,
    guesses: &[Option<u32>],
    chances: &[Option<f32>],
    seed: u64,
    observer: &dyn Observer,
) -> Result<(Slices, Vec<(u32, Region)>)> {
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
    let loss = |&item: &u32| {
        let error = f32::from(is_wrong(&item));
        chances[item as usize].map_or(error, |chance| error.midpoint(1.0 - chance))
    };
    let mut ranked = Vec::new();
    for (scan, class, usual_rate, items) in &scans {
        let losses: Vec<_> = items.iter().map(loss).collect();
        for spot in scan.candidates() {
            let slice = slice_of(spot, threshold, items, labels, guesses, *usual_rate);
            // A hint is judged as if it also had some items of the whole class.
            let own: f32 = spot.items.iter().map(|&at| losses[at as usize]).sum();
            let usual = losses.iter().sum::<f32>() / losses.len() as f32;
            let hint = (own + PRIOR * usual) / (spot.items.len() as f32 + PRIOR);
            ranked.push((
                if slice.significant { 1.0 + slice.low } else { hint.into() },
                slice,
                spot,
                *class,
                items,
            ));
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.truncate(ranked.iter().filter(|it| it.1.significant).count() + HINTS);

    let mut regions = Vec::new();
    for (_, mut slice, spot, class, items) in ranked {
        let (points, losses) =
            (found.layer.points(features, items), Vec::from_iter(items.iter().map(loss)));
        let subclasses =
            &Vec::from_iter(items.iter().map(|&it| found.placements[it as usize].subclass));
        let points = Rows::new(&points, points.len() / items.len())?;
        let ordered = Judged { points, losses: &losses, subclasses }.ordered(&spot.items);
        slice.members = ordered.iter().map(|&at| items[at as usize] as usize).collect();
        regions.push((class as u32, Region::fit(points, &ordered)));
        all.slices.push(slice);
    }
    for class in 0..all.classes.len() {
        all.classes[class].fails_as_a_whole = fails_as_a_whole(&all.classes[class], &all);
    }
    all.classes.sort_by(|a, b| b.error_rate().total_cmp(&a.error_rate()));
    Ok((Slices { mislabelled: suspects.len(), suspects, ..all }, regions))
}

/// A `spot` among some `items` of one class, which has this `usual_rate` of errors. It has no members yet.
fn slice_of(
    spot: &Spot,
    threshold: f64,
    items: &[u32],
    labels: &Labels,
    guesses: &[Option<u32>],
    usual_rate: f64,
) -> Slice {
    let class = labels.ids()[items[0] as usize];
    let own = spot.items.iter().filter_map(|&at| guesses[items[at as usize] as usize]);
    let wrong = members(&Vec::from_iter(own.filter(|&it| it != class))).into_iter();
    let mut taken_for: Vec<_> =
        wrong.map(|(it, all)| (labels.names()[it].clone(), all.len())).collect();
    taken_for.sort_by_key(|it| Reverse(it.1));
    let [low, high] = spot.bounds(threshold);
    Slice {
        label: labels.names()[class as usize].clone(),
        items: spot.items.len(),
        errors: spot.flagged,
        low,
        high,
        significant: spot.passes(threshold),
        usual_rate,
        taken_for,
        name: String::new(),
        members: Vec::new(),
    }
}

/// Whether the items of a class that are in no slice fail often, and far more often than other classes'.
fn fails_as_a_whole(class: &ClassErrors, all: &Slices) -> bool {
    let (mut items, mut errors) = (class.items as f64, class.errors as f64);
    for slice in all.slices.iter().filter(|it| it.significant && it.label == class.label) {
        (items, errors) = (items - slice.items as f64, errors - slice.errors as f64);
    }
    let (others, their_errors) =
        ((all.items - class.items) as f64, (all.errors - class.errors) as f64);
    let (rate, their_rate) = (errors / items, their_errors / others);
    let usual = (errors + their_errors) / (items + others);
    let deviation = (usual * (1.0 - usual) * (items.recip() + others.recip())).sqrt();
    rate >= FAILING_RATE && rate >= 2.0 * their_rate && rate - their_rate > DEVIATIONS * deviation
}
