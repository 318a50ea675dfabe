//! Judging an assignment by evaluating the terms as they were written.
//!
//! A candidate is the stored assignment with some symbols changed, so only the facts about those
//! symbols can break, and nothing that the prover derived has to be trusted.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::budget::Budget;
use super::load::Loaded;
use crate::term::{Evaluator, Terms};
use crate::theory::{ConstraintId, Theory};
use crate::{Cond, CondNode, Int, Interval, Num, Relation, Symbol};

/// A repair may take one part in this many of the budget.
const REPAIR_SHARE: u64 = 8;

/// A value for each loaded symbol, in order.
pub(super) type Values = SmallVec<[Num; 8]>;

pub(super) struct Candidate<'a> {
    pub terms: &'a Terms,
    pub theory: &'a Theory,
    pub loaded: &'a Loaded,
    pub values: Values,
    /// Other symbols that a repair has changed.
    pub moved: FxHashMap<Symbol, Num>,
}

impl Candidate<'_> {
    fn evaluator(&self) -> Evaluator<'_, impl Fn(Symbol) -> Option<Num>> {
        Evaluator::new(self.terms, |symbol| {
            let changed = self
                .loaded
                .place(symbol)
                .map(|place| &self.values[place])
                .or_else(|| self.moved.get(&symbol));
            Some(changed.unwrap_or(&self.theory.symbol(symbol).value).clone())
        })
    }

    /// Where it differs from the stored assignment.
    pub fn changes(&self) -> impl Iterator<Item = (Symbol, &Num)> {
        let loaded = self.loaded.symbols.iter().map(|(symbol, _)| *symbol).zip(&self.values);
        let all = loaded.chain(self.moved.iter().map(|(symbol, value)| (*symbol, value)));
        all.filter(|&(symbol, value)| self.theory.symbol(symbol).value != *value)
    }

    /// Whether it keeps the symbols' ranges and gives the goals their values.
    pub fn satisfies(&self, goals: &[(Cond, bool)]) -> bool {
        let mut evaluator = self.evaluator();
        goals.iter().all(|&(cond, value)| evaluator.cond(cond) == Ok(value))
            && self.changes().all(|(symbol, value)| self.theory.symbol(symbol).range.nearest(value) == *value)
    }

    pub fn broken_facts(&self, budget: &mut Budget) -> Vec<ConstraintId> {
        let theory = self.theory;
        let mut touched: Vec<_> =
            self.changes().flat_map(|(symbol, _)| &theory.symbol(symbol).constraints).copied().collect();
        let reads_loaded = |id: &ConstraintId| {
            theory.constraint(*id).symbols.iter().any(|&s| self.loaded.place(s).is_some())
        };
        touched.extend(theory.unmet().iter().copied().filter(reads_loaded));
        touched.sort_unstable();
        touched.dedup();
        budget.spend(self.values.len() + 2 * touched.len());
        let mut evaluator = self.evaluator();
        touched.retain(|&id| evaluator.cond(theory.constraint(id).cond) != Ok(true));
        touched
    }

    /// Mends facts such as `total == a + b` by moving the lone symbol, and then the facts that this
    /// breaks. It is much cheaper than bringing them into the problem.
    pub fn repair(&mut self, broken: &[ConstraintId], at_hints: bool, budget: &mut Budget) -> bool {
        budget.with_share(REPAIR_SHARE, |budget| self.mend(broken.to_vec(), at_hints, budget)) == Some(true)
    }

    fn mend(&mut self, mut pending: Vec<ConstraintId>, at_hints: bool, budget: &mut Budget) -> bool {
        while budget.spend(2) {
            let Some(id) = pending.pop() else { return true };
            let cond = self.theory.constraint(id).cond;
            let CondNode::Compare(relation, a, b) = self.terms.cond_node(cond) else {
                if self.evaluator().cond(cond) == Ok(true) {
                    continue;
                }
                return false;
            };
            let (Ok(x), Ok(y)) = (self.evaluator().int(a), self.evaluator().int(b)) else { return false };
            if relation.holds(x.cmp(&y)) {
                continue;
            }
            let movable = |side| self.movable(side, at_hints);
            let lone = movable(b)
                .map(|symbol| (symbol, relation.flipped(), x))
                .or_else(|| Some((movable(a)?, relation, y)));
            let Some((symbol, relation, other)) = lone else { return false };
            let allowed = match relation {
                Relation::Eq => Interval::point(other),
                Relation::Ge => Interval::at_least(other),
                Relation::Le => Interval::at_most(other),
                Relation::Gt | Relation::Ne => Interval::at_least(&other + &Num::ONE),
                Relation::Lt => Interval::at_most(&other - &Num::ONE),
            };
            let state = self.theory.symbol(symbol);
            self.moved.insert(symbol, allowed.nearest(&state.value));
            pending.extend(&state.constraints);
        }
        false
    }

    fn movable(&self, side: Int, at_hints: bool) -> Option<Symbol> {
        self.terms.as_symbol(side).filter(|&symbol| {
            let is_fixed = at_hints && self.theory.symbol(symbol).hinted;
            !is_fixed && self.loaded.place(symbol).is_none() && !self.moved.contains_key(&symbol)
        })
    }
}
