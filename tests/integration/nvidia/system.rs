//! A pretended system with the stand-ins installed, and the convolution that most tests run on it.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use gsmax_core::ops::conv::{Forward, Shape};
use gsmax_core::{Buffer, DType, Device, bf16};
use gsmax_cuda::Options;
use serde_json::Value;

const HOME: &str = "GSMAX_TEST_HOME";

/// The stand-in's engines, as `crates/emulator/doubles/engines.h` describes them.
#[derive(Debug, Clone, Copy)]
pub enum Engine {
    Direct,
    Tiled,
    Atomic,
    Imprecise,
    Greedy,
    Compiled,
    Failing,
}

/// Runs the calling test again in a process of its own, where it runs `body`. A process loads the
/// libraries once, and they take their settings from its environment.
pub fn isolated(body: impl FnOnce()) {
    if env::var_os(HOME).is_some() {
        return body();
    }
    let home = tempfile::tempdir().unwrap();
    let mut command = Command::new(env::current_exe().unwrap());
    let output = gsmax_emulator::emulate(&mut command)
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(HOME, home.path())
        .env("XDG_CACHE_HOME", home.path().join("cache"))
        .env("GSMAX_NVIDIA_LIBRARIES", gsmax_emulator::doubles_folder())
        .env_remove("GSMAX_TUNING_EFFORT")
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && text.contains(" 1 passed"), "{text}");
}

/// An isolated test's own folder.
pub fn home() -> PathBuf {
    env::var_os(HOME).expect("the test is isolated").into()
}

/// Sets a variable in an isolated test.
pub fn set(variable: &str, value: impl AsRef<OsStr>) {
    home();
    // SAFETY: the process runs only this test, and none of its other threads reads the environment.
    unsafe { env::set_var(variable, value) };
}

/// Makes cuDNN suggest just these engines from now on.
pub fn suggest(engines: &[Engine]) {
    let digits: String = engines.iter().map(|&engine| (engine as u8).to_string()).collect();
    set("GSMAX_DOUBLE_ENGINES", digits);
}

pub fn open() -> Device {
    Options::default().untried().without_hopper().open(0).unwrap()
}

/// The indices of the engines that `device` has settled on.
pub fn chosen(device: &Device) -> Vec<u64> {
    choices(device).iter().map(|choice| choice["engine"]["index"].as_u64().unwrap()).collect()
}

pub fn choices(device: &Device) -> Vec<Value> {
    let tuning: Value = serde_json::from_str(&device.backend().tuning().unwrap()).unwrap();
    tuning["choices"].as_object().unwrap().values().cloned().collect()
}

/// A 3×3 convolution of 3×3 images of ones, whose result is exact in every dtype.
pub struct Ones {
    pub shape: Shape,
    pub x: Buffer,
    pub w: Buffer,
    pub y: Buffer,
}

impl Ones {
    const CHANNELS: usize = 8;

    pub fn new(device: &Device, batch: usize) -> Self {
        let linear = Shape::linear(batch, Self::CHANNELS, 1);
        let shape = Shape { height: 3, width: 3, kernel: 3, padding: 1, ..linear };
        let ones = |extents: [usize; 4]| vec![bf16::ONE; extents.iter().product()];
        Self {
            shape,
            x: device.upload(&ones(shape.input())).unwrap(),
            w: device.upload(&ones(shape.filter())).unwrap(),
            y: device.allocate(DType::BF16, batch * 9).unwrap(),
        }
    }

    pub fn queue(&mut self, device: &Device) -> gsmax_core::Result<()> {
        let Self { shape, x, w, y } = self;
        device.run(Forward { shape: *shape, x: x.view(), w: w.view(), y: y.view_mut() })
    }

    /// Asserts that the output is right, and spoils it for the next run.
    pub fn verify(&mut self, device: &Device) {
        let taps = [4, 6, 4, 6, 9, 6, 4, 6, 4].repeat(self.shape.batch);
        let sums: Vec<_> =
            taps.iter().map(|n| bf16::from_f32((n * Self::CHANNELS) as f32)).collect();
        assert_eq!(device.download::<bf16>(self.y.view()).unwrap(), sums);
        device.write(&vec![bf16::NAN; sums.len()], self.y.view_mut()).unwrap();
    }
}

/// Runs and verifies [`Ones`], and returns the engines that `device` has settled on.
pub fn convolve(device: &Device, batch: usize) -> Vec<u64> {
    let mut ones = Ones::new(device, batch);
    ones.queue(device).unwrap();
    ones.verify(device);
    device.backend().tuning().map_or(Vec::new(), |_| chosen(device))
}
