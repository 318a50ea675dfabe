//! Where a constant can be added for nothing.
//!
//! A constant passes freely into a quotient or an extremum, and disappears if it meets another
//! there: `min(x - 7, y - 7) + 7` is `min(x, y)`.

use stridewise_symint::Num;

use super::atom::{Absorbs, AtomId};
use super::{Atoms, Kind, Sum, exact_quotient};

impl Atoms {
    /// The constant that is left when each atom of `sum` has its cheapest spelling.
    pub(super) fn excess(&self, sum: &Sum) -> Num {
        sum.terms.iter().fold(sum.constant.clone(), |excess, (atom, coefficient)| {
            &excess - &(coefficient * &self.spelling(*atom).shift)
        })
    }

    /// An atom of `sum` that takes in `excess` for nothing, and its shift when it has.
    pub(super) fn host(&self, sum: &Sum, excess: &Num) -> Option<(AtomId, Num)> {
        sum.terms.iter().find_map(|(atom, coefficient)| {
            let spelling =
                Some(self.spelling(*atom)).filter(|spelling| spelling.absorbs != Absorbs::Nothing)?;
            let shift = &spelling.shift + &exact_quotient(excess, coefficient)?;
            let is_free = spelling.absorbs == Absorbs::Any || self.takes(self.kind(*atom), &shift);
            is_free.then_some((*atom, shift))
        })
    }

    /// The extremum that is all of `sum` but its constant. That costs the same inside, and reads
    /// better there: `min(i + 5, n - 1)`, not `min(i, n - 6) + 5`.
    pub(super) fn lone_extremum(&self, sum: &Sum) -> Option<(AtomId, Num)> {
        let (atom, _) = sum.only_term().filter(|(_, scale)| *scale == Num::ONE)?;
        let Kind::Extremum(_, parts) = &**self.kind(*atom) else { return None };
        let is_open = self.spelling(*atom).absorbs != Absorbs::Nothing;
        (is_open && parts.iter().all(|part| !part.terms.is_empty())).then(|| (*atom, sum.constant.clone()))
    }

    fn takes(&self, kind: &Kind, shift: &Num) -> bool {
        match kind {
            Kind::Quotient(x, d) => self.is_free(x, &(shift * &d.constant)),
            Kind::Extremum(_, parts) => {
                parts.iter().any(|part| !self.absorbs_any(part) && self.is_free(part, shift))
            }
            _ => false,
        }
    }

    /// Whether `sum + shift` needs no operator for its constant.
    pub(super) fn is_free(&self, sum: &Sum, shift: &Num) -> bool {
        let excess = &self.excess(sum) + shift;
        excess.is_zero() || self.absorbs_any(sum) || self.host(sum, &excess).is_some()
    }

    /// Whether `sum` costs the same with any constant, as `(x + 1) // 2` and `1 - x` do.
    fn absorbs_any(&self, sum: &Sum) -> bool {
        sum.terms.iter().all(|(_, scale)| scale.to_i64() == Some(-1))
            || sum
                .terms
                .iter()
                .any(|(atom, scale)| self.spelling(*atom).absorbs == Absorbs::Any && scale.abs() == Num::ONE)
    }

    /// The constant that makes an atom cheapest to write, and which others are as cheap.
    pub(super) fn best_shift(&self, kind: &Kind) -> (Num, Absorbs) {
        let best = match kind {
            Kind::Quotient(x, d) if d.as_positive_constant().is_some() => {
                exact_quotient(&-&self.excess(x), &d.constant).filter(|_| !self.absorbs_any(x))
            }
            Kind::Extremum(_, parts) => {
                parts.iter().find(|part| !self.absorbs_any(part)).map(|part| -&self.excess(part))
            }
            _ => return (Num::ZERO, Absorbs::Nothing),
        };
        best.map_or((Num::ZERO, Absorbs::Any), |shift| (shift, Absorbs::Some))
    }
}
