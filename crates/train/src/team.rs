//! Several processes that train one network together.

use gsmax_core::{Error, Result, ViewMut};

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
