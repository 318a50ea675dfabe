//! Sums of variables with integer coefficients.

use smallvec::SmallVec;

use crate::Num;

/// An index into the prover's atoms, or into the columns of a linear system.
pub(super) type Var = u32;

/// Variables in increasing order, each with a coefficient other than zero.
pub(super) type Terms = SmallVec<[(Var, Num); 3]>;

/// `terms + constant`. Products are variables too, so this is a polynomial in normal form.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Poly {
    pub terms: Terms,
    pub constant: Num,
}

impl Clone for Poly {
    #[inline]
    fn clone(&self) -> Poly {
        Poly { terms: copy_terms(&self.terms), constant: self.constant.clone() }
    }
}

/// Copying is the commonest operation on terms, and `SmallVec::clone` checks capacity at each one.
#[inline]
pub(super) fn copy_terms(terms: &[(Var, Num)]) -> Terms {
    const NONE: (Var, Num) = (0, Num::ZERO);
    match terms {
        [] => Terms::new(),
        [a] => Terms::from_buf_and_len([a.clone(), NONE, NONE], 1),
        [a, b] => Terms::from_buf_and_len([a.clone(), b.clone(), NONE], 2),
        [a, b, c] => Terms::from_buf([a.clone(), b.clone(), c.clone()]),
        _ => Terms::from_vec(terms.to_vec()),
    }
}

/// `a * a_factor + b * b_factor`, where neither factor is zero.
pub(super) fn merge(a: &[(Var, Num)], a_factor: &Num, b: &[(Var, Num)], b_factor: &Num) -> Terms {
    let mut merged = Terms::new();
    let mut rest = b;
    for (var, coefficient) in a {
        let mut sum = coefficient * a_factor;
        while let Some(((other, coefficient), after)) =
            rest.split_first().filter(|((other, _), _)| other <= var)
        {
            if other == var {
                sum += &(coefficient * b_factor);
            } else {
                merged.push((*other, coefficient * b_factor));
            }
            rest = after;
        }
        if !sum.is_zero() {
            merged.push((*var, sum));
        }
    }
    for (var, coefficient) in rest {
        merged.push((*var, coefficient * b_factor));
    }
    merged
}

/// The greatest common divisor of the coefficients.
#[inline]
pub(super) fn content(terms: &[(Var, Num)]) -> Num {
    let Some(((_, first), rest)) = terms.split_first() else { return Num::ZERO };
    rest.iter().fold(first.abs(), |common, (_, coefficient)| common.gcd(coefficient))
}

/// Divides `terms` so that the coefficients are coprime and the first is positive, and returns the
/// divisor. Multiples of one sum then have one form.
#[inline]
pub(super) fn make_primitive(terms: &mut [(Var, Num)]) -> Num {
    let content = content(terms);
    let scale = if terms.first().is_some_and(|(_, first)| first.is_negative()) { -&content } else { content };
    if !scale.is_one() {
        terms.iter_mut().for_each(|(_, coefficient)| *coefficient = coefficient.div_floor(&scale));
    }
    scale
}

#[inline]
pub(super) fn coefficient(terms: &[(Var, Num)], var: Var) -> Option<&Num> {
    terms.iter().find(|(found, _)| *found >= var).filter(|(found, _)| *found == var).map(|(_, c)| c)
}

#[inline]
pub(super) fn dot(terms: &[(Var, Num)], mut value: impl FnMut(Var) -> Num) -> Num {
    terms.iter().fold(Num::ZERO, |sum, (var, coefficient)| &sum + &(coefficient * &value(*var)))
}

impl Poly {
    #[inline]
    pub fn constant(constant: Num) -> Poly {
        Poly { terms: Terms::new(), constant }
    }

    #[inline]
    pub fn var(var: Var) -> Poly {
        Poly::term(Some(var), Num::ONE)
    }

    /// `coefficient * var`, or the bare coefficient. It is not zero.
    #[inline]
    pub fn term(var: Option<Var>, coefficient: Num) -> Poly {
        let Some(var) = var else { return Poly::constant(coefficient) };
        let mut poly = Poly::default();
        poly.terms.push((var, coefficient));
        poly
    }

    #[inline]
    pub fn as_constant(&self) -> Option<&Num> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub fn as_var(&self) -> Option<Var> {
        match self.terms.as_slice() {
            [(var, coefficient)] if coefficient.is_one() && self.constant.is_zero() => Some(*var),
            _ => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant().is_some_and(Num::is_zero)
    }

    #[inline]
    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.terms.iter().map(|(var, _)| *var)
    }

    /// Each term, and then the constant, with no variable, unless it is zero.
    pub fn parts(&self) -> impl Iterator<Item = (Option<Var>, &Num)> {
        let constant = (!self.constant.is_zero()).then_some((None, &self.constant));
        self.terms.iter().map(|(var, coefficient)| (Some(*var), coefficient)).chain(constant)
    }

    #[inline]
    pub fn value(&self, value: impl FnMut(Var) -> Num) -> Num {
        &dot(&self.terms, value) + &self.constant
    }

    /// `self + other * factor`, where `factor` is not zero.
    pub fn plus_scaled(&self, other: &Poly, factor: &Num) -> Poly {
        Poly {
            terms: merge(&self.terms, &Num::ONE, &other.terms, factor),
            constant: &self.constant + &(&other.constant * factor),
        }
    }

    pub fn plus(&self, other: &Poly) -> Poly {
        self.plus_scaled(other, &Num::ONE)
    }

    pub fn minus(&self, other: &Poly) -> Poly {
        self.plus_scaled(other, &Num::MINUS_ONE)
    }

    pub fn shifted(mut self, offset: &Num) -> Poly {
        self.constant += offset;
        self
    }

    pub fn scaled(self, factor: &Num) -> Poly {
        if factor.is_zero() { Poly::default() } else { self.mapped(|n| n * factor) }
    }

    pub fn negated(self) -> Poly {
        self.mapped(|n| -n)
    }

    /// Divides by a number that divides every coefficient, rounding the constant down.
    pub fn divided(self, divisor: &Num) -> Poly {
        self.mapped(|n| n.div_floor(divisor))
    }

    #[inline]
    fn mapped(mut self, change: impl Fn(&Num) -> Num) -> Poly {
        self.terms.iter_mut().for_each(|(_, coefficient)| *coefficient = change(coefficient));
        self.constant = change(&self.constant);
        self
    }

    /// The greatest common divisor of the coefficients and the constant.
    pub fn content(&self) -> Num {
        content(&self.terms).gcd(&self.constant)
    }
}

/// Collects the terms of a sum in any order, so that a long sum is sorted only once.
#[derive(Default)]
pub(super) struct Accumulator(Poly);

impl Accumulator {
    #[inline]
    pub fn push(&mut self, var: Option<Var>, coefficient: Num) {
        match var {
            Some(var) => self.0.terms.push((var, coefficient)),
            None => self.0.constant += &coefficient,
        }
    }

    #[inline]
    pub fn add(&mut self, poly: &Poly, factor: &Num) {
        for (var, coefficient) in &poly.terms {
            self.push(Some(*var), coefficient * factor);
        }
        self.0.constant += &(&poly.constant * factor);
    }

    pub fn finish(self) -> Poly {
        let mut poly = self.0;
        poly.terms.sort_unstable_by_key(|(var, _)| *var);
        poly.terms.dedup_by(|(var, coefficient), (kept, sum)| {
            if var == kept {
                *sum += coefficient;
            }
            var == kept
        });
        poly.terms.retain(|(_, coefficient)| !coefficient.is_zero());
        poly
    }
}
