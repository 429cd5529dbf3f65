//! The user's examples: which of them count, and what they make of the result.

use std::collections::BTreeMap;
use std::path::Path;

use gsmax_data::{Items, Numbering, Role};
use gsmax_edits::{Edits, Item};
use gsmax_observe::{Event, Observer};
use gsmax_run::Placed;
use gsmax_search::{Example, Search, Subclasses};

use crate::{Discover, Error, Result, review};

/// A warning names so many items or pairs.
const NAMED: usize = 3;

/// The examples among some items.
#[derive(Default)]
pub(crate) struct Examples {
    /// Each kind's name and its items. The same name in two classes makes two kinds.
    kinds: Vec<(String, Vec<usize>)>,
    /// Those that cannot be used, each with the reason.
    misfits: Vec<String>,
}

impl Discover {
    /// Joins the examples to the items, unless they have their own.
    pub(crate) fn join_examples(&self, items: &mut Items, observer: &dyn Observer) -> Result<()> {
        match (self.examples.as_deref(), self.columns.example.as_deref()) {
            _ if !items.examples().is_blank() => items.set_examples(items.examples().clone()),
            (Some(run), _) if run.is_dir() => review::take_examples(run, items, observer)?,
            (Some(file), column) => _ = items.join_column(file, Role::Example, column)?,
            (None, Some(column)) => items.examples_from_column(column)?,
            (None, None) => return Ok(()),
        }
        let refuse = |cause| Err(Error::Setting { name: "examples", cause });
        if self.from.is_some() {
            return refuse("does not apply, since the earlier run's sub-classes are kept".into());
        }
        let (classes, examples) = (Numbering::new(items.labels()), Examples::among(items));
        let asked = self.searcher(&classes)?.counts_for(classes.names().len())?;
        for (class, (name, asked)) in (0..).zip(classes.names().iter().zip(asked)) {
            let count =
                examples.kinds.iter().filter(|it| classes.id(it.1[0]) == Some(class)).count();
            let most = asked.unwrap_or(Search::MAX_COUNT);
            if count > most {
                return refuse(format!(
                    "name {count} sub-classes in {name}, which may have {most}"
                ));
            }
        }
        let (count, kinds) =
            (examples.kinds.iter().map(|it| it.1.len()).sum::<usize>(), examples.kinds.len());
        observer.on(Event::Choice(&format!(
            "{count} examples of {kinds} sub-classes guide the search, and count in no score"
        )));
        warn(observer, "examples that are not used", &examples.misfits);
        Ok(())
    }
}

impl Examples {
    pub fn among(items: &Items) -> Self {
        if items.examples().is_blank() {
            return Self::default();
        }
        let (classes, names) = (Numbering::new(items.labels()), Numbering::new(items.examples()));
        let mut all = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for item in names.labelled() {
            all.entry(names.id(item)).or_default().entry(classes.id(item)).or_default().push(item);
        }
        let mut examples = Self::default();
        for homes in all.values() {
            let labelled = || {
                homes.iter().filter_map(|(class, own)| {
                    Some((classes.names()[(*class)? as usize].as_str(), own.len()))
                })
            };
            let usual = labelled().max_by_key(|it| it.1).filter(|it| it.1 > 1).map(|it| it.0);
            for (class, own) in homes {
                let (name, id) =
                    (names.name(own[0]).unwrap_or_default(), |item| items.ids().cell(item));
                match (class, usual, &own[..]) {
                    (None, ..) => examples
                        .misfits
                        .extend(own.iter().map(|&it| format!("item {} has no label", id(it)))),
                    (_, Some(usual), &[item]) => examples.misfits.push(format!(
                        "item {} is labelled {}, but the other examples of {:?} are {usual}",
                        id(item),
                        classes.name(item).unwrap_or_default(),
                        review::shown(name)
                    )),
                    _ => examples.kinds.push((name.into(), own.clone())),
                }
            }
        }
        examples
    }

    /// For a search in which each item has this `place`.
    pub fn at(&self, place: impl Fn(usize) -> usize) -> Vec<Example> {
        let place = &place;
        let of_kind = |(kind, (_, items)): (u32, &'_ (String, Vec<usize>))| {
            Vec::from_iter(items.iter().map(|&item| Example { item: place(item) as u32, kind }))
        };
        (0..).zip(&self.kinds).flat_map(of_kind).collect()
    }

    /// Gives each kind's sub-class its name and all its examples, and says where those contradict the items.
    pub fn apply(
        &self,
        found: &Subclasses,
        placed: &Placed,
        edits: &mut Edits,
        observer: &dyn Observer,
    ) -> Result<()> {
        let name_of = |neuron: u32| {
            found.taught.iter().find(|it| it.1 == neuron).map(|it| &*self.kinds[it.0 as usize].0)
        };
        let failed = |cause| gsmax_run::Error::Edits { path: Path::new("examples").into(), cause };
        let mut strays = Vec::new();
        for &(kind, neuron) in &found.taught {
            let ((name, items), number) =
                (&self.kinds[kind as usize], found.numbers[neuron as usize]);
            if review::is_named(name) {
                edits.rename(number, name).map_err(failed)?;
            }
            for &item in items.iter().filter(|&&item| placed.placements[item].subclass != neuron) {
                let (Item { id, .. }, theirs) =
                    (placed.item(item), placed.placements[item].subclass);
                let like = name_of(theirs)
                    .map_or(format!("sub-class {theirs}"), |it| format!("{:?}", review::shown(it)));
                strays.push(format!(
                    "item {id} is given as {:?} but is like {like}",
                    review::shown(name)
                ));
                edits.move_item(&placed.located(item), number).map_err(failed)?;
            }
        }
        warn(
            observer,
            "examples that look like another sub-class, but stay where you put them",
            &strays,
        );
        let twins = found
            .twins
            .iter()
            .map(|pair| pair.map(|kind| review::shown(&self.kinds[kind as usize].0)));
        let twins: Vec<_> = twins.map(|[one, other]| format!("{one:?} and {other:?}")).collect();
        warn(
            observer,
            "names whose examples look like one kind, but which get a sub-class each",
            &twins,
        );
        Ok(())
    }
}

fn warn(observer: &dyn Observer, what: &str, cases: &[String]) {
    if !cases.is_empty() {
        let more = cases
            .len()
            .checked_sub(NAMED)
            .filter(|&it| it > 0)
            .map(|it| format!("; and {it} more"));
        let listed = cases[..cases.len().min(NAMED)].join("; ");
        observer.on(Event::Warning(&format!("{what}: {listed}{}", more.unwrap_or_default())));
    }
}
