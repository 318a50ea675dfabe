//! The arithmetic that predicates are written in.
//!
//! Each predicate is written once, over [`Algebra`]. [`Plain`] runs it on machine integers, where
//! it compiles to a loop. [`Factored`] runs it on terms, and collects a formula.

mod clauses;
mod factored;
mod plain;
mod product;

pub(crate) use factored::Factored;
pub(crate) use plain::Plain;
pub(crate) use product::Product;
use stridewise_symint::{Int, Result};

/// Products of sizes and strides, comparisons of them, and a list of clauses that must all hold.
pub(crate) trait Algebra {
    type Value: Clone;
    type Truth: Copy + PartialEq + From<bool>;

    /// Whether every truth is plain, so that what is not seen at once is false.
    const IS_CONCRETE: bool;

    fn constant(value: u8) -> Self::Value;
    fn read(&mut self, term: Int) -> Result<Self::Value>;
    fn times(a: &Self::Value, b: &Self::Value) -> Self::Value;

    fn equal(&mut self, a: &Self::Value, b: &Self::Value) -> Result<Self::Truth>;
    fn at_most(&mut self, a: &Self::Value, b: &Self::Value) -> Result<Self::Truth>;
    /// Whether `divisor` is not zero and divides `value`.
    fn divides(&mut self, divisor: &Self::Value, value: &Self::Value) -> Result<Self::Truth>;

    fn not(&mut self, a: Self::Truth) -> Result<Self::Truth>;
    fn and(&mut self, a: Self::Truth, b: Self::Truth) -> Result<Self::Truth>;
    fn or(&mut self, a: Self::Truth, b: Self::Truth) -> Result<Self::Truth>;

    /// Whether `truth` is sure, given what has been assumed. This may search.
    fn proves(&mut self, truth: Self::Truth) -> Result<bool>;

    /// Whether the tensor under test, which has these sizes, is empty.
    fn is_empty(&mut self, sizes: &[Int]) -> Result<Self::Truth>;

    /// The number of elements in the tensor under test, which has these sizes.
    fn numel(&mut self, sizes: &[Int]) -> Result<Self::Value> {
        self.product(sizes.iter().copied())
    }

    /// Excuses an empty tensor from the clauses that follow, which may therefore take every size
    /// as positive. False if the tensor is plainly empty, and there is no need to go on.
    fn assume_elements(&mut self, sizes: &[Int]) -> Result<bool>;

    /// Adds a clause, about dimension `dim` if any. False if it plainly fails.
    fn require(&mut self, dim: Option<usize>, clause: Self::Truth) -> bool;

    /// Whether `truth` is `value` as it stands, with no search.
    #[inline(always)]
    fn plainly(truth: Self::Truth, value: bool) -> bool {
        truth == value.into()
    }

    #[inline(always)]
    fn is_one(&mut self, value: &Self::Value) -> Result<Self::Truth> {
        self.equal(value, &Self::constant(1))
    }

    #[inline(always)]
    fn is_unit(&mut self, size: Int) -> Result<Self::Truth> {
        let size = self.read(size)?;
        self.is_one(&size)
    }

    /// `excuse or a == b`
    #[inline(always)]
    fn or_equal(&mut self, excuse: Self::Truth, a: &Self::Value, b: &Self::Value) -> Result<Self::Truth> {
        if Self::plainly(excuse, true) {
            return Ok(excuse);
        }
        let equal = self.equal(a, b)?;
        self.or(excuse, equal)
    }

    #[inline(always)]
    fn product(&mut self, terms: impl IntoIterator<Item = Int>) -> Result<Self::Value> {
        let mut product = Self::constant(1);
        for term in terms {
            product = Self::times(&product, &self.read(term)?);
        }
        Ok(product)
    }
}
