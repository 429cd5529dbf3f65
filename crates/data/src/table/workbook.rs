//! A spreadsheet's own file: `.xlsx`, `.xls` or `.ods`.

use std::panic::catch_unwind;
use std::path::Path;

use calamine::{Data, Range, Reader, SheetVisible, open_workbook_auto};

use super::grid::{Grid, MAX_MEBIBYTES};
use crate::files::format_extension;
use crate::{Error, Result};

/// A sheet of at most so many rows, beside a longer one, holds a title or notes.
const COVER_ROWS: usize = 20;

pub(super) fn is_workbook(path: &Path) -> bool {
    ["xlsx", "xlsm", "xlsb", "xls", "ods"].contains(&&*format_extension(path))
}

/// The rows of the first sheet that is more than a cover, and a warning if there are others.
pub(super) fn read(path: &Path) -> Result<(Grid, Option<String>)> {
    let sheets = catch_unwind(|| filled_sheets(path)).unwrap_or(Err("the decoder failed".into()));
    let damaged =
        |cause| Error::file(path, format!("it is truncated, damaged or no workbook ({cause})"));
    let mut sheets = sheets.map_err(damaged)?;
    let most = sheets.iter().map(|(_, cells)| cells.height()).max().unwrap_or(0);
    let is_cover = |cells: &Range<Data>| cells.height() <= COVER_ROWS && COVER_ROWS < most;
    let Some(place) = sheets.iter().position(|(_, cells)| !is_cover(cells)) else {
        return Ok(Default::default());
    };
    let (name, cells) = sheets.remove(place);

    let (mut grid, top) = (Grid::default(), cells.start().map_or(0, |(row, _)| row as usize));
    for (row, line) in cells.rows().zip(top + 1..) {
        let texts: Vec<_> = row.iter().map(text).collect();
        if texts.iter().any(|cell| !cell.trim().is_empty()) {
            grid.push(line, texts.iter().map(String::as_str));
        }
        if grid.copied_bytes() as u64 > MAX_MEBIBYTES << 20 {
            return Err(Error::file(
                path,
                format!("its cells are over the limit of {MAX_MEBIBYTES} MiB"),
            ));
        }
    }
    let others: Vec<_> = sheets.iter().map(|(name, _)| name).collect();
    let warning = format!(
        "only the sheet {name:?} is read, and not {others:?}; to read another, move it to the front"
    );
    Ok((grid, (!others.is_empty()).then_some(warning)))
}

fn filled_sheets(path: &Path) -> Result<Vec<(String, Range<Data>)>, calamine::Error> {
    let (mut workbook, mut filled) = (open_workbook_auto(path)?, Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible == SheetVisible::Visible {
            let cells = workbook.worksheet_range(&sheet.name)?;
            filled.extend((!cells.is_empty()).then_some((sheet.name, cells)));
        }
    }
    Ok(filled)
}

fn text(cell: &Data) -> String {
    match cell {
        Data::Bool(true) => "True".into(),
        Data::Bool(false) => "False".into(),
        Data::DateTime(moment) if moment.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let time = format!("T{hour:02}:{minute:02}:{second:02}");
            format!("{year:04}-{month:02}-{day:02}{}", time.trim_end_matches("T00:00:00"))
        }
        other => other.to_string(),
    }
}
