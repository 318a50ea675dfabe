//! Conditions: those that the facts decide become constants, and `and` and `or` lose idle operands.

use stridewise_symint::{Cond, CondExpr, CondNode, Result};

use crate::simplifier::{Simplifier, deep};

/// The operands of a longer `and` or `or` are not compared with each other.
const MAX_PAIRED_OPERANDS: usize = 64;

impl Simplifier<'_> {
    pub fn cond(&mut self, cond: Cond) -> Result<Cond> {
        if let Some(&known) = self.context.conds.get(&cond) {
            return Ok(known);
        }
        self.spend(1)?;
        let found = deep(|| self.decided_or_rebuilt(cond))?;
        let best = self.cheaper(found, cond)?;
        self.context.conds.insert(cond, best);
        Ok(best)
    }

    fn decided_or_rebuilt(&mut self, cond: Cond) -> Result<Cond> {
        if self.proves(cond)? {
            return Ok(Cond::TRUE);
        }
        if self.proves(cond.not())? {
            return Ok(Cond::FALSE);
        }
        match self.env.cond_node(cond)? {
            CondNode::Const(_) => Ok(cond),
            CondNode::Compare(relation, a, b) => self.comparison(relation, a, b),
            CondNode::CompareFloats(relation, a, b) => {
                CondNode::CompareFloats(relation, self.float(a)?, self.float(b)?).build(self.env)
            }
            CondNode::Not(inner) => self.cond(inner).and_then(|inner| self.negation(inner)),
            CondNode::And(..) => self.chain(Connective::And, cond),
            CondNode::Or(..) => self.chain(Connective::Or, cond),
        }
    }

    /// `not cond`, by De Morgan's laws if that costs less. They keep the order of evaluation.
    pub fn negation(&mut self, cond: Cond) -> Result<Cond> {
        self.spend(1)?;
        let plain = cond.not().build(self.env)?;
        let (dual, a, b) = match self.env.cond_node(cond)? {
            CondNode::And(a, b) => (Connective::Or, a, b),
            CondNode::Or(a, b) => (Connective::And, a, b),
            _ => return Ok(plain),
        };
        let pushed = dual.node(deep(|| self.negation(a))?, deep(|| self.negation(b))?).build(self.env)?;
        self.cheaper(plain, pushed)
    }

    fn chain(&mut self, connective: Connective, cond: Cond) -> Result<Cond> {
        let mut operands = self.operands(connective, cond)?;
        let is_short = operands.len() <= MAX_PAIRED_OPERANDS;
        for position in 0..operands.len() {
            let operand = operands[position];
            // An operand is reached only where those before it have not settled the whole.
            let reached =
                if is_short { self.unsettled_by(connective, &operands[..position])? } else { Cond::TRUE };
            operands[position] = self.assuming(reached, |this| this.cond(operand))?;
        }
        // An operand may go for the sake of later ones only if it does not shield them from failing.
        for position in (0..operands.len() - 1).rev().filter(|_| is_short) {
            let later = self.join(connective, &operands[position + 1..])?;
            let others = self.unsettled_by(connective, &[&operands[..position], &[later]].concat())?;
            let idle = self.unsettled_by(connective, &operands[position..=position])?;
            if self.is_total(later)? && self.proves(others.not().or(idle))? {
                operands.remove(position);
            }
        }
        self.join(connective, &operands)
    }

    fn operands(&mut self, connective: Connective, cond: Cond) -> Result<Vec<Cond>> {
        let (mut operands, mut pending) = (Vec::new(), vec![cond]);
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(part) = pending.pop() {
            self.spend(1)?;
            match (self.env.cond_node(part)?, connective) {
                _ if !seen.insert(part) => {}
                (CondNode::And(a, b), Connective::And) | (CondNode::Or(a, b), Connective::Or) => {
                    pending.extend([b, a])
                }
                _ => operands.push(part),
            }
        }
        Ok(operands)
    }

    fn join(&mut self, connective: Connective, operands: &[Cond]) -> Result<Cond> {
        match connective {
            Connective::And => self.env.all(operands.iter().copied()),
            Connective::Or => self.env.any(operands.iter().copied()),
        }
    }

    /// Where evaluation goes on past `operands`.
    fn unsettled_by(&mut self, connective: Connective, operands: &[Cond]) -> Result<Cond> {
        let joined = self.join(connective, operands)?;
        if connective == Connective::And { Ok(joined) } else { joined.not().build(self.env) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Connective {
    And,
    Or,
}

impl Connective {
    fn node(self, a: Cond, b: Cond) -> CondNode {
        match self {
            Connective::And => CondNode::And(a, b),
            Connective::Or => CondNode::Or(a, b),
        }
    }
}
