//! The suite can fail: a CPU with faults planted in it does not pass.

use std::collections::BTreeSet;
use std::time::Duration;

use gsmax_check::{Effort, Report, Suite};
use gsmax_core::backend::{Allocation, Backend, Checked, Run, Work};
use gsmax_core::{
    DType, Device, Element, Error, Float, Location, Result, View, ViewMut, bf16, f16,
};

#[derive(Clone)]
enum Fault {
    /// Ops return this without running.
    Answers(Result<()>),
    /// Every finite result is too large by this factor.
    Scales(f32),
    /// Spoils an `f32` buffer, given where its first and last finite results are.
    Spoils(fn(&mut [f32], usize, usize)),
}

struct Faulty {
    cpu: Device,
    fault: Fault,
}

impl Faulty {
    fn floats<T: Float>(&self, view: View) -> Result<Vec<T>> {
        let mut values: Vec<T> = self.cpu.download(view)?;
        let finite: Vec<usize> =
            (0..values.len()).filter(|&i| values[i].to_f32().is_finite()).collect();
        match (&self.fault, &finite[..]) {
            (Fault::Scales(factor), _) => {
                finite.iter().for_each(|&i| values[i] = T::from_f32(values[i].to_f32() * factor));
            }
            (Fault::Spoils(spoil), &[first, .., last]) if T::DTYPE == DType::F32 => {
                spoil(bytemuck::cast_slice_mut(&mut values), first, last);
            }
            _ => {}
        }
        Ok(values)
    }
}

impl<O> Run<O> for Faulty
where
    for<'a> dyn Backend + 'a: Run<O>,
{
    fn run(&self, op: Checked<O>) -> Result<()> {
        match &self.fault {
            Fault::Answers(answer) => answer.clone(),
            _ => Run::run(self.cpu.backend(), op),
        }
    }
}

// SAFETY: its memory and its work are the CPU's. Only the values that it reads back are wrong.
unsafe impl Backend for Faulty {
    fn read(&self, transfer: Checked<(View, &mut [u8])>) -> Result<()> {
        fn bytes<T: Element>(values: Vec<T>) -> Vec<u8> {
            bytemuck::cast_slice(&values).to_vec()
        }
        let (view, target) = transfer.into_inner();
        target.copy_from_slice(&match view.dtype() {
            DType::F32 => bytes(self.floats::<f32>(view)?),
            DType::F16 => bytes(self.floats::<f16>(view)?),
            DType::BF16 => bytes(self.floats::<bf16>(view)?),
            DType::U32 => bytes(self.cpu.download::<u32>(view)?),
            _ => self.cpu.download(view)?,
        });
        Ok(())
    }

    fn write(&self, transfer: Checked<(&[u8], ViewMut)>) -> Result<()> {
        self.cpu.backend().write(transfer)
    }

    fn location(&self) -> Location {
        Location::Host
    }

    fn name(&self) -> String {
        "a faulty CPU".into()
    }

    fn kernels_version(&self) -> String {
        "faulty".into()
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        self.cpu.backend().allocate(bytes)
    }

    fn multiplies_bytes(&self) -> bool {
        self.cpu.backend().multiplies_bytes()
    }

    fn trim(&self) {
        self.cpu.trim();
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    fn time(&self, work: Work) -> Result<Duration> {
        self.cpu.backend().time(work)
    }
}

fn check(op: &str, fault: Fault) -> Report {
    let device = Device::new(Faulty { cpu: gsmax_cpu::device(), fault });
    Suite::new(Effort::Quick).only(&[op]).run(&device)
}

#[test]
fn without_a_fault_the_wrapper_passes() {
    let report = check("", Fault::Scales(1.0));
    assert!(report.is_clean(), "{report}");
}

#[test]
fn every_op_fails_in_every_dtype_if_it_is_a_little_off() {
    for (dtype, factor) in [(DType::F32, 1.0001), (DType::F16, 1.003), (DType::BF16, 1.03)] {
        let report = check("", Fault::Scales(factor));
        let cases = report.outcomes().iter().filter(|outcome| outcome.dtype == dtype);
        let failures = report.failed().filter(|outcome| outcome.dtype == dtype);
        let ops: BTreeSet<_> = cases.map(|outcome| outcome.op).collect();
        assert_eq!(failures.map(|outcome| outcome.op).collect::<BTreeSet<_>>(), ops, "{dtype}");
    }
}

#[test]
fn a_kernel_that_does_nothing_passes_only_without_rows() {
    for outcome in check("", Fault::Answers(Ok(()))).passed() {
        assert!(outcome.case.starts_with("0 rows"), "{outcome}");
    }
}

#[test]
fn a_fault_in_one_element_is_named() {
    let expect = |message: &str, spoil| {
        let report = check("gsmax_forward", Fault::Spoils(spoil));
        let is_plain = |case: &str| case.contains("Spread(2.0)") && !case.starts_with("0 rows");
        let outcomes = report.outcomes().iter();
        let plain: Vec<_> =
            outcomes.filter(|it| it.dtype == DType::F32 && is_plain(&it.case)).collect();
        assert!(plain.len() > 40);
        for outcome in plain {
            assert!(outcome.to_string().contains(message), "no {message:?} in: {outcome}");
        }
    };
    expect("(the worst of 1 wrong", |y, _, last| y[last] *= 1.00002);
    expect("y[0] is NaN", |y, first, _| y[first] = f32::NAN);
    expect("it was not written", |y, _, last| y[last] = y[last + 1]);
    expect("1 after the end of y was overwritten", |y, _, last| y[last + 1] = 0.0);
    expect("1 before the start of y was overwritten", |y, first, _| y[first - 1] = f32::NAN);
}

#[test]
fn an_error_fails_and_a_missing_kernel_does_not_pass() {
    let broken = check("relu", Fault::Answers(Err(Error::Device("on fire".into()))));
    assert_eq!(broken.failed().count(), broken.outcomes().len());
    assert!(broken.to_string().contains("on fire"));

    let missing = check("relu", Fault::Answers(Err(Error::Unsupported("no kernel".into()))));
    assert_eq!(missing.skipped().count(), missing.outcomes().len());
    assert!(!broken.is_clean() && !missing.is_clean());
}
