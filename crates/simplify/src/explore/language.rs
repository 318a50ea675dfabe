//! Integer terms as egg sees them.

use egg::{Analysis, CostFunction, DidMerge, EGraph, FromOp, FromOpError, Id, Language};
use stridewise_symint::{Env, Int, IntExpr, IntNode, IntOp, Result};

use crate::Costs;

pub(super) type Graph = EGraph<Node, FoldConstants>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Node {
    Const(i64),
    /// A term that no rule looks into, by its place in a list. An if-else is one, so that every
    /// node is evaluated whenever the whole term is.
    Leaf(usize),
    Neg(Id),
    Abs(Id),
    Binary(IntOp, [Id; 2]),
}

impl Node {
    /// The term with this operator, given the terms of its operands.
    pub fn build(
        self,
        env: &mut Env,
        leaves: &[Int],
        mut operand: impl FnMut(&mut Env, Id) -> Result<Int>,
    ) -> Result<Int> {
        match self {
            Node::Const(value) => Ok(value.into()),
            Node::Leaf(position) => Ok(leaves[position]),
            Node::Neg(a) => IntNode::Neg(operand(env, a)?).build(env),
            Node::Abs(a) => IntNode::Abs(operand(env, a)?).build(env),
            Node::Binary(op, [a, b]) => IntNode::Binary(op, operand(env, a)?, operand(env, b)?).build(env),
        }
    }
}

impl Language for Node {
    type Discriminant = Node;

    fn discriminant(&self) -> Node {
        self.map_children(|_| Id::from(0))
    }

    fn matches(&self, other: &Node) -> bool {
        self.discriminant() == other.discriminant()
    }

    fn children(&self) -> &[Id] {
        match self {
            Node::Const(_) | Node::Leaf(_) => &[],
            Node::Neg(a) | Node::Abs(a) => std::slice::from_ref(a),
            Node::Binary(_, operands) => operands,
        }
    }

    fn children_mut(&mut self) -> &mut [Id] {
        match self {
            Node::Const(_) | Node::Leaf(_) => &mut [],
            Node::Neg(a) | Node::Abs(a) => std::slice::from_mut(a),
            Node::Binary(_, operands) => operands,
        }
    }
}

impl FromOp for Node {
    type Error = FromOpError;

    fn from_op(text: &str, children: Vec<Id>) -> Result<Node, FromOpError> {
        use IntOp::{Add, BitAnd, BitOr, BitXor, FloorDiv, Max, Min, Mod, Mul, Pow, Sub};
        const SPELLINGS: [&str; 11] = ["+", "-", "*", "//", "%", "**", "min", "max", "&", "|", "^"];
        const OPERATORS: [IntOp; 11] = [Add, Sub, Mul, FloorDiv, Mod, Pow, Min, Max, BitAnd, BitOr, BitXor];
        let node = match (text, &children[..]) {
            (_, []) => text.parse().ok().map(Node::Const),
            ("-", &[a]) => Some(Node::Neg(a)),
            ("abs", &[a]) => Some(Node::Abs(a)),
            (_, &[a, b]) => {
                SPELLINGS.iter().position(|&s| s == text).map(|at| Node::Binary(OPERATORS[at], [a, b]))
            }
            _ => None,
        };
        node.ok_or_else(|| FromOpError::new(text, children))
    }
}

/// Adds its value to each class whose operands are constants.
#[derive(Default)]
pub(super) struct FoldConstants;

impl Analysis<Node> for FoldConstants {
    type Data = Option<i64>;

    fn make(graph: &mut Graph, node: &Node, _: Id) -> Option<i64> {
        match *node {
            Node::Const(value) => Some(value),
            Node::Leaf(_) => None,
            Node::Neg(a) => graph[a].data?.checked_neg(),
            Node::Abs(a) => graph[a].data?.checked_abs(),
            Node::Binary(op, [a, b]) => op.on_words(graph[a].data?, graph[b].data?),
        }
    }

    /// Two values meet only if the term has a value nowhere, and then either will do.
    fn merge(&mut self, kept: &mut Option<i64>, other: Option<i64>) -> DidMerge {
        egg::merge_option(kept, other, |_, _| DidMerge(false, false))
    }

    fn modify(graph: &mut Graph, class: Id) {
        if let Some(value) = graph[class].data {
            let constant = graph.add(Node::Const(value));
            graph.union(class, constant);
        }
    }
}

/// The caller's costs, and then the count of nodes, which keeps free operators from forming a cycle.
pub(super) struct Pricing<'a> {
    pub costs: &'a Costs,
    pub leaves: &'a [u64],
}

impl CostFunction<Node> for Pricing<'_> {
    type Cost = (u64, u64);

    fn cost<C: FnMut(Id) -> (u64, u64)>(&mut self, node: &Node, mut operand: C) -> (u64, u64) {
        let own = match *node {
            Node::Const(_) => 0,
            Node::Leaf(position) => self.leaves[position],
            Node::Neg(_) => self.costs.add.into(),
            Node::Abs(_) => self.costs.min_max.into(),
            Node::Binary(op, _) => self.costs.of_operator(op).into(),
        };
        node.fold((own, 1), |(cost, size): (u64, u64), id| {
            let more = operand(id);
            (cost.saturating_add(more.0), size.saturating_add(more.1))
        })
    }
}
