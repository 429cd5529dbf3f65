//! Which columns are the items themselves.

use std::collections::HashSet;

use super::embedding::Candidate;
use super::files::{folder_of_files, path_column, picture_column};
use super::measurements::{self, measured};
use super::named::Named;
use super::pattern::{features, matching};
use super::precedent::as_in_run;
use super::source::{Readable, Source};
use super::texts::{self, Claim};
use crate::table::{Kind, Table};
use crate::units::sign_of_measurements;
use crate::{Error, Reader, Result, Wanted, refuse};

/// It also completes all the table's columns but for an embedding's.
pub(super) fn choose(table: &mut Table, reader: &Reader, named: &Named) -> Result<Source> {
    let vectors = Candidate::all(table, named);
    let bulk = vectors.iter().filter(|it| it.is_one_vector() && !it.is_list);
    table.complete(&Vec::from_iter(bulk.flat_map(|it| it.columns.clone())))?;
    let source = match (&reader.wanted, given(table, reader, named)?) {
        (Wanted::Embeddings(wanted), given) => {
            Source::Embedding(as_in_run(table, reader, named, wanted, given, &vectors)?)
        }
        (Wanted::Measurements(wanted), given) => {
            match as_in_run(table, reader, named, wanted, given, &vectors)? {
                lists if table.kinds[lists[0].0].width() > 1 => Source::Embedding(lists),
                columns => Source::Measurements(columns),
            }
        }
        (_, Some(columns))
            if reader.columns.features.is_some() && table.kinds[columns[0]].width() == 1 =>
        {
            table.complete_only(&columns)?;
            Source::Measurements(measured(table, &columns)?)
        }
        (_, Some(columns)) => Source::Embedding(features(table, &columns)?),
        (wanted, None) => match named.readable(table) {
            Some(readable) => Source::Readable(readable),
            None => found(table, named, &vectors, *wanted == Wanted::TextsOrPictures)?,
        },
    };
    let left = if let Source::Embedding(_) = source { source.columns() } else { Vec::new() };
    table.complete(&left).map(|()| source)
}

/// The texts or pictures that stand beside an embedding, if it is plain which they are.
pub(crate) fn shown(table: &Table, named: &Named) -> Option<Readable> {
    named.readable(table).or_else(|| readable(table, named).ok().flatten())
}

/// The columns of numbers that the user has named.
fn given(table: &Table, reader: &Reader, named: &Named) -> Result<Option<Vec<usize>>> {
    let (pattern, field) = match (&reader.columns.embedding, &reader.columns.features) {
        (Some(_), Some(_)) => {
            refuse!(&table.path, "its items are either embeddings or measurements; name one kind")
        }
        (Some(pattern), None) => (pattern, "embedding"),
        (None, Some(pattern)) => (pattern, "features"),
        (None, None) => return Ok(None),
    };
    matching(table, pattern, &Vec::from_iter(named.free()), field).map(Some)
}

