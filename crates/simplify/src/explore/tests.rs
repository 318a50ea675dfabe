//! Every rule, against plain arithmetic.

use egg::{ENodeOrVar, Id, PatternAst, Var};
use num_integer::Integer;
use stridewise_symint::IntOp;

use super::language::Node;
use super::rules::{Rule, rules};
use crate::Costs;

/// Each variable takes every value from `-REACH` to `REACH`.
const REACH: i128 = 8;

type Point = Vec<(Var, i128)>;

/// The value as Python computes it, or `None` where Python gives no integer.
fn value(pattern: &PatternAst<Node>, id: Id, point: &Point) -> Option<i128> {
    let operand = |id| value(pattern, id, point);
    match pattern[id] {
        ENodeOrVar::Var(var) => {
            Some(point.iter().find(|(name, _)| *name == var).expect("a bound variable").1)
        }
        ENodeOrVar::ENode(Node::Const(constant)) => Some(constant.into()),
        ENodeOrVar::ENode(Node::Leaf(_)) => unreachable!("rules have no leaves"),
        ENodeOrVar::ENode(Node::Neg(a)) => Some(-operand(a)?),
        ENodeOrVar::ENode(Node::Abs(a)) => Some(operand(a)?.abs()),
        ENodeOrVar::ENode(Node::Binary(op, [a, b])) => {
            let (a, b) = (operand(a)?, operand(b)?);
            match op {
                IntOp::Add => Some(a + b),
                IntOp::Sub => Some(a - b),
                IntOp::Mul => Some(a * b),
                IntOp::FloorDiv => (b != 0).then(|| Integer::div_floor(&a, &b)),
                IntOp::Mod => (b != 0).then(|| a.mod_floor(&b)),
                IntOp::Pow => u32::try_from(b).ok().map(|b| a.pow(b)),
                IntOp::Min => Some(a.min(b)),
                IntOp::Max => Some(a.max(b)),
                IntOp::BitAnd => Some(a & b),
                IntOp::BitOr => Some(a | b),
                IntOp::BitXor => Some(a ^ b),
            }
        }
    }
}

/// Fails with a point where the rule is false, or if it applies at none.
fn verify(rule: &Rule) -> Result<(), String> {
    let points = rule.left.vars().into_iter().fold(vec![Point::new()], |points, var| {
        points
            .iter()
            .flat_map(|point| (-REACH..=REACH).map(move |n| [&point[..], &[(var, n)]].concat()))
            .collect()
    });
    let mut applied = false;
    for point in points {
        let at = |pattern: &PatternAst<Node>| value(pattern, pattern.root(), &point);
        // The prover vouches for a condition only where it has a value, so having none is no excuse.
        let is_excused = rule
            .conditions
            .iter()
            .any(|(a, relation, b)| at(a).zip(at(b)).is_some_and(|(a, b)| !relation.holds(a.cmp(&b))));
        let Some(left) = at(&rule.left.ast).filter(|_| !is_excused) else { continue };
        if at(&rule.right) != Some(left) {
            return Err(format!("{:?} is {left}, not {:?}, at {point:?}", rule.left.ast, at(&rule.right)));
        }
        applied = true;
    }
    if applied { Ok(()) } else { Err(format!("{:?} never applies", rule.left.ast)) }
}

#[test]
fn every_rule_agrees_with_arithmetic() {
    // Any costs but the default bring in the whole table.
    for rule in &rules(&Costs { divide: 2, ..Costs::default() }).all {
        assert_eq!(verify(rule), Ok(()));
    }
}

#[test]
fn false_rules_are_rejected() {
    for (fault, text) in [
        ("division does not distribute", "(// (+ ?a ?b) ?c) => (+ (// ?a ?c) (// ?b ?c))"),
        ("false for a negative divisor", "(// (// ?a ?b) ?c) => (// ?a (* ?b ?c))"),
        ("false for a negative factor", "(min (* ?a ?c) (* ?b ?c)) => (* (min ?a ?b) ?c)"),
        ("true only if division truncates", "(// (- ?a) ?b) => (- (// ?a ?b))"),
        ("a new zero divisor", "(+ ?a (* 0 ?b)) => (// (* ?a ?b) ?b)"),
        ("a bound off by one", "(% ?a ?b) => ?a if ?a >= 0, ?a <= ?b"),
        ("conditions that never hold", "(+ ?a ?b) => ?a if ?b < 0, ?b >= 0"),
    ] {
        assert!(verify(&Rule::parse(text)).is_err(), "{fault}: {text}");
    }
}
