//! What columns are called, and which row of a table calls them so.

use super::grid::{Grid, median};
use super::kind::Kind;
use super::notation::{any_number, is_gap};
use crate::decode::has_image_extension;
use crate::text::{number, plain};

/// A header may stand below a title, within this many rows.
pub(crate) const HEADER_WITHIN: usize = 10;

// Names of columns in their plain form, the most telling first.
/// The manual's own names for a key, which settle any doubt.
pub(crate) const STATED_KEYS: [&str; 2] = ["item", "path"];
pub(crate) const FILES: [&str; 7] =
    ["filepath", "imagepath", "filename", "file", "image", "photo", "picture"];
/// These count only where a table may hold texts, since they may be labels elsewhere.
pub(crate) const TEXTS: [&str; 13] = [
    "text",
    "sentence",
    "utterance",
    "message",
    "content",
    "body",
    "abstract",
    "review",
    "comment",
    "query",
    "question",
    "description",
    "title",
];
const COARSE: [&str; 8] =
    ["label", "labels", "coarse", "coarselabel", "class", "classname", "category", "target"];
const FINE: [&str; 5] = ["truth", "fine", "finelabel", "fineclass", "subclass"];
const PREDICTED: [&str; 9] = [
    "prediction",
    "predictions",
    "predicted",
    "predictedlabel",
    "predictedclass",
    "pred",
    "preds",
    "predlabel",
    "ypred",
];

/// What a file of labels is for, which decides the column that is taken from a table with both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The coarse classes.
    Label,
    /// The true sub-classes, which are used for nothing but scoring.
    Truth,
    /// What a classifier took each item for: a label, or a probability for each of the items' classes.
    Prediction,
    /// The name of a sub-class, for a few of the items.
    Example,
}

impl Role {
    pub(crate) fn names(self) -> &'static [&'static str] {
        match self {
            Self::Label => &COARSE,
            Self::Truth => &FINE,
            Self::Prediction => &PREDICTED,
            Self::Example => &["example", "examples", "subclass"],
        }
    }

    /// Its field in [`Columns`](crate::Columns).
    pub(crate) fn field(self) -> &'static str {
        self.names()[0]
    }
}

pub(crate) fn is_label_name(cell: &str) -> bool {
    let name = plain(cell);
    COARSE.iter().chain(&FINE).any(|known| *known == name)
}

pub(crate) fn is_column_name(cell: &str) -> bool {
    let known = [&COARSE[..], &FINE, &PREDICTED, &STATED_KEYS, &FILES, &["embedding", "example"]];
    let name = plain(cell);
    known.into_iter().flatten().any(|known| *known == name)
}

/// What a reader knows of a table beforehand, for one whose header is not the usual one.
#[derive(Clone, Copy)]
pub(crate) struct Clues<'a> {
    /// Knows an item's id when it sees one.
    pub is_key: &'a dyn Fn(&str) -> bool,
    /// The columns that the caller has named.
    pub names: &'a [&'a str],
    /// Whether its rows may be texts. Then one that is blank keeps its place.
    pub may_hold_texts: bool,
}

impl Clues<'_> {
    pub fn is_name(self, cell: &str) -> bool {
        is_column_name(cell)
            || self.is_named(cell)
            || (self.may_hold_texts && TEXTS.contains(&&*plain(cell)))
    }

    fn is_named(self, cell: &str) -> bool {
        self.names.iter().any(|name| plain(name) == plain(cell))
    }
}

/// The row that names the columns, judged by the `top` of a table.
pub(super) fn find(top: &Grid, clues @ Clues { is_key, .. }: Clues) -> Option<usize> {
    let rows = 0..top.len().min(HEADER_WITHIN);
    let first_picture = rows.clone().find(|&row| top.row(row).any(has_image_extension));
    let width = median((0..top.len()).map(|row| top.width(row)));
    let below = |row: usize| row + 1..top.len();
    let wide = (0..first_picture.unwrap_or(rows.end)).filter(|&row| top.width(row) >= width.min(2));

    // A label may be a word such as "class" too, but then it is hardly the only one of its kind.
    let is_alone = |&row: &usize| below(row).all(|other| !top.row(other).eq(top.row(row)));
    let named = rows.clone().find(|&row| top.row(row).any(|cell| clues.is_named(cell)));
    let is_known = |row: usize| {
        let is_once = |column, cell| {
            below(row)
                .all(|it| top.cell(it, column) != cell || top.row(it).eq(top.row(row)) && width > 1)
        };
        let has_title = (0..row).all(|it| top.width(it) < top.width(row));
        let mut cells = top.row(row).enumerate();
        cells.any(|(at, cell)| {
            is_column_name(cell) || (clues.is_name(cell) && has_title && is_once(at, cell))
        })
    };
    let known = wide.clone().find(|&row| is_known(row));
    let known = named
        .or(known.filter(|row| top.width(*row).min(width) > 1 || (*row == 0 && is_alone(row))));

    let is_over_numbers = |&row: &usize| {
        let heads = |(column, cell): (usize, &str)| {
            // pandas leaves its index without a name.
            let is_name =
                (column == 0 && cell.is_empty()) || (any_number(cell).is_none() && !is_gap(cell));
            let cells = below(row).map(|it| top.cell(it, column));
            let are_plain = || cells.clone().all(|it| number(it).is_some());
            is_name
                && (are_plain() || (clues.may_hold_texts && Kind::of(cells.clone()).is_number()))
        };
        let is_item = !top.cell(row, 0).is_empty() && top.row(row).any(is_key);
        width > 1 && !is_item && !below(row).is_empty() && top.row(row).enumerate().any(heads)
    };
    // pandas numbers the columns of a frame that was made from an array.
    let counts_columns = |&row: &usize| {
        let mut names = top.row(row).skip_while(|it| it.is_empty()).zip(0usize..);
        top.width(row) > 2 && names.all(|(cell, at)| cell.parse() == Ok(at))
    };
    // In a table of categories, the names are the only cells that never come again.
    let is_over_categories = |&row: &usize| {
        let repeats = |column| {
            below(row)
                .filter(|&it| {
                    below(it).any(|other| top.cell(other, column) == top.cell(it, column))
                })
                .count()
        };
        let is_new = |(column, cell)| below(row).all(|it| top.cell(it, column) != cell);
        let is_category = |&column: &usize| 4 * repeats(column) > 3 * below(row).len();
        clues.may_hold_texts
            && top.row(row).enumerate().all(is_new)
            && (0..width).filter(is_category).nth(1).is_some()
    };
    let is_header =
        |row: &usize| is_over_numbers(row) || counts_columns(row) || is_over_categories(row);
    let above_pictures = first_picture.and_then(|row| row.checked_sub(1));
    known.or(above_pictures).or(wide.clone().next().filter(is_header))
}
