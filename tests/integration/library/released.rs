//! The Rust that the first release's manual shows. It changes only by an upgrade step of the changelog.

use std::fs;
use std::path::Path;

#[expect(unused_imports, reason = "the manual names these")]
use gsmax_analysis::{
    Components, LinearProbe, TopographicMap, dendrogram, most_exciting_inputs, saliency_map,
    similarity_correlation,
};
#[expect(unused_imports, reason = "the manual names these")]
use gsmax_core::ops::{group_max, gsmax, log_odds, planar_gsmax};
use gsmax_discover::{Discover, Error, Predict};
use gsmax_search::{Layer, Search};

#[expect(dead_code, reason = "it would write to the current folder")]
fn main() -> Result<(), Error> {
    let device = gsmax_cpu::device();
    let findings = Discover::default().run(&device, "photos", "run", &())?;
    println!("{} sub-classes", findings.neurons);
    Predict::new("run").names("names.json").run(&device, "new-photos", "new.csv", &())?;
    Ok(())
}

#[test]
fn the_same_calls_run_on_the_stored_embeddings() -> Result<(), Error> {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/1/discovered");
    let (device, folder) = (gsmax_cpu::device(), tempfile::tempdir().unwrap());
    let (input, out) = (stored.join("x.npy"), folder.path().join("new.csv"));
    let settings = Discover::default().labels(stored.join("assignments.csv"));
    assert!(settings.run(&device, &input, folder.path().join("run"), &())?.neurons >= 2);
    Predict::new(&stored).names(stored.join("names.json")).run(&device, &input, &out, &())?;
    assert!(fs::read_to_string(out).unwrap().contains("shark"));

    let rows = gsmax_analysis::Rows::new(&[0.0, 1.0], 2)?;
    let layer: Layer = Search::default().run(&device, rows, &[0])?.layer;
    assert_eq!(Layer::saliency(&layer, &[0.0, 1.0], 0)?.len(), 2);
    Ok(())
}
