//! NumPy's `.npz` files, as a table with a column for each array.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use zip::ZipArchive;

use crate::npy::Array;
use crate::{Cells, Error, Result, refuse};

pub(crate) fn read(path: &Path) -> Result<Vec<(String, Cells)>> {
    let damaged =
        |error| Error::file(path, format!("it is a truncated or damaged zip archive: {error}"));
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    let (mut archive, mut columns) =
        (ZipArchive::new(BufReader::new(file)).map_err(damaged)?, Vec::new());
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(damaged)?;
        let (name, bytes) =
            (String::from_utf8_lossy(member.name_raw()).into_owned(), member.size());
        let Some(name) = name.strip_suffix(".npy") else {
            refuse!(
                path,
                "this zip archive is no .npz, but may be a .pt or a packed table; unpack it, or give a folder, .npy, CSV or Parquet"
            );
        };
        let place = &path.join(name);
        let array = Array::new(place, Box::new(member), bytes)?;
        let cells = match array.shape() {
            // A lone value says something about the whole set.
            [] => continue,
            [_] | [_, 1] => Cells::Texts(array.labels()?.into_iter().collect()),
            _ => array.embeddings().map(|(values, width)| Cells::Numbers(values, width))?,
        };
        columns.push((name.into(), cells));
    }
    Ok(columns)
}
