//! Predicates on two layouts.

use stridewise_symint::{Int, Result};

use crate::Layout;
use crate::algebra::Algebra;

#[inline(always)]
pub(crate) fn sizes_broadcast<A: Algebra>(algebra: &mut A, a: Int, b: Int) -> Result<A::Truth> {
    if a == b {
        return Ok(true.into());
    }
    let (a, b) = (algebra.read(a)?, algebra.read(b)?);
    let (unit_a, unit_b) = (algebra.is_one(&a)?, algebra.is_one(&b)?);
    let unit = algebra.or(unit_a, unit_b)?;
    algebra.or_equal(unit, &a, &b)
}

#[inline(always)]
pub(super) fn broadcasts<A: Algebra>(algebra: &mut A, x: &Layout, y: &Layout) -> Result<()> {
    for ((dim, &a), &b) in x.sizes().iter().enumerate().rev().zip(y.sizes().iter().rev()) {
        let clause = sizes_broadcast(algebra, a, b)?;
        if !algebra.require(Some(dim), clause) {
            break;
        }
    }
    Ok(())
}

#[inline(always)]
pub(super) fn same_layout<A: Algebra>(algebra: &mut A, x: &Layout, y: &Layout) -> Result<()> {
    if !algebra.require(None, (x.rank() == y.rank()).into()) {
        return Ok(());
    }
    for (dim, (&a, &b)) in x.sizes().iter().zip(y.sizes()).enumerate().filter(|(_, (a, b))| a != b) {
        let (a, b) = (algebra.read(a)?, algebra.read(b)?);
        let clause = algebra.equal(&a, &b)?;
        if !algebra.require(Some(dim), clause) {
            return Ok(());
        }
    }
    if !algebra.assume_elements(x.sizes())? {
        return Ok(());
    }
    for (dim, (&a, &b)) in x.strides().iter().zip(y.strides()).enumerate().filter(|(_, (a, b))| a != b) {
        let (unit, a, b) = (algebra.is_unit(x.sizes[dim])?, algebra.read(a)?, algebra.read(b)?);
        let clause = algebra.or_equal(unit, &a, &b)?;
        if !algebra.require(Some(dim), clause) {
            break;
        }
    }
    Ok(())
}
