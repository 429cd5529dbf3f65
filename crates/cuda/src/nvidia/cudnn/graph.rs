//! One pass of a convolution as a cuDNN operation graph, and the engines that can run it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use cudarc::cudnn::sys::cudnnBackendAttributeName_t::*;
use cudarc::cudnn::sys::cudnnBackendDescriptorType_t::*;
use cudarc::cudnn::sys::{
    cudnnBackendBehaviorNote_t, cudnnBackendHeurMode_t, cudnnBackendKnobType_t,
    cudnnBackendNumericalNote_t, cudnnConvolutionMode_t, cudnnDataType_t,
};
use gsmax_core::ops::conv::Shape;
use gsmax_core::{DType, Error, Result};
use serde::{Deserialize, Serialize};

use super::api::Api;
use super::descriptor::{BehaviorNote, Descriptor, KnobType, NumericalNote};
use super::handle::Cudnn;
use crate::nvidia::problem::{Pass, Problem};

/// What cuDNN knows `x`, `w` and `y` by.
pub(super) const TENSOR_IDS: [i64; 3] = [b'x' as i64, b'w' as i64, b'y' as i64];

/// In bytes. Tensors with less never reach cuDNN.
const ALIGNMENT: i64 = 16;

/// More than there are kinds of knob, or of note.
const MOST_KINDS: usize = 64;

/// A knob with more settings than this is a count, such as of splits, and is left to cuDNN.
const MOST_SETTINGS: i64 = 32;

/// The ways in which cuDNN ranks engines.
#[derive(Debug, Clone, Copy)]
pub(in crate::nvidia) enum Heuristic {
    /// A decision tree.
    Quick,
    /// A neural network, which takes the host longer.
    Thorough,
    /// Engines that work almost everywhere, in no order.
    Fallback,
}

/// An engine and its settings. For one cuDNN and one problem, this names the kernels exactly.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(in crate::nvidia) struct Engine {
    index: i64,
    /// The value of each `cudnnBackendKnobType_t`.
    knobs: BTreeMap<u32, i64>,
}

/// The form that cuDNN's own logs use.
impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "eng{}", self.index)?;
        self.knobs.iter().try_for_each(|(knob, value)| write!(f, "_k{knob}={value}"))
    }
}

pub(in crate::nvidia) struct Graph {
    api: &'static Api,
    descriptor: Arc<Descriptor>,
}

impl Graph {
    pub fn new(cudnn: &Cudnn, problem: &Problem) -> Result<Self> {
        let operation = operation(cudnn.api, problem)?;
        let descriptor = Descriptor::new(cudnn.api, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)?
            .with_part(CUDNN_ATTR_OPERATIONGRAPH_OPS, &operation)?
            .with(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, &[cudnn.handle])?
            .finalize()?;
        Ok(Self { api: cudnn.api, descriptor })
    }

    /// The engines that cuDNN expects to work, the most promising first.
    pub fn suggestions(&self, heuristic: Heuristic) -> Result<Vec<Config>> {
        let mode = match heuristic {
            Heuristic::Quick => cudnnBackendHeurMode_t::CUDNN_HEUR_MODE_A,
            Heuristic::Thorough => cudnnBackendHeurMode_t::CUDNN_HEUR_MODE_B,
            Heuristic::Fallback => cudnnBackendHeurMode_t::CUDNN_HEUR_MODE_FALLBACK,
        };
        let ranking = Descriptor::new(self.api, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)?
            .with_part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, &self.descriptor)?
            .with(CUDNN_ATTR_ENGINEHEUR_MODE, &[mode])?
            .finalize()?;
        let results = CUDNN_ATTR_ENGINEHEUR_RESULTS;
        let count = ranking.count(results)?;
        let configs = ranking.descriptors(results, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, count)?;
        configs.into_iter().map(Config::read).collect()
    }

    /// An engine that was chosen earlier.
    pub fn configure(&self, engine: &Engine) -> Result<Config> {
        let bare = Descriptor::new(self.api, CUDNN_BACKEND_ENGINE_DESCRIPTOR)?
            .with_part(CUDNN_ATTR_ENGINE_OPERATION_GRAPH, &self.descriptor)?
            .with(CUDNN_ATTR_ENGINE_GLOBAL_INDEX, &[engine.index])?
            .finalize()?;
        let knobs = engine.knobs.iter().map(|(&knob, &value)| {
            Descriptor::new(self.api, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR)?
                .with(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, &[KnobType(knob)])?
                .with(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE, &[value])?
                .finalize()
        });
        let knobs = knobs.collect::<Result<Vec<_>>>()?;
        let mut config = Descriptor::new(self.api, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR)?
            .with_part(CUDNN_ATTR_ENGINECFG_ENGINE, &bare)?;
        if !knobs.is_empty() {
            config = config.with_parts(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, &knobs)?;
        }
        Config::read(config.finalize()?)
    }
}

/// An engine that is set up for a graph, with what cuDNN says about it.
pub(in crate::nvidia) struct Config {
    pub(super) descriptor: Arc<Descriptor>,
    engine_descriptor: Arc<Descriptor>,
    pub engine: Engine,
    pub compiles_at_run_time: bool,
    notes: Vec<NumericalNote>,
}

impl Config {
    pub fn has(&self, note: cudnnBackendNumericalNote_t) -> bool {
        self.notes.iter().any(|held| held.0 == note as u32)
    }

    /// Whether it cuts each sum into slices, and adds those up afterwards.
    pub fn splits_sums(&self) -> bool {
        let slices = cudnnBackendKnobType_t::CUDNN_KNOB_TYPE_SPLIT_K as u32;
        self.engine.knobs.get(&slices) > Some(&1)
    }

