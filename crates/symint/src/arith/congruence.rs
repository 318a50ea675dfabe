//! Residue classes. They are kept in machine words: one that would overflow becomes "any integer".

use super::Num;
use super::num::gcd;

/// The integers `modulus * k + residue`. A modulus of 0 is the one value `residue`; otherwise
/// `0 <= residue < modulus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Congruence {
    pub modulus: i64,
    pub residue: i64,
}

impl Congruence {
    pub const ANY: Congruence = Congruence { modulus: 1, residue: 0 };

    #[inline]
    pub fn exactly(value: &Num) -> Congruence {
        value.to_i64().map_or(Self::ANY, |residue| Congruence { modulus: 0, residue })
    }

    /// The class of `residue` modulo the greatest common divisor of `moduli`. `None` is an overflow.
    #[inline]
    pub fn new<const N: usize>(moduli: [Option<i64>; N], residue: Option<i64>) -> Congruence {
        let modulus = moduli.into_iter().try_fold(0, |common, m| Some(gcd(common, m?.unsigned_abs())));
        match (modulus.and_then(|m| i64::try_from(m).ok()), residue) {
            (Some(0), Some(residue)) => Congruence { modulus: 0, residue },
            (Some(modulus @ 2..), Some(residue)) => {
                Congruence { modulus, residue: residue.rem_euclid(modulus) }
            }
            _ => Self::ANY,
        }
    }

    pub fn plus(self, other: Congruence) -> Congruence {
        Self::new([Some(self.modulus), Some(other.modulus)], self.residue.checked_add(other.residue))
    }

    pub fn negated(self) -> Congruence {
        Self::new([Some(self.modulus)], self.residue.checked_neg())
    }

    pub fn times(self, other: Congruence) -> Congruence {
        // (m*j + r) * (n*k + s) == m*n*j*k + m*s*j + n*r*k + r*s
        let (m, r, n, s) = (self.modulus, self.residue, other.modulus, other.residue);
        Self::new([m.checked_mul(n), m.checked_mul(s), n.checked_mul(r)], r.checked_mul(s))
    }

    pub fn floor_div(self, divisor: Congruence) -> Congruence {
        // (d*m*k + r) // d == m*k + r // d
        match divisor {
            Congruence { modulus: 0, residue: d @ 1.. } if self.modulus % d == 0 => {
                Self::new([Some(self.modulus / d)], Some(self.residue.div_euclid(d)))
            }
            _ => Self::ANY,
        }
    }

    pub fn floor_mod(self, divisor: Congruence) -> Congruence {
        // a % d differs from a by a multiple of d.
        Self::new([Some(self.modulus), Some(divisor.modulus), Some(divisor.residue)], Some(self.residue))
    }

    /// The smallest class that holds both.
    pub fn hull(self, other: Congruence) -> Congruence {
        Self::new(
            [Some(self.modulus), Some(other.modulus), self.residue.checked_sub(other.residue)],
            Some(self.residue),
        )
    }

    /// The least member that is at least `value`. The modulus is not 0.
    pub fn round_up(self, value: &Num) -> Num {
        value + &(&Num::from(self.residue) - value).mod_floor(&self.modulus.into())
    }

    /// The greatest member that is at most `value`. The modulus is not 0.
    pub fn round_down(self, value: &Num) -> Num {
        value - &(value - &Num::from(self.residue)).mod_floor(&self.modulus.into())
    }
}
