//! Whole runs on the CPU.

use gsmax_cpu::device;

use super::{STACK, Trained};
use crate::stripes::TEST_ITEMS;

#[test]
fn every_head_learns_the_coarse_classes() {
    for head in ["paper", "control", "discover", "supervised"] {
        let run = Trained::on(&device(), &format!("epochs=6 head.kind={head}"));
        assert_eq!(run.metrics.scoring.coarse_accuracy, 1.0, "{head}");
    }
}

#[test]
fn every_kind_of_stack_learns_the_coarse_classes() {
    for kind in ["network.gsmax.temperature=0.5", "network.stack.maxout=true", ""] {
        let run = Trained::on(&device(), &format!("epochs=6 {STACK} {kind}"));
        assert_eq!(run.metrics.scoring.coarse_accuracy, 1.0, "{kind}");
    }
}

#[test]
fn whitening_is_fitted_on_the_training_items_alone_and_stored() {
    let [held, limited, all] = ["data.hold_out=50", "data.limit=150", ""]
        .map(|split| Trained::on(&device(), &format!("epochs=6 data.whitening.bias=500 {split}")));
    let matrix = |run: &Trained| run.tensors().remove("whitening.matrix").unwrap();
    assert!(matrix(&held) == matrix(&limited) && matrix(&held) != matrix(&all));
    assert_eq!((matrix(&all).len(), all.tensors()["whitening.mean"].len()), (64 * 64, 64));
    assert!(all.metrics.scoring.coarse_accuracy > 0.9);
}

#[test]
fn warps_stop_when_the_recipe_says() {
    let losses = |changes| Trained::on(&device(), &format!("epochs=2 {changes}")).logged("loss");
    let [never, half, always] =
        [0.0, 0.5, 1.0].map(|it| losses(format!("augment.crop=0.3 augment.warp_until={it}")));
    assert_eq!(never, losses(String::new()));
    assert!(half[0] == always[0] && half[0] != never[0] && half[1] != always[1]);
}

#[test]
fn finer_heads_train_the_body_and_leave_nothing_in_the_model() {
    let one_step = "epochs=1 batch=64 data.limit=64";
    let [plain, finer] = ["", "head.finer.heads=2"]
        .map(|changes| Trained::on(&device(), &format!("{one_step} {changes}")).tensors());
    assert!(plain.keys().eq(finer.keys()));
    assert!(plain["linear.weight"] == finer["linear.weight"]);
    assert!(plain["stages.0.0.conv.weight"] != finer["stages.0.0.conv.weight"]);
}

#[test]
fn finer_heads_keep_to_the_limit_on_neurons() {
    let run = Trained::on(&device(), "epochs=6 head.finer.heads=8 head.finer.factor=1024");
    assert_eq!(run.metrics.scoring.coarse_accuracy, 1.0);
}

#[test]
fn the_supervised_head_learns_the_fine_classes() {
    let run = Trained::on(&device(), "epochs=6 head.kind=supervised");
    assert_eq!(run.metrics.scoring.agreement.unwrap().fine.free_match, 1.0);
}

#[test]
fn rounded_weights_follow_the_master_copy() {
    let [exact, rounded] = ["f32", "bf16"]
        .map(|dtype| Trained::on(&device(), &format!("precision={dtype}")).logged("loss"));
    assert_ne!(rounded, exact);
    approx::assert_relative_eq!(rounded[..], exact[..], max_relative = 0.05);
}

#[test]
fn items_that_do_not_fill_a_batch_train_and_are_scored() {
    for (items, in_a_step) in [(129, 128.0), (5, 5.0), (1, 1.0)] {
        let run = Trained::on(&device(), &format!("batch=128 data.limit={items}"));
        assert_eq!(run.logged("images"), [in_a_step; 2]);
        assert_eq!(run.metrics.scoring.items, TEST_ITEMS as usize);
        let lines = String::from_utf8(run.file("assignments.csv")).unwrap().lines().count();
        assert_eq!(lines, 1 + TEST_ITEMS as usize);
    }
}

#[test]
fn held_out_items_are_scored_and_not_trained_on() {
    let (held, limited) =
        (Trained::on(&device(), "data.hold_out=129"), Trained::on(&device(), "data.limit=71"));
    assert_eq!((held.metrics.split, held.metrics.scoring.items), ("held-out", 129));
    let [mut held, mut limited] = [held, limited].map(|it| it.tensors());
    // The cuts that the page offers are no weights, and are made for the items that it shows.
    assert!(held.remove("discover.halves") != limited.remove("discover.halves"));
    assert!(held == limited);
}

#[test]
fn an_items_assignment_does_not_depend_on_the_batch() {
    let [small, large] = [5, 64].map(|batch| {
        Trained::on(&device(), &format!("epochs=0 network.dropout=0.5 batch={batch}"))
    });
    assert!(small.file("assignments.csv") == large.file("assignments.csv"));
}

#[test]
fn throughput_times_either_network() {
    for network in ["small", "wrn-10-1"] {
        let timed =
            gsmax_train::throughput(&device(), network, 2, Default::default(), Default::default())
                .unwrap();
        assert!(timed.images_per_second.is_normal(), "{timed:?}");
    }
}