    /// The same engine with one knob changed, in every way. Most of these name no kernel.
    pub fn neighbours(&self) -> Result<Vec<Engine>> {
        let (attribute, kind) = (CUDNN_ATTR_ENGINE_KNOB_INFO, CUDNN_BACKEND_KNOB_INFO_DESCRIPTOR);
        let mut neighbours = Vec::new();
        for info in self.engine_descriptor.descriptors(attribute, kind, MOST_KINDS)? {
            let KnobType(knob) = info.value(CUDNN_ATTR_KNOB_INFO_TYPE)?;
            let least: i64 = info.value(CUDNN_ATTR_KNOB_INFO_MINIMUM_VALUE)?;
            let most: i64 = info.value(CUDNN_ATTR_KNOB_INFO_MAXIMUM_VALUE)?;
            let step: i64 = info.value(CUDNN_ATTR_KNOB_INFO_STRIDE)?;
            if most - least >= MOST_SETTINGS {
                continue;
            }
            for value in (least..=most).step_by(step.max(1) as usize) {
                let mut neighbour = self.engine.clone();
                neighbour.knobs.insert(knob, value);
                neighbours.push(neighbour);
            }
        }
        Ok(neighbours)
    }

    fn read(descriptor: Arc<Descriptor>) -> Result<Self> {
        let engine = descriptor
            .descriptors(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1)?
            .pop()
            .ok_or_else(|| Error::Device("cuDNN gave a configuration with no engine".into()))?;
        let mut knobs = BTreeMap::new();
        let kind = CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR;
        for choice in descriptor.descriptors(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, kind, MOST_KINDS)? {
            let KnobType(knob) = choice.value(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE)?;
            knobs.insert(knob, choice.value(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE)?);
        }
        let compiles = cudnnBackendBehaviorNote_t::CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION as u32;
        let behavior =
            engine.values::<BehaviorNote>(CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, MOST_KINDS)?;
        Ok(Self {
            descriptor,
            engine: Engine { index: engine.value(CUDNN_ATTR_ENGINE_GLOBAL_INDEX)?, knobs },
            compiles_at_run_time: behavior.iter().any(|note| note.0 == compiles),
            notes: engine.values(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, MOST_KINDS)?,
            engine_descriptor: engine,
        })
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let notes: Vec<_> = self.notes.iter().map(|note| note.0).collect();
        let compiled = if self.compiles_at_run_time { " compiled" } else { "" };
        write!(f, "{} notes={notes:?}{compiled}", self.engine)
    }
}

fn operation(api: &'static Api, problem: &Problem) -> Result<Arc<Descriptor>> {
    let (kind, tensor_attributes, [convolution_attribute, alpha, beta]) = match problem.pass {
        Pass::Forward => (
            CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
            [
                CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
                CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
                CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
            ],
            [
                CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
                CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
                CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA,
            ],
        ),
        Pass::BackwardData => (
            CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
            [
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
            ],
            [
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA,
            ],
        ),
        Pass::BackwardFilter => (
            CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
            [
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
            ],
            [
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA,
            ],
        ),
    };
    let Problem { shape, dtype, .. } = *problem;
    let mut operation = Descriptor::new(api, kind)?;
    for (i, extents) in [shape.input(), shape.filter(), shape.output()].into_iter().enumerate() {
        let tensor = tensor(api, TENSOR_IDS[i], extents, dtype)?;
        operation = operation.with_part(tensor_attributes[i], &tensor)?;
    }
    operation
        .with_part(convolution_attribute, &convolution(api, shape)?)?
        .with(alpha, &[1f32])?
        .with(beta, &[0f32])?
        .finalize()
}

/// cuDNN always lists the channels second. Only the strides say that they are innermost.
fn tensor(
    api: &'static Api,
    id: i64,
    extents: [usize; 4],
    dtype: DType,
) -> Result<Arc<Descriptor>> {
    let [n, h, w, c] = extents.map(|extent| extent as i64);
    let dtype = match dtype {
        DType::F16 => cudnnDataType_t::CUDNN_DATA_HALF,
        DType::BF16 => cudnnDataType_t::CUDNN_DATA_BFLOAT16,
        _ => cudnnDataType_t::CUDNN_DATA_FLOAT,
    };
    Descriptor::new(api, CUDNN_BACKEND_TENSOR_DESCRIPTOR)?
        .with(CUDNN_ATTR_TENSOR_DATA_TYPE, &[dtype])?
        .with(CUDNN_ATTR_TENSOR_DIMENSIONS, &[n, c, h, w])?
        .with(CUDNN_ATTR_TENSOR_STRIDES, &[h * w * c, 1, w * c, c])?
        .with(CUDNN_ATTR_TENSOR_UNIQUE_ID, &[id])?
        .with(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, &[ALIGNMENT])?
        .finalize()
}

fn convolution(api: &'static Api, shape: Shape) -> Result<Arc<Descriptor>> {
    let (padding, stride) = ([shape.padding as i64; 2], [shape.stride as i64; 2]);
    Descriptor::new(api, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)?
        .with(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, &[cudnnDataType_t::CUDNN_DATA_FLOAT])?
        .with(CUDNN_ATTR_CONVOLUTION_CONV_MODE, &[cudnnConvolutionMode_t::CUDNN_CROSS_CORRELATION])?
        .with(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, &[2i64])?
        .with(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, &padding)?
        .with(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, &padding)?
        .with(CUDNN_ATTR_CONVOLUTION_DILATIONS, &[1i64; 2])?
        .with(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, &stride)?
        .finalize()
}
