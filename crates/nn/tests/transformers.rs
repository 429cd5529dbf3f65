//! One definition of a transformer serves training and inference, whatever the batch or the threads.

use gsmax_autograd::{Arithmetic, Parameters, Pooling, Region, Role, Tape};
use gsmax_core::rng::Rng;
use gsmax_core::{DType, Error, Result};
use gsmax_nn::{Bert, BertShape, BlockShape, Builder, Hidden, Module, Scheme, Texts};

const BLOCKS: BlockShape = BlockShape { blocks: 2, width: 64, hidden: 96, heads: 2, epsilon: 1e-6 };

fn texts(count: u32) -> Vec<Vec<u32>> {
    let text =
        |at: u32| (0..1 + at * 7 % 80).map(|place| Rng::new(at.into()).below(place, 50)).collect();
    (0..count).map(text).collect()
}

/// The features, and the gradients of a loss on them for all that trains.
fn run(
    texts: &[Vec<u32>],
    pooling: Pooling,
    dtype: DType,
    role: impl Fn(&Region) -> Role,
) -> Result<[Vec<f32>; 2]> {
    let (device, mut builder) = (&gsmax_cpu::device(), Builder::new(Scheme::Plain, Hidden::Relu));
    let bert = Bert::new(
        &mut builder,
        BertShape { blocks: BLOCKS, words: 50, places: 80, pooling, dtype },
    )?;
    let values = builder.initial_values(Rng::new(0));
    let own = |region: &Region| Ok::<_, Error>(values[region.range.clone()].to_vec());
    let mut parameters =
        Parameters::load(device, builder.layout(), Arithmetic::from(dtype), role, own)?;
    let (step, trains) = (device.upload(&[0u32])?, !parameters.trained().is_empty());
    let mut tape = Tape::training(device, &mut parameters, Rng::new(0), step.view());
    let features = bert.forward(&mut tape, Texts::upload(device, texts)?)?;
    let features = tape.cast(&features, DType::F32)?;
    let loss = tape.gelu(&features)?;
    match trains {
        true => tape.minimise(&loss)?,
        false => drop(tape),
    }
    Ok([device.download(features.view())?, device.download(parameters.gradients())?])
}

/// The length of the difference, over that of `expected`.
fn gap(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    let squares = found.iter().zip(expected).map(|(found, expected)| (found - expected).powi(2));
    (squares.sum::<f32>() / expected.iter().map(|it| it * it).sum::<f32>()).sqrt()
}

#[test]
fn packed_weights_give_the_features_of_trained_ones_and_a_text_does_not_feel_its_batch()
-> Result<()> {
    for pooling in [Pooling::First, Pooling::Mean] {
        let [trained, _] = run(&texts(9), pooling, DType::F32, |_| Role::Trained)?;
        let [packed, _] = run(&texts(9), pooling, DType::F32, |_| Role::Fixed)?;
        let [alone, _] = run(&texts(9)[8..], pooling, DType::F32, |_| Role::Fixed)?;
        assert!(gap(&packed, &trained) < 1e-5);
        assert_eq!(alone, packed[8 * BLOCKS.width..]);
    }
    Ok(())
}

#[test]
fn the_top_block_has_the_same_gradients_whether_or_not_the_rest_trains() -> Result<()> {
    let [_, all] = run(&texts(9), Pooling::Mean, DType::F32, |_| Role::Trained)?;
    let role = |region: &Region| {
        if region.name.starts_with("blocks.1") { Role::Trained } else { Role::Fixed }
    };
    let [_, top] = run(&texts(9), Pooling::Mean, DType::F32, role)?;
    assert!(gap(&top, &all[all.len() - top.len()..]) < 1e-4);
    Ok(())
}

#[test]
fn bf16_gives_nearly_the_gradients_of_f32() -> Result<()> {
    let [_, exact] = run(&texts(20), Pooling::First, DType::F32, |_| Role::Trained)?;
    let [_, rounded] = run(&texts(20), Pooling::First, DType::BF16, |_| Role::Trained)?;
    assert!(gap(&rounded, &exact) < 0.02, "{}", gap(&rounded, &exact));
    Ok(())
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    for dtype in [DType::F32, DType::BF16] {
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| run(&texts(40), Pooling::Mean, dtype, |_| Role::Trained).unwrap())
        });
        assert!(one == two && one == five, "{dtype}");
    }
}
