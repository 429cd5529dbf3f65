//! Small ImageNet: some of ILSVRC 2012's classes, cropped to their boxes and shrunk to 32×32.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use gsmax_data::{
    Error, Images, Labelled, Labels, Result, Split, decode_as_stored, is_litter, refuse,
};
use gsmax_observe::{Event, Observer};
use image::imageops::FilterType;
use rayon::prelude::*;

use crate::Dataset;
use crate::bounding_boxes::{self, Object};

const SIDE: u32 = 32;
const EXTENSIONS: [&str; 3] = ["jpeg", "jpg", "png"];

/// Where the images and their boxes lie below the user's folder: in the official archive's layout,
/// or with the splits at the top.
const LAYOUTS: [[&str; 2]; 4] = [
    ["ILSVRC/Data/CLS-LOC", "ILSVRC/Annotations/CLS-LOC"],
    ["Data/CLS-LOC", "Annotations/CLS-LOC"],
    ["", "../../Annotations/CLS-LOC"],
    ["", "Annotations"],
];

/// For each coarse class by name, its ILSVRC classes: a name for each WordNet ID.
pub type Synsets = BTreeMap<String, BTreeMap<String, String>>;

struct Class<'a> {
    id: &'a str,
    name: &'a str,
    coarse: u32,
}

/// An image file, with its fine class and its box.
type Item = (PathBuf, u32, Option<Object>);

pub fn read(path: &Path, synsets: &Synsets, observer: &dyn Observer) -> Result<Dataset> {
    let classes = classes(synsets)?;
    let mut layouts = LAYOUTS.map(|pair| pair.map(|part| path.join(part))).to_vec();
    layouts.retain(|[images, _]| images.join("train").is_dir());
    let Some([images, boxes]) = layouts.iter().find(|[_, boxes]| boxes.is_dir()).or(layouts.last())
    else {
        refuse!(path, "ILSVRC was not found: there is no train folder here or in Data/CLS-LOC");
    };
    let train = by_folder(&images.join("train"), &boxes.join("train"), &classes)?;
    let (val, val_boxes) = (images.join("val"), boxes.join("val"));
    let test = match classes.iter().any(|class| val.join(class.id).is_dir()) {
        true => by_folder(&val, &val_boxes, &classes)?,
        false => by_annotation(&val, &val_boxes, &classes)?,
    };

    observer
        .on(Event::Started { task: "reading images", total: (train.len() + test.len()) as u64 });
    let split = |items: &[Item]| -> Result<Split> {
        let pixels = items.par_iter().map(|item| {
            Error::unless_cancelled(observer)?;
            shrink(item).inspect(|_| observer.on(Event::Advanced(1)))
        });
        let images = [SIDE as usize, SIDE as usize, 3];
        let images = Images::new(images, pixels.collect::<Result<Vec<_>>>()?.concat())?;
        let fine: Vec<_> = items.iter().map(|item| item.1).collect();
        let coarse = fine.iter().map(|&fine| classes[fine as usize].coarse).collect();
        let coarse =
            Labelled::new(images, Labels::new(coarse, synsets.keys().cloned().collect())?)?;
        let names = classes.iter().map(|class| class.name.to_owned()).collect();
        Ok(Split { coarse, fine: Some(Labels::new(fine, names)?) })
    };
    let subclass_counts = Some(synsets.values().map(BTreeMap::len).collect());
    Ok(Dataset { train: split(&train)?, test: split(&test)?, subclass_counts })
}

fn classes(synsets: &Synsets) -> Result<Vec<Class<'_>>> {
    let (mut classes, mut owners) = (Vec::new(), HashMap::new());
    for (coarse, (group, members)) in (0..).zip(synsets) {
        if members.is_empty() {
            return Err(Error::Invalid(format!("the group {group:?} has no classes")));
        }
        for (id, name) in members {
            if let Some(other) = owners.insert(id, group) {
                return Err(Error::Invalid(format!("{id} is in both {other:?} and {group:?}")));
            }
            classes.push(Class { id, name, coarse });
        }
    }
    match classes.is_empty() {
        true => Err(Error::Invalid("there are no groups of classes".into())),
        false => Ok(classes),
    }
}

/// A split with a folder for each class. The classes take turns, so any run of items has them all.
fn by_folder(images: &Path, boxes: &Path, classes: &[Class]) -> Result<Vec<Item>> {
    let mut turns = Vec::new();
    for (fine, Class { id, .. }) in (0..).zip(classes) {
        let files = image_files(&images.join(id))?;
        turns.extend(files.into_iter().enumerate().map(|(turn, file)| (turn, fine, file)));
    }
    turns.sort();
    let item = |(_, fine, file): (usize, u32, PathBuf)| {
        let id = classes[fine as usize].id;
        // Sorting the validation images into folders usually leaves their boxes as they were.
        let places = [annotation(&boxes.join(id), &file), annotation(boxes, &file)];
        let found = places.into_iter().find(|place| place.is_file());
        let objects = found.map_or(Ok(Vec::new()), |place| bounding_boxes::read(&place))?;
        Ok((file, fine, largest(objects, id)))
    };
    turns.into_par_iter().map(item).collect()
}

/// The validation split as it is published: one folder, whose labels are in the annotations.
fn by_annotation(images: &Path, boxes: &Path, classes: &[Class]) -> Result<Vec<Item>> {
    let files = image_files(images)?;
    if !boxes.is_dir() {
        refuse!(images, "these have no labels: add {} or a folder for each class", boxes.display());
    }
    let item = |file: PathBuf| {
        let objects = bounding_boxes::read(&annotation(boxes, &file))?;
        let fine = classes.iter().position(|it| objects.first().is_some_and(|o| o.class == it.id));
        Ok(fine.map(|fine| (file, fine as u32, largest(objects, classes[fine].id))))
    };
    let items: Vec<_> = files.into_par_iter().map(item).collect::<Result<_>>()?;
    let items: Vec<_> = items.into_iter().flatten().collect();
    if items.is_empty() {
        refuse!(images, "no image here is of one of the chosen classes");
    }
    Ok(items)
}

fn annotation(boxes: &Path, image: &Path) -> PathBuf {
    boxes.join(image.file_name().unwrap_or_default()).with_extension("xml")
}

fn largest(objects: Vec<Object>, class: &str) -> Option<Object> {
    objects.into_iter().filter(|it| it.class == class).max_by(|a, b| a.area().total_cmp(&b.area()))
}

fn image_files(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() && folder.with_extension("tar").is_file() {
        refuse!(&folder.with_extension("tar"), "unpack this into a folder of the same name");
    }
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let mut files: Vec<_> = entries.map_err(|error| Error::file(folder, error))?;
    files.retain(|file| {
        let extension = file.extension().unwrap_or_default();
        EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && !is_litter(file)
    });
    if files.is_empty() {
        refuse!(folder, "there are no images here");
    }
    files.sort();
    Ok(files)
}

fn shrink((file, _, object): &Item) -> Result<Vec<u8>> {
    let bytes = fs::read(file).map_err(|error| Error::file(file, error))?;
    let mut image = decode_as_stored(file, &bytes)?;
    let region = object.as_ref().and_then(|object| object.pixels(image.width(), image.height()));
    if let Some([left, top, width, height]) = region {
        image = image.crop_imm(left, top, width, height);
    }
    Ok(image.resize_exact(SIDE, SIDE, FilterType::Triangle).into_rgb8().into_raw())
}
