//! Names and labels, which people and programs spell in more than one way.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::Column;

/// How NumPy, pandas and spreadsheets write a missing value.
const MISSING: [&str; 5] = ["", "nan", "NaN", "<NA>", "#N/A"];

/// So many names stand for a longer list in a message.
const LISTED: usize = 8;

pub(crate) fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

pub(crate) fn is_missing(cell: &str) -> bool {
    MISSING.contains(&cell)
}

/// A name without case, spaces or punctuation.
pub(crate) fn plain(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// With accents as one character each; macOS stores them as two.
pub(crate) fn composed(text: &str) -> String {
    text.nfc().collect()
}

/// A path as it was written, and as another system may have stored it.
pub(crate) fn spellings(path: &str) -> [String; 3] {
    let slashed = path.replace('\\', "/");
    [path.to_owned(), composed(&slashed), slashed.nfd().collect()]
}

/// Labels from cells, of which a blank one has none. In a column of numbers, `3.0` and
/// `3.000e+00` are `3`.
pub(crate) fn labels<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Column {
    let cells = cells.map(|cell| Some(cell.trim()).filter(|cell| !is_missing(cell)));
    let are_numbers = cells.clone().flatten().all(|cell| cell == "NA" || number(cell).is_some());
    // R writes NA, which among words may be a name.
    let cells = cells.map(|cell| cell.filter(|&cell| !are_numbers || cell != "NA"));
    let label = |cell: &str| match number(cell) {
        Some(whole) if are_numbers && cell.contains('.') && whole.fract() == 0.0 => {
            whole.to_string()
        }
        _ => composed(cell),
    };
    cells.map(|cell| cell.map(label).unwrap_or_default()).collect()
}

/// A label without the differences of case and spacing that make no other class. Single letters
/// stay apart, since `a` and `A` are two classes of handwriting.
pub fn folded(label: &str) -> String {
    let spaced = label.split_whitespace().collect::<Vec<_>>().join(" ");
    if spaced.chars().count() == 1 { spaced } else { spaced.to_lowercase() }
}

/// A category without a full stop at its end, and with full-width letters as plain ones.
pub(crate) fn category(cell: &str) -> Cow<'_, str> {
    let bare = Some(cell.trim_end_matches(['.', '。'])).filter(|it| !it.is_empty()).unwrap_or(cell);
    if bare.is_ascii() { bare.into() } else { bare.nfkc().collect() }
}

/// Sorts names with their numbers in order, so that `x2` comes before `x10`.
pub(crate) fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.into()))
        .collect()
}

/// The first few names, and how many more there are.
pub(crate) fn listed(names: impl ExactSizeIterator<Item = String>, between: &str) -> String {
    let more = (names.len() > LISTED).then(|| format!("{} more", names.len() - LISTED));
    names.take(LISTED).chain(more).collect::<Vec<_>>().join(between)
}

/// As [`listed`], with each name in quotation marks.
pub(crate) fn quoted(names: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
    listed(names.map(|name| format!("{:?}", name.as_ref())), ", ")
}

/// A warning if labels that are not blank were read as none.
pub(crate) fn unlabelled_by<'a>(
    cells: impl Iterator<Item = &'a str>,
    labels: &Column,
) -> Option<String> {
    let (cell, _) =
        cells.zip(labels.iter()).find(|(cell, label)| *cell == "NA" && label.is_empty())?;
    Some(format!(
        "the label {cell:?} among numbers is taken as no label; if it is a class, give it another name"
    ))
}
