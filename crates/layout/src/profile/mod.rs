//! Partly known shapes and strides, merged from observed runs, as TorchScript's profiler has them.
//!
//! ```
//! use stridewise_layout::profile::Profile;
//! use stridewise_symint::{Answer::Known, Env};
//!
//! let profile = Profile::observe(&[4, 4, 8], &[32, 8, 1])?.merge(&Profile::observe(&[5, 5, 8], &[40, 8, 1])?);
//! assert_eq!(profile.shape().to_string(), "[a, a, 8]");
//! assert!(profile.accepts(&[7, 7, 8], &[56, 8, 1]));
//! assert!(!profile.accepts(&[7, 6, 8], &[48, 8, 1]));
//!
//! let mut env = Env::new();
//! let x = profile.to_layout(&mut env, "x", None)?;
//! assert_eq!(env.ask(x.is_contiguous())?, Known(true));
//! # Ok::<(), stridewise_layout::Error>(())
//! ```

mod shape;
mod strides;
mod symbolic;

use std::fmt;

pub use shape::{Dim, Shape, ShapeSymbol};
pub use strides::{Contiguity, StrideEntry, StrideProperties};

use crate::{MAX_RANK, Problem, Result};

/// What is known of the tensors that reach one place in a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    shape: Shape,
    strides: StrideProperties,
}

impl Profile {
    /// The profile of one tensor.
    pub fn observe(sizes: &[u64], strides: &[u64]) -> Result<Self> {
        if sizes.len() > MAX_RANK {
            return Err(Problem::RankLimit(sizes.len()).of("profile"));
        }
        let shape = Shape::Ranked(sizes.iter().map(|&size| Dim::Static(size)).collect());
        Ok(Self { shape, strides: StrideProperties::observe(sizes, strides)? })
    }

    /// What holds of both: the sizes and stride properties that agree, and which sizes are equal.
    #[must_use]
    pub fn merge(&self, other: &Self) -> Self {
        Self { shape: self.shape.merge(&other.shape), strides: self.strides.merge(&other.strides) }
    }

    /// The sizes.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The stride properties. There are none if the shape is unranked.
    pub fn strides(&self) -> &StrideProperties {
        &self.strides
    }

    /// Whether a tensor fits this profile, as each of those observed does.
    pub fn accepts(&self, sizes: &[u64], strides: &[u64]) -> bool {
        sizes.len() == strides.len()
            && self.shape.accepts(sizes)
            && (self.shape == Shape::Unranked || self.strides.accepts(sizes, strides))
    }
}

/// A profile that says nothing of strides.
impl From<Shape> for Profile {
    fn from(shape: Shape) -> Self {
        Self { strides: StrideProperties::unknown(shape.rank().unwrap_or(0)), shape }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            Shape::Unranked => self.shape.fmt(f),
            Shape::Ranked(_) => write!(f, "{} {}", self.shape, self.strides),
        }
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, brackets: [char; 2], items: &[impl fmt::Display]) -> fmt::Result {
    let items: Vec<_> = items.iter().map(ToString::to_string).collect();
    write!(f, "{}{}{}", brackets[0], items.join(", "), brackets[1])
}
