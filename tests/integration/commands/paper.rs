//! The paper's experiments: their recipes, `gsmax reproduce` and `gsmax filters`.

use std::fs;

use gsmax_core::rng::Rng;

use super::{Desk, TRAIN};

/// A desk whose folder `cifar` holds ten records of noise in each split of both data sets.
fn desk_with_cifar() -> Desk {
    let desk = Desk::new();
    fs::create_dir(desk.path("cifar")).unwrap();
    for (name, labels) in [("train", 2), ("test", 2), ("data_batch_1", 1), ("test_batch", 1)] {
        let record = |item: u8| {
            let pixels = (0..3072).map(move |at| Rng::new(item.into()).bits(at) as u8);
            [item / 5, item].into_iter().take(labels).chain(pixels)
        };
        let records: Vec<_> = (0..10).flat_map(record).collect();
        fs::write(desk.path(&format!("cifar/{name}.bin")), records).unwrap();
    }
    desk
}

#[test]
fn the_full_size_networks_take_steps() {
    let desk = desk_with_cifar();
    // Fitting the whitening takes longer than all of these steps.
    let flags = "--data cifar --out run --overwrite --epochs 1 --limit 4 --set batch=2 \
        --set data.whitening= --set optimiser.rate=0.001";
    for recipe in ["cifar10-maxout", "cifar100-maxout", "cifar100-alexnet", "cifar100-wrn"] {
        desk.succeed(&format!("train {recipe} {flags}"));
        assert!(desk.json("run/log.jsonl")["loss"].as_f64().unwrap().is_normal(), "{recipe}");
    }
}

#[test]
fn the_table_has_every_row_and_goes_on_where_it_stopped() {
    let desk = desk_with_cifar();
    let line =
        "reproduce --data cifar --out table --set epochs=1 --set batch=10 --set data.whitening=";
    let table = desk.succeed(line).stdout;
    let rows: Vec<_> = table.lines().skip(2).take(6).collect();
    for (row, published) in rows.iter().zip(["61.43", "50.31", "43.96", "22.47", "", "20.00"]) {
        assert!(row[26..].trim_start().starts_with(published), "{table}");
    }
    let votes = [0, 1, 2].map(|seed| {
        let metrics = desk.json(&format!("table/cifar100/paper-{seed}/metrics.json"));
        metrics["fine"]["masked_vote"].as_f64().unwrap()
    });
    let mean = format!("0.85{:>9.2} ±", 100.0 * votes.iter().sum::<f64>() / 3.0);
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words(rows[2]).contains(&words(&mean)), "{table}");

    fs::remove_dir_all(desk.path("table/cifar100/control-1")).unwrap();
    let again = desk.succeed(line);
    assert_eq!((again.stdout, again.stderr.matches("epoch 1/1").count()), (table, 1));
    let other = desk.gsmax(&format!("{line} --set epochs=2"));
    assert!(other.code == Some(1) && other.stderr.contains("epochs is 1, not 2"));
}

#[test]
fn filters_are_drawn_and_compared_between_runs() {
    let desk = Desk::new();
    desk.succeed(&format!("{TRAIN} --set network.gsmax.group_size=4"));
    desk.succeed("train stripes.toml --data data --out relu");
    let table = desk.succeed("filters run relu").stdout;
    let rows: Vec<Vec<_>> = table.lines().map(|it| it.split_whitespace().collect()).collect();
    assert_eq!((&rows[1][..2], rows[1].len()), (&["GSMax", "2"][..], 7));
    assert_eq!((&rows[2][..2], rows[2].len()), (&["ReLU", "4"][..], 8));
    assert!(desk.files("relu")["filters.png"].starts_with(b"\x89PNG"));

    desk.assert_refused("filters data", &["model.safetensors"]);
    desk.succeed(&format!("{TRAIN} --overwrite --set network.gsmax.group_size=8"));
    assert!(!desk.path("run/filters.png").exists());
    desk.assert_refused("filters run", &["model.safetensors", "two groups"]);
}

#[test]
fn only_cifar_is_downloaded_and_only_once() {
    let desk = desk_with_cifar();
    fs::create_dir(desk.path("gsmax")).unwrap();
    fs::rename(desk.path("cifar"), desk.path("gsmax/cifar-100-binary")).unwrap();
    let mut command =
        desk.command("train cifar100-small --out run --epochs 1 --set data.whitening=");
    // With this mirror, any try at a download fails before it connects.
    command.env("XDG_CACHE_HOME", desk.path("")).env("GSMAX_CIFAR_MIRROR", "no address");
    assert!(command.output().unwrap().status.success());
    desk.assert_refused("train small-imagenet-wrn --out run", &["give --data"]);
}
