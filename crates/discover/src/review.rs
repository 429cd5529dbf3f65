//! Takes the edits of an earlier run as examples for a new one.

use std::collections::HashMap;
use std::path::Path;

use gsmax_data::{Items, Numbering};
use gsmax_observe::{Event, Observer};
use rayon::prelude::*;

use crate::earlier::Earlier;
use crate::{Error, Result, input};

/// So many items stand for each piece of a sub-class that the user has named, merged or split.
const EACH: usize = 5;
/// Starts what stands for the name of a sub-class that has none. No file of examples can have it.
const UNNAMED: char = '\0';

pub(crate) fn is_named(name: &str) -> bool {
    !name.starts_with(UNNAMED)
}

/// What a message calls a kind of examples.
pub(crate) fn shown(name: &str) -> &str {
    name.trim_start_matches(UNNAMED)
}

/// Every item that was moved is an example, and so are some typical ones of each sub-class that an edit touched.
pub(crate) fn take_examples(run: &Path, items: &mut Items, observer: &dyn Observer) -> Result<()> {
    let earlier = Earlier::open(run, None)?;
    let (Earlier { names: edits, placed, .. }, classes) =
        (&earlier, Numbering::new(items.labels()));
    let marks: Vec<_> =
        (0..items.len()).into_par_iter().map(|item| input::mark(items, item)).collect();
    let places = earlier.places(items, &marks).into_iter().enumerate();
    // By the sub-class as edited, and then by the neuron; the moved items have none.
    let mut members = HashMap::<_, HashMap<_, Vec<_>>>::new();
    for (item, place) in places
        .filter_map(|(item, place)| Some((item, place?)))
        .filter(|it| classes.id(it.0).is_some())
    {
        let (found, now) = (placed.placements[place], placed.edited(place, edits).subclass);
        let neuron =
            Some(found.subclass).filter(|&it| edits.owner(it as usize, found.part.into()) == now);
        members.entry(now).or_default().entry(neuron).or_default().push((found.logit, item));
    }
    let mut examples = vec![String::new(); items.len()];
    for subclass in edits.subclasses() {
        let pieces = members.remove(&subclass.number).unwrap_or_default();
        let name = match (subclass.has_given_name(), &subclass.pieces()[..]) {
            (true, _) => subclass.name.clone(),
            (_, [(_, 0)]) if !pieces.contains_key(&None) => continue,
            _ => format!("{UNNAMED}the earlier sub-class {}", subclass.number),
        };
        for (neuron, mut own) in pieces {
            own.sort_by(|a, b| b.0.total_cmp(&a.0));
            // They are spread over the more typical half.
            let (step, count) = if neuron.is_some() {
                ((own.len() / (2 * EACH)).max(1), EACH)
            } else {
                (1, own.len())
            };
            own.iter().step_by(step).take(count).for_each(|it| examples[it.1].clone_from(&name));
        }
    }
    if examples.iter().all(String::is_empty) {
        let cause = format!(
            "come from {}, which has no name, merge, split or move that is about these items",
            run.display()
        );
        return Err(Error::Setting { name: "examples", cause });
    }
    observer.on(Event::Choice(&format!("examples from the earlier run's {}", edits.tally())));
    items.set_examples(examples.into_iter().collect());
    Ok(())
}
