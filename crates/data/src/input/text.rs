//! Names and labels, which people and programs spell in more than one way.

use std::collections::{BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;

use crate::Labels;

/// How NumPy, pandas and spreadsheets write a missing value.
const MISSING: [&str; 5] = ["", "nan", "NaN", "<NA>", "#N/A"];

pub(super) fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// With accents as one character each; macOS stores them as two.
pub(super) fn composed(text: &str) -> String {
    text.nfc().collect()
}

/// A path as it was written, and as another system may have stored it.
pub(super) fn spellings(path: &str) -> [String; 3] {
    let slashed = path.replace('\\', "/");
    [path.to_owned(), composed(&slashed), slashed.nfd().collect()]
}

/// Labels from cells, of which a blank one has none. In a column of numbers, `3.0` and
/// `3.000e+00` are `3`.
pub(super) fn labels<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Vec<Option<String>> {
    let cells = cells.map(|cell| Some(cell.trim()).filter(|cell| !MISSING.contains(cell)));
    let are_numbers = cells.clone().flatten().all(|cell| cell == "NA" || number(cell).is_some());
    // R writes NA, which among words may be a name.
    let cells = cells.map(|cell| cell.filter(|&cell| !are_numbers || cell != "NA"));
    let label = |cell: &str| match number(cell) {
        Some(whole) if are_numbers && cell.contains('.') && whole.fract() == 0.0 => {
            whole.to_string()
        }
        _ => composed(cell),
    };
    cells.map(|cell| cell.map(label)).collect()
}

/// Numbers the classes in the order of their names, with numbers in their own order first.
pub fn named_classes<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> Labels {
    let mut names: Vec<_> = labels.clone().collect::<BTreeSet<_>>().into_iter().collect();
    let rank = |name| number(name).unwrap_or(f64::INFINITY);
    names.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
    let ids: HashMap<_, _> = names.iter().copied().zip(0..).collect();
    let (ids, names) = (labels.map(|label| ids[label]), names.iter().map(|&name| name.into()));
    Labels::new(ids.collect(), names.collect()).expect("every label has a name")
}
