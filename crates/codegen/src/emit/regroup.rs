//! Regroups long runs such as `a + b + ...`. The sum of thousands of lengths is an ordinary guard, but
//! left as it is it nests deeper than Python or Clang will compile.

use stridewise_symint::{Cond, CondExpr, CondNode, Env, Int, IntExpr, IntNode, IntOp, Term};

use crate::{Result, deep};

/// Operands in one group. A term with no more nodes than this is left alone.
const GROUP: usize = 24;

/// An equal term that evaluates its operands in the same order. Fails if `term` is too long to print.
pub(super) fn regroup(env: &mut Env, term: Term) -> Result<Term> {
    env.print(term)?;
    Ok(match term {
        Term::Int(value) => int(env, value)?.into(),
        Term::Cond(value) => cond(env, value)?.into(),
        Term::Float(_) => term,
    })
}

fn int(env: &mut Env, term: Int) -> Result<Int> {
    if env.tree_size(term)? as usize <= GROUP {
        return Ok(term);
    }
    deep(|| {
        let node = match env.int_node(term)? {
            IntNode::Binary(op @ (IntOp::Add | IntOp::Mul | IntOp::Min | IntOp::Max), ..) => {
                let split = |env: &Env, term| match env.int_node(term) {
                    Ok(IntNode::Binary(inner, a, b)) if inner == op => Some((a, b)),
                    _ => None,
                };
                return run(env, term, split, int, |env, a, b| Ok(IntNode::Binary(op, a, b).build(env)?));
            }
            IntNode::Binary(op, a, b) => IntNode::Binary(op, int(env, a)?, int(env, b)?),
            IntNode::Neg(a) => IntNode::Neg(int(env, a)?),
            IntNode::Abs(a) => IntNode::Abs(int(env, a)?),
            IntNode::Select(test, a, b) => IntNode::Select(cond(env, test)?, int(env, a)?, int(env, b)?),
            other => other,
        };
        Ok(node.build(env)?)
    })
}

fn cond(env: &mut Env, term: Cond) -> Result<Cond> {
    deep(|| {
        let node = match env.cond_node(term)? {
            CondNode::And(..) => return connectives(env, term, CondNode::And),
            CondNode::Or(..) => return connectives(env, term, CondNode::Or),
            CondNode::Compare(relation, a, b) => CondNode::Compare(relation, int(env, a)?, int(env, b)?),
            CondNode::Not(a) => CondNode::Not(cond(env, a)?),
            other => other,
        };
        Ok(node.build(env)?)
    })
}

fn connectives(env: &mut Env, term: Cond, join: fn(Cond, Cond) -> CondNode) -> Result<Cond> {
    let split = |env: &Env, term| match env.cond_node(term) {
        Ok(node @ (CondNode::And(a, b) | CondNode::Or(a, b))) if node == join(a, b) => Some((a, b)),
        _ => None,
    };
    run(env, term, split, cond, |env, a, b| Ok(join(a, b).build(env)?))
}

/// Takes a run of one associative operator apart, and joins it again in groups, and groups of groups.
fn run<T: Copy>(
    env: &mut Env,
    mut first: T,
    split: impl Fn(&Env, T) -> Option<(T, T)>,
    regroup: fn(&mut Env, T) -> Result<T>,
    join: impl Fn(&mut Env, T, T) -> Result<T>,
) -> Result<T> {
    let mut operands = Vec::new();
    while let Some((left, right)) = split(env, first) {
        operands.push(regroup(env, right)?);
        first = left;
    }
    operands.push(regroup(env, first)?);
    operands.reverse();
    while operands.len() > 1 {
        let joined = |group: &[T]| group[1..].iter().try_fold(group[0], |a, &b| join(env, a, b));
        operands = operands.chunks(GROUP).map(joined).collect::<Result<_>>()?;
    }
    Ok(operands[0])
}
