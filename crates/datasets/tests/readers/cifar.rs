use std::fs::{self, File};
use std::path::Path;

use gsmax_datasets::Dataset;
use gsmax_datasets::Format::{Cifar10, Cifar100};
use tempfile::tempdir;

use crate::{assert_refused, put};

/// Planes of 10, 20 and 30, but for a green 99 in row 1, column 2.
fn record(labels: &[u8]) -> Vec<u8> {
    let mut planes = [[10; 1024], [20; 1024], [30; 1024]];
    planes[1][32 + 2] = 99;
    [labels, planes.as_flattened()].concat()
}

pub fn put_cifar_100(folder: &Path) {
    put(folder, "train.bin", [record(&[11, 19]), record(&[19, 99]), record(&[4, 0])].concat());
    put(folder, "test.bin", record(&[0, 4]));
}

#[test]
fn cifar_100_has_interleaved_pixels_and_two_labels() {
    let folder = tempdir().unwrap();
    put_cifar_100(folder.path());
    let Dataset { train, test, subclass_counts, .. } = Dataset::read(&Cifar100, &folder).unwrap();
    let (images, coarse, fine) =
        (train.coarse.images(), train.coarse.labels(), train.fine.unwrap());
    assert_eq!((images.shape(), images.len(), test.coarse.len()), ([32, 32, 3], 3, 1));
    assert_eq!(images.image(2)[33 * 3..35 * 3], [10, 20, 30, 10, 99, 30]);
    assert_eq!((coarse.ids(), fine.ids()), (&[11, 19, 4][..], &[19, 99, 0][..]));
    assert_eq!([&coarse.names()[19], &fine.names()[99]], ["vehicles_2", "worm"]);
    assert_eq!(subclass_counts, Some(vec![5; 20]));
}

#[test]
fn cifar_10_joins_the_batches_that_are_there() {
    let folder = tempdir().unwrap();
    put(folder.path(), "test_batch.bin", record(&[0]));
    assert_refused(&Cifar10, &folder, "data_batch_1.bin", "missing");
    put(folder.path(), "data_batch_3.bin", record(&[9]));
    put(folder.path(), "data_batch_1.bin", [record(&[1]), record(&[2])].concat());
    let data = Dataset::read(&Cifar10, &folder).unwrap();
    assert_eq!(data.train.coarse.labels().ids(), [1, 2, 9]);
    assert_eq!(data.train.coarse.labels().names()[9], "truck");
    assert_eq!((data.train.fine, data.subclass_counts), (None, None));
}

#[test]
fn names_are_read_as_people_save_them() {
    let folder = tempdir().unwrap();
    put_cifar_100(folder.path());
    let names: Vec<_> = (0..20).map(|class| format!("classe é {class}")).collect();
    for (start, between, end) in [("", "\n", ""), ("\u{feff}", " \r\n", "\r\n\r\n"), ("", "\r", "")]
    {
        put(folder.path(), "coarse_label_names.txt", [start, &names.join(between), end].concat());
        assert_eq!(Dataset::read(&Cifar100, &folder).unwrap().test.coarse.labels().names(), names);
    }
    for (content, cause) in [
        (b"a\nb".to_vec(), "2 names for 20 classes"),
        (vec![0xff], "not UTF-8"),
        (vec![b'a'; 2 << 20], "at most"),
    ] {
        put(folder.path(), "coarse_label_names.txt", content);
        assert_refused(&Cifar100, &folder, "coarse_label_names.txt", cause);
    }
}

#[test]
fn a_bad_file_is_named_with_the_cause() {
    for name in ["train.bin", "test.bin"] {
        let folder = tempdir().unwrap();
        put_cifar_100(folder.path());
        for (content, cause) in [
            (Vec::new(), "empty"),
            (record(&[0, 0]).repeat(2)[..5000].to_vec(), "truncated"),
            (record(&[0]), "that of a CIFAR-10 file"),
            (record(&[20, 0]), "record 0 has label 20"),
            ([record(&[0, 0]), record(&[0, 100])].concat(), "record 1 has label 100"),
        ] {
            put(folder.path(), name, content);
            assert_refused(&Cifar100, &folder, name, cause);
        }
        let path = folder.path().join(name);
        File::create(&path).unwrap().set_len(3074 << 22).unwrap();
        assert_refused(&Cifar100, &folder, name, "over the limit");
        fs::remove_file(&path).unwrap();
        assert_refused(&Cifar100, &folder, name, "missing");
        fs::create_dir(&path).unwrap();
        assert_refused(&Cifar100, &folder, name, "not a plain file");
    }
}
