use gsmax_datasets::Dataset;
use gsmax_datasets::Format::{Cifar10, Cifar100, FashionMnist};
use tempfile::tempdir;

use crate::cifar::put_cifar_100;
use crate::{assert_refused, put};

#[test]
fn the_path_may_be_the_folder_one_above_or_a_file() {
    let root = tempdir().unwrap();
    let folder = root.path().join("my data/cifar-100-binary");
    put_cifar_100(&folder);
    put(root.path(), "__MACOSX/cifar-100-binary/train.bin", "");
    put(root.path(), "my data/cifar-100-binary.tar.gz", "");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&folder, root.path().join("link")).unwrap();
    let expected = Dataset::read(&Cifar100, &folder).unwrap();
    for path in
        [root.path(), folder.parent().unwrap(), &folder.join("train.bin"), &folder.join("test.bin")]
    {
        assert_eq!(Dataset::read(&Cifar100, path).unwrap(), expected);
    }
}

#[test]
fn a_wrong_path_is_explained() {
    let root = tempdir().unwrap();
    let root = root.path();
    assert_refused(&Cifar100, root.join("nowhere"), "nowhere", "no such file or folder");
    assert_refused(&Cifar100, root, "", "CIFAR-100 was not found: train.bin");
    assert_refused(
        &Cifar100,
        put(root, "notes.txt", ""),
        "notes.txt",
        "folder that holds train.bin",
    );
    put_cifar_100(&root.join("one"));
    assert_refused(&Cifar10, root, "one", "this is CIFAR-100, but CIFAR-10 is expected");
    assert_refused(&FashionMnist, root.join("one/test.bin"), "test.bin", "a file of CIFAR-100");
    put_cifar_100(&root.join("two"));
    assert_refused(&Cifar100, root, "", "give the one that you mean");
}

#[test]
fn an_archive_is_to_be_unpacked() {
    let root = tempdir().unwrap();
    put(root.path(), "download.zip", "");
    assert_refused(&Cifar100, &root, "", "download.zip, unpack that first");
    let archive = put(root.path(), "cifar-100-binary.tar.gz", "");
    put(root.path(), "cifar-100-python.tar.gz", "");
    for path in [root.path(), &archive] {
        assert_refused(&Cifar100, path, "cifar-100-binary.tar.gz", "unpack it");
    }
}

#[test]
fn the_python_version_gets_the_name_of_the_right_download() {
    for (format, files, download) in [
        (Cifar100, &["cifar-100-python/train", "cifar-100-python/test"][..], "cifar-100-binary"),
        (Cifar100, &["cifar-100-python.tar.gz"], "cifar-100-binary"),
        (Cifar10, &["py/data_batch_1", "py/test_batch"], "cifar-10-binary"),
    ] {
        let root = tempdir().unwrap();
        let files: Vec<_> = files.iter().map(|name| put(root.path(), name, [0x80, 2])).collect();
        for path in [root.path(), files[0].parent().unwrap(), &files[0]] {
            assert_refused(&format, path, "", &format!("download {download}.tar.gz"));
        }
    }
}
