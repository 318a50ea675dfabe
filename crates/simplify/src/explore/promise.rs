//! Whether an e-graph is worth building.
//!
//! One costs tens of microseconds, and for most collected terms it would find nothing. So the
//! rules are first tried on the term as it stands.

use egg::{ENodeOrVar, Id, PatternAst, Var};
use smallvec::{SmallVec, smallvec};
use stridewise_symint::{Env, Int, IntNode, IntOp, Result};

use super::language::Node;
use super::rules::{Rule, instance, lookup, rules};
use crate::simplifier::Simplifier;

fn commutes(op: IntOp) -> bool {
    !matches!(op, IntOp::Sub | IntOp::FloorDiv | IntOp::Mod | IntOp::Pow)
}

/// The operator of `int`, with no ids in it, and its operands. A leaf has neither.
pub(super) fn open(env: &Env, int: Int) -> Result<Option<(Node, SmallVec<[Int; 2]>)>> {
    let unset = Id::from(0);
    Ok(match env.int_node(int)? {
        IntNode::Neg(a) => Some((Node::Neg(unset), smallvec![a])),
        IntNode::Abs(a) => Some((Node::Abs(unset), smallvec![a])),
        IntNode::Binary(op, a, b) => Some((Node::Binary(op, [unset; 2]), smallvec![a, b])),
        _ => int.as_constant().map(|value| (Node::Const(value), SmallVec::new())),
    })
}

type Bindings = SmallVec<[(Var, Int); 4]>;

/// Finds the ways in which a pattern fits a term, with operands that commute in either order.
struct Matcher<'a> {
    env: &'a Env,
    pattern: &'a PatternAst<Node>,
    bound: Bindings,
    pending: SmallVec<[(Id, Int); 8]>,
    found: Vec<Bindings>,
}

impl Matcher<'_> {
    /// Fits `pairs` and then what is pending, and leaves the state as it was.
    fn fit(&mut self, pairs: &[(Id, Int)]) -> Result<()> {
        let before = self.pending.len();
        self.pending.extend_from_slice(pairs);
        match self.pending.pop() {
            None => self.found.push(self.bound.clone()),
            Some((id, int)) => {
                self.fit_one(id, int)?;
                self.pending.push((id, int));
            }
        }
        self.pending.truncate(before);
        Ok(())
    }

    fn fit_one(&mut self, id: Id, int: Int) -> Result<()> {
        match (&self.pattern[id], self.env.int_node(int)?) {
            (&ENodeOrVar::Var(var), _) => match lookup(&self.bound, var) {
                Some(other) if other != int => {}
                Some(_) => self.fit(&[])?,
                None => {
                    self.bound.push((var, int));
                    self.fit(&[])?;
                    self.bound.pop();
                }
            },
            (&ENodeOrVar::ENode(Node::Binary(op, [p, q])), IntNode::Binary(actual, a, b)) if op == actual => {
                self.fit(&[(q, b), (p, a)])?;
                if commutes(op) {
                    self.fit(&[(q, a), (p, b)])?;
                }
            }
            (&ENodeOrVar::ENode(Node::Neg(p)), IntNode::Neg(a))
            | (&ENodeOrVar::ENode(Node::Abs(p)), IntNode::Abs(a)) => self.fit(&[(p, a)])?,
            (&ENodeOrVar::ENode(Node::Const(value)), _) if int.as_constant() == Some(value) => {
                self.fit(&[])?
            }
            _ => {}
        }
        Ok(())
    }
}

impl Simplifier<'_> {
    /// Whether a part of `int` is one of `wanted`, or is made cheaper by one rule.
    pub(super) fn has_promise(&mut self, int: Int, wanted: &[Int]) -> Result<bool> {
        let Some((node, operands)) = open(self.env, int)?.filter(|(_, operands)| !operands.is_empty()) else {
            return Ok(false);
        };
        self.spend(1)?;
        let swapped = |other: &Int| match (self.env.int_node(*other), node) {
            (Ok(IntNode::Binary(op, a, b)), Node::Binary(own, _)) => {
                op == own && commutes(op) && operands[..] == [b, a]
            }
            _ => false,
        };
        if wanted.contains(&int) || wanted.iter().any(swapped) {
            return Ok(true);
        }
        let mut below = [None; 2];
        for (operator, &operand) in below.iter_mut().zip(&operands) {
            *operator = open(self.env, operand)?.map(|(node, _)| node);
        }
        for rule in rules(&self.options.costs).starting_with(node, below) {
            if self.gains(rule, int)? {
                return Ok(true);
            }
        }
        operands.into_iter().try_fold(false, |found, operand| Ok(found || self.has_promise(operand, wanted)?))
    }

    fn gains(&mut self, rule: &Rule, int: Int) -> Result<bool> {
        let pattern = &rule.left.ast;
        let mut matcher =
            Matcher { env: self.env, pattern, bound: smallvec![], pending: smallvec![], found: vec![] };
        matcher.fit_one(pattern.root(), int)?;
        for bound in matcher.found {
            let result = instance(self.env, &rule.right, &bound)?;
            if self.cost(result)? < self.cost(int)? {
                let condition = rule.condition(self.env, &bound)?;
                if self.proves(condition)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
