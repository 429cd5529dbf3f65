//! Shares work between the threads of the current rayon pool.
//!
//! Tasks are `dyn`, so that rayon's machinery is compiled once for each kind of item, and not again
//! for each kernel, dtype and vector. That would take longer than to compile the kernels.

use gsmax_core::Result;
use rayon::iter::MaxLen;
use rayon::prelude::*;

/// Elements that are worth a task of their own in a memory-bound op.
pub(crate) const TASK: usize = 1 << 15;

/// Left to itself, rayon keeps a quarter of the work in one piece, for which the other threads wait.
fn finely<I: IndexedParallelIterator>(items: I) -> MaxLen<I> {
    let most = items.len().div_ceil(32 * rayon::current_num_threads());
    items.with_max_len(most)
}

#[inline(never)]
pub(crate) fn for_each<I: IndexedParallelIterator>(items: I, task: &(dyn Fn(I::Item) + Sync)) {
    finely(items).for_each(task);
}

#[inline(never)]
pub(crate) fn try_for_each<I: IndexedParallelIterator>(
    items: I,
    task: &(dyn Fn(I::Item) -> Result<()> + Sync),
) -> Result<()> {
    finely(items).try_for_each(task)
}

/// Each item's result, in order.
#[inline(never)]
pub(crate) fn map<I: IndexedParallelIterator, T: Send>(
    items: I,
    task: &(dyn Fn(I::Item) -> T + Sync),
) -> Vec<T> {
    let mut results = Vec::new();
    finely(items).map(task).collect_into_vec(&mut results);
    results
}

pub(crate) fn try_map<I: IndexedParallelIterator, T: Send>(
    items: I,
    task: &(dyn Fn(I::Item) -> Result<T> + Sync),
) -> Result<Vec<T>> {
    map(items, task).into_iter().collect()
}
