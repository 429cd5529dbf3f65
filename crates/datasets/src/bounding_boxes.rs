//! ILSVRC's annotations, which are PASCAL VOC files.

use std::io::BufReader;
use std::path::Path;

use gsmax_data::{Error, Result};
use serde::Deserialize;

use crate::files;

#[derive(Deserialize)]
struct Annotation {
    size: Size,
    #[serde(default)]
    object: Vec<Entry>,
}

#[derive(Clone, Copy, Deserialize)]
struct Size {
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    bndbox: Corners,
}

/// Both corners lie inside the box.
#[derive(Deserialize)]
struct Corners {
    xmin: f64,
    ymin: f64,
    xmax: f64,
    ymax: f64,
}

/// A box around one object.
pub struct Object {
    /// A WordNet ID.
    pub class: String,
    corners: Corners,
    /// The size at which the image was annotated, which is not always the size of its file.
    canvas: Size,
}

pub fn read(path: &Path) -> Result<Vec<Object>> {
    let annotation = quick_xml::de::from_reader(BufReader::new(files::open(path)?));
    let Annotation { size, object } = annotation.map_err(|error| Error::file(path, error))?;
    let placed = |Entry { name, bndbox }| Object { class: name, corners: bndbox, canvas: size };
    Ok(object.into_iter().map(placed).collect())
}

impl Object {
    pub fn area(&self) -> f64 {
        let Corners { xmin, ymin, xmax, ymax } = self.corners;
        (xmax - xmin + 1.0).max(0.0) * (ymax - ymin + 1.0).max(0.0)
    }

    /// Left, top, width and height in an image of this size; `None` if no pixel is inside.
    pub fn pixels(&self, width: u32, height: u32) -> Option<[u32; 4]> {
        let span = |first: f64, last: f64, canvas: f64, pixels: u32| {
            let pixel = |at: f64| ((at / canvas * f64::from(pixels)).round() as u32).min(pixels);
            let (start, end) = (pixel(first), pixel(last + 1.0));
            (start < end).then(|| (start, end - start))
        };
        let Corners { xmin, ymin, xmax, ymax } = self.corners;
        let (left, width) = span(xmin, xmax, self.canvas.width, width)?;
        let (top, height) = span(ymin, ymax, self.canvas.height, height)?;
        Some([left, top, width, height])
    }
}
