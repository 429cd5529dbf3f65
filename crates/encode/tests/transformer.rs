//! A small vision transformer with random weights, as a model file would hold it.

use gsmax_core::Device;
use gsmax_core::rng::Rng;
use gsmax_data::Images;
use gsmax_encode::{Batch, Encoder, Result, StoredEncoder, restore};
use gsmax_nn::Tensors;
use serde_json::json;

const WIDTH: usize = 32;
const SIDE: usize = 8;

fn encoder(device: &Device, missing: &str) -> Result<Box<dyn Encoder>> {
    let mut shapes = vec![
        ("embeddings.cls_token".into(), vec![1, 1, WIDTH]),
        ("embeddings.position_embeddings".into(), vec![1, 5, WIDTH]),
        ("embeddings.patch_embeddings.projection.weight".into(), vec![WIDTH, 3, 4, 4]),
    ];
    let in_block = |name: &str| format!("encoder.layer.0.{name}");
    let attention = ["attention.query", "attention.key", "attention.value", "output.dense"];
    let layers = attention.map(|it| format!("attention.{it}")).into_iter();
    for layer in layers.chain(["intermediate.dense".into(), "output.dense".into()]) {
        shapes.push((in_block(&format!("{layer}.weight")), vec![WIDTH, WIDTH]));
    }
    for norm in [in_block("layernorm_before"), in_block("layernorm_after"), "layernorm".into()] {
        shapes.extend(["weight", "bias"].map(|part| (format!("{norm}.{part}"), vec![WIDTH])));
    }
    let mut tensors = Tensors::default();
    for ((name, shape), seed) in shapes.iter().filter(|(name, _)| name != missing).zip(0..) {
        let value = |at| Rng::new(seed).uniform(at as u32) as f32 - 0.5;
        tensors.add(name, shape, &Vec::from_iter((0..shape.iter().product::<usize>()).map(value)));
    }
    let settings = json!({
        "name": "small", "is_dinov2": false, "patch": 4, "pixels": SIDE, "precision": "auto",
        "shape": { "blocks": 1, "width": WIDTH, "hidden": WIDTH, "heads": 2, "epsilon": 1e-6 },
        "colours": { "means": [0.5, 0.5, 0.5], "deviations": [0.5, 0.5, 0.5] },
    });
    restore(device, &StoredEncoder { family: "vit".into(), settings }, &tensors)
}

fn features(encoder: &mut dyn Encoder, count: usize) -> Result<Vec<f32>> {
    let pixels = (0..count * SIDE * SIDE * 3).map(|at| Rng::new(9).bits(at as u32) as u8);
    encoder.encode(Batch::Pictures(&Images::new([SIDE, SIDE, 3], pixels.collect())?))
}

#[test]
fn batches_of_every_size_give_the_same_features_in_the_same_memory() -> Result<()> {
    let device = gsmax_cpu::device();
    let encoder = &mut *encoder(&device, "")?;
    let all = features(encoder, 150)?;
    let before = device.backend().peak_bytes().unwrap();
    for count in 1..150 {
        assert_eq!(features(encoder, count)?, all[..count * WIDTH]);
    }
    // The pool alone would keep buffers for each size.
    assert!(device.backend().peak_bytes().unwrap() < before + 300_000);
    Ok(())
}

#[test]
fn what_it_stores_gives_the_same_encoder() -> Result<()> {
    let device = gsmax_cpu::device();
    let first = &mut *encoder(&device, "")?;
    let (stored, tensors) = first.store()?.unwrap();
    let second = &mut *restore(&device, &stored, &tensors)?;
    assert_eq!(
        (first.signature(), features(first, 3)?),
        (second.signature(), features(second, 3)?)
    );
    Ok(())
}

#[test]
fn its_export_has_each_tensor_that_its_trace_names() -> Result<()> {
    let export = encoder(&gsmax_cpu::device(), "")?.export()?.unwrap();
    let trace = serde_json::to_value(&export.traces[0]).unwrap();
    let steps = trace.as_array().unwrap();
    let named = |key| steps.iter().filter_map(move |step| step[key].as_str());
    let names: Vec<_> = ["name", "weight", "bias", "affine"].into_iter().flat_map(named).collect();
    assert_eq!(names.len(), export.tensors.views().count());
    assert!(names.iter().all(|name| export.tensors.shape(name).is_some()));
    Ok(())
}

#[test]
fn a_missing_weight_is_named() {
    let name = "encoder.layer.0.attention.attention.key.weight";
    let error = encoder(&gsmax_cpu::device(), name).err().unwrap();
    assert!(error.to_string().contains(name), "{error}");
}
