//! A column's cells as measurements: numbers, dates or categories.

use super::dates::First;
use super::notation::{Decimal, is_gap};
use super::{JUDGED, Table};
use crate::text::{self, is_missing};
use crate::{Column, Error, Result};

impl Table {
    /// The decimal mark that the table's numbers show, if any does.
    pub fn decimal_mark(&self) -> Option<Decimal> {
        let numbers = (0..self.width).filter(|&column| self.kinds[column].is_number());
        numbers.flat_map(|column| self.cells(column).take(JUDGED)).find_map(Decimal::shown_by)
    }

    /// A number for each row, or NaN. `usual` is the table's [`decimal_mark`](Self::decimal_mark).
    pub fn numbers(&self, column: usize, usual: Option<Decimal>) -> Result<Vec<f64>> {
        let marked = || self.cells(column).filter(|cell| cell.contains([',', '.']));
        let mark = marked().find_map(Decimal::shown_by).or(usual);
        let is_open = |cell: &str| cell.contains(',') && Decimal::Point.read(cell).is_some();
        if let (None, Some(row)) = (mark, self.cells(column).position(is_open)) {
            let cause = "whose comma may mark thousands or a fraction; save the numbers without marks for thousands, and with a decimal point";
            return Err(self.bad_cell(row, column, cause));
        }
        let (mark, mut first_unit) = (mark.unwrap_or(Decimal::Point), None);
        let number = |(row, cell): (usize, &str)| match mark.read(cell) {
            _ if is_gap(cell) => Ok(f64::NAN),
            // A spreadsheet writes no unit after some zeros.
            Some((value, _)) if value == 0.0 => Ok(value),
            Some((value, unit)) if *first_unit.get_or_insert_with(|| unit.clone()) == unit => {
                Ok(value)
            }
            Some(_) => Err(self.bad_cell(row, column, "in another unit than the cells above it")),
            None => Err(self.bad_cell(
                row,
                column,
                "which is not a number; correct it or leave it blank",
            )),
        };
        self.cells(column).enumerate().map(number).collect()
    }

    /// The days since 1970 for each row, or NaN.
    pub fn days(&self, column: usize) -> Result<Vec<f64>> {
        let read = |first: First| -> Result<Vec<_>, usize> {
            let day =
                |(row, cell)| if is_gap(cell) { Ok(f64::NAN) } else { first.read(cell).ok_or(row) };
            self.cells(column).enumerate().map(day).collect()
        };
        match First::ALL.map(read) {
            [Ok(days), ..] | [_, Ok(days), Err(_)] | [_, Err(_), Ok(days)] => Ok(days),
            [_, Ok(one), Ok(other)] => match one
                .iter()
                .zip(other)
                .position(|(a, b)| (a - b).abs() > 0.0)
            {
                Some(row) => Err(self.bad_cell(
                    row,
                    column,
                    "which may start with the day or with the month; write dates as in 2024-01-31",
                )),
                None => Ok(one),
            },
            [Err(one), Err(two), Err(three)] => Err(self.bad_cell(
                one.max(two).max(three),
                column,
                "which is not a date, or is written unlike those above it",
            )),
        }
    }

    /// A category for each row, or a blank.
    pub fn categories(&self, column: usize) -> Column {
        // Beside EU, NA is a region.
        let is_code = |cell: &str| {
            cell != "NA"
                && (2..=5).contains(&cell.len())
                && cell.bytes().all(|it| it.is_ascii_uppercase())
        };
        let has_codes = self
            .cells(column)
            .take(JUDGED)
            .any(|cell| is_code(cell) && !["TRUE", "FALSE"].contains(&cell));
        let is_blank = |cell: &str| {
            is_missing(cell)
                || ["N/A", "NULL", "null", "?"].contains(&cell)
                || (cell == "NA" && !has_codes)
        };
        let cells = self.cells(column).map(|cell| if is_blank(cell) { "" } else { cell });
        let cells: Vec<_> = cells.map(text::category).collect();
        text::labels(cells.iter().map(|it| &**it))
    }

    fn bad_cell(&self, row: usize, column: usize, cause: &str) -> Error {
        let cell: String = self.cell(row, column).chars().take(40).collect();
        let (place, title) = (self.place(row), self.title(column));
        Error::file(&self.path, format!("{place} of its {title} has {cell:?}, {cause}"))
    }
}
