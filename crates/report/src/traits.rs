//! The user's columns in which some items differ most from the rest of their class, in words.
//!
//! These sentences are all that the page has of those columns, unless it is asked to show them.

use gsmax_edits::PIECES;
use serde::Serialize;

use crate::Report;
use crate::contents::Column;

/// No figure is about fewer items, so that none gives away one item's value.
pub(crate) const FEWEST_ITEMS: usize = 5;
const SHOWN: usize = 3;
/// Many values are compared, so a gap between two shares must be both wide and far beyond chance.
const LEAST_GAP: f64 = 0.2;
const DEVIATIONS: f64 = 4.0;

#[derive(Serialize)]
pub(crate) struct Traits {
    /// For each of the [`PIECES`] of each neuron.
    neurons: Vec<Vec<Vec<String>>>,
    slices: Vec<Vec<String>>,
}

impl Report {
    pub(crate) fn traits(&self) -> Traits {
        let (listed, layout) = (&self.0.listed, self.layout());
        let class_of = |place: usize| layout.classes()[listed.neurons[place] as usize];
        let mut of_neurons = vec![Vec::new(); layout.numbers().len()];
        let mut of_classes = vec![Vec::new(); self.0.classes.len()];
        for (place, &neuron) in listed.neurons.iter().enumerate() {
            of_neurons[neuron as usize].push(place);
            of_classes[class_of(place)].push(place);
        }
        let tallies =
            |places: &[usize]| Vec::from_iter(listed.columns.iter().map(|it| tally(it, places)));
        let usual: Vec<_> = of_classes.iter().map(|places| tallies(places)).collect();
        let describe = |places: &[usize]| match places.first() {
            Some(&first) => sentences(&listed.columns, &tallies(places), &usual[class_of(first)]),
            None => Vec::new(),
        };
        let pieces = |places: &Vec<usize>| {
            let all = PIECES.map(|(_, quarters)| {
                let is_inside = |&place: &usize| quarters.contains(&(listed.parts[place] as usize));
                Vec::from_iter(places.iter().copied().filter(is_inside))
            });
            // The figures of two pieces would give those of a small piece between them.
            let is_safe = |depth: usize| {
                let own = all.iter().zip(PIECES).filter(|it| it.1.0.len() == depth);
                own.clone().all(|it| !(1..FEWEST_ITEMS).contains(&it.0.len()))
            };
            let each = all.iter().zip(PIECES);
            each.map(
                |(own, (name, _))| if is_safe(name.len()) { describe(own) } else { Vec::new() },
            )
            .collect()
        };
        let slices = self.0.failures.iter().flat_map(|it| &it.members);
        Traits {
            neurons: of_neurons.iter().map(pieces).collect(),
            slices: slices.map(|places| describe(places)).collect(),
        }
    }
}

/// How many of some items have none of a column's values, and then how many have each.
fn tally(column: &Column, places: &[usize]) -> Vec<usize> {
    let mut counts = vec![0; column.values.len() + 1];
    for &place in places {
        counts[usize::from(column.codes[place]).min(column.values.len())] += 1;
    }
    counts
}

fn sentences(columns: &[Column], own: &[Vec<usize>], class: &[Vec<usize>]) -> Vec<String> {
    let tallies = columns.iter().zip(own).zip(class);
    let mut found: Vec<_> =
        tallies.filter_map(|((it, own), all)| widest_gap(it, own, all)).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(SHOWN).map(|it| it.1).collect()
}

fn widest_gap(column: &Column, own: &[usize], class: &[usize]) -> Option<(f64, String)> {
    let [inside, all] = [own, class].map(|counts| counts.iter().sum::<usize>() as f64);
    let outside = Some(all - inside).filter(|&it| it >= FEWEST_ITEMS as f64)?;
    let gap = |(value, (&here, &overall)): (&String, (&usize, &usize))| {
        let (share, rest) = (here as f64 / inside, (overall as f64 - here as f64) / outside);
        let usual = overall as f64 / all;
        let deviation = (usual * (1.0 - usual) * (inside.recip() + outside.recip())).sqrt();
        let is_clear = here >= FEWEST_ITEMS && share - rest > LEAST_GAP.max(DEVIATIONS * deviation);
        let [shown, against] = [share, rest].map(|it| (100.0 * it).round());
        is_clear.then(|| {
            (share - rest, format!("{} {value}: {shown}%, against {against}%", column.name))
        })
    };
    let counts = own.iter().zip(class).skip(1);
    column.values.iter().zip(counts).filter_map(gap).max_by(|a, b| a.0.total_cmp(&b.0))
}
