//! Brings what earlier releases stored up to date, as it is loaded. Nothing else knows their formats.

use std::fs;
use std::path::Path;

use gsmax_analysis::Placement;
use gsmax_data::{Levels, unguarded};
use gsmax_search::{Screen, Search};
use serde_json::{Value, json};

use crate::files::METRICS;

/// Version 1 had no tag, and kept a trained network's calibration in the metrics beside `path`.
/// It gave every ResNet ImageNet's colours, and every picture the full range of its type. Its
/// search took every cell as it was, and its neurons had no offsets. A network of the user's own
/// design was saved without its classes.
pub(crate) fn model_from_1(old: Value, path: &Path) -> Value {
    let old = merged(old, json!({ "levels": Levels::FULL }));
    let old = merged(json!({ "classes": [] }), old);
    let Some(search) = old.get("discover").cloned() else {
        let metrics = fs::read(path.with_file_name(METRICS)).unwrap_or_default();
        let metrics: Value = serde_json::from_slice(&metrics).unwrap_or_default();
        let added = json!({ "kind": "trained", "calibration": metrics["ground_calibration"] });
        return merged(classifier_from_1(old), added);
    };
    let encoder = match (search["source"].get("backbone"), search["source"].get("network")) {
        (Some(settings), _) => {
            let colours =
                json!({ "means": [0.485, 0.456, 0.406], "deviations": [0.229, 0.224, 0.225] });
            json!({ "family": "resnet", "settings": merged(settings.clone(), json!({ "colours": colours })) })
        }
        (_, Some(it)) => {
            json!({ "family": "classifier", "settings": classifier_from_1(it.clone()) })
        }
        _ => Value::Null,
    };
    let old = merged(old, search);
    let sizes = old["groups"].as_array().into_iter().flatten().filter_map(Value::as_u64);
    // A damaged file may give any size, and is refused when its layer is built.
    let neurons: u64 = sizes.map(|size| size.min(Search::MAX_COUNT as u64)).sum();
    let (screen, offsets) = (Screen::default(), vec![0.0; neurons as usize]);
    merged(
        old,
        json!({ "kind": "searched", "encoder": encoder, "screen": screen, "offsets": offsets }),
    )
}

/// Version 2 read a text as it was written and only as far as one piece goes, took no notice of colour
/// profiles, and knew ids only by their column's name.
pub(crate) fn model_from_2(mut old: Value) -> Value {
    if let Some(encoder) = old.get_mut("encoder").filter(|it| it["family"] == "bert") {
        let width = &encoder["settings"]["shape"]["width"];
        let added = json!({ "most_pieces": 1, "prompt": "", "kept_features": width });
        encoder["settings"] = merged(encoder["settings"].take(), added);
    }
    let levels = merged(old["levels"].clone(), json!({ "ignores_profiles": true }));
    let texts = json!({ "keeps_markup": true, "shared": [] });
    merged(old, json!({ "levels": levels, "texts": texts, "needs_named_ids": true }))
}

/// Up to version 3 there were two kinds of model, and a trained network was not called an encoder.
pub(crate) fn model_from_3(old: Value) -> Value {
    let fields = |names: &[&str]| -> Value {
        names.iter().filter_map(|&name| Some((name.to_owned(), old.get(name)?.clone()))).collect()
    };
    let added = if old["kind"] == "trained" {
        let settings = fields(&[
            "image",
            "groups",
            "standardisation",
            "whitening",
            "flip_scored",
            "batch",
            "precision",
            "network",
            "head",
        ]);
        json!({
            "encoder": { "family": "classifier", "settings": settings },
            "layer": { "formula": "linear", "head": old["head"] },
        })
    } else {
        let centres = fields(&["screen", "offsets", "scale", "radial", "gain"]);
        json!({ "layer": merged(centres, json!({ "formula": "centres" })) })
    };
    merged(old, added)
}

/// Version 1 kept its placements only in `assignments.csv`. Gives each row's id, and whether it has a label.
pub(crate) fn placements_from_1(
    table: &str,
    classes: &[String],
) -> csv::Result<Vec<(String, bool, Placement)>> {
    let mut rows = Vec::new();
    for record in csv::Reader::from_reader(table.as_bytes()).records() {
        let (record, mut placed) = (record?, Placement::default());
        let (id, label, predicted): (&str, &str, &str);
        (id, label, predicted, placed.subclass, placed.confidence, placed.ground) =
            record.deserialize(None)?;
        placed.predicted = classes
            .iter()
            .position(|it| it == unguarded(predicted))
            .map_or(u32::MAX, |it| it as u32);
        rows.push((unguarded(id).into(), !label.is_empty(), placed));
    }
    Ok(rows)
}

/// These two settings were optional.
fn classifier_from_1(old: Value) -> Value {
    merged(json!({ "batch": 128, "precision": "auto" }), old)
}

/// The fields of both objects. Where they share one, the second's counts.
fn merged(first: Value, second: Value) -> Value {
    let fields =
        |value| if let Value::Object(fields) = value { fields } else { Default::default() };
    Value::Object(fields(first).into_iter().chain(fields(second)).collect())
}
