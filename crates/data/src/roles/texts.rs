//! The columns that could hold texts.

use super::named::Named;
use crate::table::header::{TEXTS, is_label_name};
use crate::table::{JUDGED, Kind, Table};
use crate::text::plain;

/// These also head a remark beside measurements.
const REMARKS: [&str; 3] = ["comment", "description", "title"];
/// A name has fewer words than this, and an address fewer than `SENTENCE`.
const PHRASE: usize = 4;
const SENTENCE: usize = 6;

/// The column named `text`, or else those that are named like it or hold several words.
pub(super) fn candidates(table: &Table, named: &Named) -> Vec<usize> {
    if let Some(column) = table.named(&["text"]).filter(|&it| named.is_free(it)) {
        return vec![column];
    }
    let holds_texts = |&column: &usize| {
        let name = table.name(column);
        if table.names.is_empty() || table.kinds[column] != Kind::Texts || is_label_name(name) {
            return false;
        }
        // Labels may have several words too, but few differ.
        TEXTS.contains(&&*plain(name))
            || (table.is_mostly(column, |cell| words(cell) > 1)
                && 4 * table.distinct(column) > table.len())
    };
    named.free().filter(holds_texts).collect()
}

/// Which of two things a table is about.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    Measurements,
    Either,
    Texts,
}

/// What a column of texts makes of a table that also has so many columns of `numbers`.
pub(super) fn claim(table: &Table, column: usize, numbers: usize) -> Claim {
    let name = plain(table.name(column));
    let (is_called_text, is_remark) = (TEXTS.contains(&&*name), REMARKS.contains(&&*name));
    let has = |least| table.is_mostly(column, |cell| words(cell) >= least);
    let blanks = table.cells(column).take(JUDGED).filter(|cell| cell.is_empty()).count();
    if name == "text" || numbers < 2 {
        Claim::Texts
    } else if 2 * blanks > table.len().min(JUDGED) || (!is_called_text && !has(PHRASE)) {
        Claim::Measurements
    } else if (is_called_text && !is_remark && has(2)) || (numbers < 4 && has(SENTENCE)) {
        Claim::Texts
    } else {
        Claim::Either
    }
}

/// About how many words a text has. In a script without spaces, three letters count as one.
pub(super) fn words(text: &str) -> usize {
    let is_unspaced = |it: &char| matches!(it, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}');
    let start = &text[..text.floor_char_boundary(1000)];
    let spaced = start.split_whitespace().filter(|it| it.contains(char::is_alphabetic)).count();
    spaced.max(start.chars().filter(is_unspaced).count() / 3)
}
