//! Several processes that train one network together.

use std::ops::Range;

use gsmax_autograd::Tensor;
use gsmax_core::ops::copy;
use gsmax_core::{DType, Device, Error, Result, ViewMut};

/// Processes that each take a part of every batch. Whoever starts them brings the transport.
///
/// The leader, of rank 0, [executes](crate::Run::lead) the run and alone touches its folder. The
/// others [assist](crate::assist). `()` is a team of one.
pub trait Team: Sync {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    /// The number of processes.
    fn size(&self) -> usize;

    /// Overwrites some `f32`s with their sum over all processes, and returns once it has. The device
    /// has no work queued.
    fn sum(&self, values: ViewMut) -> Result<()>;

    /// The leader's `bytes`, in every process.
    fn broadcast(&self, bytes: Vec<u8>) -> Result<Vec<u8>>;
}

impl Team for () {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn sum(&self, _: ViewMut) -> Result<()> {
        Ok(())
    }

    fn broadcast(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        Ok(bytes)
    }
}

/// Fails in each process whose `checksum` of `what` is not the leader's.
pub(crate) fn require_same(team: &dyn Team, what: &str, checksum: u32) -> Result<()> {
    match team.broadcast(checksum.to_le_bytes().into())? == checksum.to_le_bytes() {
        true => Ok(()),
        false => {
            Err(Error::Invalid(format!("process {} has other {what} than process 0", team.rank())))
        }
    }
}

/// One process's rows of a batch.
pub(crate) struct Share<'a> {
    pub(crate) team: &'a dyn Team,
    pub(crate) own: &'a Range<usize>,
    pub(crate) batch: usize,
}

impl Share<'_> {
    /// The `f32` rows of the whole batch, of which each process has a `part`.
    pub(crate) fn gathered(&self, device: &Device, part: &Tensor) -> Result<Tensor> {
        if self.team.size() == 1 {
            return Ok(part.clone());
        }
        let width = part.channels();
        let mut all = device.upload(&vec![0f32; self.batch * width])?;
        device.run(copy::Forward { x: part.view(), y: all.view_mut().slice(self.place(width)) })?;
        device.synchronize()?;
        self.team.sum(all.view_mut())?;
        Tensor::new(all, &[self.batch, width])
    }

    /// The reverse of [`gathered`](Self::gathered).
    pub(crate) fn own_rows(&self, device: &Device, all: Tensor) -> Result<Tensor> {
        if self.team.size() == 1 {
            return Ok(all);
        }
        let place = self.place(all.channels());
        let mut part = device.allocate(DType::F32, place.len())?;
        device.run(copy::Forward { x: all.view().slice(place), y: part.view_mut() })?;
        Tensor::new(part, &[self.own.len(), all.channels()])
    }

    fn place(&self, width: usize) -> Range<usize> {
        self.own.start * width..self.own.end * width
    }
}
