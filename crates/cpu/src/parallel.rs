//! Shares work between the threads of the current rayon pool.
//!
//! Tasks are `dyn`, so that rayon's machinery is compiled once for each kind of item, and not again
//! for each kernel, dtype and vector. That would take longer than to compile the kernels.

use gsmax_core::Result;
use rayon::prelude::*;

/// Elements that are worth a task of their own in a memory-bound op.
pub(crate) const TASK: usize = 1 << 15;

#[inline(never)]
pub(crate) fn for_each<I: ParallelIterator>(items: I, task: &(dyn Fn(I::Item) + Sync)) {
    items.for_each(task);
}

#[inline(never)]
pub(crate) fn try_for_each<I: ParallelIterator>(
    items: I,
    task: &(dyn Fn(I::Item) -> Result<()> + Sync),
) -> Result<()> {
    items.try_for_each(task)
}

/// Each item's result, in order.
#[inline(never)]
pub(crate) fn map<I: IndexedParallelIterator, T: Send>(
    items: I,
    task: &(dyn Fn(I::Item) -> T + Sync),
) -> Vec<T> {
    let mut results = Vec::new();
    items.map(task).collect_into_vec(&mut results);
    results
}

pub(crate) fn try_map<I: IndexedParallelIterator, T: Send>(
    items: I,
    task: &(dyn Fn(I::Item) -> Result<T> + Sync),
) -> Result<Vec<T>> {
    map(items, task).into_iter().collect()
}
