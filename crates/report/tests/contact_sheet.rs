//! Contact sheets, read back.

use gsmax_data::Images;
use gsmax_report::{Panel, Strip, write_contact_sheet};
use image::RgbImage;

const RED: [u8; 3] = [200, 0, 0];
const GREEN: [u8; 3] = [0, 200, 0];
const BLUE: [u8; 3] = [0, 0, 200];

fn panel(text: &str, strips: &[&[usize]]) -> Panel {
    let strip = |items: &&[usize]| Strip { caption: text.to_owned(), items: items.to_vec() };
    Panel { title: text.to_owned(), strips: strips.iter().map(strip).collect() }
}

fn draw(images: &Images, panels: &[Panel]) -> RgbImage {
    let mut bytes = Vec::new();
    write_contact_sheet(&mut bytes, images, panels).unwrap();
    image::load_from_memory(&bytes).unwrap().into_rgb8()
}

/// The left, top, width and height of the box around all the pixels of a colour.
fn patch(picture: &RgbImage, colour: [u8; 3]) -> [u32; 4] {
    let mut pixels = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel.0 == colour);
    let ((left, top, _), (right, bottom, _)) = (pixels.next().unwrap(), pixels.last().unwrap());
    [left, top, right + 1 - left, bottom + 1 - top]
}

#[test]
fn a_neuron_is_a_row_and_classes_are_set_apart() {
    let images = Images::new([1, 1, 3], [RED, GREEN, BLUE, [9; 3]].concat()).unwrap();
    let picture = draw(&images, &[panel("a", &[&[0, 1], &[2]]), panel("b", &[&[3], &[]])]);
    let [red, green, blue, grey] = [RED, GREEN, BLUE, [9; 3]].map(|colour| patch(&picture, colour));
    assert!(green[0] > red[0] && green[1] == red[1]);
    assert!(blue[0] == red[0] && blue[1] > red[1]);
    assert!(grey[0] == red[0] && grey[1] - blue[1] > blue[1] - red[1] + 20);
}

#[test]
fn images_are_enlarged_upright_and_in_proportion() {
    let images = Images::new([2, 4, 1], vec![1, 2, 3, 4, 5, 6, 7, 8]).unwrap();
    let picture = draw(&images, &[panel("", &[&[0]])]);
    let [left, top, ..] = patch(&picture, [1; 3]);
    assert_eq!(patch(&picture, [7; 3]), [left + 28, top + 14, 14, 14]);

    let large = Images::new([300, 600, 1], vec![1; 180_000]).unwrap();
    assert_eq!(patch(&draw(&large, &[panel("", &[&[0]])]), [1; 3])[2..], [112, 56]);
}

#[test]
fn many_classes_stand_side_by_side() {
    let images = Images::new([32, 32, 3], vec![0; 3072]).unwrap();
    let picture = draw(&images, &vec![panel("a", &[&[0; 2][..]; 5]); 20]);
    assert!(picture.height() <= 3 * picture.width() && picture.width() <= picture.height() * 2);
}

#[test]
fn text_is_drawn_and_keeps_to_its_place() {
    let images = Images::new([1, 1, 3], RED.to_vec()).unwrap();
    let with = |text: &str| draw(&images, &[panel(text, &[&[0], &[]])]);
    assert_ne!(with("é"), with("e"));
    let (plain, long) = (with(""), with(&format!("{}\n", "猫W\t".repeat(99)).repeat(9)));
    let page = |picture: &RgbImage| {
        picture.rows().map(|mut row| *row.next_back().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!((patch(&plain, RED), page(&plain)), (patch(&long, RED), page(&long)));
}

#[test]
fn what_cannot_be_drawn_or_written_is_an_error() {
    let images = Images::new([1, 1, 1], vec![0]).unwrap();
    let error = |items: &[usize]| {
        write_contact_sheet(&mut Vec::new(), &images, &[panel("", &[items])]).unwrap_err()
    };
    assert!(error(&[1]).to_string().contains("no item 1 among 1"));
    assert!(error(&vec![0; 100_000]).to_string().contains("over the limit"));
    assert!(write_contact_sheet(&mut std::io::Cursor::new([0; 0]), &images, &[]).is_err());
    assert!(draw(&images, &[]).width() > 0);
}
