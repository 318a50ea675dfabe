//! What a term costs to compute.

use rustc_hash::FxHashMap;
use stridewise_symint::{CondNode, Env, FloatNode, IntNode, IntOp, Result, Term};

use crate::simplifier::deep;

/// The cost of each kind of operator; by default, 1. Symbols and constants are free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Costs {
    /// `a + b`, `a - b` and `-a`
    pub add: u32,
    /// `a * b`
    pub multiply: u32,
    /// `a // b`
    pub divide: u32,
    /// `a % b`
    pub remainder: u32,
    /// `a ** b`
    pub power: u32,
    /// `min`, `max` and `abs`
    pub min_max: u32,
    /// `&`, `|` and `^`
    pub bitwise: u32,
    /// `a if condition else b`
    pub select: u32,
    /// A comparison, `and`, `or` or `not`.
    pub logic: u32,
    /// An operator that reads or gives a float.
    pub float: u32,
}

impl Default for Costs {
    fn default() -> Costs {
        Costs::UNIT
    }
}

impl Costs {
    pub(crate) const UNIT: Costs = Costs {
        add: 1,
        multiply: 1,
        divide: 1,
        remainder: 1,
        power: 1,
        min_max: 1,
        bitwise: 1,
        select: 1,
        logic: 1,
        float: 1,
    };

    /// The cost of `term` as it is printed, so a shared part counts each time. Stops at `u64::MAX`.
    pub fn of(&self, env: &Env, term: impl Into<Term>) -> Result<u64> {
        self.remembered(env, term.into(), &mut FxHashMap::default())
    }

    pub(crate) fn of_operator(&self, op: IntOp) -> u32 {
        match op {
            IntOp::Add | IntOp::Sub => self.add,
            IntOp::Mul => self.multiply,
            IntOp::FloorDiv => self.divide,
            IntOp::Mod => self.remainder,
            IntOp::Pow => self.power,
            IntOp::Min | IntOp::Max => self.min_max,
            IntOp::BitAnd | IntOp::BitOr | IntOp::BitXor => self.bitwise,
        }
    }

    pub(crate) fn remembered(&self, env: &Env, term: Term, known: &mut FxHashMap<Term, u64>) -> Result<u64> {
        if env.tree_size(term)? <= 1 {
            return Ok(0);
        }
        if let Some(&cost) = known.get(&term) {
            return Ok(cost);
        }
        let cost = deep(|| self.of_node(env, term, known))?;
        known.insert(term, cost);
        Ok(cost)
    }

    fn of_node(&self, env: &Env, term: Term, known: &mut FxHashMap<Term, u64>) -> Result<u64> {
        let mut total = |own: u32, operands: &[Term]| {
            operands.iter().try_fold(u64::from(own), |sum, &operand| {
                Ok(sum.saturating_add(self.remembered(env, operand, known)?))
            })
        };
        match term {
            Term::Int(int) => match env.int_node(int)? {
                IntNode::Const(_) | IntNode::Symbol(_) => Ok(0),
                IntNode::Neg(a) => total(self.add, &[a.into()]),
                IntNode::Abs(a) => total(self.min_max, &[a.into()]),
                IntNode::Binary(op, a, b) => total(self.of_operator(op), &[a.into(), b.into()]),
                IntNode::Select(test, a, b) => total(self.select, &[test.into(), a.into(), b.into()]),
                IntNode::Round(_, a) => total(self.float, &[a.into()]),
            },
            Term::Cond(cond) => match env.cond_node(cond)? {
                CondNode::Const(_) => Ok(0),
                CondNode::Compare(_, a, b) => total(self.logic, &[a.into(), b.into()]),
                CondNode::CompareFloats(_, a, b) => total(self.float, &[a.into(), b.into()]),
                CondNode::Not(a) => total(self.logic, &[a.into()]),
                CondNode::And(a, b) | CondNode::Or(a, b) => total(self.logic, &[a.into(), b.into()]),
            },
            Term::Float(float) => match env.float_node(float)? {
                FloatNode::Const(_) => Ok(0),
                FloatNode::FromInt(a) => total(self.float, &[a.into()]),
                FloatNode::Ratio(a, b) => total(self.float, &[a.into(), b.into()]),
                FloatNode::Unary(_, a) => total(self.float, &[a.into()]),
                FloatNode::Binary(_, a, b) => total(self.float, &[a.into(), b.into()]),
            },
        }
    }
}
