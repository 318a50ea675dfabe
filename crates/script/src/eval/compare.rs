//! Comparisons, of each pair of types that has them.

use std::cmp::Ordering;

use stridewise_symint::{Cond, CondExpr, CondNode, Env, Relation, Rounding};

use super::arithmetic::{integer, round};
use crate::args::Arg;
use crate::context::Context;
use crate::error::Result;
use crate::layouts;
use crate::value::Value;

pub(super) fn compare(cx: &mut Context, relation: Relation, left: &Arg, right: &Arg) -> Result<Cond> {
    let is_equality = matches!(relation, Relation::Eq | Relation::Ne);
    let equal = match (&left.value, &right.value) {
        (&Value::Int(a), &Value::Int(b)) => return Ok(CondNode::Compare(relation, a, b).build(cx.env)?),
        (&Value::Cond(a), &Value::Cond(b)) if is_equality => a.iff(b).build(cx.env)?,
        (Value::Object(a), Value::Object(b)) if is_equality => layouts::equal(cx, a, b)?,
        (Value::None, other) | (other, Value::None) if is_equality => matches!(other, Value::None).into(),
        (Value::Tuple(_), _) | (_, Value::Tuple(_)) if is_equality => {
            all_equal(cx, &left.items()?, &right.items()?)?
        }
        (Value::Tuple(_), _) => return lexicographic(cx, relation, &left.items()?, &right.items()?),
        _ => return numbers(cx.env, relation, left, right),
    };
    Ok(if relation == Relation::Eq { equal } else { equal.not().build(cx.env)? })
}

pub(super) fn within(cx: &mut Context, subject: &Arg, low: &Arg, high: &Arg) -> Result<Cond> {
    let above = compare(cx, Relation::Le, low, subject)?;
    let below = compare(cx, Relation::Le, subject, high)?;
    Ok(above.and(below).build(cx.env)?)
}

fn all_equal(cx: &mut Context, left: &[Arg], right: &[Arg]) -> Result<Cond> {
    if left.len() != right.len() {
        return Ok(Cond::FALSE);
    }
    let pairs: Result<Vec<_>> =
        left.iter().zip(right).map(|(a, b)| compare(cx, Relation::Eq, a, b)).collect();
    Ok(cx.env.all(pairs?)?)
}

/// The first pair that differs decides; if none does, the lengths do.
fn lexicographic(cx: &mut Context, relation: Relation, left: &[Arg], right: &[Arg]) -> Result<Cond> {
    let strict = if relation.holds(Ordering::Less) { Relation::Lt } else { Relation::Gt };
    let by_length = Cond::from(relation.holds(left.len().cmp(&right.len())));
    left.iter().zip(right).rev().try_fold(by_length, |rest, (a, b)| {
        let (decided, tied) = (compare(cx, strict, a, b)?, compare(cx, Relation::Eq, a, b)?);
        Ok(decided.or(tied.and(rest)).build(cx.env)?)
    })
}

fn numbers(env: &mut Env, relation: Relation, left: &Arg, right: &Arg) -> Result<Cond> {
    let node = match (&left.value, &right.value) {
        (Value::Infinity { .. }, _) | (_, Value::Infinity { .. }) => {
            CondNode::Const(relation.holds(infinite_sign(left)?.cmp(&infinite_sign(right)?)))
        }
        (&Value::Float(a), &Value::Float(b)) => CondNode::CompareFloats(relation, a, b),
        (Value::Float(_), _) | (_, Value::Float(_)) => return integer_with_float(env, relation, left, right),
        _ => CondNode::Compare(relation, integer(env, left)?, integer(env, right)?),
    };
    Ok(node.build(env)?)
}

fn infinite_sign(arg: &Arg) -> Result<i8> {
    match arg.value {
        Value::Infinity { negative } => Ok(if negative { -1 } else { 1 }),
        Value::Int(_) | Value::Cond(_) => Ok(0),
        _ => Err(arg.expected("an integer")),
    }
}

/// Python compares an integer with a float exactly, without converting it.
/// When one side is whole, `a < b` is `floor(a) < ceil(b)`, and `a <= b` is `ceil(a) <= floor(b)`.
fn integer_with_float(env: &mut Env, relation: Relation, a: &Arg, b: &Arg) -> Result<Cond> {
    let (floor_a, ceil_a) = (round(env, Rounding::Floor, a)?, round(env, Rounding::Ceil, a)?);
    let (floor_b, ceil_b) = (round(env, Rounding::Floor, b)?, round(env, Rounding::Ceil, b)?);
    Ok(match relation {
        Relation::Lt => floor_a.lt(ceil_b).build(env)?,
        Relation::Le => ceil_a.le(floor_b).build(env)?,
        Relation::Gt => ceil_a.gt(floor_b).build(env)?,
        Relation::Ge => floor_a.ge(ceil_b).build(env)?,
        Relation::Eq => ceil_a.le(floor_b).and(floor_a.ge(ceil_b)).build(env)?,
        Relation::Ne => floor_a.lt(ceil_b).or(ceil_a.gt(floor_b)).build(env)?,
    })
}
