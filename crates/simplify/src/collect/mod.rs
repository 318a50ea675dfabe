//! The first stage: one pass from the leaves up, that reads a term as a [`Sum`] and writes it back.
//!
//! Sums make order and grouping immaterial, which rewrite rules do only at great cost. Each step
//! goes one way, so it may drop a part that could fail, as in `a * b // b`, but it adds none.

mod atom;
mod choice;
mod division;
mod extremum;
mod product;
mod recombine;
mod shift;
mod sum;
mod write;

use smallvec::{SmallVec, smallvec};
use stridewise_symint::limits::MAX_INTEGER_BITS;
use stridewise_symint::{Int, IntExpr, IntNode, IntOp, Num, Result};

pub(crate) use self::atom::{Atoms, Kind};
pub(crate) use self::sum::{Sum, exact_quotient};
use crate::simplifier::{Simplifier, deep};

/// Longer sums skip the steps that compare every term with every other.
const MAX_PAIRED_TERMS: usize = 64;

impl Simplifier<'_> {
    /// `int` with like terms gathered, unless that costs more.
    pub fn collected(&mut self, int: Int) -> Result<Int> {
        let sum = self.sum(int)?;
        let mut written = self.write(&sum)?;
        // Facts can tie terms together, as `a == b` does in `a - b`.
        if (2..=MAX_PAIRED_TERMS).contains(&sum.terms.len()) {
            let is_linear =
                sum.terms.iter().all(|(atom, _)| self.env.tree_size(self.atoms.spelling(*atom).int) == Ok(1));
            let value =
                if is_linear { self.only_value_by_bounds(written)? } else { self.only_value(written)? };
            written = value.map_or(Ok(written), |value| value.build(self.env))?;
        }
        self.cheaper(written, int)
    }

    pub fn sum(&mut self, int: Int) -> Result<Sum> {
        if let Some(value) = int.as_constant() {
            return Ok(Num::from(value).into());
        }
        let sum = match self.context.sums.get(&int) {
            Some(known) => known.clone(),
            None => {
                let sum = deep(|| self.read(int))?;
                let is_huge = |n: &Num| n.to_i64().is_none() && n.to_big().bits() > MAX_INTEGER_BITS;
                if is_huge(&sum.constant) || sum.terms.iter().any(|(_, coefficient)| is_huge(coefficient)) {
                    return Err(self.out_of_steps());
                }
                self.context.sums.insert(int, sum.clone());
                sum
            }
        };
        self.spend(1 + sum.terms.len())?;
        Ok(sum)
    }

    fn read(&mut self, int: Int) -> Result<Sum> {
        match self.env.int_node(int)? {
            IntNode::Const(value) => Ok(value.into()),
            IntNode::Symbol(_) => self.opaque(int),
            IntNode::Neg(a) => self.sum(a).and_then(|sum| self.recombined(sum.negated())),
            IntNode::Abs(a) => self.absolute(a),
            IntNode::Select(test, a, b) => self.select(test, a, b),
            IntNode::Round(rounding, float) => self.rounded(rounding, float),
            IntNode::Binary(IntOp::Add | IntOp::Sub, ..) => self.addends(int),
            IntNode::Binary(op @ (IntOp::Min | IntOp::Max), ..) => self.extremum_chain(op, int),
            IntNode::Binary(op, a, b) => {
                let (a, b) = (self.sum(a)?, self.sum(b)?);
                self.binary(op, a, b)
            }
        }
    }

    fn binary(&mut self, op: IntOp, a: Sum, b: Sum) -> Result<Sum> {
        match op {
            IntOp::Mul => self.product(&a, &b).and_then(|product| self.recombined(product)),
            IntOp::FloorDiv => self.quotient(&a, &b),
            IntOp::Mod => self.remainder(&a, &b),
            _ => {
                self.closed_products += u32::from(op == IntOp::Pow);
                let int = IntNode::Binary(op, self.write(&a)?, self.write(&b)?).build(self.env)?;
                self.opaque(int)
            }
        }
    }

    fn opaque(&mut self, int: Int) -> Result<Sum> {
        Ok(match self.env.quick_bounds(int)?.as_point() {
            Some(value) => value.clone().into(),
            None => self.atom(Kind::Opaque(int))?.into(),
        })
    }

    /// Reads a tree of `+` and `-`. Only the smaller operand of each gets a sum of its own, which
    /// keeps both a long chain and a much shared one near linear.
    fn addends(&mut self, int: Int) -> Result<Sum> {
        let mut total = Sum::default();
        let mut pending: SmallVec<[_; 8]> = smallvec![(int, 1, true)];
        while let Some((part, sign, may_open)) = pending.pop() {
            match self.env.int_node(part)? {
                IntNode::Binary(op @ (IntOp::Add | IntOp::Sub), a, b)
                    if may_open && !self.context.sums.contains_key(&part) =>
                {
                    let sizes = (self.env.tree_size(a)?, self.env.tree_size(b)?);
                    pending.push((b, if op == IntOp::Sub { -sign } else { sign }, sizes.1 > sizes.0));
                    pending.push((a, sign, sizes.0 >= sizes.1 && a != b));
                }
                _ => total.append(&self.sum(part)?, &Num::from(sign)),
            }
        }
        self.recombined(total.merged())
    }

    /// `other` if it costs less than `preferred`.
    fn cheaper_sum(&mut self, preferred: Sum, other: Sum) -> Result<Sum> {
        let is_cheaper = preferred != other && self.cost_of_sum(&other)? < self.cost_of_sum(&preferred)?;
        Ok(if is_cheaper { other } else { preferred })
    }

    fn cost_of_sum(&mut self, sum: &Sum) -> Result<u64> {
        self.write(sum).and_then(|int| self.cost(int))
    }
}
