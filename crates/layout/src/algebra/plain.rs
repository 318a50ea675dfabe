//! Predicates on constant layouts, in machine integers.

use stridewise_symint::{Int, Result};

use super::Algebra;

/// The algebra of a layout whose [`Numbers`](crate::layout::Numbers) are plain.
pub(crate) struct Plain {
    /// The number of elements in the tensor under test.
    pub numel: i64,
    /// Whether every clause so far has held.
    pub holds: bool,
}

impl Algebra for Plain {
    type Value = i64;
    type Truth = bool;

    const IS_CONCRETE: bool = true;

    #[inline]
    fn constant(value: u8) -> i64 {
        value.into()
    }

    #[inline]
    fn read(&mut self, term: Int) -> Result<i64> {
        debug_assert!(term.as_constant().is_some());
        Ok(term.as_constant().unwrap_or_default())
    }

    /// A plain layout's own products are below `i64::MAX`, so one that saturates equals none of them.
    #[inline]
    fn times(a: &i64, b: &i64) -> i64 {
        a.checked_mul(*b).unwrap_or(i64::MAX)
    }

    #[inline]
    fn equal(&mut self, a: &i64, b: &i64) -> Result<bool> {
        Ok(a == b)
    }

    #[inline]
    fn at_most(&mut self, a: &i64, b: &i64) -> Result<bool> {
        Ok(a <= b)
    }

    #[inline]
    fn divides(&mut self, divisor: &i64, value: &i64) -> Result<bool> {
        Ok(value.checked_rem(*divisor) == Some(0))
    }

    #[inline]
    fn not(&mut self, a: bool) -> Result<bool> {
        Ok(!a)
    }

    #[inline]
    fn and(&mut self, a: bool, b: bool) -> Result<bool> {
        Ok(a && b)
    }

    #[inline]
    fn or(&mut self, a: bool, b: bool) -> Result<bool> {
        Ok(a || b)
    }

    #[inline]
    fn proves(&mut self, truth: bool) -> Result<bool> {
        Ok(truth)
    }

    #[inline]
    fn is_empty(&mut self, _: &[Int]) -> Result<bool> {
        Ok(self.numel == 0)
    }

    #[inline]
    fn numel(&mut self, _: &[Int]) -> Result<i64> {
        Ok(self.numel)
    }

    #[inline]
    fn assume_elements(&mut self, _: &[Int]) -> Result<bool> {
        Ok(self.numel != 0)
    }

    #[inline]
    fn require(&mut self, _: Option<usize>, clause: bool) -> bool {
        self.holds &= clause;
        clause
    }
}
