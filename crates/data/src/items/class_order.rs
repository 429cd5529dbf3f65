//! Which class a classifier means by its first, second and third output.
//!
//! Libraries differ: scikit-learn sorts "10" before "2", and `datasets` keeps a list of its own. The
//! labels show which order is meant, since under a wrong one the classifier fails on whole classes.
//! Where they do not, the predictions are refused.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use crate::text::{folded, quoted};
use crate::{Column, Error, Numbering, Result, refuse};

/// One order beats another if, of the items that only one of them gets right, it has so many times
/// as many, and leads by so many deviations of a coin's tosses.
const FACTOR: usize = 2;
const DEVIATIONS: f64 = 3.0;

/// A class for each place.
type Order = Vec<String>;

pub(super) struct Orders<'a> {
    path: &'a Path,
    classes: &'a Numbering,
    /// Those that a classifier's library may have used, each once.
    usual: Vec<Order>,
}

impl<'a> Orders<'a> {
    /// `stated` is the order that the table of labels gives, if any.
    pub fn new(path: &'a Path, classes: &'a Numbering, stated: &[String]) -> Self {
        let [mut by_letters, mut without_case] = [(); 2].map(|()| classes.names().to_vec());
        by_letters.sort();
        without_case.sort_by_key(|name| folded(name));
        let mut usual = Vec::new();
        for order in [stated.to_vec(), classes.names().to_vec(), by_letters, without_case] {
            if !order.is_empty() && !usual.contains(&order) {
                usual.push(order);
            }
        }
        Self { path, classes, usual }
    }

    pub fn could_be_places(&self, cells: &Column) -> bool {
        let most = self.usual.iter().map(Vec::len).max().unwrap_or(0);
        cells.iter().all(|cell| cell.is_empty() || cell.parse().is_ok_and(|it: usize| it < most))
    }

    /// The class at each of the `places` among so many, and a line on the order that was taken.
    pub fn name_places(
        &self,
        places: &Column,
        width: Option<usize>,
    ) -> Result<(Column, Option<String>)> {
        let places: Vec<Option<usize>> = places.iter().map(|it| it.parse().ok()).collect();
        let needed = places.iter().flatten().max().map_or(0, |last| last + 1);
        let fits = |order: &&Order| width.map_or(order.len() >= needed, |it| order.len() == it);
        let usual: Vec<_> = self.usual.iter().filter(fits).collect();
        let hits = |order: &Order| self.hits(order, &places).filter(|&it| it).count();
        let Some(best) = usual.iter().copied().min_by_key(|it| Reverse(hits(it))) else {
            refuse!(
                self.path,
                "it has {} columns, but there are {}",
                width.unwrap_or(needed),
                self.classes.summary()
            );
        };

        let agrees = |other: &Order| places.iter().flatten().all(|&it| other[it] == best[it]);
        let open = usual.iter().copied().find(|it| !agrees(it) && !self.beats(best, it, &places));
        let fitted = self.best_fitting(best, &places);
        if let Some(rival) = open.or(self.beats(&fitted, best, &places).then_some(&fitted)) {
            let reading = |order: &Order| {
                format!("{}, which gets {} items right", quoted(order.iter()), hits(order))
            };
            return Err(Error::Ambiguous {
                path: self.path.into(),
                readings: format!(
                    "its classes could be in the order {}, or in the order {}",
                    reading(best),
                    reading(rival)
                ),
                choice:
                    "give the predicted labels, or a table with a column named after each class"
                        .into(),
            });
        }
        let names = places.iter().map(|place| place.map_or("", |it| &best[it])).collect();
        Ok((
            names,
            Some(format!(
                "the classifier's classes are taken in the order {}",
                quoted(best.iter())
            )),
        ))
    }

    /// Whether each item is predicted rightly.
    fn hits(&self, order: &Order, places: &[Option<usize>]) -> impl Iterator<Item = bool> {
        let ids = Numbering::among(&order.iter().collect(), self.classes.names());
        let is_right = move |(item, place): (usize, &Option<usize>)| {
            self.classes.id(item).is_some_and(|own| place.and_then(|it| ids.id(it)) == Some(own))
        };
        places.iter().enumerate().map(is_right)
    }

    fn beats(&self, one: &Order, other: &Order, places: &[Option<usize>]) -> bool {
        let (mut won, mut lost) = (0, 0);
        for (one, other) in self.hits(one, places).zip(self.hits(other, places)) {
            (won, lost) = (won + usize::from(one && !other), lost + usize::from(other && !one));
        }
        won > FACTOR * lost && (won - lost) as f64 > DEVIATIONS * ((won + lost) as f64).sqrt()
    }

    /// The classes of an `order`, each moved to the free place that most of its items are put in.
    fn best_fitting(&self, order: &Order, places: &[Option<usize>]) -> Order {
        let mut counts = HashMap::<_, usize>::new();
        for (item, place) in places.iter().enumerate() {
            if let Some(pair) = place.zip(self.classes.name(item)) {
                *counts.entry(pair).or_default() += 1;
            }
        }
        let mut pairs: Vec<_> = counts.into_iter().collect();
        pairs.sort_by_key(|&(pair, count)| (Reverse(count), pair));
        let (mut fitted, mut is_settled) = (order.clone(), vec![false; order.len()]);
        let mut homes: HashMap<_, _> = order.iter().cloned().zip(0..).collect();
        for ((place, class), _) in pairs {
            if let Some(&home) =
                homes.get(class).filter(|&&it: &&usize| !is_settled[it] && !is_settled[place])
            {
                fitted.swap(place, home);
                homes.insert(fitted[home].clone(), home);
                homes.insert(class.into(), place);
                is_settled[place] = true;
            }
        }
        fitted
    }
}
