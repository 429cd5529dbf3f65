//! Says how the items were read.

use std::collections::HashSet;

use gsmax_observe::{Event, Observer};

use super::{Content, Items, Labelling};
use crate::text::quoted;
use crate::{Feature, Measure, Numbering};

impl Items {
    /// Tells the observer which columns are the labels, the content and the ids, and what was amiss.
    pub fn account(&self, observer: &dyn Observer) {
        let classes = Numbering::new(&self.labels);
        self.account_of_labels(&classes).iter().for_each(|it| observer.on(Event::Choice(it)));
        classes.warnings().iter().for_each(|it| observer.on(Event::Warning(it)));
        self.account_of_table(observer);
    }

    /// The same without the labels.
    pub fn account_of_table(&self, observer: &dyn Observer) {
        self.account_of_content()
            .iter()
            .chain(&self.choices)
            .for_each(|it| observer.on(Event::Choice(it)));
        self.warnings.iter().for_each(|it| observer.on(Event::Warning(it)));
    }

    fn account_of_labels(&self, classes: &Numbering) -> Option<String> {
        if self.labelling == Labelling::Absent && self.labels.is_blank() {
            return None;
        }
        let mut line = format!("labels {}; {}", self.labelling, classes.summary());
        if let unlabelled @ 1.. = self.len() - classes.labelled().len() {
            line += &format!("; {unlabelled} without a label");
        }
        Some(line)
    }

    /// A folder needs none.
    fn account_of_content(&self) -> Option<String> {
        let (roles, noun) = (&self.roles, self.content.noun());
        let (mut parts, readable) = (Vec::new(), roles.text.as_ref().or(roles.path.as_ref()));
        parts.push(match &self.content {
            Content::Measurements(_) => self.account_of_measurements(),
            content if content.width().is_some() => {
                format!("{noun} in {}, taken as they are", self.place_of_numbers())
            }
            _ => format!("{noun} in the column {:?}", readable?),
        });
        parts.extend(
            readable
                .filter(|_| self.shown.is_some())
                .map(|it| format!("shown by the column {it:?}")),
        );
        parts.push(match &roles.id {
            Some(name) => format!("ids from the column {name:?}"),
            None if self.ids.cell(0) == self.row(0).to_string() => "row numbers as ids".into(),
            None => "paths as ids".into(),
        });
        let mut used: HashSet<_> = self.features.iter().map(|it| &it.name).collect();
        used.extend([&roles.text, &roles.path, &roles.id, &roles.embedding].into_iter().flatten());
        let rest: Vec<_> =
            self.columns.iter().map(|it| &it.name).filter(|it| !used.contains(it)).collect();
        parts.extend((!rest.is_empty()).then(|| format!("not searched: {}", quoted(rest.iter()))));
        Some(parts.join("; "))
    }

    fn place_of_numbers(&self) -> String {
        match (&self.features[..], &self.roles.embedding) {
            (all, Some(name)) => format!("the column {name:?}, of {} numbers each", all.len()),
            (all @ [first, .., last], _) if Feature::are_named(all) => {
                format!("the {} columns {:?} to {:?}", all.len(), first.name, last.name)
            }
            (all, _) => format!("{} columns", all.len()),
        }
    }

    fn account_of_measurements(&self) -> String {
        if let Some(reason) = &self.why_measurements {
            return format!(
                "measurements in {}, each on a scale of its own, since {reason}",
                self.place_of_numbers()
            );
        } else if !Feature::are_named(&self.features) {
            return format!("measurements in {}", self.place_of_numbers());
        }
        let kinds = [
            (Measure::Number, "numbers"),
            (Measure::Date, "dates"),
            (Measure::Category, "categories"),
        ];
        let of_kind = |(measure, noun)| {
            let mut own: Vec<_> = self.features.iter().filter(|it| it.measure == measure).collect();
            own.sort_by_key(|it| it.place);
            (!own.is_empty())
                .then(|| format!("{noun} in {}", quoted(own.iter().map(|it| &it.name))))
        };
        format!(
            "measurements: {}",
            Vec::from_iter(kinds.into_iter().filter_map(of_kind)).join(" and ")
        )
    }
}
