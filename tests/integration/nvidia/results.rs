//! What the libraries compute, given the descriptors that they get.

use gsmax_check::{Effort, Suite};
use gsmax_core::DType;
use gsmax_core::ops::conv::{BackwardData, BackwardFilter, Shape};

use gsmax_emulator::driver_calls;

use super::system::{Engine, Ones, chosen, isolated, open, suggest};

/// The driver call through which the stand-ins queue their work.
const LIBRARY_WORK: &str = "gsmax_emulator_enqueue";

#[test]
fn every_pass_matches_the_reference_in_every_dtype() {
    isolated(|| {
        // This way the test's thread runs every case, and sees every driver call.
        let alone = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
        alone.build_global().unwrap();
        let device = open();
        for op in ["conv_forward", "conv_backward_data", "conv_backward_filter"] {
            let suite = Suite::new(Effort::Quick).only(&[op]);
            let check = || {
                let report = suite.run(&device);
                assert_eq!(report.passed().count(), suite.case_count(), "{report}");
                for dtype in [DType::F32, DType::F16, DType::BF16] {
                    assert!(report.passed().any(|outcome| outcome.dtype == dtype));
                }
                report.passed().filter(|outcome| !outcome.case.contains("off alignment")).count()
            };
            let aligned = check();
            assert!(0 < aligned && aligned < suite.case_count());
            // With the tuning done, each aligned case is one call of a library, and no other is.
            let calls = driver_calls(|| assert_eq!(check(), aligned));
            let delegated = calls.iter().filter(|&call| call == LIBRARY_WORK).count();
            assert_eq!(delegated, aligned);
        }
    });
}

#[test]
fn tensor_cores_serve_16_bits_but_never_round_f32() {
    isolated(|| {
        suggest(&[Engine::Tiled]);
        let device = open();
        let report = Suite::new(Effort::Quick).only(&["conv"]).run(&device);
        assert!(report.is_clean(), "{report}");
        let tuning = device.backend().tuning().unwrap();
        assert!(tuning.contains(" f16 ") && tuning.contains(" bf16 ") && !tuning.contains(" f32 "));
    });
}

#[test]
fn a_warm_call_neither_allocates_nor_waits() {
    isolated(|| {
        let device = open();
        for kernel in [1, 3] {
            let Ones { shape, mut x, w, y } = Ones::new(&device, 2);
            let shape = Shape { kernel, padding: kernel / 2, ..shape };
            let len = shape.filter().iter().product();
            let (w, mut dw) = (w.view().slice(0..len), device.allocate(DType::F32, len).unwrap());
            let mut backward = || {
                let dy = y.view();
                device.run(BackwardFilter { shape, x: x.view(), dy, dw: dw.view_mut() }).unwrap();
                device.run(BackwardData { shape, w, dy, dx: x.view_mut() }).unwrap();
            };
            backward();
            backward();
            let mut calls = driver_calls(backward);
            calls.retain(|call| call != "cuLaunchKernel");
            assert_eq!(calls, [LIBRARY_WORK; 2]);
        }
    });
}

#[test]
fn a_graph_replays_after_the_workspace_has_grown() {
    isolated(|| {
        let device = open();
        let (mut small, mut large) = (Ones::new(&device, 1), Ones::new(&device, 64));
        small.queue(&device).unwrap();
        small.verify(&device);
        let graph = device.record(&mut || small.queue(&device)).unwrap().unwrap();
        device.trim();
        large.queue(&device).unwrap();
        let calls = driver_calls(|| {
            // SAFETY: the buffers are alive.
            unsafe { graph.replay() }.unwrap();
        });
        assert_eq!(calls, ["cuGraphLaunch"]);
        small.verify(&device);
        large.verify(&device);
    });
}

#[test]
fn a_shape_first_met_in_a_capture_runs_our_kernel() {
    isolated(|| {
        let device = open();
        let mut ones = Ones::new(&device, 1);
        let graph = device.record(&mut || ones.queue(&device)).unwrap().unwrap();
        // SAFETY: the buffers are alive.
        unsafe { graph.replay() }.unwrap();
        ones.verify(&device);
        assert!(chosen(&device).is_empty());
    });
}
