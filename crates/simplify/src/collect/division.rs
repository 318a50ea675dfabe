//! Floor division and remainder.

use stridewise_symint::{IntExpr, IntNode, IntOp, Num, Result};

use super::{Kind, MAX_PAIRED_TERMS, Sum, exact_quotient};
use crate::simplifier::{MAX_SEARCHED_SIZE, Simplifier, deep};

impl Simplifier<'_> {
    /// `q` and `r` with `dividend == q * divisor + r`, where `q` has what plainly divides.
    pub fn split(&mut self, dividend: &Sum, divisor: &Sum) -> Result<(Sum, Sum)> {
        if divisor.is_zero() {
            return Ok((Sum::default(), dividend.clone()));
        }
        if !divisor.is_monomial() {
            return self.split_by_sum(dividend, divisor);
        }
        let (scale, factors) = self.monomial_parts(divisor);
        let (mut whole, mut rest) = (Sum::default(), Sum::from(dividend.constant.clone()));
        if factors.is_empty() {
            whole.constant = dividend.constant.div_floor(&scale);
            rest.constant = dividend.constant.mod_floor(&scale);
        }
        for (atom, coefficient) in &dividend.terms {
            if let Some(times) = exact_quotient(coefficient, &scale)
                && let Some(cofactor) = self.cofactor(*atom, &factors)?
            {
                whole.append(&cofactor, &times);
            } else {
                rest.terms.push((*atom, coefficient.clone()));
            }
        }
        Ok((whole.merged(), rest))
    }

    fn split_by_sum(&mut self, dividend: &Sum, divisor: &Sum) -> Result<(Sum, Sum)> {
        let (a, b) = (self.write(dividend)?, self.write(divisor)?);
        let is_small = self.env.tree_size(a)?.max(self.env.tree_size(b)?) <= MAX_SEARCHED_SIZE;
        if is_small
            && let Some(quotient) = self.env.quotient(a, b)?
            && self.cost(quotient)? <= self.cost(a)?.saturating_add(self.cost(b)?)
        {
            return Ok((self.sum(quotient)?, Sum::default()));
        }
        Ok((Sum::default(), dividend.clone()))
    }

    pub(super) fn quotient(&mut self, dividend: &Sum, divisor: &Sum) -> Result<Sum> {
        // (q*d + r) // d == q + r // d
        let (whole, rest) = self.split(dividend, divisor)?;
        if let Some(value) = self.fixed(IntOp::FloorDiv, &rest, divisor)? {
            return Ok(whole.shifted(&value));
        }
        let reduced = match self.cancelled(&rest, divisor)? {
            None => self.unnested(&rest, divisor)?,
            cancelled => cancelled,
        };
        if let Some((dividend, divisor)) = reduced {
            return Ok(whole.plus(&deep(|| self.quotient(&dividend, &divisor))?));
        }
        let rest = self.without_idle_constant(rest, divisor)?;
        Ok(whole.plus(&self.atom(Kind::Quotient(rest, divisor.clone()))?.into()))
    }

    /// `(x + 3) // 4` is `x // 4` if a fact makes `x` a multiple of 4.
    fn without_idle_constant(&mut self, dividend: Sum, divisor: &Sum) -> Result<Sum> {
        if dividend.constant.is_zero() || self.env.facts().is_empty() {
            return Ok(dividend);
        }
        let bare = dividend.filtered(|_| true);
        let (with, without, by) = (self.write(&dividend)?, self.write(&bare)?, self.write(divisor)?);
        Ok(if self.proves(with.floor_div(by).eq(without.floor_div(by)))? { bare } else { dividend })
    }

    /// The one value that the facts leave `dividend op divisor`.
    fn fixed(&mut self, op: IntOp, dividend: &Sum, divisor: &Sum) -> Result<Option<Num>> {
        if dividend.is_zero() && !divisor.is_zero() {
            return Ok(Some(Num::ZERO));
        }
        let int = IntNode::Binary(op, self.write(dividend)?, self.write(divisor)?).build(self.env)?;
        self.only_value(int)
    }

    /// A dividend and a smaller divisor with the same quotient.
    fn cancelled(&mut self, dividend: &Sum, divisor: &Sum) -> Result<Option<(Sum, Sum)>> {
        let Some(constant) = divisor.as_positive_constant() else {
            // (g*x) // (g*d) == x // d
            let common = [dividend, divisor].map(|sum| sum.content().gcd(&sum.constant));
            let common = common[0].gcd(&common[1]);
            return Ok((common > Num::ONE).then(|| (dividend.divided(&common), divisor.divided(&common))));
        };
        for (_, coefficient) in dividend.terms.iter().take(MAX_PAIRED_TERMS) {
            // (g*x + r) // (g*d) == (x + r // g) // d, for positive g and d
            let common = coefficient.gcd(constant);
            if common > Num::ONE {
                let step = Sum::from(common.clone());
                let (high, low) = self.split(dividend, &step)?;
                if let Some(carry) = self.fixed(IntOp::FloorDiv, &low, &step)? {
                    return Ok(Some((high.shifted(&carry), divisor.divided(&common))));
                }
            }
        }
        Ok(None)
    }

    /// (x // e + k) // d == (x + k*e) // (e*d), for positive d
    fn unnested(&mut self, dividend: &Sum, divisor: &Sum) -> Result<Option<(Sum, Sum)>> {
        let Some((atom, _)) = dividend.only_term().filter(|(_, n)| *n == Num::ONE) else { return Ok(None) };
        let Kind::Quotient(x, e) = &*self.atoms.kind(*atom).clone() else { return Ok(None) };
        let is_free = dividend.constant.is_zero() || e.terms.is_empty();
        let written = self.write(divisor)?;
        if !is_free || !self.proves(written.ge(0))? {
            return Ok(None);
        }
        Ok(Some((x.clone().plus_scaled(e, &dividend.constant), self.product(e, divisor)?)))
    }

    pub(super) fn remainder(&mut self, dividend: &Sum, divisor: &Sum) -> Result<Sum> {
        // (q*d + r) % d == r % d
        let (_, rest) = self.split(dividend, divisor)?;
        if let Some(times) = self.fixed(IntOp::FloorDiv, &rest, divisor)? {
            return Ok(rest.plus_scaled(divisor, &-&times));
        }
        if let Some(value) = self.fixed(IntOp::Mod, &rest, divisor)? {
            return Ok(value.into());
        }
        if let Some(modulus) = divisor.as_positive_constant() {
            if let Some(congruent) = self.simpler_modulo(&rest, modulus) {
                return deep(|| self.remainder(&congruent, divisor));
            }
            // (g*x) % (g*d) == g * (x % d)
            let common = rest.content();
            let divides = |value| exact_quotient(value, &common).is_some();
            if common > Num::ONE && divides(modulus) && divides(&rest.constant) {
                return Ok(self
                    .remainder(&rest.divided(&common), &divisor.divided(&common))?
                    .scaled(&common));
            }
        }
        Ok(self.atom(Kind::Remainder(rest, divisor.clone()))?.into())
    }

    /// A sum that is congruent to `sum`, with one term simpler.
    fn simpler_modulo(&self, sum: &Sum, modulus: &Num) -> Option<Sum> {
        sum.terms.iter().enumerate().take(MAX_PAIRED_TERMS).find_map(|(position, (atom, coefficient))| {
            // c * (x % e) differs from c * x by a multiple of c * e.
            if let Kind::Remainder(x, e) = &**self.atoms.kind(*atom)
                && e.as_constant().is_some_and(|e| exact_quotient(&(coefficient * e), modulus).is_some())
            {
                return Some(sum.replacing(position, x));
            }
            let reduced = coefficient.mod_floor(modulus);
            (coefficient.abs() > *modulus)
                .then(|| sum.without(position).plus_scaled(&(*atom).into(), &reduced))
        })
    }
}
