//! What counts as new.

use gsmax_analysis::Rows;
use gsmax_search::{Calibrated, Novelty, Search};

use crate::data::Data;

const WIDTH: usize = 32;
const FAINT: usize = 16;

#[test]
fn in_fitted_features_a_new_kind_shows_in_the_faint_directions() {
    let mut all = Data::new(WIDTH, &[vec![1000; 3]]);
    all.values.chunks_mut(WIDTH).for_each(|row| row[..FAINT].iter_mut().for_each(|it| *it *= 0.05));
    let half = |first: usize| -> Vec<f32> {
        all.values.chunks(WIDTH).skip(first).step_by(2).flatten().copied().collect()
    };
    let (own, known) = (Data { values: half(0), labels: vec![0; 1500], ..all.clone() }, half(1));
    let mut strangers = known.clone();
    strangers.chunks_mut(WIDTH).for_each(|row| row[0] += 1.0);

    let found = own.search(Search::default().counts(&[3]));
    let unfitted = Vec::from_iter((0..1500).step_by(3));
    let shares_of_new = |calibrated| {
        let (novelty, _) = Novelty::fit(&found, own.rows(), calibrated);
        [&known, &strangers].map(|values| {
            let scores = novelty.of(&found.layer, Rows::new(values, WIDTH).unwrap()).unwrap();
            scores.iter().filter(|&&it| it > 1.0).count() as f32 / scores.len() as f32
        })
    };
    let [alarms, caught] = shares_of_new(Calibrated::On(&unfitted));
    assert!((0.03..0.07).contains(&alarms) && caught > 0.9, "{alarms} {caught}");
    let [_, caught_as_they_are] = shares_of_new(Calibrated::OnAll);
    assert!(caught_as_they_are < 0.3, "{caught_as_they_are}");
}
