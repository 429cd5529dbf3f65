//! cuDNN's descriptors: bags of typed attributes that are filled in, finalised, and then read.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::cudnn::sys::{
    cudnnBackendAttributeName_t as Attribute, cudnnBackendAttributeType_t as Type,
    cudnnBackendDescriptor_t, cudnnBackendDescriptorType_t as Kind, cudnnBackendHeurMode_t,
    cudnnConvolutionMode_t, cudnnDataType_t, cudnnHandle_t,
};
use gsmax_core::Result;

use super::api::Api;

/// A Rust type with the layout of one of cuDNN's attribute types.
pub(super) trait Value: Copy {
    const TYPE: Type;
}

/// A [`Value`] that cuDNN may write, because every bit pattern is a valid one.
pub(super) trait Readable: Value + Default {}

macro_rules! values {
    ($($type:ty => $name:ident),+ $(,)?) => {
        $(impl Value for $type { const TYPE: Type = Type::$name; })+
    };
}

values! {
    i64 => CUDNN_TYPE_INT64,
    f32 => CUDNN_TYPE_FLOAT,
    *mut c_void => CUDNN_TYPE_VOID_PTR,
    cudnnHandle_t => CUDNN_TYPE_HANDLE,
    cudnnDataType_t => CUDNN_TYPE_DATA_TYPE,
    cudnnConvolutionMode_t => CUDNN_TYPE_CONVOLUTION_MODE,
    cudnnBackendHeurMode_t => CUDNN_TYPE_HEUR_MODE,
}

impl Readable for i64 {}

/// Declares the enums that are read back as integers: a newer cuDNN may have more values.
macro_rules! open_enums {
    ($($type:ident => $name:ident),+ $(,)?) => {$(
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub(super) struct $type(pub u32);
        values!($type => $name);
        impl Readable for $type {}
    )+};
}

open_enums! {
    KnobType => CUDNN_TYPE_KNOB_TYPE,
    NumericalNote => CUDNN_TYPE_NUMERICAL_NOTE,
    BehaviorNote => CUDNN_TYPE_BEHAVIOR_NOTE,
}

pub(super) struct Descriptor {
    api: &'static Api,
    raw: cudnnBackendDescriptor_t,
    kind: Kind,
    /// What this one was made from, kept alive since cuDNN does not promise to copy it.
    parts: Vec<Arc<Descriptor>>,
}

// SAFETY: a descriptor is host memory that is tied to no thread.
unsafe impl Send for Descriptor {}
// SAFETY: only finalised descriptors are shared, and those are only read.
unsafe impl Sync for Descriptor {}

impl Descriptor {
    pub fn new(api: &'static Api, kind: Kind) -> Result<Self> {
        let mut raw = std::ptr::null_mut();
        // SAFETY: `raw` is writable.
        let status = unsafe { (api.create_descriptor)(kind, &mut raw) };
        api.check(format_args!("create a {kind:?}"), status)?;
        Ok(Self { api, raw, kind, parts: Vec::new() })
    }

    pub fn raw(&self) -> cudnnBackendDescriptor_t {
        self.raw
    }

    /// Sets an attribute that holds values.
    pub fn with<V: Value>(self, attribute: Attribute, values: &[V]) -> Result<Self> {
        self.set(attribute, V::TYPE, values)
    }

    /// Sets an attribute that holds other descriptors.
    pub fn with_parts(mut self, attribute: Attribute, parts: &[Arc<Self>]) -> Result<Self> {
        self.parts.extend_from_slice(parts);
        let raw: Vec<_> = parts.iter().map(|part| part.raw).collect();
        self.set(attribute, Type::CUDNN_TYPE_BACKEND_DESCRIPTOR, &raw)
    }

    /// Sets an attribute that holds one other descriptor.
    pub fn with_part(self, attribute: Attribute, part: &Arc<Self>) -> Result<Self> {
        self.with_parts(attribute, std::slice::from_ref(part))
    }

    /// Has cuDNN check the attributes, which cannot change afterwards.
    pub fn finalize(self) -> Result<Arc<Self>> {
        // SAFETY: the descriptor and its parts are alive.
        let status = unsafe { (self.api.finalize)(self.raw) };
        self.api.check(format_args!("finalise a {:?}", self.kind), status)?;
        Ok(Arc::new(self))
    }

    /// An attribute that holds one value.
    pub fn value<V: Readable>(&self, attribute: Attribute) -> Result<V> {
        let mut value = [V::default()];
        self.get(attribute, V::TYPE, &mut value)?;
        Ok(value[0])
    }

    /// An attribute that holds up to `limit` values.
    pub fn values<V: Readable>(&self, attribute: Attribute, limit: usize) -> Result<Vec<V>> {
        let mut values = vec![V::default(); limit];
        let count = self.get(attribute, V::TYPE, &mut values)?;
        values.truncate(count);
        Ok(values)
    }

    /// How many descriptors an attribute holds.
    pub fn count(&self, attribute: Attribute) -> Result<usize> {
        self.get::<cudnnBackendDescriptor_t>(
            attribute,
            Type::CUDNN_TYPE_BACKEND_DESCRIPTOR,
            &mut [],
        )
    }

    /// Up to `limit` of the descriptors that an attribute holds. cuDNN fills in ones that we own.
    pub fn descriptors(
        self: &Arc<Self>,
        attribute: Attribute,
        kind: Kind,
        limit: usize,
    ) -> Result<Vec<Arc<Self>>> {
        let blanks = (0..limit).map(|_| Self::new(self.api, kind)).collect::<Result<Vec<_>>>()?;
        let mut raw: Vec<_> = blanks.iter().map(Self::raw).collect();
        let count = self.get(attribute, Type::CUDNN_TYPE_BACKEND_DESCRIPTOR, &mut raw)?;
        let adopt = |mut filled: Self| {
            filled.parts.push(Arc::clone(self));
            Arc::new(filled)
        };
        Ok(blanks.into_iter().take(count).map(adopt).collect())
    }

    fn set<V>(self, attribute: Attribute, layout: Type, values: &[V]) -> Result<Self> {
        let (count, first) = (values.len() as i64, values.as_ptr().cast());
        // SAFETY: each caller passes the `layout` of `V`, and cuDNN copies `count` values.
        let status = unsafe { (self.api.set_attribute)(self.raw, attribute, layout, count, first) };
        self.api.check(format_args!("set {attribute:?}"), status)?;
        Ok(self)
    }

    /// Returns how many values the attribute holds, which may be more than fit.
    fn get<V>(&self, attribute: Attribute, layout: Type, values: &mut [V]) -> Result<usize> {
        let (room, mut count) = (values.len() as i64, 0);
        let first = if room == 0 { std::ptr::null_mut() } else { values.as_mut_ptr().cast() };
        // SAFETY: each caller passes the `layout` of `V`, and cuDNN writes at most `room` values.
        let status = unsafe {
            (self.api.get_attribute)(self.raw, attribute, layout, room, &mut count, first)
        };
        self.api.check(format_args!("get {attribute:?}"), status)?;
        Ok(count.max(0) as usize)
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: the descriptor is alive, and everything that was made from it is gone.
        unsafe { (self.api.destroy_descriptor)(self.raw) };
    }
}
