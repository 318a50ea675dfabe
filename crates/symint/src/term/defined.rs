//! Where Python gives a term a value.

use super::{Cond, CondNode, FloatNode, FloatOp, Int, IntNode, IntOp, Node, Relation, Term, Terms};
use crate::Result;
use crate::stack::deep;

impl Terms {
    /// The condition under which evaluating `term` reaches no zero divisor and no negative
    /// exponent. Evaluating the condition itself never does.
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
            Node::Float(FloatNode::Binary(FloatOp::Div, _, divisor)) => match self.float_node(divisor) {
                FloatNode::FromInt(int) => self.compare(Relation::Ne, int, Int::ZERO),
                _ => {
                    let zero = self.float(FloatNode::Const(0))?;
                    self.compare_floats(Relation::Ne, divisor, zero)
                }
            },
            _ => Ok(Cond::TRUE),
        }
    }
}
