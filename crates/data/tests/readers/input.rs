//! A user's own folders, tables and arrays.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;
use std::path::Path;

use gsmax_data::{Column, Content, Items, Numbering, Role, guarded};

use crate::put;

fn npy(descr: &str, fortran: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    let length = (header.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes()]
        .concat()
        .into_iter()
        .chain(data)
        .collect()
}

fn read(name: &str, content: impl AsRef<[u8]>) -> gsmax_data::Result<Items> {
    Items::read(put(tempfile::tempdir().unwrap().path(), name, content))
}

/// `name=label` for each item.
fn listing(path: &Path) -> String {
    let items = Items::read(path).unwrap();
    let pairs =
        items.ids().iter().enumerate().map(|(at, id)| format!("{id}={}", items.labels().cell(at)));
    pairs.collect::<Vec<_>>().join(" ")
}

/// The labels that a file gives to the items of these names, with `|` between them.
fn labels(names: &[&str], name: &str, content: impl AsRef<[u8]>) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let mut items = if names[0] == "0" {
        Items::from_vectors(vec![0.0; names.len()], 1).unwrap()
    } else {
        names.iter().for_each(|name| drop(put(&folder.path().join("train"), name, "")));
        Items::read(folder.path().join("train")).unwrap()
    };
    let joined = items.join(put(folder.path(), name, content), Role::Label);
    joined.map_err(|it| it.to_string()).inspect_err(|it| assert!(it.contains(name), "{it}"))?;
    Ok(items.labels().iter().collect::<Vec<_>>().join("|"))
}

/// In the order of their names.
const NUMBERED: [&str; 3] = ["1.png", "10.png", "2.png"];
const ROWS: [&str; 3] = ["0", "1", "2"];
const FILES: [&str; 3] = ["a/1.jpg", "a/é.jpg", "b/1.jpg"];

#[test]
#[cfg_attr(not(unix), ignore = "links need privileges on Windows")]
fn litter_is_never_an_item_or_a_class_and_links_are_followed_once() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("photos");
    let litter = ".DS_Store __MACOSX/cat/1.jpg cat/._1.jpg .ipynb_checkpoints/1.png cat/Thumbs.db \
        notes/a.txt run/recipe.toml run/neurons.png LICENSE";
    for name in litter.split(' ').chain([
        "cat/1.JPG",
        "cat/deep/2.jpeg",
        "loose.webp",
        "../elsewhere/3.tiff",
    ]) {
        put(&root, name, "contents that are read only later");
    }
    symlink("../elsewhere", root.join("dog")).unwrap();
    symlink("..", root.join("cat/loop")).unwrap();
    assert_eq!(listing(&root), "cat/1.JPG=cat cat/deep/2.jpeg=cat dog/3.tiff=dog loose.webp=");
}

