//! Integers as products of factors, which is what sizes and strides nearly always are.

use num_integer::Integer;
use smallvec::SmallVec;
use stridewise_symint::{Env, Int, IntExpr, Result};

/// A term that is not taken apart further.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Factor {
    pub term: Int,
    /// A lower bound, if one of 0 or more is known.
    pub least: Option<i64>,
}

impl Factor {
    pub fn is_positive(&self) -> bool {
        self.least > Some(0)
    }
}

pub(crate) type Factors = SmallVec<[Factor; 4]>;

/// A coefficient, which is never negative, times some factors.
#[derive(Clone, Debug)]
pub(crate) struct Product {
    pub coefficient: i64,
    pub factors: Factors,
}

/// Two products with what they share divided out.
pub(crate) struct Cancelled {
    pub left: Product,
    pub right: Product,
    /// The shared factors that may be zero.
    pub may_vanish: Factors,
}

impl Product {
    pub fn constant(coefficient: i64) -> Self {
        Self { coefficient, factors: Factors::new() }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.factors.is_empty().then_some(self.coefficient)
    }

    pub fn scale(&mut self, by: i64) {
        match self.coefficient.checked_mul(by).filter(|_| by >= 0) {
            Some(0) => *self = Self::constant(0),
            Some(coefficient) => self.coefficient = coefficient,
            None => self.push(Factor { term: by.into(), least: (by >= 0).then_some(by) }),
        }
    }

    pub fn push(&mut self, factor: Factor) {
        if self.coefficient != 0 {
            self.factors.push(factor);
        }
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut product = self.clone();
        product.scale(other.coefficient);
        other.factors.iter().for_each(|&factor| product.push(factor));
        product
    }

    /// A lower bound, if no factor can be negative.
    pub fn least(&self) -> Option<i64> {
        self.factors
            .iter()
            .try_fold(self.coefficient, |least, factor| Some(least.saturating_mul(factor.least?)))
    }

    /// Divides out the shared factors that cannot be negative, which keeps the order of the two
    /// wherever none of those is zero.
    pub fn cancel(&self, other: &Self) -> Cancelled {
        let divisor = self.coefficient.gcd(&other.coefficient).max(1);
        let mut left = Self::constant(self.coefficient / divisor);
        let mut right = Self { coefficient: other.coefficient / divisor, factors: other.factors.clone() };
        let mut may_vanish = Factors::new();
        for &factor in &self.factors {
            let twin = right.factors.iter().position(|other| other.term == factor.term);
            match twin.filter(|_| factor.least.is_some()) {
                Some(twin) => {
                    right.factors.remove(twin);
                    may_vanish.extend((!factor.is_positive()).then_some(factor));
                }
                None => left.factors.push(factor),
            }
        }
        Cancelled { left, right, may_vanish }
    }

    /// `self / divisor`, if that needs no division. It is right wherever `divisor` is not zero.
    pub fn exact_quotient(&self, divisor: &Self) -> Option<Self> {
        let Cancelled { left, right, .. } = self.cancel(divisor);
        (right.as_constant() == Some(1)).then_some(left)
    }

    pub fn term(&self, env: &mut Env) -> Result<Int> {
        self.factors
            .iter()
            .try_fold(self.coefficient.into(), |term: Int, factor| (term * factor.term).build(env))
    }
}
