//! Which files a prediction may take the place of.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use gsmax_data::is_parquet_by_gsmax;
use gsmax_report::Assignments;
use gsmax_run::files;

const MAX_HEADER_BYTES: u64 = 1 << 20;

/// Whether `out` is free, empty, or holds an earlier prediction to which nobody has added a column.
pub(crate) fn is_replaceable(out: &Path, table: &Assignments) -> bool {
    is_free_or(out, files::ASSIGNMENTS, || {
        let Ok(file) = File::open(out) else { return false };
        let mut reader = csv::Reader::from_reader(file.take(MAX_HEADER_BYTES));
        reader.headers().is_ok_and(|header| table.could_replace(&header.iter().collect::<Vec<_>>()))
    })
}

pub(crate) fn is_free_for_parquet(out: &Path) -> bool {
    is_free_or(out, files::TYPED_ASSIGNMENTS, || is_parquet_by_gsmax(out))
}

/// A run's own table, which has this `name`, is no prediction.
fn is_free_or(out: &Path, name: &str, is_prediction: impl FnOnce() -> bool) -> bool {
    let Ok(found) = out.metadata() else { return true };
    let is_in_a_run =
        [files::RECIPE, files::MODEL].iter().any(|it| out.with_file_name(it).exists());
    found.is_file()
        && !(is_in_a_run && out.ends_with(name))
        && (found.len() == 0 || is_prediction())
}
