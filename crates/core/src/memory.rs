//! Flat runs of elements on some device: owned, borrowed, and borrowed for writing.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU64;
use std::ops::Range;

use crate::error::{Result, require};
use crate::{DType, Element};

/// Where memory lives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// Ordinary process memory.
    Host,
    /// The primary context of the CUDA device with this ordinal.
    Cuda(usize),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host => f.write_str("cpu"),
            Self::Cuda(ordinal) => write!(f, "cuda:{ordinal}"),
        }
    }
}

/// Tells one device's queue of work from every other's.
pub(crate) type Queue = NonZeroU64;

/// An op's input: `(&slice).into()`, [`Buffer::view`], or [`View::from_raw_parts`].
#[derive(Debug, Clone, Copy)]
pub struct View<'a> {
    location: Location,
    /// The only one that may use it. A borrow ends when an op is queued, so on two queues a write
    /// could overtake a read. Host memory has none, and neither has memory that a caller vouches for.
    pub(crate) queue: Option<Queue>,
    address: u64,
    dtype: DType,
    len: usize,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> View<'a> {
    /// Wraps memory that something else owns, such as a CUDA device pointer.
    ///
    /// # Safety
    /// `address` must be aligned for `dtype` and point to `len` initialised elements at
    /// `location`. They must stay allocated and unchanged for `'a`, and until every op that was
    /// given this view has finished.
    pub unsafe fn from_raw_parts(
        location: Location,
        address: u64,
        dtype: DType,
        len: usize,
    ) -> Self {
        Self { location, queue: None, address, dtype, len, borrow: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// Where the elements live.
    pub fn location(&self) -> Location {
        self.location
    }

    /// The address of the first element.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// A part of this view.
    ///
    /// # Panics
    /// If `range` reaches outside it.
    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len, "{range:?} of {}", self.len);
        let address = self.address + (range.start * self.dtype.size()) as u64;
        Self { address, len: range.len(), ..self }
    }

    /// The size in bytes.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        self.len * self.dtype.size()
    }

    /// The elements as a slice, if they are `T`s on the host.
    #[doc(hidden)]
    pub fn host<T: Element>(self) -> Result<&'a [T]> {
        // SAFETY: every constructor vouches for `len` aligned elements, unchanged for `'a`.
        Ok(unsafe { std::slice::from_raw_parts(self.host_pointer()?, self.len) })
    }

    fn host_pointer<T: Element>(&self) -> Result<*mut T> {
        require!(
            self.location == Location::Host && self.dtype == T::DTYPE,
            "expected {} on cpu, but got {} on {}",
            T::DTYPE,
            self.dtype,
            self.location
        );
        Ok(match self.len {
            0 => std::ptr::dangling_mut(),
            _ => std::ptr::with_exposed_provenance_mut(self.address as usize),
        })
    }
}

impl<'a, T: Element, S: AsRef<[T]> + ?Sized + Elements<Item = T>> From<&'a S> for View<'a> {
    fn from(elements: &'a S) -> Self {
        let slice = elements.as_ref();
        let address = slice.as_ptr().expose_provenance() as u64;
        // SAFETY: the shared borrow keeps the slice alive and unchanged, and ops on the host
        // finish before they return.
        unsafe { Self::from_raw_parts(Location::Host, address, T::DTYPE, slice.len()) }
    }
}

/// An op's output: `(&mut slice).into()`, [`Buffer::view_mut`], or [`ViewMut::from_raw_parts`].
#[derive(Debug)]
pub struct ViewMut<'a> {
    view: View<'a>,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> ViewMut<'a> {
    /// Wraps memory that something else owns, such as a CUDA device pointer.
    ///
    /// # Safety
    /// As [`View::from_raw_parts`], except that the memory must be writable and nothing else may
    /// read or write it meanwhile.
    pub unsafe fn from_raw_parts(
        location: Location,
        address: u64,
        dtype: DType,
        len: usize,
    ) -> Self {
        Self::new(View { location, queue: None, address, dtype, len, borrow: PhantomData })
    }

    fn new(view: View<'a>) -> Self {
        Self { view, borrow: PhantomData }
    }

    /// Borrows the same elements for reading.
    pub fn view(&self) -> View<'_> {
        self.view
    }

    /// Borrows the same elements for a shorter time.
    pub fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut::new(self.view)
    }

    /// A part of this view.
    ///
    /// # Panics
    /// If `range` reaches outside it.
    pub fn slice(self, range: Range<usize>) -> Self {
        Self::new(self.view.slice(range))
    }

    /// The elements as a slice, if they are `T`s on the host.
    #[doc(hidden)]
    pub fn host<T: Element>(self) -> Result<&'a mut [T]> {
        // SAFETY: every constructor vouches for sole access to `len` aligned elements for `'a`.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.view.host_pointer()?, self.view.len) })
    }
}

impl<'a, T: Element, S: AsMut<[T]> + ?Sized + Elements<Item = T>> From<&'a mut S> for ViewMut<'a> {
    fn from(elements: &'a mut S) -> Self {
        let slice = elements.as_mut();
        let address = slice.as_mut_ptr().expose_provenance() as u64;
        // SAFETY: the exclusive borrow gives sole access, and ops on the host finish before they
        // return.
        unsafe { Self::from_raw_parts(Location::Host, address, T::DTYPE, slice.len()) }
    }
}

/// Names the element type of slices, arrays and vectors, so that it can be inferred.
pub trait Elements {
    type Item;
}

impl<T> Elements for [T] {
    type Item = T;
}

impl<T, const N: usize> Elements for [T; N] {
    type Item = T;
}

impl<T> Elements for Vec<T> {
    type Item = T;
}

/// A block of device memory, freed when dropped.
///
/// # Safety
/// The address is constant, aligned to 64 bytes or more, and starts as many bytes as were asked
/// for, which nothing else uses. On the host they are initialised.
pub unsafe trait Allocation: Send + Sync {
    /// Where the block starts.
    fn address(&self) -> u64;
}

/// Memory that a [`Device`](crate::Device) allocated. Dropping it returns it to the device's pool.
/// On a GPU, only that device and its clones take it.
pub struct Buffer {
    view: View<'static>,
    _allocation: Box<dyn Allocation>,
}

impl Buffer {
    pub(crate) fn new(
        allocation: Box<dyn Allocation>,
        (location, queue): (Location, Option<Queue>),
        dtype: DType,
        len: usize,
    ) -> Self {
        let view = View {
            location,
            queue,
            address: allocation.address(),
            dtype,
            len,
            borrow: PhantomData,
        };
        Self { view, _allocation: allocation }
    }

    /// Borrows the elements as an op's input.
    pub fn view(&self) -> View<'_> {
        self.view
    }

    /// Borrows the elements as an op's output.
    pub fn view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::new(self.view)
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} {} on {})", self.view.len, self.view.dtype, self.view.location)
    }
}
