//! Linear combinations of atoms.

use smallvec::{SmallVec, smallvec};
use stridewise_symint::Num;

use super::atom::AtomId;

/// `constant + coefficient * atom + ...`, with the atoms in order and no coefficient zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Sum {
    pub terms: SmallVec<[(AtomId, Num); 3]>,
    pub constant: Num,
}

/// `value / divisor`, if that is an integer. The divisor is not zero.
pub(crate) fn exact_quotient(value: &Num, divisor: &Num) -> Option<Num> {
    value.mod_floor(divisor).is_zero().then(|| value.div_floor(divisor))
}

impl From<Num> for Sum {
    fn from(constant: Num) -> Sum {
        Sum { terms: SmallVec::new(), constant }
    }
}

impl From<AtomId> for Sum {
    fn from(atom: AtomId) -> Sum {
        Sum { terms: smallvec![(atom, Num::ONE)], constant: Num::ZERO }
    }
}

impl Sum {
    pub fn as_constant(&self) -> Option<&Num> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub fn as_positive_constant(&self) -> Option<&Num> {
        self.as_constant().filter(|value| value.is_positive())
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant().is_some_and(Num::is_zero)
    }

    /// The atom and its coefficient, if there is just one. There may be a constant too.
    pub fn only_term(&self) -> Option<&(AtomId, Num)> {
        self.terms.first().filter(|_| self.terms.len() == 1)
    }

    /// Whether this is a constant or one term, but not both.
    pub fn is_monomial(&self) -> bool {
        self.terms.len() + usize::from(!self.constant.is_zero()) <= 1
    }

    /// The greatest common divisor of the coefficients, or 0 for a constant.
    pub fn content(&self) -> Num {
        self.terms.iter().fold(Num::ZERO, |gcd, (_, coefficient)| gcd.gcd(coefficient))
    }

    /// Adds `scale * other`, leaving the terms for [`Sum::merged`] to put in order.
    pub fn append(&mut self, other: &Sum, scale: &Num) {
        self.terms.extend(other.terms.iter().map(|(atom, coefficient)| (*atom, coefficient * scale)));
        self.constant += &(&other.constant * scale);
    }

    /// Puts the terms in order, and adds up like ones.
    pub fn merged(mut self) -> Sum {
        self.terms.sort_unstable_by_key(|(atom, _)| *atom);
        self.terms.dedup_by(|next, kept| {
            let alike = next.0 == kept.0;
            if alike {
                kept.1 += &next.1;
            }
            alike
        });
        self.terms.retain(|(_, coefficient)| !coefficient.is_zero());
        self
    }

    pub fn plus_scaled(mut self, other: &Sum, scale: &Num) -> Sum {
        self.append(other, scale);
        self.merged()
    }

    pub fn plus(self, other: &Sum) -> Sum {
        self.plus_scaled(other, &Num::ONE)
    }

    pub fn minus(self, other: &Sum) -> Sum {
        self.plus_scaled(other, &Num::from(-1))
    }

    pub fn scaled(&self, scale: &Num) -> Sum {
        Sum::default().plus_scaled(self, scale)
    }

    pub fn negated(&self) -> Sum {
        Sum::default().minus(self)
    }

    pub fn shifted(mut self, by: &Num) -> Sum {
        self.constant += by;
        self
    }

    /// `self // divisor`, for a divisor of every coefficient.
    pub fn divided(&self, divisor: &Num) -> Sum {
        let terms = self.terms.iter().map(|(atom, coefficient)| (*atom, coefficient.div_floor(divisor)));
        Sum { terms: terms.collect(), constant: self.constant.div_floor(divisor) }
    }

    /// The terms that `keep` accepts, without the constant.
    pub fn filtered(&self, keep: impl Fn(&(AtomId, Num)) -> bool) -> Sum {
        Sum { terms: self.terms.iter().filter(|term| keep(term)).cloned().collect(), constant: Num::ZERO }
    }

    /// This sum without the term at `position`.
    pub fn without(&self, position: usize) -> Sum {
        let mut rest = self.clone();
        rest.terms.remove(position);
        rest
    }

    /// This sum with `value` for the atom at `position`.
    pub fn replacing(&self, position: usize, value: &Sum) -> Sum {
        self.without(position).plus_scaled(value, &self.terms[position].1)
    }
}
