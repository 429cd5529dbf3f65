//! Numbers as people and spreadsheets write them: `1,234.5`, `1.234,5`, `$12`, `(3.50)` or `7 %`.

use crate::text::{is_missing, number};

/// What else stands for no value in a column of numbers.
const GAPS: [&str; 12] =
    ["na", "n/a", "n.a.", "nan", "nat", "null", "none", "missing", "-", "–", "?", "."];
const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '¢'];
const SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
const LONGEST_UNIT: usize = 8;

pub(crate) fn is_gap(cell: &str) -> bool {
    is_missing(cell) || GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(cell))
}

/// The mark before a number's fraction. The other one may group its digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// A cell's number, and the currency or the unit that stands with it.
    pub fn read(self, cell: &str) -> Option<(f64, String)> {
        if self == Self::Point
            && let Some(plain) = number(cell)
        {
            return Some((plain, String::new()));
        }
        // Accountants put a loss in brackets.
        let bracketed = cell.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        let inner = bracketed.unwrap_or(cell);
        let start = inner.find(|it: char| it.is_ascii_digit() || it == '.' || it == ',')?;
        let end = inner.rfind(|it: char| it.is_ascii_digit())? + 1;
        let (before, digits, after) = (&inner[..start], inner.get(start..end)?, &inner[end..]);

        let is_sign = |it: char| ['-', '−', '+'].contains(&it);
        let is_unit = match after.trim() {
            "" | "%" => true,
            unit if unit.starts_with(CURRENCIES) => unit.chars().count() == 1,
            // Without the space, "3rd" and "12B" would be numbers.
            unit => after.starts_with(SPACES) && unit.len() <= LONGEST_UNIT && !unit.contains(' '),
        };
        let is_prefix = |it| is_sign(it) || CURRENCIES.contains(&it) || SPACES.contains(&it);
        if !is_unit || !before.chars().all(is_prefix) {
            return None;
        }
        let sign = if bracketed.is_some() || before.contains(['-', '−']) { -1.0 } else { 1.0 };
        let unit = before.chars().filter(|it| CURRENCIES.contains(it)).chain(after.trim().chars());
        Some((sign * self.digits(digits)?, unit.collect()))
    }

    fn digits(self, digits: &str) -> Option<f64> {
        let (mark, grouping) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<_> = whole.split(|it| it == grouping || SPACES.contains(&it)).collect();
        if let [first, middle @ .., last] = &groups[..] {
            // In India all groups but the last have two digits.
            let is_even = middle.iter().all(|it| (2..=3).contains(&it.len())) && last.len() == 3;
            if !is_even || !(1..=3).contains(&first.len()) || first.starts_with('0') {
                return None;
            }
        }
        let point = if fraction.is_empty() { "" } else { "." };
        number(&format!("{}{point}{fraction}", groups.concat()))
    }

    /// The only one under which a cell is a number, if there is just one.
    pub fn shown_by(cell: &str) -> Option<Self> {
        match (Self::Point.read(cell), Self::Comma.read(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }
}

/// A cell's number under either notation.
pub(crate) fn any_number(cell: &str) -> Option<f64> {
    number(cell).or_else(|| Some(Decimal::Point.read(cell).or(Decimal::Comma.read(cell))?.0))
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};
    use super::*;

    #[test]
    fn numbers_are_read_as_they_are_written() {
        for (notation, cell, value, unit) in [
            (Point, "1,234.5", 1234.5, ""),
            (Point, "-$1,20,000", -120_000.0, "$"),
            (Point, "(3.50)", -3.5, ""),
            (Point, "12 kg", 12.0, "kg"),
            (Point, "1'234.5%", 1234.5, "%"),
            (Comma, "1.234,5 €", 1234.5, "€"),
            (Comma, "−1\u{202f}234,5", -1234.5, ""),
            (Comma, "1,5e-3", 0.0015, ""),
        ] {
            assert_eq!(notation.read(cell), Some((value, unit.into())), "{cell}");
        }
        for cell in ["T-001", "3rd", "1,2,3", "<0.5", "2024-01-02", "12 High Street", "1.2.3", ","]
        {
            assert_eq!(any_number(cell), None, "{cell}");
        }
        assert_eq!(
            ["0,125", "1,250", "1.25"].map(Decimal::shown_by),
            [Some(Comma), None, Some(Point)]
        );
    }
}
