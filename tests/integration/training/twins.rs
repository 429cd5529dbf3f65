//! Transformers that train, beside their twins in PyTorch. `scripts/transformer_twins.py` has the
//! same settings, and writes the files.

use gsmax_autograd::{AdamSettings, AdamW, Group, Parameters, Pooling, Region, Tape, Tensor};
use gsmax_core::rng::Rng;
use gsmax_core::{DType, Device, Result};
use gsmax_nn::{
    Bert, BertShape, BlockShape, Builder, Hidden, Module, Pictures, Scheme, Tensors, Texts, Vit,
    VitShape,
};
use safetensors::SafeTensors;

const BLOCKS: BlockShape = BlockShape { blocks: 2, width: 16, hidden: 24, heads: 2, epsilon: 1e-6 };

/// The largest difference, relative to the largest value, must be within 1e-4.
fn assert_close(name: &str, found: &[f32], expected: &[f32]) {
    let largest = expected.iter().fold(0f32, |largest, it| largest.max(it.abs()));
    assert!(largest > 0.0 && found.len() == expected.len(), "{name}");
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            (found - expected).abs() <= 1e-4 * largest,
            "{name}: {found}, not {expected} of {largest}"
        );
    }
}

fn compare<I: Clone>(
    device: &Device,
    twin: &Tensors,
    builder: &Builder,
    network: &impl Module<I>,
    input: I,
) -> Result<()> {
    let regions = builder.layout().parameters();
    let assert_all_close = |prefix: &str, found: Vec<f32>| -> Result<()> {
        for Region { name, range, .. } in regions {
            let name = format!("{prefix}{name}");
            assert_close(&name, &found[range.clone()], &twin.values(&name)?);
        }
        Ok(())
    };
    let mut parameters =
        Parameters::new(device, builder.layout(), &twin.regions("first.", regions)?, DType::F32)?;
    let targets = device.upload(&twin.values::<f32>("targets")?)?;
    let targets = Tensor::new(targets, twin.shape("targets").unwrap())?;
    let settings = AdamSettings { epsilon: 1e-5, clip: Some(0.5), ..Default::default() };
    let group = |region: &Region| match region.name.ends_with("weight") {
        true => Group { rate: 1.0, weight_decay: 0.1 },
        false => Group { rate: 0.5, weight_decay: 0.0 },
    };
    let mut optimiser = AdamW::new(device, &parameters, &[2e-3; 20], settings, group)?;
    for step in 0..20 {
        let mut tape = Tape::training(device, &mut parameters, Rng::new(0), optimiser.counter());
        let features = network.forward(&mut tape, input.clone())?;
        let features = tape.unit_length(&features)?;
        let loss = tape.squared_error(&features, &targets)?;
        tape.minimise(&loss)?;
        if step == 0 {
            assert_all_close("gradient.", device.download::<f32>(parameters.gradients())?)?;
        }
        optimiser.step(device, &mut parameters, loss.view())?;
    }
    assert_close("losses", &optimiser.losses(device)?, &twin.values("losses")?);
    assert_all_close("last.", device.download(parameters.values())?)
}

fn on_each_device(file: &[u8], test: impl Fn(&Device, &Tensors, &mut Builder) -> Result<()>) {
    let twin = Tensors::from(&SafeTensors::deserialize(file).unwrap());
    for device in super::devices() {
        test(&device, &twin, &mut Builder::new(Scheme::Plain, Hidden::Relu)).unwrap();
    }
}

#[test]
fn bert_has_the_gradients_and_the_steps_of_its_twin() {
    on_each_device(include_bytes!("../../twins/bert.safetensors"), |device, twin, builder| {
        let shape = BertShape {
            blocks: BLOCKS,
            words: 11,
            places: 9,
            pooling: Pooling::Mean,
            dtype: DType::F32,
        };
        let (bert, mut words) =
            (Bert::new(builder, shape)?, twin.values::<f32>("input")?.into_iter());
        let texts =
            [3, 9, 1, 6].map(|len| words.by_ref().take(len).map(|word| word as u32).collect());
        compare(device, twin, builder, &bert, Texts::upload(device, &texts)?)
    });
}

#[test]
fn a_vit_has_the_gradients_and_the_steps_of_its_twin() {
    on_each_device(include_bytes!("../../twins/vit.safetensors"), |device, twin, builder| {
        let shape =
            VitShape { blocks: BLOCKS, pixels: 8, patch: 4, has_scales: true, dtype: DType::F32 };
        let vit = Vit::new(builder, shape)?;
        let pixels = Vec::from_iter(twin.values::<f32>("input")?.into_iter().map(|it| it as u8));
        compare(device, twin, builder, &vit, Pictures::upload(device, shape.patches(), &pixels)?)
    });
}
