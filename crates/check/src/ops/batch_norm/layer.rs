//! What a case of batch norm is about.

use std::fmt;

use gsmax_core::{Groups, Temperature};

use crate::ops::grouped::describe;

/// A batch norm and what is fused with it.
#[derive(Debug, Clone)]
pub struct Layer {
    pub rows: usize,
    pub channels: usize,
    /// Forward adds a residual, and backward the gradient of a skip connection.
    pub residual: bool,
    pub affine: bool,
    pub activation: Activation,
    pub inputs: Inputs,
    /// Forward takes the batch's own statistics, not the running ones.
    pub is_training: bool,
}

/// What follows the normalisation.
#[derive(Debug, Clone)]
pub enum Activation {
    Identity,
    /// With the rate of dropout, if there is any.
    Relu(Option<f32>),
    Gsmax(Groups, Temperature),
}

/// What gets normalised.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Inputs {
    /// Noise, with a mean and a spread per channel.
    Random,
    /// One value in the even rows and another in the odd ones.
    Alternating(f64, f64),
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows of {}, {:?}", self.rows, self.channels, self.inputs)?;
        for (applies, word) in [
            (self.residual, "residual"),
            (self.affine, "affine"),
            (!self.is_training, "evaluation"),
        ] {
            if applies {
                write!(f, ", {word}")?;
            }
        }
        match &self.activation {
            Activation::Identity => Ok(()),
            Activation::Relu(None) => f.write_str(", ReLU"),
            Activation::Relu(Some(rate)) => write!(f, ", ReLU, dropout {rate}"),
            Activation::Gsmax(groups, t) => {
                write!(f, ", GSMax of {} at T = {}", describe(groups), t.get())
            }
        }
    }
}
