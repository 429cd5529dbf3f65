//! Runs that succeed.

use std::fs;

use safetensors::SafeTensors;
use serde_json::{Value, json};

use super::{Desk, EVERYTHING, TRAIN};
use crate::stripes::TEST_ITEMS;

#[test]
fn the_folder_holds_the_documented_files() {
    let desk = Desk::new();
    let outcome = desk.succeed(&format!("{TRAIN} --epochs 3 --limit 50"));
    assert!(["neurons", "k-means", "random"].iter().all(|row| outcome.stdout.contains(row)));
    assert!(outcome.stderr.contains("epoch 3/3") && !outcome.stdout.contains("epoch"));
    let files = desk.files("run");
    let names = "assignments.csv checkpoint.safetensors events.out.tfevents.gsmax \
        label_errors.csv log.jsonl metrics.json model.safetensors neurons.png \
        placements.safetensors recipe.toml report.html report.json";
    assert!(files.keys().eq(names.split(' ')), "{:?}", files.keys());
    assert!(desk.text("run/recipe.toml").starts_with("version = 1\n"));

    let log = desk.text("run/log.jsonl");
    let records = log.lines().map(|line| line.parse::<Value>().unwrap());
    let records: Vec<_> =
        records.map(|it| json!([it["version"], it["epoch"], it["images"]])).collect();
    assert_eq!(records, [1, 2, 3].map(|epoch| json!([1, epoch, 48])));

    let metrics = desk.json("run/metrics.json");
    assert_eq!(json!([metrics["version"], metrics["neurons"]]), json!([1, 4]));
    assert!(metrics["device"].is_string() && metrics["neurons_alive"].is_u64());
    assert!(metrics["images_per_second"].is_f64() && metrics["coarse_accuracy"].is_f64());
    for scores in ["/fine", "/baselines/kmeans", "/baselines/random"] {
        for score in ["masked_vote", "masked_match", "free_vote", "free_match", "ari", "nmi"] {
            assert!(metrics.pointer(scores).unwrap()[score].as_f64().unwrap().abs() <= 1.0);
        }
    }

    let (_, header) = SafeTensors::read_metadata(&files["model.safetensors"]).unwrap();
    let model: Value = header.metadata().as_ref().unwrap()["gsmax"].parse().unwrap();
    let described = json!([model["version"], model["classes"], model["groups"]]);
    assert_eq!(described, json!([5, ["across", "=down"], [2, 2]]));
}

#[test]
fn each_test_item_is_assigned_a_neuron_of_its_class() {
    let desk = Desk::new();
    desk.succeed(TRAIN);
    let table = desk.text("run/assignments.csv");
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0], ["item", "label", "predicted", "subclass", "confidence", "ground"]);
    assert_eq!(rows.len(), 1 + TEST_ITEMS as usize);
    for (item, row) in rows[1..].iter().enumerate() {
        let class = item % 4 / 2;
        assert_eq!(row[..2], [&item.to_string(), ["across", "'=down"][class]]);
        assert_eq!(row[3].parse::<usize>().unwrap() / 2, class);
        assert!(
            row[4..].iter().all(|chance| (0.0..=1.0).contains(&chance.parse::<f64>().unwrap()))
        );
    }
}

#[test]
fn the_seed_decides_every_bit_and_the_threads_none() {
    let desk = Desk::new();
    let results = |flags: &str| {
        desk.succeed(&format!("{TRAIN} {EVERYTHING} --overwrite {flags}"));
        (desk.timeless_files("run"), desk.json("run/metrics.json")["baselines"].clone())
    };
    let first = results("--threads 1");
    for threads in [1, 2, 5] {
        assert!(results(&format!("--threads {threads}")) == first, "{threads} threads");
    }
    assert!(results("--seed 1").0["model.safetensors"] != first.0["model.safetensors"]);
}

#[test]
fn the_resolved_recipe_repeats_the_run() {
    let desk = Desk::new();
    desk.succeed(&format!("{TRAIN} {EVERYTHING} --seed 7 --limit 70 --set schedule.kind=steps"));
    desk.succeed("train run/recipe.toml --data data --out again");
    let (first, second) = (desk.files("run"), desk.files("again"));
    for name in ["recipe.toml", "model.safetensors"] {
        assert!(first[name] == second[name], "{name}");
    }
}

#[test]
fn fine_labels_do_not_reach_the_weights() {
    let desk = Desk::new();
    desk.succeed(&format!("{TRAIN} {EVERYTHING}"));
    let path = desk.path("data/train-labels-idx1-ubyte");
    let mut labels = fs::read(&path).unwrap();
    labels[8..].iter_mut().for_each(|label| *label &= !1);
    fs::write(path, labels).unwrap();
    desk.succeed(&format!("train stripes.toml --data data --out merged {EVERYTHING}"));
    assert!(desk.files("run")["model.safetensors"] == desk.files("merged")["model.safetensors"]);
}

#[test]
fn with_flips_in_scoring_an_image_and_its_mirror_image_get_the_same_row() {
    let desk = Desk::new();
    let rows = || {
        [true, false].map(|flip| {
            desk.succeed(&format!("{TRAIN} --overwrite --set augment.flip_scored={flip}"));
            desk.text("run/assignments.csv")
        })
    };
    let (before, path) = (rows(), desk.path("data/t10k-images-idx3-ubyte"));
    let mut images = fs::read(&path).unwrap();
    images[16..].chunks_mut(8).for_each(<[u8]>::reverse);
    fs::write(path, images).unwrap();
    let after = rows();
    assert!(after[0] == before[0] && after[1] != before[1]);
}

#[test]
fn without_fine_labels_there_are_no_fine_scores() {
    let desk = Desk::new();
    desk.succeed(&format!("{TRAIN} --set data.classes= --set subclasses=3"));
    let metrics = desk.json("run/metrics.json");
    assert_eq!(metrics["neurons"], 12);
    assert!(metrics.get("fine").is_none() && metrics.get("baselines").is_none());
}

#[test]
fn dead_neurons_are_warned_of() {
    let desk = Desk::new();
    let warns =
        |flags| desk.succeed(&format!("{TRAIN} --overwrite {flags}")).stderr.contains("warning");
    assert!(warns("--head control --set subclasses=10"));
    assert!(!warns("--set subclasses=1"));
}

#[test]
fn overwriting_leaves_other_files_alone() {
    let desk = Desk::new();
    desk.succeed(TRAIN);
    fs::write(desk.path("run/notes.txt"), "mine").unwrap();
    desk.succeed(&format!("{TRAIN} --overwrite --epochs 1"));
    assert_eq!(desk.text("run/log.jsonl").lines().count(), 1);
    for _ in 0..2 {
        desk.succeed(&format!("{TRAIN} --overwrite --epochs 0"));
        assert_eq!(desk.text("run/log.jsonl"), "");
    }
    assert_eq!(desk.text("run/notes.txt"), "mine");
}
