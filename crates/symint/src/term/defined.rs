//! Where Python gives a term a value.

use super::{
    Cond, CondNode, Float, FloatFn, FloatNode, FloatOp, Int, IntNode, IntOp, Node, Relation, Rounding, Term,
    Terms,
};
use crate::Result;
use crate::stack::deep;

impl Terms {
    /// The condition under which evaluating `term` reaches no operator outside its domain, such as
    /// a zero divisor or a negative exponent. Evaluating the condition itself never does.
    #[inline]
    pub fn defined(&mut self, term: impl Into<Term>) -> Result<Cond> {
        let term = term.into();
        match term.index() {
            Some(index) if self.traits(term).partial => self.defined_at(index),
            _ => Ok(Cond::TRUE),
        }
    }

    /// "`cond` has a value, and it is true."
    pub fn defined_and_true(&mut self, cond: Cond) -> Result<Cond> {
        let defined = self.defined(cond)?;
        self.and(defined, cond)
    }

    fn defined_at(&mut self, index: usize) -> Result<Cond> {
        if let Some(&known) = self.definedness.get(&index) {
            return Ok(known);
        }
        let applications = self.partial_applications;
        let defined = deep(|| self.derive_definedness(self.node(index).clone()))?;
        self.partial_applications = applications;
        self.definedness.insert(index, defined);
        Ok(defined)
    }

    fn derive_definedness(&mut self, node: Node) -> Result<Cond> {
        match node {
            Node::Cond(CondNode::And(a, b)) => self.defined_branches(a, b.into(), Cond::TRUE.into()),
            Node::Cond(CondNode::Or(a, b)) => self.defined_branches(a, Cond::TRUE.into(), b.into()),
            Node::Int(IntNode::Select(cond, a, b)) => self.defined_branches(cond, a.into(), b.into()),
            _ => {
                let mut operands = Ok(Cond::TRUE);
                node.for_each_child(|child| {
                    operands = operands.clone().and_then(|before| {
                        let child = self.defined(child)?;
                        self.and(before, child)
                    });
                });
                let own = self.precondition(&node)?;
                self.and(operands?, own)
            }
        }
    }

    /// Only the branch that `test` selects is evaluated.
    fn defined_branches(&mut self, test: Cond, if_true: Term, if_false: Term) -> Result<Cond> {
        let mut defined = self.defined(test)?;
        for (branch, skipped_when) in [(if_true, false), (if_false, true)] {
            let needs = self.defined(branch)?;
            if needs != Cond::TRUE {
                let skipped = self.with_value(test, skipped_when)?;
                let safe = self.or(skipped, needs)?;
                defined = self.and(defined, safe)?;
            }
        }
        Ok(defined)
    }

    fn precondition(&mut self, node: &Node) -> Result<Cond> {
        match *node {
            Node::Int(IntNode::Binary(IntOp::FloorDiv | IntOp::Mod, _, divisor))
            | Node::Float(FloatNode::Ratio(_, divisor)) => self.compare(Relation::Ne, divisor, Int::ZERO),
            Node::Int(IntNode::Binary(IntOp::Pow, _, exponent)) => {
                self.compare(Relation::Ge, exponent, Int::ZERO)
            }
            Node::Float(FloatNode::Binary(FloatOp::Div, _, divisor)) => self.sign(divisor, Relation::Ne),
            Node::Float(FloatNode::Binary(FloatOp::Pow, base, exponent)) => self.has_power(base, exponent),
            Node::Float(FloatNode::Unary(FloatFn::Sqrt, a)) => self.sign(a, Relation::Ge),
            Node::Float(FloatNode::Unary(FloatFn::Log | FloatFn::Log2, a)) => self.sign(a, Relation::Gt),
            _ => Ok(Cond::TRUE),
        }
    }

    /// Zero has no negative power, and a negative number only whole ones.
    fn has_power(&mut self, base: Float, exponent: Float) -> Result<Cond> {
        let (is_nonzero, is_natural) = (self.sign(base, Relation::Ne)?, self.sign(exponent, Relation::Ge)?);
        let floor = self.int(IntNode::Round(Rounding::Floor, exponent))?;
        let floor = self.float(FloatNode::FromInt(floor))?;
        let (is_real, is_whole) =
            (self.sign(base, Relation::Ge)?, self.compare_floats(Relation::Eq, floor, exponent)?);
        let (at_zero, below_zero) = (self.or(is_natural, is_nonzero)?, self.or(is_whole, is_real)?);
        self.and(at_zero, below_zero)
    }

    /// `float` compared with zero. Converting an integer keeps its sign.
    fn sign(&mut self, float: Float, relation: Relation) -> Result<Cond> {
        if let FloatNode::FromInt(int) = self.float_node(float) {
            return self.compare(relation, int, Int::ZERO);
        }
        let zero = self.float(FloatNode::Const(0))?;
        self.compare_floats(relation, float, zero)
    }
}
