//! A tensor as the offset of each of its elements, and the predicates as statements about that list.

use std::collections::BTreeSet;

use super::{Outcome, Stop, Value, require};

/// A larger tensor is beyond the model.
const MAX_ELEMENTS: i64 = 600;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tensor {
    pub sizes: Vec<i64>,
    /// Where each element is stored, in row-major order of the indices.
    pub offsets: Vec<i64>,
}

/// The predicates, and `tensor(sizes, strides, offset)`, which stands for a layout that the engine showed.
pub fn apply(name: &str, arguments: &[Value]) -> Outcome<Value> {
    if let ("tensor", [sizes, strides, offset]) = (name, arguments) {
        return Tensor::strided(sizes.list()?, &strides.list()?, offset.small()?).map(Value::Tensor);
    }
    let x = arguments[0].tensor()?;
    Ok(Value::Bool(match (name, &arguments[1..]) {
        ("is_contiguous", []) => x.is_contiguous(),
        // Eager reads an empty tensor's strides for this, and its offsets do not show them.
        ("is_contiguous", [Value::Word(format)]) if !x.offsets.is_empty() => x.has_format(format),
        ("is_non_overlapping_and_dense", []) => x.is_dense(),
        ("is_non_overlapping", []) => x.cells().len() == x.offsets.len(),
        ("may_overlap", [y]) => !x.cells().is_disjoint(&y.tensor()?.cells()),
        ("same_layout", [y]) => x.sizes == y.tensor()?.sizes && x.relative() == y.tensor()?.relative(),
        ("can_broadcast", [y]) => broadcast(&x.sizes, &y.tensor()?.sizes).is_ok(),
        ("can_view", [sizes]) => x.reshaped(&sizes.list()?).is_ok_and(|view| view.is_strided()),
        _ => return Err(Stop::Beyond),
    }))
}

impl Tensor {
    /// The tensor whose element at each index is stored at `offset_of` that index.
    pub fn of(sizes: Vec<i64>, offset_of: impl Fn(&[i64]) -> i64) -> Outcome<Self> {
        require(sizes.iter().all(|&size| size >= 0))?;
        let count = product(&sizes);
        if count > MAX_ELEMENTS {
            return Err(Stop::Beyond);
        }
        let mut index = vec![0; sizes.len()];
        let offsets = (0..count).map(|mut position| {
            for (digit, size) in index.iter_mut().zip(&sizes).rev() {
                (*digit, position) = (position % size, position / size);
            }
            offset_of(&index)
        });
        Ok(Self { offsets: offsets.collect(), sizes })
    }

    pub fn strided(sizes: Vec<i64>, strides: &[i64], offset: i64) -> Outcome<Self> {
        require(sizes.len() == strides.len())?;
        Self::of(sizes, |index| offset + index.iter().zip(strides).map(|(i, stride)| i * stride).sum::<i64>())
    }

    pub fn offset_of(&self, index: &[i64]) -> i64 {
        let position = index.iter().zip(&self.sizes).fold(0, |position, (i, size)| position * size + i);
        self.offsets[position as usize]
    }

    /// The same elements in the same order, under other sizes, of which one may be -1.
    pub fn reshaped(&self, sizes: &[i64]) -> Outcome<Self> {
        let sizes = inferred(sizes, self.offsets.len() as i64)?;
        Ok(Self { sizes, offsets: self.offsets.clone() })
    }

    pub fn permuted(&self, order: &[usize]) -> Outcome<Self> {
        Self::of(order.iter().map(|&dim| self.sizes[dim]).collect(), |index| {
            let mut old = index.to_vec();
            order.iter().zip(index).for_each(|(&dim, &i)| old[dim] = i);
            self.offset_of(&old)
        })
    }

    /// Whether any strides give these offsets. Only those of a first step along each dimension could.
    pub fn is_strided(&self) -> bool {
        let Some(&first) = self.offsets.first() else { return true };
        let first_step =
            |dim| self.offsets.get(product(&self.sizes[dim + 1..]) as usize).map_or(0, |to| to - first);
        let strides: Vec<_> = (0..self.sizes.len()).map(first_step).collect();
        Self::strided(self.sizes.clone(), &strides, first).as_ref() == Ok(self)
    }

    pub fn is_contiguous(&self) -> bool {
        self.relative().into_iter().eq(0..self.offsets.len() as i64)
    }

    pub fn has_format(&self, format: &str) -> bool {
        let rank = self.sizes.len();
        match (format, rank) {
            ("contiguous_format", _) => self.is_contiguous(),
            ("channels_last", 4) | ("channels_last_3d", 5) => {
                let order: Vec<_> = [0].into_iter().chain(2..rank).chain([1]).collect();
                self.permuted(&order).is_ok_and(|permuted| permuted.is_contiguous())
            }
            _ => false,
        }
    }

    pub fn is_dense(&self) -> bool {
        BTreeSet::from_iter(self.relative()).into_iter().eq(0..self.offsets.len() as i64)
    }

    fn cells(&self) -> BTreeSet<i64> {
        self.offsets.iter().copied().collect()
    }

    fn relative(&self) -> Vec<i64> {
        self.offsets.iter().map(|offset| offset - self.offsets[0]).collect()
    }
}

pub fn product(sizes: &[i64]) -> i64 {
    sizes.iter().fold(1, |count, &size| count.saturating_mul(size))
}

/// Sizes that multiply to `count`, with a -1 filled in.
pub fn inferred(sizes: &[i64], count: i64) -> Outcome<Vec<i64>> {
    let mut sizes = sizes.to_vec();
    if let Some(free) = sizes.iter().position(|&size| size == -1) {
        sizes[free] = 1;
        sizes[free] = count.checked_div(product(&sizes)).ok_or(Stop::Raises)?;
    }
    require(sizes.iter().all(|&size| size >= 0) && product(&sizes) == count)?;
    Ok(sizes)
}

pub fn broadcast(a: &[i64], b: &[i64]) -> Outcome<Vec<i64>> {
    let size = |sizes: &[i64], from_end| sizes.iter().rev().nth(from_end).copied().unwrap_or(1);
    let each = (0..a.len().max(b.len())).rev().map(|from_end| match (size(a, from_end), size(b, from_end)) {
        (1, other) | (other, 1) => Ok(other),
        (a, b) => require(a == b).map(|()| a),
    });
    each.collect()
}
