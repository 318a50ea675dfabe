//! Predicates that walk the dimensions in the order of a memory format.

use stridewise_symint::{Cond, Env, Int, Result};

use crate::algebra::{Algebra, Factored};
use crate::{Layout, MemoryFormat};

#[inline]
pub(super) fn contiguous<A: Algebra>(algebra: &mut A, x: &Layout, format: MemoryFormat) -> Result<()> {
    if let Some(rank) = format.required_rank() {
        if !algebra.require(None, (x.rank() == rank).into()) {
            return Ok(());
        }
        // Eager holds an empty tensor to the channels-last strides as well.
        let empty = algebra.is_empty(&x.sizes)?;
        if !A::plainly(empty, false) {
            let has_elements = algebra.not(empty)?;
            walk(algebra, &x.sizes, &x.eager.strides, format, |algebra, dim, fits| {
                let clause = algebra.or(has_elements, fits)?;
                Ok(algebra.require(Some(dim), clause))
            })?;
        }
    }
    if algebra.assume_elements(&x.sizes)? {
        walk(algebra, &x.sizes, &x.strides, format, |algebra, dim, fits| {
            Ok(algebra.require(Some(dim), fits))
        })?;
    }
    Ok(())
}

/// Tells `visit` whether each dimension has size 1 or its packed stride, until it returns false.
#[inline]
fn walk<A: Algebra>(
    algebra: &mut A,
    sizes: &[Int],
    strides: &[Int],
    format: MemoryFormat,
    mut visit: impl FnMut(&mut A, usize, A::Truth) -> Result<bool>,
) -> Result<()> {
    let mut packed = A::constant(1);
    for dim in format.order(sizes.len()) {
        let (size, stride) = (algebra.read(sizes[dim])?, algebra.read(strides[dim])?);
        let unit = algebra.is_one(&size)?;
        let fits = algebra.or_equal(unit, &stride, &packed)?;
        if !visit(algebra, dim, fits)? {
            break;
        }
        packed = A::times(&packed, &size);
    }
    Ok(())
}

/// Whether eager's own strides are the packed ones of `format`.
fn is_packed<A: Algebra>(algebra: &mut A, x: &Layout, format: MemoryFormat) -> Result<A::Truth> {
    let mut all = true.into();
    walk(algebra, &x.sizes, &x.eager.strides, format, |algebra, _, fits| {
        all = algebra.and(all, fits)?;
        Ok(true)
    })?;
    Ok(all)
}

/// Eager's `dim_order(ambiguity_check=True)` raises on a size of 1 or on equal neighbouring strides.
/// Unless exactly one format fits, it also raises on a stride of 0 or on any two equal strides.
pub(super) fn ambiguous_order<A: Algebra>(algebra: &mut A, x: &Layout) -> Result<()> {
    let (mut always, mut unsortable) = (false.into(), false.into());
    for dim in 0..x.rank() {
        let (unit, stride) = (algebra.is_unit(x.sizes[dim])?, algebra.read(x.eager.strides[dim])?);
        always = algebra.or(always, unit)?;
        if x.rank() > 1 {
            unsortable = algebra.or_equal(unsortable, &stride, &A::constant(0))?;
        }
        for earlier in 0..dim {
            let tied = if earlier + 1 == dim { &mut always } else { &mut unsortable };
            let other = algebra.read(x.eager.strides[earlier])?;
            *tied = algebra.or_equal(*tied, &stride, &other)?;
        }
    }
    let (empty, packed) = (algebra.is_empty(&x.sizes)?, is_packed(algebra, x, MemoryFormat::Contiguous)?);
    let row_major = algebra.or(empty, packed)?;
    let channels_last =
        if x.rank() == 4 { is_packed(algebra, x, MemoryFormat::ChannelsLast)? } else { false.into() };
    let (both, either) = (algebra.and(row_major, channels_last)?, algebra.or(row_major, channels_last)?);
    let neither = algebra.not(either)?;
    let sorts = algebra.or(both, neither)?;
    let sort_fails = algebra.and(sorts, unsortable)?;
    let ambiguous = algebra.or(always, sort_fails)?;
    algebra.require(None, ambiguous);
    Ok(())
}

/// Whether `suggest_memory_format` is `format`, the channels-last one of this rank, if there are
/// elements: in that order each stride must reach the end of the last dimension. Gaps are allowed.
pub(crate) fn suggests_channels_last(env: &mut Env, x: &Layout, format: MemoryFormat) -> Result<Cond> {
    let mut algebra = Factored::new(env);
    if !algebra.assume_elements(&x.sizes)? {
        return Ok(Cond::FALSE);
    }
    let channel_stride = algebra.read(x.eager.strides[1])?;
    let mut floor = Factored::constant(1);
    let mut suggests = Cond::TRUE;
    for dim in format.order(x.rank()) {
        let (size, stride) = (algebra.read(x.sizes[dim])?, algebra.read(x.eager.strides[dim])?);
        let reaches = algebra.at_most(&floor, &stride)?;
        suggests = algebra.and(suggests, reaches)?;
        if dim == 0 {
            // `[N, 1, 1, 1]` fits both formats, and eager calls it row-major.
            let advanced = algebra.less(&channel_stride, &floor)?;
            suggests = algebra.and(suggests, advanced)?;
        }
        floor = stride.times(&size);
    }
    Ok(suggests)
}
