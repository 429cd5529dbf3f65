use std::fs;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use gsmax_datasets::Format::{FashionMnist, Idx};
use gsmax_datasets::{Dataset, Grouping};
use tempfile::{TempDir, tempdir};

use crate::{assert_refused, put};

const IMAGES: &str = "train-images-idx3-ubyte";
const LABELS: &str = "train-labels-idx1-ubyte";

fn array(sizes: &[u32], elements: &[u8]) -> Vec<u8> {
    let header = sizes.iter().flat_map(|size| size.to_be_bytes());
    [0, 0, 8, sizes.len() as u8].into_iter().chain(header).chain(elements.iter().copied()).collect()
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

fn data_set(infix: &str, ending: &str, pack: fn(&[u8]) -> Vec<u8>) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, content) in [
        (IMAGES, array(&[3, 1, 2], &[1, 2, 3, 4, 5, 6])),
        (LABELS, array(&[3], &[0, 5, 1])),
        ("t10k-images-idx3-ubyte", array(&[1, 1, 2], &[7, 8])),
        ("t10k-labels-idx1-ubyte", array(&[1], &[6])),
    ] {
        put(folder.path(), &(name.replace("-idx", infix) + ending), pack(&content));
    }
    folder
}

fn plain() -> TempDir {
    data_set("-idx", "", <[u8]>::to_vec)
}

#[test]
fn every_spelling_is_read_packed_or_not() {
    let expected = Dataset::read(&Idx(None), plain()).unwrap();
    let train = &expected.train.coarse;
    assert_eq!((train.images().shape(), train.images().image(1)), ([1, 2, 1], &[3, 4][..]));
    assert_eq!((train.labels().ids(), train.labels().names().len()), (&[0, 5, 1][..], 7));
    assert_eq!(expected.train.fine, None);
    for (infix, ending) in [("-idx", ""), ("-idx", ".gz"), (".idx", ""), (".idx", ".gz")] {
        for pack in [<[u8]>::to_vec, gzip] {
            assert_eq!(Dataset::read(&Idx(None), data_set(infix, ending, pack)).unwrap(), expected);
        }
    }
}

#[test]
fn a_grouping_makes_the_files_labels_the_fine_ones() {
    let data = Dataset::read(&FashionMnist, plain()).unwrap();
    assert_eq!(data.train.coarse.labels().ids(), [0, 1, 2]);
    assert_eq!(data.train.fine.unwrap().ids(), [0, 5, 1]);
    let partial = Idx(Some(Grouping::new([("low", [0, 1])]).unwrap()));
    assert_refused(&partial, plain(), LABELS, "item 1 has label 5, which is in no coarse class");
}

#[test]
fn a_grouping_has_each_name_and_label_once() {
    let error =
        |classes: &[(&str, &[u8])]| Grouping::new(classes.to_vec()).unwrap_err().to_string();
    assert!(error(&[]).contains("no coarse classes"));
    assert!(error(&[("a", &[])]).contains("has no labels"));
    assert!(error(&[("a", &[0]), ("a", &[1])]).contains("named \"a\""));
    assert!(error(&[("a", &[0]), ("b", &[0])]).contains("label 0 is in"));
}

#[test]
fn a_bad_file_is_named_with_the_cause() {
    let mut flipped = gzip(&array(&[3], &[0, 5, 1]));
    let checksum = flipped.len() - 8;
    flipped[checksum] ^= 1;
    for (name, content, cause) in [
        (IMAGES, Vec::new(), "empty"),
        (IMAGES, b"<html>Not found</html>".to_vec(), "not an IDX file"),
        (IMAGES, vec![0, 0, 0x0d, 3], "type 0x0d"),
        (IMAGES, array(&[3], &[0; 3]), "images have 3 dimensions"),
        (IMAGES, array(&[0, 1, 2], &[]), "no data"),
        (IMAGES, array(&[3, 1, 2], &[0; 7]), "goes on after"),
        (IMAGES, array(&[3, 1 << 20, 1 << 20], &[]), "promises 3298534883328 bytes"),
        (IMAGES, gzip(&array(&[u32::MAX; 4], &[])), "over the limit"),
        (LABELS, array(&[3, 1, 2], &[0; 6]), "labels have 1 dimension"),
        (LABELS, array(&[2], &[0; 2]), "2 labels"),
        (LABELS, flipped, "damaged"),
        ("t10k-images-idx3-ubyte", array(&[1, 2, 1], &[0; 2]), "the images are 2×1"),
    ] {
        let folder = plain();
        let path = put(folder.path(), name, content);
        assert_refused(&Idx(None), &folder, name, cause);
        fs::remove_file(path).unwrap();
        assert_refused(&Idx(None), &folder, name, "missing");
    }
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let (folder, whole) = (plain(), array(&[3, 1, 2], &[1, 2, 3, 4, 5, 6]));
    for content in [gzip(&whole), whole] {
        for length in 1..content.len() {
            put(folder.path(), IMAGES, &content[..length]);
            assert_refused(&Idx(None), &folder, IMAGES, "truncated");
        }
    }
}
