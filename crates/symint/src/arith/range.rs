//! An interval and a residue class, each tightening the other.

use super::{Congruence, Interval, Num};

/// The members of `congruence` that lie in `interval`. The interval's bounds are members.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub interval: Interval,
    pub congruence: Congruence,
}

impl Range {
    #[inline]
    pub fn new(mut interval: Interval, mut congruence: Congruence) -> Range {
        match congruence.modulus {
            0 => interval = interval.intersect(&Interval::point(congruence.residue.into())),
            1 => {}
            _ => {
                interval.min = interval.min.map(|min| congruence.round_up(&min));
                interval.max = interval.max.map(|max| congruence.round_down(&max));
            }
        }
        if let Some(value) = interval.as_point() {
            congruence = Congruence::exactly(value);
        }
        Range { interval, congruence }
    }

    #[inline]
    pub fn point(value: Num) -> Range {
        Range { congruence: Congruence::exactly(&value), interval: Interval::point(value) }
    }

    /// A member near `value`.
    pub fn nearest(&self, value: &Num) -> Num {
        let value = self.interval.nearest(value);
        if self.congruence.modulus > 1 { self.congruence.round_up(&value) } else { value }
    }

    pub fn excludes_zero(&self) -> bool {
        self.congruence.residue != 0 || !self.interval.contains(&Num::ZERO)
    }

    pub fn plus(&self, other: &Range) -> Range {
        Range::new(self.interval.plus(&other.interval).loosened(), self.congruence.plus(other.congruence))
    }

    pub fn negated(&self) -> Range {
        Range { interval: self.interval.negated(), congruence: self.congruence.negated() }
    }

    pub fn hull(&self, other: &Range) -> Range {
        Range::new(self.interval.hull(&other.interval), self.congruence.hull(other.congruence))
    }
}

impl From<Interval> for Range {
    fn from(interval: Interval) -> Range {
        Range::new(interval, Congruence::ANY)
    }
}
