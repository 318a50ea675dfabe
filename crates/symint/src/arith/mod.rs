//! Exact integers, and the two kinds of integer set that the engine computes with.

mod congruence;
mod interval;
mod num;
mod range;

pub(crate) use congruence::Congruence;
pub use interval::Interval;
pub use num::Num;
pub(crate) use range::Range;

#[cfg(test)]
mod tests;
