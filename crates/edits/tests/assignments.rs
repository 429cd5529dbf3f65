//! The table of assignments, read back.

use std::io::{self, Write};

use gsmax_edits::{Assignment, Assignments, Edits, Layout};

fn row(text: &str) -> Assignment<'_> {
    let (item, label) = (text.to_owned(), Some(text));
    Assignment { item, label, predicted: text, subclass: 7, confidence: 1.0, ground: 0.25 }
}

fn write(out: &mut dyn Write, rows: &[Assignment]) -> io::Result<()> {
    let names = &Edits::none(Layout::default());
    Assignments::new(rows.len(), &|at| rows[at].clone(), names).write_csv(out)
}

fn written<'a>(rows: impl IntoIterator<Item = Assignment<'a>>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes, &Vec::from_iter(rows)).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn assert_cells(text: &str, expected: &str) {
    let table = written([row(text)]);
    let record = csv::Reader::from_reader(table.as_bytes()).into_records().next().unwrap().unwrap();
    assert_eq!(record, [expected, expected, expected, "7", "1.0", "0.25"][..]);
}

#[test]
fn the_columns_are_fixed() {
    let header = "item,label,predicted,subclass,confidence,ground\n";
    assert_eq!(written([]), header);
    let unlabelled = Assignment { item: "0".into(), label: None, ground: 1e-9, ..row("cat") };
    assert_eq!(written([unlabelled]), format!("{header}0,,cat,7,1.0,1e-9\n"));
}

#[test]
fn formulas_stay_text() {
    let formulas = ["=1+1", "+A1", "-1+1", "@SUM(A1)", "-", "-inf", "-nan", "＝1", "=a,\"b\""];
    for text in formulas.into_iter().chain([" =1", "\t=1", "\r=1", "\n=1", "\t-1", "'=1", "''=1"]) {
        assert_cells(text, &format!("'{text}"));
    }
}

#[test]
fn numbers_and_plain_text_stay_as_they_are() {
    let numbers = ["-1", "+1", "-0.5", "-1e-3", "007"];
    for text in numbers.into_iter().chain(["", "T-shirt", "a=b", "'tis", "é <&>", "a,\"b\"\nc"]) {
        assert_cells(text, text);
    }
}

#[test]
fn a_failed_write_is_reported() {
    assert!(write(&mut io::Cursor::new([0; 0]), &[row("cat")]).is_err());
}
