//! Which files a prediction may take the place of.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use gsmax_data::is_parquet_by_gsmax;
use gsmax_edits::Assignments;
use gsmax_run::files;

const MAX_HEADER_BYTES: u64 = 1 << 20;

/// Whether `out` is free, empty, or holds an earlier prediction to which nobody has added a column.
pub(crate) fn is_replaceable(out: &Path, table: &Assignments) -> bool {
    is_free_or(out, files::ASSIGNMENTS, || {
        header(out).is_some_and(|it| table.could_replace(&Vec::from_iter(&it)))
            || receipt(out).is_some_and(|it| it.exists())
    })
}

/// Notes that the columns in `out` are a prediction's. Those that came from its input would otherwise
/// look like the user's additions, when another table is predicted to the same file.
pub(crate) fn keep_receipt(out: &Path) {
    if let Some(path) = receipt(out) {
        // Without one, the file is only refused more often.
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, "")).ok();
    }
}

fn receipt(out: &Path) -> Option<PathBuf> {
    let place = crc32fast::hash(out.canonicalize().ok()?.as_os_str().as_encoded_bytes());
    let columns = crc32fast::hash(header(out)?.as_slice().as_bytes());
    Some(dirs::cache_dir()?.join(format!("gsmax/predictions/{place:08x}{columns:08x}")))
}

fn header(out: &Path) -> Option<csv::StringRecord> {
    csv::Reader::from_reader(File::open(out).ok()?.take(MAX_HEADER_BYTES)).headers().ok().cloned()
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
