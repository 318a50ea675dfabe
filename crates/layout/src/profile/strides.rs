//! Stride properties: an order of dimensions, and how each relates to the one inside it.

use std::fmt;

use num_bigint::BigInt;
use stridewise_symint::{Env, Int, Num};

use crate::choice::{Cases, Domain, stride_order};
use crate::format::Order;
use crate::{Layout, MemoryFormat, Problem, Result, StridePolicy};

/// How a dimension relates to the nearest one inside it whose size is not 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Contiguity {
    /// It starts where that one ends. With none, or after a broadcast one, its stride is 1.
    /// A dimension of size 1 is always contiguous.
    Contiguous,
    /// It has some other stride, which is not 0.
    NotContiguous,
    /// Its stride is 0.
    Broadcast,
    /// It differs from run to run.
    Unknown,
}

/// One place in the order of dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StrideEntry {
    /// The dimension in this place, if it is always the same.
    pub dim: Option<usize>,
    /// How it relates to the places before it.
    pub contiguity: Contiguity,
    /// Its stride, if that is always the same.
    pub stride: Option<u64>,
}

/// The dimensions of a tensor from innermost to outermost, with what is known of their strides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StrideProperties(Vec<StrideEntry>);

impl StrideProperties {
    /// The places, innermost first.
    pub fn entries(&self) -> &[StrideEntry] {
        &self.0
    }

    pub(super) fn unknown(rank: usize) -> Self {
        Self(vec![StrideEntry { dim: None, contiguity: Contiguity::Unknown, stride: None }; rank])
    }

    pub(super) fn observe(sizes: &[u64], strides: &[u64]) -> Result<Self> {
        let order = observed_order(sizes, strides)?;
        let entries = order.iter().zip(contiguities(&order, sizes, strides));
        Ok(Self(
            entries
                .map(|(&dim, contiguity)| StrideEntry {
                    dim: Some(dim),
                    contiguity,
                    stride: Some(strides[dim]),
                })
                .collect(),
        ))
    }

    pub(super) fn merge(&self, other: &Self) -> Self {
        let merge = |(a, b): (&StrideEntry, &StrideEntry)| StrideEntry {
            dim: a.dim.filter(|_| a.dim == b.dim),
            contiguity: if a.contiguity == b.contiguity { a.contiguity } else { Contiguity::Unknown },
            stride: a.stride.filter(|_| a.stride == b.stride),
        };
        Self(if self.0.len() == other.0.len() {
            self.0.iter().zip(&other.0).map(merge).collect()
        } else {
            Vec::new()
        })
    }

    /// Strides that do not matter are not compared. A place whose dimension varies takes the next
    /// one, in the tensor's own order, that has no place of its own.
    pub(super) fn accepts(&self, sizes: &[u64], strides: &[u64]) -> bool {
        if sizes.contains(&0) {
            return true;
        }
        let varies = self.0.iter().any(|entry| entry.dim.is_none());
        let own = if varies { observed_order(sizes, strides).unwrap_or_default() } else { Order::new() };
        let mut unplaced = own.into_iter().filter(|&dim| self.0.iter().all(|entry| entry.dim != Some(dim)));
        let order: Order = self.0.iter().filter_map(|entry| entry.dim.or_else(|| unplaced.next())).collect();
        self.0.iter().zip(&order).zip(contiguities(&order, sizes, strides)).all(
            |((entry, &dim), contiguity)| {
                sizes[dim] == 1
                    || [contiguity, Contiguity::Unknown].contains(&entry.contiguity)
                        && entry.stride.is_none_or(|stride| stride == strides[dim])
            },
        )
    }
}

/// Channels-last if eager suggests it, row-major if the strides are just its packing, and
/// otherwise eager's order by stride.
fn observed_order(sizes: &[u64], strides: &[u64]) -> Result<Order> {
    if sizes.len() != strides.len() {
        let message = format!("there are {} sizes but {} strides", sizes.len(), strides.len());
        return Err(Problem::Mismatch(message).of("profile"));
    }
    let env = &mut Env::new();
    let (size_terms, stride_terms) = (terms(env, sizes)?, terms(env, strides)?);
    let x = Layout::strided(env, size_terms, stride_terms)?;
    let format = x.suggest_memory_format(env, StridePolicy::Unguarded)?.value;
    let mut unclamped = format.packing(x.rank());
    unclamped.clamped = false;
    if format != MemoryFormat::Contiguous || unclamped.strides(env, &x.sizes)? == x.strides {
        return Ok(unclamped.order);
    }
    let sorted = Cases::settled(env, Domain::EVERYWHERE, |case| {
        stride_order(case, &x.sizes, std::slice::from_ref(&x.strides))
    })?;
    Ok(sorted.unwrap_or(unclamped.order))
}

pub(super) fn number(value: u64) -> Num {
    BigInt::from(value).into()
}

pub(super) fn term(env: &mut Env, value: u64) -> Result<Int> {
    Ok(env.int(number(value))?)
}

fn terms(env: &mut Env, values: &[u64]) -> Result<Vec<Int>> {
    values.iter().map(|&value| term(env, value)).collect()
}

fn contiguities<'a>(
    order: &'a [usize],
    sizes: &'a [u64],
    strides: &'a [u64],
) -> impl Iterator<Item = Contiguity> + 'a {
    let (empty, mut end) = (sizes.contains(&0), 1_u128);
    order.iter().map(move |&dim| {
        let (size, stride) = (u128::from(sizes[dim]), u128::from(strides[dim]));
        if empty || size == 1 {
            return Contiguity::Contiguous;
        }
        match std::mem::replace(&mut end, (stride * size).max(1)) {
            _ if stride == 0 => Contiguity::Broadcast,
            expected if stride == expected => Contiguity::Contiguous,
            _ => Contiguity::NotContiguous,
        }
    })
}

impl fmt::Display for StrideEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let contiguity = match self.contiguity {
            Contiguity::Contiguous => "contiguous",
            Contiguity::NotContiguous => "not contiguous",
            Contiguity::Broadcast => "broadcast",
            Contiguity::Unknown => "unknown",
        };
        write!(f, "{}: {contiguity}", self.dim.map_or("?".to_owned(), |dim| dim.to_string()))?;
        self.stride.map_or(Ok(()), |stride| write!(f, " at {stride}"))
    }
}

impl fmt::Display for StrideProperties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::write_list(f, ['{', '}'], &self.0)
    }
}
