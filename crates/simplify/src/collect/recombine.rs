//! Trading quotients for remainders in a sum, by `x == x // d * d + x % d`.

use stridewise_symint::Result;

use super::{Kind, MAX_PAIRED_TERMS, Sum};
use crate::simplifier::Simplifier;

impl Simplifier<'_> {
    /// `sum` with whichever of quotients and remainders cost less.
    pub fn recombined(&mut self, sum: Sum) -> Result<Sum> {
        if sum.terms.len() > MAX_PAIRED_TERMS {
            return Ok(sum);
        }
        let sum = self.with_plain_ceilings(sum)?;
        // With quotients alone, the digits of one number cancel, in whatever order they stand.
        let expanded = if sum.terms.len() > 1 { self.without_remainders(&sum)? } else { None };
        let best = self.with_remainders(sum)?;
        let Some(expanded) = expanded else { return Ok(best) };
        let expanded = self.with_remainders(expanded)?;
        self.cheaper_sum(best, expanded)
    }

    /// `sum` with `(x + d - 1) // d` for each `-(-x // d)`, where `d` is a positive constant.
    fn with_plain_ceilings(&mut self, mut sum: Sum) -> Result<Sum> {
        for (atom, coefficient) in sum.filtered(|(_, coefficient)| coefficient.is_negative()).terms {
            if let Kind::Quotient(x, d) = &*self.atoms.kind(atom).clone()
                && d.as_positive_constant().is_some()
                && x.terms.iter().all(|(_, coefficient)| coefficient.is_negative())
            {
                let ceiling = self.quotient(&d.clone().minus(x).shifted(&(-1).into()), d)?;
                sum = sum.plus_scaled(&ceiling.plus(&atom.into()), &-&coefficient);
            }
        }
        Ok(sum)
    }

    /// `sum` with `x - d * (x // d)` for each `x % d`, if it has any.
    fn without_remainders(&mut self, sum: &Sum) -> Result<Option<Sum>> {
        let mut change = None;
        for (atom, coefficient) in &sum.terms {
            for factor in self.atoms.factors(*atom) {
                let Kind::Remainder(x, d) = &*self.atoms.kind(factor).clone() else { continue };
                let Some(cofactor) = self.cofactor(*atom, &[factor])? else { continue };
                let quotient = self.quotient(x, d)?;
                let value = x.clone().minus(&self.product(&quotient, d)?);
                let difference = self.product(&value, &cofactor)?.minus(&(*atom).into());
                change.get_or_insert_with(Sum::default).append(&difference, coefficient);
                break;
            }
        }
        Ok(change.map(|change| change.plus(sum)))
    }

    /// `sum` with `x - x % d` for each `d * (x // d)` where that costs less.
    fn with_remainders(&mut self, mut sum: Sum) -> Result<Sum> {
        let mut position = 0;
        while position < sum.terms.len() {
            position = match self.traded(&sum, position)? {
                Some(traded) if self.cost_of_sum(&traded)? < self.cost_of_sum(&sum)? => {
                    sum = traded;
                    0
                }
                _ => position + 1,
            };
        }
        Ok(sum)
    }

    fn traded(&mut self, sum: &Sum, position: usize) -> Result<Option<Sum>> {
        let (atom, coefficient) = &sum.terms[position];
        for factor in self.atoms.factors(*atom) {
            let Kind::Quotient(x, d) = &*self.atoms.kind(factor).clone() else { continue };
            let Some(cofactor) = self.cofactor(*atom, &[factor])?.filter(|_| d.is_monomial()) else {
                continue;
            };
            let (times, rest) = self.split(&cofactor.scaled(coefficient), d)?;
            if rest.is_zero() {
                let multiple = x.clone().minus(&self.remainder(x, d)?);
                return Ok(Some(sum.without(position).plus(&self.product(&multiple, &times)?)));
            }
        }
        Ok(None)
    }
}
