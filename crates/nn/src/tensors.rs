//! Tensors on the host by name, as a safetensors file holds them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use bytemuck::Pod;
use gsmax_autograd::Region;
use gsmax_core::{Error, Result, bf16, f16};
use rayon::prelude::*;
use safetensors::tensor::{Metadata, TensorInfo, TensorView};
use safetensors::{Dtype, SafeTensors};

/// The types of the elements that gsmax stores.
pub trait Stored: Pod {
    /// What safetensors calls the type.
    const DTYPE: Dtype;
}

impl Stored for f32 {
    const DTYPE: Dtype = Dtype::F32;
}

impl Stored for u32 {
    const DTYPE: Dtype = Dtype::U32;
}

impl Stored for u8 {
    const DTYPE: Dtype = Dtype::U8;
}

/// Tensors on the host, by name. A clone shares their values.
#[derive(Clone, Default)]
pub struct Tensors(BTreeMap<String, Entry>);

#[derive(Clone)]
struct Entry {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Arc<Vec<u8>>,
}

impl Tensors {
    /// Reads those of a safetensors file whose names start with `prefix`, and drops that. Each goes straight
    /// to its place, since fresh memory is most of what loading a model costs.
    pub fn read(path: &Path, prefix: &str) -> io::Result<Self> {
        let (mut file, mut length) = (File::open(path)?, [0; 8]);
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        let header: Metadata = serde_json::from_reader(BufReader::new((&file).take(length)))?;
        let start = length.saturating_add(8);
        if file.metadata()?.len().checked_sub(start) != Some(header.data_len() as u64) {
            return Err(io::Error::new(
                ErrorKind::InvalidData,
                "its size is not what its header says",
            ));
        }
        let read = |(name, info): (String, &TensorInfo)| {
            let ((first, end), mut file) = (info.data_offsets, File::open(path)?);
            let mut bytes = vec![0; end - first];
            file.seek(SeekFrom::Start(start + first as u64))?;
            file.read_exact(&mut bytes)?;
            Ok((
                name[prefix.len()..].into(),
                Entry { dtype: info.dtype, shape: info.shape.clone(), bytes: bytes.into() },
            ))
        };
        header
            .tensors()
            .into_par_iter()
            .filter(|it| it.0.starts_with(prefix))
            .map(read)
            .collect::<io::Result<_>>()
            .map(Self)
    }

    /// Adds a tensor.
    ///
    /// # Panics
    /// If the values do not fill the shape.
    pub fn add<T: Stored>(&mut self, name: &str, shape: &[usize], values: &[T]) {
        assert_eq!(values.len(), shape.iter().product::<usize>(), "{name} must fill its shape");
        let bytes = bytemuck::cast_slice(values).to_vec().into();
        self.0.insert(name.to_owned(), Entry { dtype: T::DTYPE, shape: shape.to_vec(), bytes });
    }

    /// Adds each region of a flat buffer, with `prefix` before its name.
    pub fn add_regions(&mut self, prefix: &str, regions: &[Region], flat: &[f32]) {
        for Region { name, shape, range } in regions {
            self.add(&format!("{prefix}{name}"), shape, &flat[range.clone()]);
        }
    }

    /// The shape of a tensor, if it is there.
    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.0.get(name).map(|entry| &entry.shape[..])
    }

    /// The elements of a tensor, whatever its shape.
    pub fn values<T: Stored>(&self, name: &str) -> Result<Vec<T>> {
        let entry = self.0.get(name).filter(|entry| entry.dtype == T::DTYPE);
        let missing = || Error::Invalid(format!("it has no {} {name}", T::DTYPE));
        Ok(bytemuck::pod_collect_to_vec(&entry.ok_or_else(missing)?.bytes))
    }

    /// The elements of a tensor of this shape, from any of the types in which weights are published.
    pub fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let refuse = |cause| Err(Error::Invalid(cause));
        let Some(entry) = self.0.get(name) else { return refuse(format!("it has no {name}")) };
        let halves = || bytemuck::pod_collect_to_vec::<u8, u16>(&entry.bytes).into_iter();
        let values: Vec<f32> = match entry.dtype {
            _ if entry.shape != shape => {
                return refuse(format!("{name} is {:?}, not {shape:?}", entry.shape));
            }
            Dtype::F32 => bytemuck::pod_collect_to_vec(&entry.bytes),
            Dtype::F16 => halves().map(|bits| f16::from_bits(bits).into()).collect(),
            Dtype::BF16 => halves().map(|bits| bf16::from_bits(bits).into()).collect(),
            other => return refuse(format!("{name} is {other}")),
        };
        match values.iter().fold(true, |all, it| all & it.is_finite()) {
            true => Ok(values),
            false => refuse(format!("a weight in {name} is not finite")),
        }
    }

    /// Adds the tensor that `other` calls `theirs`, if it has one.
    pub fn share(&mut self, name: &str, other: &Self, theirs: &str) {
        self.0.extend(other.0.get(theirs).map(|entry| (name.to_owned(), entry.clone())));
    }

    /// The same tensors, with `prefix` before their names.
    pub fn under(self, prefix: &str) -> Self {
        Self(self.0.into_iter().map(|(name, entry)| (format!("{prefix}{name}"), entry)).collect())
    }

    /// The reverse of [`under`](Self::under). It leaves the others out.
    pub fn within(&self, prefix: &str) -> Self {
        let own = |(name, entry): (&String, &Entry)| {
            Some((name.strip_prefix(prefix)?.into(), entry.clone()))
        };
        Self(self.0.iter().filter_map(own).collect())
    }

    /// Adds all the tensors of `other`.
    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The reverse of [`add_regions`](Self::add_regions).
    pub fn regions(&self, prefix: &str, regions: &[Region]) -> Result<Vec<f32>> {
        let mut flat = vec![0.0; Region::flat_len(regions)];
        for Region { name, shape, range } in regions {
            let name = format!("{prefix}{name}");
            let values = self.values(&name)?;
            if self.shape(&name) != Some(shape) {
                return Err(Error::Invalid(format!("{name} is not {shape:?}")));
            }
            flat[range.clone()].copy_from_slice(&values);
        }
        Ok(flat)
    }

    /// Every tensor, in the order of the names.
    pub fn views(&self) -> impl Iterator<Item = (&str, TensorView<'_>)> {
        self.0.iter().map(|(name, Entry { dtype, shape, bytes })| {
            let view = TensorView::new(*dtype, shape.clone(), bytes);
            (name.as_str(), view.expect("the values fill the shape"))
        })
    }
}

impl From<&SafeTensors<'_>> for Tensors {
    fn from(file: &SafeTensors) -> Self {
        let entry = |(name, view): (&str, TensorView)| {
            let (shape, bytes) = (view.shape().to_vec(), view.data().to_vec().into());
            (name.to_owned(), Entry { dtype: view.dtype(), shape, bytes })
        };
        Self(file.iter().map(entry).collect())
    }
}
