//! Reads a user's items, and says how they were labelled.

use std::path::Path;

use gsmax_data::{Columns, Content, Items, Labelling, Numbering, Role};
use gsmax_encode::Input;
use gsmax_observe::{Event, Observer};
use gsmax_run::Model;

use crate::{Discover, Error, Result};

impl Discover {
    /// The items of `input`, with the [labels](Self::labels) and the [truth](Self::truth) joined to
    /// them. The observer hears how they were joined, and which classes there are.
    pub fn read(&self, input: impl AsRef<Path>, observer: &dyn Observer) -> Result<Items> {
        let (input, column) = (input.as_ref(), self.columns.truth.as_deref());
        let mut items =
            labelled(read(input, self.labels.as_deref(), &self.wanted_columns()?)?.loaded()?)?;
        announce(&items, observer);
        if let Some(file) = self.truth.as_deref().or(column.map(|_| input)) {
            let labelling = items.join_column(file, Role::Truth, column)?;
            observer.on(Event::Note(&format!("fine labels {labelling}")));
        }
        self.join_predictions(&mut items, observer).map(|()| items)
    }

    /// Gives the items their [predictions](Self::predictions), unless they have some.
    pub(crate) fn join_predictions(
        &self,
        items: &mut Items,
        observer: &dyn Observer,
    ) -> Result<()> {
        match (&self.predictions, self.columns.prediction.as_deref()) {
            _ if !items.predictions().is_blank() => {}
            (Some(file), column) => {
                let labelling = items.join_column(file, Role::Prediction, column)?;
                observer.on(Event::Note(&format!("predictions {labelling}")));
            }
            (None, Some(column)) => items.predict_by_column(column)?,
            (None, None) => {}
        }
        Ok(())
    }

    /// The columns that are named. Whoever names a network wants it used, and not a table's embeddings.
    pub fn wanted_columns(&self) -> Result<Columns> {
        let mut columns = self.columns.clone();
        columns.prefers_content |= self.backbone.is_some() || self.training.is_some();
        if let Some(run) = &self.from {
            columns.prefers_content |= Model::open(run)?.0.wanted_columns().prefers_content;
        }
        Ok(columns)
    }
}

fn read(input: &Path, labels: Option<&Path>, columns: &Columns) -> Result<Items> {
    let mut items = Items::read_lazily(input, columns, labels.is_none())?;
    let Some(file) = labels else { return Ok(items) };
    items.join_column(file, Role::Label, columns.label.as_deref())?;
    Ok(items)
}

/// The items of a prediction. Where the user has not `named` a column, the run's own serves if the
/// table has it. New items often have no labels, so a table that leaves them in doubt has none.
pub(crate) fn read_new(
    input: &Path,
    labels: Option<&Path>,
    [named, of_run]: [&Columns; 2],
    observer: &dyn Observer,
) -> Result<Items> {
    use gsmax_data::Error::{NotATable, WhichColumn};
    let mut columns = named.clone();
    columns.label = columns.label.or(of_run.label.clone());
    (columns.id, columns.prefers_content) =
        (columns.id.or(of_run.id.clone()), of_run.prefers_content);
    columns.embedding = columns.embedding.or(of_run.embedding.clone());
    if (&named.text, &named.path) == (&None, &None) {
        (columns.text, columns.path) = (of_run.text.clone(), of_run.path.clone());
    }
    let items = loop {
        let outcome = read(input, labels, &columns);
        let Err(Error::Data(WhichColumn { field, .. } | NotATable { field, .. })) = outcome else {
            break outcome?;
        };
        match field {
            "text" if columns.text != named.text => columns.text = None,
            "path" if columns.path != named.path => columns.path = None,
            "embedding" if columns.embedding != named.embedding => columns.embedding = None,
            "id" if columns.id != named.id => columns.id = None,
            "label" if columns.label != named.label => columns.label = None,
            "label" if labels.is_none() && named.label.is_none() => {
                observer.on(Event::Note(
                    "no column is named as the labels, so each item goes to its predicted class",
                ));
                break Items::read_lazily(input, &columns, false)?;
            }
            _ => break outcome?,
        }
    };
    announce(&items, observer);
    Ok(items)
}

/// Pictures or texts without any label are one class. Embeddings without one are more likely a mistake.
pub(crate) fn labelled(mut items: Items) -> Result<Items> {
    match items.content() {
        _ if !items.labels().is_blank() => {}
        Content::Vectors { .. } => return Err(Error::NoLabels(items.name().into())),
        _ => items.label_as_one_class(),
    }
    Ok(items)
}

/// The items must be what the model of a `run` takes.
pub(crate) fn require(run: &Path, items: &Items, wanted: Input) -> Result<()> {
    let embeddings = |width| format!("embeddings of {width} features");
    let made_from =
        if let Input::Vectors(width) = wanted { embeddings(width) } else { wanted.to_string() };
    let holds = items.content().width().map_or_else(|| items.content().noun().into(), embeddings);
    match made_from == holds {
        true => Ok(()),
        false => {
            Err(Error::OtherItems { run: run.into(), made_from, input: items.name().into(), holds })
        }
    }
}

/// An item's checksum, or 0 if its id is enough to know it by.
pub(crate) fn mark(items: &Items, item: usize) -> u32 {
    if items.has_own_id(item) { 0 } else { items.mark(item) }
}

fn announce(items: &Items, observer: &dyn Observer) {
    if *items.labelling() == Labelling::Absent && items.labels().is_blank() {
        return;
    }
    let classes = Numbering::new(items.labels());
    let mut line = format!("labels {}; {}", items.labelling(), classes.summary());
    if let unlabelled @ 1.. = items.len() - classes.labelled().len() {
        line += &format!("; {unlabelled} without a label");
    }
    [line].into_iter().chain(classes.remarks()).for_each(|it| observer.on(Event::Note(&it)));
}
