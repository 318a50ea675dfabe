//! Partly known shapes.

use std::collections::HashMap;
use std::fmt;

/// Stands for one size wherever it appears in a shape. It means nothing across shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeSymbol(pub usize);

/// What is known of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dim {
    /// Nothing.
    Unknown,
    /// Its value.
    Static(u64),
    /// That it equals the other sizes with this symbol.
    Symbol(ShapeSymbol),
}

/// What is known of the sizes of a tensor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Not even the rank.
    Unranked,
    /// The rank, and something of each size.
    Ranked(Vec<Dim>),
}

impl Shape {
    /// The rank, if it is known.
    pub fn rank(&self) -> Option<usize> {
        match self {
            Self::Unranked => None,
            Self::Ranked(dims) => Some(dims.len()),
        }
    }

    /// The most that holds of both. Sizes that are equal in each share a symbol.
    #[must_use]
    pub fn merge(&self, other: &Self) -> Self {
        let (Self::Ranked(left), Self::Ranked(right)) = (self, other) else { return Self::Unranked };
        if left.len() != right.len() {
            return Self::Unranked;
        }
        let mut symbols = HashMap::new();
        let merged = left.iter().zip(right).map(|pair| match pair {
            (Dim::Unknown, _) | (_, Dim::Unknown) => Dim::Unknown,
            (Dim::Static(a), Dim::Static(b)) if a == b => Dim::Static(*a),
            _ => {
                let fresh = ShapeSymbol(symbols.len());
                Dim::Symbol(*symbols.entry(pair).or_insert(fresh))
            }
        });
        Self::Ranked(merged.collect())
    }

    /// Whether `sizes` fit this shape.
    pub fn accepts(&self, sizes: &[u64]) -> bool {
        let Self::Ranked(dims) = self else { return true };
        let mut values = HashMap::new();
        dims.len() == sizes.len()
            && dims.iter().zip(sizes).all(|(dim, size)| match dim {
                Dim::Unknown => true,
                Dim::Static(value) => value == size,
                Dim::Symbol(symbol) => *values.entry(symbol).or_insert(size) == size,
            })
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Unknown => f.write_str("?"),
            Self::Static(size) => size.fmt(f),
            Self::Symbol(ShapeSymbol(index)) => match ('a'..='z').nth(index) {
                Some(letter) => letter.fmt(f),
                None => write!(f, "s{index}"),
            },
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unranked => f.write_str("unranked"),
            Self::Ranked(dims) => super::write_list(f, ['[', ']'], dims),
        }
    }
}
