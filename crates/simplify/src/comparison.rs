//! Comparisons of integers, solved as far as that pays.

use stridewise_symint::{Cond, CondExpr, CondNode, Int, IntNode, IntOp, Num, Relation, Result};

use crate::collect::{Kind, Sum, exact_quotient};
use crate::simplifier::{Simplifier, deep};

/// Terms of a sum that are tried as the extremum in `min(a, b) == a`.
const MAX_ORDER_TERMS: usize = 8;

impl Simplifier<'_> {
    /// The sides stay where the user put them, unless moving terms across costs less.
    pub fn comparison(&mut self, relation: Relation, a: Int, b: Int) -> Result<Cond> {
        let (a, b) = (self.int(a)?, self.int(b)?);
        let node = match a.as_constant() {
            Some(_) => CondNode::Compare(relation.flipped(), b, a),
            None => CondNode::Compare(relation, a, b),
        };
        let plain = node.build(self.env)?;
        let difference = self.sum(a)?.minus(&self.sum(b)?);
        let difference = self.recombined(difference)?;
        let solved = self.solved(relation, difference)?;
        self.cheaper(plain, solved)
    }

    /// The condition `sum relation 0`.
    fn solved(&mut self, relation: Relation, sum: Sum) -> Result<Cond> {
        match relation {
            Relation::Ge => self.nonnegative(sum),
            Relation::Gt => self.nonnegative(sum.shifted(&Num::from(-1))),
            Relation::Le | Relation::Lt => self.solved(relation.flipped(), sum.negated()),
            Relation::Eq => self.zero(sum),
            Relation::Ne => self.zero(sum).and_then(|zero| self.negation(zero)),
        }
    }

    fn nonnegative(&mut self, sum: Sum) -> Result<Cond> {
        if let Some(value) = sum.as_constant() {
            return Ok((!value.is_negative()).into());
        }
        // g*x + k >= 0 just where x + k // g >= 0
        let sum = sum.divided(&sum.content());
        // x // d >= 0 just where x >= 0, and -(x // d) >= 0 just where x < d, for positive d
        if let Some((x, _)) = self.as_quotient(&sum) {
            return deep(|| self.nonnegative(x));
        }
        if let Some((x, d)) = self.as_quotient(&sum.negated()) {
            return deep(|| self.solved(Relation::Lt, x.shifted(&-&d)));
        }
        let weak = self.balanced(Relation::Ge, &sum)?;
        let strict = self.balanced(Relation::Gt, &sum.clone().shifted(&Num::ONE))?;
        let best = self.cheaper(weak, strict)?;
        self.or_by_cases(best, Relation::Ge, &sum)
    }

    fn zero(&mut self, sum: Sum) -> Result<Cond> {
        if let Some(value) = sum.as_constant() {
            return Ok(value.is_zero().into());
        }
        if exact_quotient(&sum.constant, &sum.content()).is_none() {
            return Ok(Cond::FALSE);
        }
        let sum = sum.divided(&sum.content());
        // f*x == 0 just where x == 0, if f is not zero
        if let Some((factor, _)) = self.most_shared_factor(&sum) {
            let (inner, rest) = self.split(&sum, &factor.into())?;
            let factor = self.write(&factor.into())?;
            if rest.is_zero() && self.proves(factor.ne(0))? {
                return deep(|| self.zero(inner));
            }
        }
        let mut best = self.balanced(Relation::Eq, &sum)?;
        for other in [self.as_residue(&sum)?, self.as_order(&sum)?].into_iter().flatten() {
            best = self.cheaper(best, other)?;
        }
        // At the end of its range, an equality is an inequality, which more steps apply to.
        if self.cost(best)? > self.options.costs.logic.into() && sum.only_term().is_some() {
            for side in [sum.clone(), sum.negated()] {
                let written = self.write(&side)?;
                if self.proves(written.le(0))? {
                    let other = self.nonnegative(side)?;
                    best = self.cheaper(best, other)?;
                }
            }
        }
        self.or_by_cases(best, Relation::Eq, &sum)
    }

    /// `(x + c) % d == r` just where `x % d == (r - c) % d`, for `0 <= r < d`.
    fn as_residue(&mut self, sum: &Sum) -> Result<Option<Cond>> {
        let Some((atom, sign)) = sum.only_term() else { return Ok(None) };
        let Kind::Remainder(x, d) = &*self.atoms.kind(*atom).clone() else { return Ok(None) };
        let residue = -&(&sum.constant * sign);
        let Some(d) = d.as_positive_constant().filter(|&d| !residue.is_negative() && residue < *d) else {
            return Ok(None);
        };
        let (bare, residue) = (self.write(&x.filtered(|_| true))?, (&residue - &x.constant).mod_floor(d));
        bare.floor_mod(d.clone()).eq(residue).build(self.env).map(Some)
    }

    /// `min(a, b) == a` just where `a <= b`, and `max(a, b) == a` just where `a >= b`.
    fn as_order(&mut self, sum: &Sum) -> Result<Option<Cond>> {
        for (at, (atom, _)) in sum.terms.iter().enumerate().take(MAX_ORDER_TERMS) {
            let Kind::Extremum(op, parts) = &*self.atoms.kind(*atom).clone() else { continue };
            let [first, second] = &parts[..] else { continue };
            let mut pairs = [(first, second), (second, first)].into_iter();
            if let Some((a, b)) = pairs.find(|(a, _)| sum.replacing(at, a).is_zero()) {
                let relation = if *op == IntOp::Min { Relation::Le } else { Relation::Ge };
                return deep(|| self.solved(relation, a.clone().minus(b))).map(Some);
            }
        }
        Ok(None)
    }

    /// `sum relation 0`, with no negative term, the first on the left and the constant on the right.
    fn balanced(&mut self, relation: Relation, sum: &Sum) -> Result<Cond> {
        if sum.terms.first().is_some_and(|(_, coefficient)| coefficient.is_negative()) {
            return self.balanced(relation.flipped(), &sum.negated());
        }
        let left = sum.filtered(|(_, coefficient)| coefficient.is_positive());
        let right = left.clone().minus(sum);
        CondNode::Compare(relation, self.write(&left)?, self.write(&right)?).build(self.env)
    }

    /// `plain`, or if it costs less, `sum relation 0` by the cases of the one choice in `sum`.
    fn or_by_cases(&mut self, plain: Cond, relation: Relation, sum: &Sum) -> Result<Cond> {
        let Some((atom, scale)) = sum.only_term() else { return Ok(plain) };
        let cases = match &*self.atoms.kind(*atom).clone() {
            // max(a, b) >= 0 just where a >= 0 or b >= 0
            Kind::Extremum(op, parts)
                if relation == Relation::Ge && parts.iter().any(|part| part.terms.is_empty()) =>
            {
                let is_max = (*op == IntOp::Max) == scale.is_positive();
                let cases = parts.iter().map(|part| deep(|| self.nonnegative(sum.replacing(0, part))));
                let cases = cases.collect::<Result<Vec<_>>>()?;
                if is_max { self.env.any(cases)? } else { self.env.all(cases)? }
            }
            &Kind::Opaque(int) => {
                let IntNode::Select(test, a, b) = self.env.int_node(int)? else { return Ok(plain) };
                let (Some(a), Some(b)) = (a.as_constant(), b.as_constant()) else { return Ok(plain) };
                let holds =
                    |value: i64| relation.holds((&(scale * &value.into()) + &sum.constant).cmp(&Num::ZERO));
                match (holds(a), holds(b)) {
                    (true, false) => test,
                    (false, true) => self.negation(test)?,
                    (both, _) => both.into(),
                }
            }
            _ => return Ok(plain),
        };
        self.cheaper(plain, cases)
    }
}
