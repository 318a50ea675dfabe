//! The sets of values that one instruction can test for.

use stridewise_symint::{Num, Relation};

/// Further from zero than any `i64`.
const BEYOND: i128 = (1 << 63) + 1;

/// The values `low`, `low + 1`, ..., `low + span`, counted round the end of `i64`.
/// One subtraction and one comparison thus test a range, an equality or a disequality.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Window {
    low: i64,
    span: u64,
}

impl Window {
    pub(super) const ALL: Self = Self { low: i64::MIN, span: u64::MAX };

    /// From `low` up to `high`, round the end if `high` is below `low`.
    pub(super) fn new(low: i64, high: i64) -> Self {
        Self { low, span: high.wrapping_sub(low) as u64 }
    }

    #[inline(always)]
    pub(super) fn contains(self, value: i64) -> bool {
        value.wrapping_sub(self.low) as u64 <= self.span
    }

    pub(super) fn single(self) -> Option<i64> {
        (self.span == 0).then_some(self.low)
    }

    /// What the two have in common, if neither goes round the end and they meet.
    pub(super) fn intersection(self, other: Self) -> Option<Self> {
        let high = self.low.checked_add_unsigned(self.span)?.min(other.low.checked_add_unsigned(other.span)?);
        let low = self.low.max(other.low);
        (low <= high).then(|| Self::new(low, high))
    }
}

/// The integers from `low` to `high`, or all others. An end that is `None` is unbounded.
#[derive(Clone, Debug)]
pub(super) struct Solutions {
    low: Option<Num>,
    high: Option<Num>,
    inside: bool,
}

impl Solutions {
    pub(super) fn between(low: Option<Num>, high: Option<Num>) -> Self {
        Self { low, high, inside: true }
    }

    /// The `x` that stand in `relation` to `bound`.
    pub(super) fn of(relation: Relation, bound: Num) -> Self {
        let (low, high) = match relation {
            Relation::Eq | Relation::Ne => (Some(bound.clone()), Some(bound)),
            Relation::Ge | Relation::Lt => (Some(bound), None),
            Relation::Le | Relation::Gt => (None, Some(bound)),
        };
        Self { low, high, inside: matches!(relation, Relation::Eq | Relation::Ge | Relation::Le) }
    }

    /// The `x` for which `x + addend` is among these.
    pub(super) fn before_adding(self, addend: &Num) -> Self {
        Self { low: self.low.map(|low| &low - addend), high: self.high.map(|high| &high - addend), ..self }
    }

    /// The `x` for which `x // d` is among these, where `d > 0`: `low * d <= x < (high + 1) * d`.
    pub(super) fn before_dividing(self, d: &Num) -> Self {
        let last = |high: Num| &(&(&high + &Num::ONE) * d) - &Num::ONE;
        Self { low: self.low.map(|low| &low * d), high: self.high.map(last), ..self }
    }

    /// Those that fit in 64 bits, if any do.
    pub(super) fn window(&self) -> Option<Window> {
        let saturate =
            |n: &Num| n.to_i64().map_or(if n.is_negative() { -BEYOND } else { BEYOND }, i128::from);
        let low = self.low.as_ref().map_or(-BEYOND, saturate).max(i64::MIN.into());
        let high = self.high.as_ref().map_or(BEYOND, saturate).min(i64::MAX.into());
        match ((low <= high).then(|| Window::new(low as i64, high as i64)), self.inside) {
            (window, true) => window,
            (None, false) => Some(Window::ALL),
            (Some(Window::ALL), false) => None,
            (Some(_), false) => {
                Some(Window::new((high as i64).wrapping_add(1), (low as i64).wrapping_sub(1)))
            }
        }
    }
}
