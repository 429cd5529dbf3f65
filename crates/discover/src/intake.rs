//! Makes items ready for a search, wherever they came from, and says how they were read.

use std::time::Instant;

use gsmax_data::{Items, Role, TextRules};
use gsmax_observe::{Event, Observer};

use crate::earlier::Earlier;
use crate::{Discover, Result};

/// A message shows so many characters of a passage.
const SHOWN: usize = 50;

pub(crate) struct Intake {
    pub items: Items,
    /// How many there were before any was skipped.
    pub listed: usize,
    pub started: Instant,
    pub earlier: Option<Earlier>,
}

impl Discover {
    /// For a search in gsmax's own features, which began when it was `started`.
    pub(crate) fn intake(
        &self,
        items: Items,
        started: Instant,
        observer: &dyn Observer,
    ) -> Result<Intake> {
        let mut items = items.loaded()?;
        if let Some(run) = &self.from {
            let earlier = Earlier::open(run, self.names.as_deref())?;
            let intake = self.accounted(earlier.model.prepare(items)?, started, observer)?;
            return Ok(Intake { earlier: Some(earlier), ..intake });
        }
        items.judge_units(&self.columns);
        let mut intake = self.accounted(items, started, observer)?;
        let rules = learnt_rules(&intake.items);
        if let Some(passages) = shared_passages(&rules) {
            observer.on(Event::Choice(&format!("{passages}, which is left out of each")));
        }
        intake.items.use_text_rules(rules);
        Ok(intake)
    }

    /// As [`intake`](Self::intake), with the items' content taken as it is.
    pub(crate) fn accounted(
        &self,
        mut items: Items,
        started: Instant,
        observer: &dyn Observer,
    ) -> Result<Intake> {
        if items.labels().is_blank() && self.from.is_none() {
            let name = items.name().to_owned();
            items.label_as_one_class(&name);
        }
        match (&self.predictions, self.columns.prediction.as_deref()) {
            _ if !items.predictions().is_blank() => {}
            (Some(file), column) => _ = items.join_column(file, Role::Prediction, column)?,
            (None, Some(column)) => items.predict_by_column(column)?,
            (None, None) => {}
        }
        self.join_examples(&mut items, observer)?;
        let columns = items.further_columns(&[]);
        if let Err(cause) =
            self.show_columns.places(&Vec::from_iter(columns.iter().map(|it| &*it.0)))
        {
            return Err(gsmax_run::Error::Report { path: items.name().into(), cause }.into());
        }
        items.account(observer);
        let listed = items.len();
        items.drop_voids(observer)?;
        Ok(Intake { items, listed, started, earlier: None })
    }
}

pub(crate) fn learnt_rules(items: &Items) -> TextRules {
    match items.content().is_text() {
        true => TextRules::learnt(&items.sample_of_texts(TextRules::SAMPLE)),
        false => TextRules::default(),
    }
}

/// The start of a sentence about the passages that some rules leave out, if there are any.
pub(crate) fn shared_passages(rules: &TextRules) -> Option<String> {
    let longest = rules.passages().iter().max_by_key(|it| it.len())?;
    let (length, start) = (longest.chars().count(), String::from_iter(longest.chars().take(SHOWN)));
    Some(format!("most of the texts share a passage of {length} characters that starts {start:?}"))
}
