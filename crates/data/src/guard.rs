//! Keeps text from running as a formula in a spreadsheet.

use std::borrow::Cow;

use crate::text::number;

/// What makes a spreadsheet run a cell, the full-width forms included.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Puts a `'` before text that a spreadsheet would run as a formula; not before numbers such as
/// `-1`. Text that already looks so guarded gets another, so the original can always be restored.
pub fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The reverse of [`guarded`].
pub fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    // Some spreadsheets trim a cell before they look at it.
    let is_formula =
        bare.starts_with(['\t', '\r', '\n']) || bare.trim_start().starts_with(FORMULA_STARTS);
    is_formula && number(bare.trim_matches(' ')).is_none()
}
