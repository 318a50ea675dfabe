//! Whether a layout can be viewed with other sizes.
//!
//! It can if it is empty, or if wherever a dimension does not continue the one inside it, the new
//! shape has a boundary too.

use stridewise_symint::{Int, Result};

use crate::algebra::Algebra;
use crate::{Extent, Layout};

/// Whether `target` is a valid shape for as many elements as `sizes` has.
#[inline(always)]
pub(crate) fn counts_match<A: Algebra>(
    algebra: &mut A,
    sizes: &[Int],
    target: &[Extent],
) -> Result<A::Truth> {
    let (mut valid, mut given, mut free) = (true.into(), A::constant(1), 0);
    for extent in target {
        let Some(size) = extent.size() else {
            free += 1;
            continue;
        };
        let size = algebra.read(size)?;
        let natural = algebra.at_most(&A::constant(0), &size)?;
        valid = algebra.and(valid, natural)?;
        given = A::times(&given, &size);
    }
    let numel = algebra.product(sizes.iter().copied())?;
    let matches = match free {
        0 => algebra.equal(&numel, &given)?,
        1 => algebra.divides(&given, &numel)?,
        _ => false.into(),
    };
    algebra.and(valid, matches)
}

#[inline(always)]
pub(super) fn viewable<A: Algebra>(algebra: &mut A, x: &Layout, target: &[Extent]) -> Result<()> {
    let (sizes, strides) = (x.sizes(), x.strides());
    let valid = counts_match(algebra, sizes, target)?;
    if !algebra.require(None, valid) || !algebra.assume_elements(sizes)? {
        return Ok(());
    }
    for dim in (0..sizes.len().saturating_sub(1)).rev() {
        let inner = (dim + 1..sizes.len()).map(|inner| (sizes[inner], strides[inner]));
        let mut clause = continues(algebra, (sizes[dim], strides[dim]), inner)?;
        if !A::plainly(clause, true) {
            let cut = has_boundary(algebra, sizes.split_at(dim + 1), target)?;
            clause = algebra.or(cut, clause)?;
        }
        if !algebra.require(Some(dim), clause) {
            break;
        }
    }
    Ok(())
}

/// Whether a dimension has size 1, or starts where the first of `inner` without size 1 ends.
#[inline(always)]
fn continues<A: Algebra>(
    algebra: &mut A,
    (size, stride): (Int, Int),
    inner: impl Iterator<Item = (Int, Int)>,
) -> Result<A::Truth> {
    let stride = algebra.read(stride)?;
    let mut excused = algebra.is_unit(size)?;
    let mut all = true.into();
    for (size, inner_stride) in inner {
        if A::plainly(excused, true) {
            break;
        }
        let (size, inner_stride) = (algebra.read(size)?, algebra.read(inner_stride)?);
        let unit = algebra.is_one(&size)?;
        let skipped = algebra.or(excused, unit)?;
        let joins = algebra.or_equal(skipped, &stride, &A::times(&inner_stride, &size))?;
        all = algebra.and(all, joins)?;
        let is_neighbour = algebra.not(unit)?;
        excused = algebra.or(excused, is_neighbour)?;
    }
    Ok(all)
}

/// Whether `target` can be cut into parts with as many elements as `outer` and `inner`.
/// The totals are equal, so only the part without the free size is compared.
#[inline(always)]
fn has_boundary<A: Algebra>(
    algebra: &mut A,
    (outer, inner): (&[Int], &[Int]),
    target: &[Extent],
) -> Result<A::Truth> {
    let found = has_prefix(algebra, target.iter().rev(), inner)?;
    if A::plainly(found, true) || !target.contains(&Extent::Free) {
        return Ok(found);
    }
    let from_outside = has_prefix(algebra, target.iter(), outer)?;
    algebra.or(found, from_outside)
}

/// Whether the first few of `target`, before any free one, have the same product as `sizes`.
#[inline(always)]
fn has_prefix<'a, A: Algebra>(
    algebra: &mut A,
    target: impl Iterator<Item = &'a Extent>,
    sizes: &[Int],
) -> Result<A::Truth> {
    let count = algebra.product(sizes.iter().copied())?;
    let (mut found, mut prefix) = (false.into(), A::constant(1));
    for size in target.map_while(Extent::size) {
        prefix = A::times(&prefix, &algebra.read(size)?);
        found = algebra.or_equal(found, &prefix, &count)?;
        if A::plainly(found, true) {
            break;
        }
    }
    Ok(found)
}

/// Eager folds where the operand of higher rank can be viewed as a matrix that keeps the
/// dimension being contracted apart from all the others.
pub(super) fn folds<A: Algebra>(
    algebra: &mut A,
    left: &Layout,
    right: &Layout,
    needs_grad: bool,
) -> Result<()> {
    let (batched, small) = if left.rank() >= right.rank() { (left, right) } else { (right, left) };
    let possible = batched.rank() >= 3 && small.rank() <= 2 && (needs_grad || left.rank() != 2);
    if !algebra.require(None, possible.into()) || needs_grad || !algebra.assume_elements(&batched.sizes)? {
        return Ok(());
    }
    let contracted = batched.rank() - if left.rank() >= right.rank() { 1 } else { 2 };
    let mut rows = (0..batched.rank()).filter(|&dim| dim != contracted);
    let axis = |dim: usize| (batched.sizes[dim], batched.strides[dim]);
    while let Some(dim) = rows.next() {
        let clause = continues(algebra, axis(dim), rows.clone().map(axis))?;
        algebra.require(Some(dim), clause);
    }
    Ok(())
}
