//! Joining clauses into a formula that says nothing twice, since people read it in guards and fixes.

use smallvec::SmallVec;
use stridewise_symint::{Cond, CondNode, Env, Result};

/// More clauses or alternatives than this are not compared with each other.
const MOST_COMPARED: usize = 16;

type Parts = SmallVec<[Cond; 4]>;

/// The conjunction of `clauses`, without those that another implies by having fewer alternatives.
pub(super) fn conjunction(env: &mut Env, clauses: impl ExactSizeIterator<Item = Cond>) -> Result<Cond> {
    if clauses.len() > MOST_COMPARED {
        return env.all(clauses);
    }
    let implies = |a: &Parts, b: &Parts| a.iter().all(|part| b.contains(part));
    let mut kept = SmallVec::<[Parts; 4]>::new();
    for clause in clauses {
        let parts = alternatives(env, clause)?;
        if !kept.iter().any(|earlier| implies(earlier, &parts)) {
            kept.retain(|earlier| !implies(&parts, earlier));
            kept.push(parts);
        }
    }
    let kept = kept.into_iter().map(|parts| env.any(parts)).collect::<Result<Parts>>()?;
    env.all(kept)
}

/// The operands of the `or`s at the top of `clause`, in order, without repeats or `a and b` beside `a`.
fn alternatives(env: &Env, clause: Cond) -> Result<Parts> {
    let (mut parts, mut pending, mut opened) = (Parts::new(), Parts::from_elem(clause, 1), 0);
    while let Some(part) = pending.pop() {
        match env.cond_node(part)? {
            CondNode::Or(a, b) if opened < MOST_COMPARED => {
                pending.extend([b, a]);
                opened += 1;
            }
            CondNode::And(a, b) if parts.contains(&a) || parts.contains(&b) => {}
            _ if parts.contains(&part) => {}
            _ => parts.push(part),
        }
    }
    Ok(parts)
}
