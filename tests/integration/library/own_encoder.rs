//! Encoders that gsmax knows nothing of.

use std::fs;
use std::sync::atomic::AtomicBool;

use gsmax::core::rng::Rng;
use gsmax::encode::{self, Result};
use gsmax::{Batch, Discover, Encoder, Error, Input, Items, Predict};

/// A picture's mean colour.
struct MeanColour;

impl Encoder for MeanColour {
    fn input(&self) -> Input {
        Input::Pictures([1, 1, 3])
    }

    fn width(&self) -> usize {
        3
    }

    fn encode(&mut self, batch: Batch) -> Result<Vec<f32>> {
        Ok(batch.pictures()?.pixels().iter().copied().map(f32::from).collect())
    }
}

/// Promises more than it gives.
struct Short;

impl Encoder for Short {
    fn input(&self) -> Input {
        Input::Vectors(1)
    }

    fn width(&self) -> usize {
        2
    }

    fn encode(&mut self, batch: Batch) -> Result<Vec<f32>> {
        Ok(batch.vectors()?.to_vec())
    }
}

/// A BMP file of one pixel.
fn bitmap(colour: [u8; 3]) -> Vec<u8> {
    let words = [58, 0, 54, 40, 1, 1, 24 << 16 | 1, 0, 4, 0, 0, 0, 0u32];
    [b"BM", words.map(u32::to_le_bytes).as_flattened(), &colour, &[0]].concat()
}

#[test]
fn a_toy_encoder_works_with_the_search_and_its_run() {
    let (folder, rng) = (tempfile::tempdir().unwrap(), Rng::new(0));
    let (photos, out) = (folder.path().join("photos"), folder.path().join("run"));
    fs::create_dir(&photos).unwrap();
    for item in 0..120 {
        let colour =
            [0, 1, 2].map(|at| rng.below(3 * item + at, 30) + 200 * u32::from(at == item % 3));
        fs::write(photos.join(format!("{item:03}.bmp")), bitmap(colour.map(|it| it as u8)))
            .unwrap();
    }
    fs::write(photos.join("torn.bmp"), "BM").unwrap();

    let items = Items::read(&photos).unwrap();
    let mut found = Discover::default()
        .search_with(&gsmax::cpu::device(), Box::new(MeanColour), items, &())
        .unwrap();
    let subclasses: Vec<_> = found.placements.iter().map(|it| it.subclass).collect();
    assert_eq!((found.findings.neurons, found.findings.skipped), (3, 1));
    assert!(subclasses.chunks(3).all(|three| *three == subclasses[..3]) && !out.exists());

    // The model file cannot hold this encoder, so it takes the features.
    found.save(&out, &()).unwrap();
    let features = Items::read(out.join("features.npy")).unwrap();
    let again = Predict::new(&out).place(&gsmax::cpu::device(), features, &()).unwrap();
    assert_eq!(again.placements, found.placements);
}

#[test]
fn failures_can_be_matched() {
    let items = || Items::from_vectors(vec![1.0, 2.0], 1).unwrap();
    let (settings, device) = (Discover::default(), &gsmax::cpu::device());
    let labelled = || items().with_labels(["a", "b"]).unwrap();
    let void = Items::from_vectors(vec![f32::NAN; 2], 1).unwrap();
    assert!(matches!(settings.search(device, void, &()), Err(Error::Data(_))));
    assert!(matches!(
        settings.search(device, labelled(), &AtomicBool::new(true)),
        Err(Error::Cancelled)
    ));
    assert!(matches!(
        settings.search_with(&gsmax::cpu::device(), Box::new(Short), labelled(), &()),
        Err(Error::Encode(encode::Error::WrongOutput { values: 2, items: 2, width: 2 }))
    ));
    assert!(matches!(
        settings.search_with(&gsmax::cpu::device(), Box::new(MeanColour), labelled(), &()),
        Err(Error::Encode(encode::Error::WrongInput(_)))
    ));
    assert!(matches!(
        settings.backbone("resnet18").search(device, labelled(), &()),
        Err(Error::Setting { name: "backbone", .. })
    ));
}