#[test]
fn splits_lie_above_the_classes_unless_they_are_classes() {
    for (files, classes) in [
        ("test/cat/1.png train/cat/1.png train/dog/1.png", "cat cat dog"),
        ("Train/cat/1.png test/1.png", "cat "),
        ("new/1.png test/cat/1.png train/cat/1.png", " cat cat"),
        ("car/1.png train/red/1.png", "car train"),
        ("car/red/1.png train/red/1.png", "car train"),
        ("test/1.png train/1.png", " "),
        ("seg_test/1.png seg_train/1.png", " "),
        ("car/1.png train/1.png", "car train"),
        ("train/1.png", "train"),
        (
            "seg_test/cat/1.png seg_test/dog/1.png seg_train/cat/1.png seg_train/dog/1.png",
            "cat dog cat dog",
        ),
        (
            "seg_pred/seg_pred/1.png seg_test/seg_test/cat/1.png seg_train/seg_train/cat/1.png",
            " cat cat",
        ),
        ("train2017/cat/1.png val2017/cat/1.png", "cat cat"),
        ("steam_train/red/1.png toy_train/red/1.png", "steam_train toy_train"),
        ("blood_test/a/1.png toy_train/b/1.png", "blood_test toy_train"),
        ("train/car/1.png train/train/1.png", "car train"),
        ("photos/train/cat/1.png", "cat"),
        ("cafe\u{301}/1.png", "café"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("photos");
        files.split(' ').for_each(|name| drop(put(&root, name, "")));
        let items = Items::read(&root).unwrap();
        assert_eq!(items.labels().iter().collect::<Vec<_>>().join(" "), classes, "{files}");
    }
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "path,label\na/1.jpg,cat\na/é.jpg,\"big, dog\"\nb/1.jpg,=owl\n";
    let tabs = "path\tlabel\na/1.jpg\tcat\na/é.jpg\tbig, dog\nb/1.jpg\t=owl";
    let forms = [
        clean.into(),
        tabs.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace('\n', ",,\n,,,\n"),
        clean.replace("path,label\n", ""),
        clean.replace("path,label", "Where,What"),
        clean.replace("path,label", "My pets,\n\n File Name , Class "),
        clean.replace("=owl", "'=owl"),
        format!("sep=;\n{}", tabs.replace('\t', " ; ")),
        "label,size,path\ncat,1,a/1.jpg\n\"big, dog\",2,a/é.jpg\n=owl,3,b/1.jpg".into(),
        ",file,kind\n0,a/1.jpg,cat\n1,a/é.jpg,\"big, dog\"\n2,b/1.jpg,=owl".into(),
    ];
    let utf16 = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for form in forms.map(String::into_bytes).into_iter().chain([utf16]) {
        let (folder, shown) = (tempfile::tempdir().unwrap(), String::from_utf8_lossy(&form));
        FILES.iter().for_each(|name| drop(put(folder.path(), name, "")));
        let expected = "a/1.jpg=cat a/é.jpg=big, dog b/1.jpg==owl";
        assert_eq!(listing(&put(folder.path(), "list.csv", &form)), expected, "{shown}");
        assert_eq!(labels(&FILES, "list.txt", &form).unwrap(), "cat|big, dog|=owl", "{shown}");
    }
}

#[test]
fn a_table_is_joined_on_its_items_wherever_its_paths_start() {
    let table =
        "item,label\nC:\\photos\\b\\1.jpg,owl\ne\u{301}.jpg,dog\n./a/1.jpg,cat\nc/9.jpg,gone\n";
    assert_eq!(labels(&FILES, "t.csv", table).unwrap(), "cat|dog|owl");
    let splits = "path,label\ntest/a/1.jpg,owl\ndata/train/a/1.jpg,cat\ntest/b/1.jpg,owl";
    assert_eq!(labels(&FILES, "t.csv", splits).unwrap(), "cat||");
    assert_eq!(labels(&FILES, "t.txt", "b/1.jpg\t0\na/1.jpg\t7").unwrap(), "7||0");
    assert_eq!(labels(&FILES, "t.csv", "b/1.jpg,owl\na/1.jpg,\na/é.jpg,").unwrap(), "||owl");
    assert_eq!(labels(&ROWS, "t.csv", "item,label\n2,owl\n0,cat\n").unwrap(), "cat||owl");
    assert_eq!(
        labels(&ROWS, "t.csv", "path,label\nz.jpg,owl\ny.jpg,dog\nx.jpg,cat").unwrap(),
        "owl|dog|cat"
    );
}

#[test]
fn labels_by_row_in_every_form() {
    for (name, content, expected) in [
        ("l.txt", &b"a, b\nc\"\na, b\n\n"[..], "a, b|c\"|a, b"),
        ("l.txt", b"label\nclass\nclass\nother", "class|class|other"),
        ("l.txt", b"class\nclass\nother", "class|class|other"),
        ("l.txt", b"cat\n\ndog\n", "cat||dog"),
        ("l.txt", b"1.000e+00\n-1.000e+00\n2.5\n", "1|-1|2.5"),
        ("l.txt", b"1.0\nNA\nnan\n", "1||"),
        ("l.txt", b"EU\nNA\n#N/A\n", "EU|NA|"),
        ("l.csv", b"species\n007\n7\n007\n", "007|7|007"),
        ("l.csv", b"0\n5\n0\n5\n", "5|0|5"),
        ("l.csv", b"0\n5\n0\n", "0|5|0"),
        ("l.csv", b"My pets\n\nlabel\ncat\ndog\ncat\n", "cat|dog|cat"),
        ("l.csv", b"My pets,\nspecies,\n1,\n2,\n1,\n", "1|2|1"),
        ("l.csv", b"Pets, all of them\ncat\ndog\ncat\n", "cat|dog|cat"),
        ("l.jsonl", b"{\"label\": \"a\"}\n{\"size\": 2}\n{\"label\": 3}", "a||3"),
        ("l.txt", b"{\"kind\": \"a\"}\n{\"kind\": \"b\"}\n{\"kind\": \"a\"}", "a|b|a"),
        ("l.jsonl", b"\"a\"\nnull\n\"a\"\n", "a||a"),
        ("l.json", b"[\"a\", \"b\",\n \"a\"]", "a|b|a"),
        ("l.csv", b",0\n0,5\n1,0\n2,5\n", "5|0|5"),
        ("l.csv", b"id,species\n0,cat\n1,dog\n2,cat\n", "cat|dog|cat"),
        ("l.npy", &npy("|b1", false, "(3,)", [1, 0, 1]), "True|False|True"),
        ("l.npy", &npy(">i2", false, "(3, 1)", [255, 255, 0, 2, 0, 2]), "-1|2|2"),
        (
            "l.npy",
            &npy("<f4", false, "(3,)", [1f32, f32::NAN, 0.1].map(f32::to_le_bytes).concat()),
            "1||0.1",
        ),
        ("l.npy", &npy("|S2", false, "(3,)", *b"a\0bca\0"), "a|bc|a"),
        (
            "l.npy",
            &npy(
                "<U1",
                false,
                "(3,)",
                ['é', 'b', 'é'].map(|it| (it as u32).to_le_bytes()).concat(),
            ),
            "é|b|é",
        ),
    ] {
        assert_eq!(
            labels(&ROWS, name, content).as_deref(),
            Ok(expected),
            "{}",
            String::from_utf8_lossy(content)
        );
    }
}

#[test]
fn labels_that_are_ambiguous_or_do_not_fit_are_refused() {
    for (names, content, cause) in [
        (ROWS, &b"a\nb\n"[..], "2 labels, but there are 3"),
        (ROWS, b"1\n2\n3\n4\n", "4 labels, but there are 3"),
        (ROWS, b"label\na\nb\n", "2 labels, but there are 3"),
        (ROWS, b"x,y\na,b\nc,d\ne,f\n", "2 columns could hold"),
        (ROWS, b"caf\xe9\nb\nb\n", "not UTF-8"),
        (ROWS, b"a\nb\n\"c\n", "line 3 is never closed"),
        (FILES, b"path,label\na/1.jpg,big, dog\n", "line 2 has too many cells"),
        (FILES, b"path,label\n1.jpg,cat\n", "could be \"a/1.jpg\" or \"b/1.jpg\""),
        (FILES, b"path,label\na/1.jpg,cat\na/1.jpg,dog\n", "line 3 gives"),
        (FILES, b"path,label\nz.jpg,cat\n", "\"z.jpg\" where they have \"a/1.jpg\""),
        (ROWS, b"item,label\n1,a\n2,a\n3,b\n", "count from 0"),
        (FILES, b",path\n0,a/1.jpg\n1,b/1.jpg\n", "no column of labels"),
        (FILES, b"", "no column of labels"),
        (FILES, b"b/1.jpg 0\na/1.jpg 7\na/2.jpg 7", "spaces or bars"),
        (ROWS, b"item|label\n0|a\n1|b", "spaces or bars"),
        (ROWS, b"{\"label\": 1}\n{\"label\": \n", "not valid JSON"),
    ] {
        let message = labels(&names, "l.csv", content).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn embeddings_are_the_same_in_any_order_width_and_endianness() {
    let (rows, columns) = ([1u8, 2, 3, 4, 5, 6], [1u8, 4, 2, 5, 3, 6]);
    for file in [
        npy("<f4", false, "(2, 3)", rows.map(|it| f32::from(it).to_le_bytes()).concat()),
        npy(">f8", true, "(2, 3)", columns.map(|it| f64::from(it).to_be_bytes()).concat()),
        npy("<f2", false, "(2, 3)", rows.map(|it| half::f16::from(it).to_le_bytes()).concat()),
        npy(">i8", false, "(2, 3)", rows.map(|it| i64::from(it).to_be_bytes()).concat()),
        npy("|u1", true, "(2, 3)", columns),
        npy("|u1", false, "(2, 3, 1, 1)", rows),
        npy("|u1", true, "(2, 1, 3)", columns),
    ] {
        let expected = Content::Vectors { values: rows.map(f32::from).to_vec().into(), width: 3 };
        assert_eq!(*read("x.npy", file).unwrap().content(), expected);
    }
}

#[test]
fn arrays_that_are_no_embeddings_are_refused() {
    let floats = |values: [f64; 2]| values.map(f64::to_le_bytes).concat();
    for (file, cause) in [
        (npy("|O", false, "(2, 1)", [0; 16]), "pickled"),
        (npy("<f8", false, "(1, 2)", floats([0.0, f64::NAN])), "row 0 holds NaN"),
        (npy("<f8", false, "(2, 1)", floats([1e300, 0.0])), "row 0 holds inf"),
        (npy("<f8", false, "(2,)", floats([0.0, 0.0])), "a row for each item"),
        (npy("|u1", false, "(1, 2, 2)", [0; 4]), "a row for each item"),
        (npy("<f8", false, "(0, 4)", []), "a row for each item"),
        (npy("<c8", false, "(2, 1)", [0; 16]), "not real numbers"),
        (npy("<f4", false, "(1000000, 512)", [0; 16]), "truncated"),
        (npy("<f4", false, "(1000000000, 4096)", []), "the limits are"),
        (npy("|u1", false, "(1, 20000)", [0; 20_000]), "the limit is 16384"),
        (b"PK\x03\x04....".to_vec(), "zip archive"),
        (npy("|u1", false, "(1, 1)", [0]).repeat(2), "several are saved"),
        (Vec::new(), "not a .npy file"),
    ] {
        let message =
            read("x.npy", file).and_then(|mut it| it.drop_voids(&())).unwrap_err().to_string();
        assert!(message.contains("x.npy") && message.contains(cause), "{message}");
    }
}

#[test]
fn guarded_text_comes_back_as_it_was() {
    let texts = ["=1+1", "'=x", "-1"];
    let file = texts.map(guarded).join("\n");
    assert_eq!(
        (&*file, labels(&ROWS, "l.txt", &file).unwrap()),
        ("'=1+1\n''=x\n-1", texts.join("|"))
    );
}

#[test]
fn numbered_pictures_are_joined_by_their_key_under_any_name_and_in_any_order() {
    for header in
        ["id,label\n", "Photo no.,label\n", "index,label\n", "x,y\n", "My pets\nx,y\n", ""]
    {
        for rows in
            ["1,cat\n2,cat\n10,dog", "10.png,dog\n1.png,cat\n2.png,cat", "010,dog\n2.0,cat\n1,cat"]
        {
            for name in ["t.csv", "t.txt"] {
                let table = format!("{header}{rows}");
                assert_eq!(
                    labels(&NUMBERED, name, &table).as_deref(),
                    Ok("cat|dog|cat"),
                    "{table}"
                );
            }
        }
    }
    for (table, expected) in [
        (",age,id,label\n0,2,1,cat\n1,2,2,cat\n2,1,10,dog", "cat|dog|cat"),
        (
            "{\"id\": 1, \"label\": 0}\n{\"id\": 2, \"label\": 0}\n{\"id\": 10, \"label\": 1}",
            "0|1|0",
        ),
        ("id,label\n10,dog\n1,cat\n77,owl\n78,owl", "cat|dog|"),
        // None of these has a key.
        ("1\n2\n10", "1|2|10"),
        ("label,weight\na,0.5\nb,1.5\nc,2", "a|b|c"),
    ] {
        assert_eq!(labels(&NUMBERED, "t.csv", table).as_deref(), Ok(expected), "{table}");
    }
    assert_eq!(labels(&FILES, "t.csv", ",label\n0,a\n1,b\n2,c").unwrap(), "a|b|c");
    assert_eq!(labels(&["a.png", "b.png"], "t.csv", "who,label\nb,dog\na,cat").unwrap(), "cat|dog");
}

#[test]
fn a_key_that_names_nothing_is_refused_with_an_id_from_each_side() {
    for header in ["id", "path", "sample"] {
        let table = format!("{header},label\nx7,cat\nx8,cat\nx9,dog");
        let message = labels(&NUMBERED, "t.csv", table).unwrap_err();
        assert!(message.contains("\"x7\" where they have \"1.png\""), "{message}");
    }
}

#[test]
fn two_readings_that_differ_are_refused_with_both() {
    for (names, table, readings) in [
        (
            &ROWS[..],
            "id,label\n2,owl\n0,cat\n1,dog",
            "\"cat\" by its column \"id\", but \"owl\" by row",
        ),
        (
            &ROWS,
            "sample,kind\n3,owl\n1,cat\n2,dog",
            "\"cat\" by its column \"sample\", but \"owl\" by row",
        ),
        (&NUMBERED, ",label\n0,a\n1,a\n2,a", "unlabelled by its column 1, but \"a\" by row"),
        (&NUMBERED, ",label\n1,cat\n2,cat\n10,dog", "\"dog\" by its column 1, but \"cat\" by row"),
        (
            &["1.png", "2.png", "3.png"],
            "id,label\n0,a\n1,b\n2,c",
            "\"b\" by its column \"id\", but \"a\" by row",
        ),
        (&["1.png", "2.png"], "one,two,label\n1,2,a\n2,1,b", "but \"b\" by its column \"two\""),
    ] {
        let message = labels(names, "t.csv", table).unwrap_err();
        assert!(
            message.contains(readings) && message.contains("name a column \"item\""),
            "{message}"
        );
    }
    for table in
        [",label\n2,a\n0,b\n1,b", "Unnamed: 0,label\n2,a\n0,b\n1,b", "id,label\n0,a\n2,b\n1,b"]
    {
        assert_eq!(labels(&ROWS, "t.csv", table).unwrap(), "a|b|b");
    }
}

#[test]
fn metadata_labels_the_pictures_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let write = |root: &str, files: &[(&str, &str)]| {
        files.iter().for_each(|(name, text)| drop(put(&folder.path().join(root), name, text)));
        folder.path().join(root)
    };
    let (csv, pictures) =
        ("file_name,label\n2.png,dog\n1.png,cat\n", [("1.png", ""), ("2.png", "")]);
    let jsonl =
        "{\"file_name\": \"1.png\", \"label\": 0}\n{\"file_name\": \"2.png\", \"label\": 1}";
    for (root, file) in
        [("all/test", ("metadata.csv", csv)), ("all/train", ("metadata.jsonl", jsonl))]
    {
        write(root, &[&pictures[..], &[file]].concat());
    }
    assert_eq!(listing(&write("all/test", &[])), "1.png=cat 2.png=dog");
    assert_eq!(
        listing(&write("all", &[])),
        "test/1.png=cat test/2.png=dog train/1.png=0 train/2.png=1"
    );
    let captions = [pictures[0], ("metadata.csv", "file_name,text\n1.png,A cat")];
    assert_eq!(listing(&write("captions", &captions)), "1.png=");

    let agreeing = ("metadata.csv", "file_name,label\na/1.png,0\nb/1.png,1");
    let root = write("classes", &[("a/1.png", ""), ("b/1.png", ""), agreeing]);
    assert_eq!(listing(&root), "a/1.png=a b/1.png=b");
    write("classes", &[("metadata.csv", "file_name,label\na/1.png,0\nb/1.png,0")]);
    assert!(matches!(Items::read(&root), Err(gsmax_data::Error::Ambiguous { .. })));
    let chosen = Items::read_with_labels(&root, root.join("metadata.csv")).unwrap();
    assert!(chosen.labels().iter().eq(["0", "0"]));
}

#[test]
fn a_list_keeps_its_further_columns() {
    let folder = tempfile::tempdir().unwrap();
    put(folder.path(), "1.png", "");
    let list = put(folder.path(), "list.csv", "path,label,site\n2.png,cat,north\n1.png,dog,south");
    let items = Items::read(list).unwrap().select(&[1]);
    assert_eq!((items.labels().cell(0), items.column("site").unwrap().cell(0)), ("dog", "south"));
}

#[test]
fn spellings_are_one_class_and_look_alikes_are_warned_of() {
    let typed = ["FISH", "fish", " Fish ", "fish", "a", "A", "fish.", "", "10", "9", "-9"];
    let items = Items::from_vectors(vec![0.0; 11], 1).unwrap().with_labels(typed).unwrap();
    let classes = Numbering::new(items.labels());
    assert_eq!(classes.names(), ["-9", "9", "10", "A", "a", "fish", "fish."]);
    assert_eq!(classes.labels().ids(), [5, 5, 5, 5, 4, 3, 6, 2, 1, 0]);
    assert_eq!(
        classes.warnings(),
        [
            r#"taken as one class: "fish" and "FISH" and "Fish""#,
            r#"these labels look alike, but are separate classes: "A" and "a"; "fish" and "fish.""#,
            r#"the label "-9" is taken as a class; if it means that an item has no label, leave those labels blank"#
        ]
    );

    // An earlier run may have kept two spellings apart.
    let (new, old): (Column, _) =
        (["Cat", "cat", "DOG", "owl"].into_iter().collect(), ["Cat", "cat", "dog"]);
    let found = Numbering::among(&new, &old.map(String::from));
    assert_eq!([0, 1, 2, 3].map(|item| found.id(item)), [Some(0), Some(1), Some(2), None]);
}
