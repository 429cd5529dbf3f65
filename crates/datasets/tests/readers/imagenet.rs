//! Small ImageNet, from a miniature ILSVRC folder.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use gsmax_datasets::{Dataset, Format};
use image::{ImageFormat, Rgb, RgbImage};
use tempfile::TempDir;

use super::{assert_refused, put};

fn format(groups: &[(&str, &[&str])]) -> Format {
    let members = |ids: &[&str]| ids.iter().map(|id| (id.to_string(), format!("a {id}"))).collect();
    Format::Imagenet(groups.iter().map(|(group, ids)| (group.to_string(), members(ids))).collect())
}

fn usual() -> Format {
    format(&[("dogs", &["n3"]), ("cats", &["n2", "n1"])])
}

/// 96×64 pixels: red on the left and blue on the right.
fn photo(format: ImageFormat) -> Vec<u8> {
    let image =
        RgbImage::from_fn(96, 64, |x, _| Rgb(if x < 48 { [255, 0, 0] } else { [0, 0, 255] }));
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Each box is a class with its first and last column, at half of the photo's size.
fn annotation(boxes: &[(&str, i32, i32)]) -> String {
    let object = |(class, left, right): &(&str, i32, i32)| {
        format!(
            "<object><name>{class}</name><pose>Unspecified</pose><bndbox><xmin>{left}</xmin>\
             <ymin>0</ymin><xmax>{right}</xmax><ymax>40</ymax></bndbox></object>\n"
        )
    };
    let objects: String = boxes.iter().map(object).collect();
    format!(
        "<annotation>\n<size><width>48</width><height>32</height></size>\n{objects}</annotation>"
    )
}

fn ilsvrc() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let [images, boxes] =
        ["Data", "Annotations"].map(|it| folder.path().join("ILSVRC").join(it).join("CLS-LOC"));
    for name in ["n1/a", "n1/b", "n2/c", "n4/unused"] {
        put(&images, &format!("train/{name}.JPEG"), photo(ImageFormat::Jpeg));
    }
    put(&images, "train/n3/d.JPEG", photo(ImageFormat::Png));
    put(&images, "train/n1/._a.JPEG", "litter");
    put(&images, "train/n1/Thumbs.db", "litter");
    put(&boxes, "train/n1/a.xml", annotation(&[("n1", 0, 5), ("n9", 0, 47), ("n1", 30, 47)]));
    put(&boxes, "train/n2/c.xml", annotation(&[("n2", 20, 10)]));
    for (name, class) in [("v1", "n3"), ("v2", "n4"), ("v3", "n1")] {
        put(&images, &format!("val/{name}.JPEG"), photo(ImageFormat::Jpeg));
        put(&boxes, &format!("val/{name}.xml"), annotation(&[(class, -3, 15)]));
    }
    folder
}

/// Whether each image starts and ends in red or in blue.
fn colours(split: &gsmax_data::Split) -> Vec<String> {
    let colour = |pixel: &[u8]| if pixel[0] > pixel[2] { 'r' } else { 'b' };
    let images = split.coarse.images().pixels().chunks(32 * 32 * 3);
    images.map(|image| [colour(image), colour(&image[3069..])].iter().collect()).collect()
}

#[test]
fn images_are_cropped_to_the_largest_box_of_their_class() {
    let folder = ilsvrc();
    let data = Dataset::read(&usual(), &folder).unwrap();
    assert_eq!(data.subclass_counts, Some(vec![2, 1]));
    assert_eq!(data.train.coarse.labels().names(), ["cats", "dogs"]);
    assert_eq!(data.train.coarse.labels().ids(), [0, 0, 1, 0]);
    assert_eq!(data.train.fine.as_ref().unwrap().ids(), [0, 1, 2, 0]);
    assert_eq!(colours(&data.train), ["bb", "rb", "rb", "rb"]);
    assert_eq!(data.test.fine.as_ref().unwrap().ids(), [2, 0]);
    assert_eq!(colours(&data.test), ["rr", "rr"]);

    for inner in ["ILSVRC", "ILSVRC/Data/CLS-LOC"] {
        assert_eq!(Dataset::read(&usual(), folder.path().join(inner)).unwrap(), data, "{inner}");
    }
}

#[test]
fn folders_of_classes_need_no_boxes() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["train/n1/a.jpg", "val/n1/b.jpeg"] {
        put(folder.path(), name, photo(ImageFormat::Jpeg));
    }
    let data = Dataset::read(&format(&[("cats", &["n1"])]), &folder).unwrap();
    assert_eq!([colours(&data.train), colours(&data.test)], [["rb"], ["rb"]]);
}

#[test]
fn what_is_missing_or_damaged_is_named() {
    let refused = |change: fn(&Path), culprit, cause| {
        let folder = ilsvrc();
        change(&folder.path().join("ILSVRC"));
        assert_refused(&usual(), &folder, culprit, cause);
    };
    refused(|it| drop(put(it, "Data/CLS-LOC/train/n2/c.JPEG", "text")), "c.JPEG", "");
    refused(|it| drop(put(it, "Annotations/CLS-LOC/val/v2.xml", "<a>")), "v2.xml", "");
    refused(|it| fs::remove_dir_all(it.join("Annotations")).unwrap(), "val", "no labels");
    refused(|it| fs::remove_dir_all(it.join("Data")).unwrap(), "", "ILSVRC was not found");
    assert_refused(&format(&[("birds", &["n5"])]), ilsvrc(), "n5", "No such file");

    let twice = Dataset::read(&format(&[("a", &["n1"]), ("b", &["n1"])]), ilsvrc());
    assert_eq!(twice.unwrap_err().to_string(), r#"n1 is in both "a" and "b""#);
}
