//! Products: multiplied out while that adds no term, and factored again for writing.

use smallvec::{SmallVec, smallvec};
use stridewise_symint::{Num, Result};

use super::atom::{AtomId, Factors};
use super::{Kind, MAX_PAIRED_TERMS, Sum};
use crate::simplifier::Simplifier;

/// A product with more factors, or a sum with more terms, stays in parentheses when multiplied.
const MAX_OPEN_PARTS: usize = 16;

impl Simplifier<'_> {
    pub(super) fn product(&mut self, a: &Sum, b: &Sum) -> Result<Sum> {
        let (sum, by) = if b.is_monomial() && !a.terms.is_empty() { (a, b) } else { (b, a) };
        if let Some(scale) = by.as_constant() {
            return Ok(sum.scaled(scale));
        }
        let (scale, factors) = self.as_factors(by)?;
        let has_group = factors.iter().any(|&factor| matches!(**self.atoms.kind(factor), Kind::Group(_)));
        if (has_group && !sum.is_monomial()) || !by.is_monomial() || !self.may_open(sum) {
            self.closed_products += 1;
            let (other_scale, others) = self.as_factors(sum)?;
            return Ok(self.monomial(joined(others, &factors))?.scaled(&(&scale * &other_scale)));
        }
        let mut total = self.monomial(factors.clone())?.scaled(&sum.constant);
        for (atom, coefficient) in &sum.terms {
            total.append(&self.monomial(joined(self.atoms.factors(*atom), &factors))?, coefficient);
        }
        Ok(total.scaled(&scale))
    }

    fn may_open(&self, sum: &Sum) -> bool {
        sum.terms.len() <= MAX_OPEN_PARTS
            && sum.terms.iter().all(|(atom, _)| self.atoms.factors(*atom).len() <= MAX_OPEN_PARTS)
    }

    /// A constant and factors whose product is `sum`.
    fn as_factors(&mut self, sum: &Sum) -> Result<(Num, Factors)> {
        if sum.is_monomial() && self.may_open(sum) {
            return Ok(self.monomial_parts(sum));
        }
        let is_negative = !sum.constant.is_positive() && sum.terms.iter().all(|(_, n)| n.is_negative());
        let sign = Num::from(if is_negative { -1 } else { 1 });
        let group = self.atom(Kind::Group(sum.scaled(&sign)))?;
        Ok((sign, smallvec![group]))
    }

    pub(super) fn monomial_parts(&self, monomial: &Sum) -> (Num, Factors) {
        match monomial.only_term() {
            Some((atom, coefficient)) => (coefficient.clone(), self.atoms.factors(*atom)),
            None => (monomial.constant.clone(), Factors::new()),
        }
    }

    /// The product of factors that are in order.
    fn monomial(&mut self, factors: Factors) -> Result<Sum> {
        self.spend(factors.len())?;
        Ok(match factors[..] {
            [] => Num::ONE.into(),
            [only] => match &**self.atoms.kind(only) {
                Kind::Group(sum) => sum.clone(),
                _ => only.into(),
            },
            _ => self.atom(Kind::Product(factors))?.into(),
        })
    }

    /// `atom` without `divisors`, if they are all among its factors.
    pub(super) fn cofactor(&mut self, atom: AtomId, divisors: &[AtomId]) -> Result<Option<Sum>> {
        let mut factors = self.atoms.factors(atom);
        for divisor in divisors {
            let Some(position) = factors.iter().position(|factor| factor == divisor) else { return Ok(None) };
            factors.remove(position);
        }
        self.monomial(factors).map(Some)
    }

    /// `sum` with its most shared factor taken out, if two terms share one. Repeated, this gives
    /// Horner's form: `i*b*c + j*c + k` is `(i*b + j)*c + k`.
    pub(super) fn factored(&mut self, sum: &Sum) -> Result<Option<Sum>> {
        let Some((factor, _)) = self.most_shared_factor(sum) else { return Ok(None) };
        let (inner, rest) = self.split(sum, &factor.into())?;
        let (scale, factors) = self.as_factors(&inner)?;
        Ok(Some(rest.plus_scaled(&self.monomial(joined(factors, &[factor]))?, &scale)))
    }

    /// The factor that the most terms have, and how many have it, if that is two or more.
    pub fn most_shared_factor(&self, sum: &Sum) -> Option<(AtomId, usize)> {
        let is_product = |(atom, _): &(AtomId, Num)| self.atoms.is_product(*atom);
        if !(2..=MAX_PAIRED_TERMS).contains(&sum.terms.len()) || !sum.terms.iter().any(is_product) {
            return None;
        }
        let mut all: SmallVec<[AtomId; 16]> = SmallVec::new();
        for (atom, _) in &sum.terms {
            let mut factors = self.atoms.factors(*atom);
            factors.dedup();
            all.extend(factors);
        }
        all.sort_unstable();
        let most = all.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
        (most.len() >= 2).then_some((most[0], most.len()))
    }
}

fn joined(mut factors: Factors, more: &[AtomId]) -> Factors {
    factors.extend_from_slice(more);
    factors.sort_unstable();
    factors
}
