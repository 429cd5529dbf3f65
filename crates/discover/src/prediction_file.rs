//! Which files a prediction may take the place of.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use gsmax_report::is_assignments_header;
use gsmax_run::files;

/// Longer than any header that gsmax writes.
const MAX_HEADER_BYTES: u64 = 256;

/// Whether `out` is free, empty, or holds an earlier prediction.
pub(crate) fn is_replaceable(out: &Path) -> bool {
    let Ok(found) = out.metadata() else { return true };
    let is_in_a_run =
        [files::RECIPE, files::MODEL].iter().any(|it| out.with_file_name(it).exists());
    if !found.is_file() || (is_in_a_run && out.ends_with(files::ASSIGNMENTS)) {
        return false;
    }
    let mut header = String::new();
    let read = File::open(out)
        .and_then(|it| BufReader::new(it.take(MAX_HEADER_BYTES)).read_line(&mut header));
    read.is_ok_and(|bytes| bytes == 0 || is_assignments_header(&header))
}