/// What a table holds where nothing is named: embeddings, or else pictures or texts, or else measurements.
fn found(
    table: &mut Table,
    named: &Named,
    vectors: &[Candidate],
    needs_readable: bool,
) -> Result<Source> {
    let in_vectors: HashSet<_> = vectors
        .iter()
        .filter(|it| it.is_plausible() && it.is_one_vector())
        .flat_map(|it| &it.columns)
        .collect();
    let scores: Vec<_> = vectors.iter().filter(|it| it.is_scores(table)).collect();
    let is_score = |column: &usize| scores.iter().any(|it| it.columns.contains(column));
    let others: Vec<_> = measurements::candidates(table, named, &in_vectors);
    let numbers: Vec<_> =
        others.iter().copied().filter(|it| table.kinds[*it].is_number() && !is_score(it)).collect();

    let texts = texts::candidates(table, named);
    let claim = texts.iter().map(|&it| texts::claim(table, it, numbers.len())).max();
    let files = picture_column(table)
        .or(path_column(table)
            .filter(|&it| numbers.len() < 2 || folder_of_files(table, it).is_some()));
    let has_readable =
        files.is_some() || claim > Some(Claim::Measurements) || (needs_readable && claim.is_some());

    let is_embedding = |it: &&Candidate| match has_readable {
        true => !needs_readable && it.is_plausible() && it.is_one_vector() && !it.is_scores(table),
        false => it.is_one_vector() && (it.is_plausible() || it.width >= 64),
    };
    let mut embeddings: Vec<_> = vectors.iter().filter(is_embedding).collect();
    if embeddings.is_empty() && !has_readable {
        // A few numbers are an array only if they are all that the table has, beside its labels.
        let spare = usize::from(named.label.is_none() && !named.is_label_given);
        let is_alone = |it: &&Candidate| {
            let rest: Vec<_> = others.iter().filter(|own| !it.columns.contains(own)).collect();
            rest.len() <= spare && rest.iter().all(|&&own| table.kinds[own] == Kind::Texts)
        };
        embeddings = vectors
            .iter()
            .filter(|it| it.is_list || (it.is_one_vector() && is_alone(it)))
            .collect();
    } else if embeddings.iter().any(|it| !it.is_scores(table)) {
        embeddings.retain(|it| !it.is_scores(table));
    }
    if let Some(embedding) = Candidate::one_of(table, embeddings)? {
        let has_units = || {
            table
                .sample(&embedding.columns)
                .and_then(|it| sign_of_measurements(&it, embedding.width))
                .is_some()
        };
        let has_company = others.iter().any(|it| !embedding.columns.contains(it));
        if embedding.is_list || has_readable || !has_company || !has_units() {
            return Ok(Source::Embedding(features(table, &embedding.columns)?));
        }
    }

    if has_readable {
        let series = vectors.iter().find(|it| it.is_plausible() && !it.is_scores(table));
        let is_open = !needs_readable
            && (series.is_some() || (files.is_none() && claim == Some(Claim::Either)));
        if let Some(column) = files.or(texts.first().copied()).filter(|_| is_open) {
            let (field, noun) = if files.is_some() { ("path", "files") } else { ("text", "texts") };
            let numbers = table.titles(series.map_or(&numbers, |it| &it.columns));
            let cause = format!(
                "its items could be the {noun} in its {}, or the numbers in its {numbers}",
                table.title(column)
            );
            return Err(table.doubt(&[field, "features", "embedding"], cause));
        }
        return Ok(Source::Readable(readable(table, named)?.ok_or_else(|| no_content(table))?));
    }
    table.complete(&[])?;
    let columns = measurements::candidates(table, named, &HashSet::new());
    match columns.len() > 1 || columns.iter().any(|&it| table.kinds[it].is_number()) {
        true => Ok(Source::Measurements(measured(table, &columns)?)),
        false => Err(no_content(table)),
    }
}

fn no_content(table: &Table) -> Error {
    let cause = "no column plainly holds texts, images, embeddings or measurements";
    table.doubt(&["text", "path", "embedding", "features"], cause.into())
}

/// A table's pictures or files, or else its texts.
fn readable(table: &Table, named: &Named) -> Result<Option<Readable>> {
    if let Some(column) = picture_column(table) {
        return Ok(Some(Readable::Pictures(column)));
    }
    match (path_column(table), &texts::candidates(table, named)[..]) {
        (Some(column), _) if folder_of_files(table, column).is_some() => {
            Ok(Some(Readable::Files(column)))
        }
        (Some(column), [_]) if table.has_pictures(column) => {
            Err(table.doubt(&["text", "path"], table.lack_of_files(column)))
        }
        // A column such as `item` or `file` may hold no more than the texts' ids.
        (_, &[only]) => Ok(Some(Readable::Texts(only))),
        (Some(column), _) => refuse!(&table.path, "{}", table.lack_of_files(column)),
        (None, []) => Ok(None),
        (None, all) => {
            Err(table.doubt(&["text"], format!("{} columns could hold the texts", all.len())))
        }
    }
}
