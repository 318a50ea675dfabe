//! Turning models and random guesses into witnesses, or into facts that the problem lacks.

use super::candidate::{Candidate, Values};
use super::random::random_member;
use super::search::Search;
use crate::theory::ConstraintId;
use crate::{Num, Symbol};

/// Facts that join unasked before products are reasoned about, and the size of the largest.
const NEARBY_FACTS: usize = 12;
const NEARBY_SIZE: u32 = 64;

/// Broken facts that join in one round, if fewer are in the problem already.
const FACTS_PER_ROUND: usize = 4;

pub(super) enum Verdict {
    /// The goals and the facts all hold, with these changes to the stored assignment.
    Witness(Vec<(Symbol, Num)>),
    /// The goals hold, but these facts from outside the problem do not.
    Breaks(Vec<ConstraintId>),
    Wrong,
}

impl Search<'_, '_> {
    pub fn judge_model(&mut self) -> Verdict {
        let values = self.loaded.symbols.iter().map(|(_, poly)| self.cx.value_of(poly)).collect();
        self.judge(values)
    }

    /// Judges values for the loaded symbols.
    fn judge(&mut self, values: Values) -> Verdict {
        let (terms, theory) = (self.ranges.terms, self.ranges.theory);
        let mut candidate = Candidate { terms, theory, loaded: self.loaded, values, moved: <_>::default() };
        if !candidate.satisfies(self.query.goals) {
            return Verdict::Wrong;
        }
        let mut broken = candidate.broken_facts(&mut self.cx.budget);
        if broken.is_empty()
            || (candidate.repair(&broken, self.query.at_hints, &mut self.cx.budget)
                && candidate.satisfies(self.query.goals))
        {
            return Verdict::Witness(
                candidate.changes().map(|(symbol, value)| (symbol, value.clone())).collect(),
            );
        }
        broken.retain(|id| self.facts.binary_search(id).is_err());
        broken.sort_by_key(|&id| terms.traits(theory.constraint(id).cond).size);
        broken.truncate(FACTS_PER_ROUND.max(self.facts.len()).max(candidate.changes().count()));
        if broken.is_empty() { Verdict::Wrong } else { Verdict::Breaks(broken) }
    }

    /// Tries random values for the free variables of the current case, which keeps its equalities.
    pub fn probe_case(&mut self, probes: u32) -> Option<Vec<(Symbol, Num)>> {
        (0..probes).find_map(|_| {
            self.cx.clocks.model += 1;
            for var in 0..self.cx.var_count() {
                if self.cx.is_free(var) && self.cx.state(var).replacement.is_none() {
                    let value = random_member(&self.cx.state(var).bounds, &mut self.random);
                    self.cx.set_value(var, value);
                }
            }
            self.judge_model().witness()
        })
    }

    /// Tries random values for the symbols. It reads nothing that a spent budget may have spoilt.
    pub fn probe_symbols(&mut self, probes: u32) -> Option<Vec<(Symbol, Num)>> {
        /// Nodes that all the probes together may evaluate.
        const MAX_WORK: usize = 100_000;
        let (terms, theory) = (self.ranges.terms, self.ranges.theory);
        let size = self.query.goals.iter().map(|&(cond, _)| terms.traits(cond).size as usize).sum::<usize>();
        (0..(probes as usize).min(MAX_WORK / size.max(1))).find_map(|_| {
            let values = self.loaded.symbols.iter().map(|&(symbol, _)| theory.symbol(symbol)).map(|state| {
                if self.query.at_hints && state.hinted {
                    return state.value.clone();
                }
                state.range.nearest(&random_member(&state.range.interval, &mut self.random))
            });
            let values = values.collect();
            self.judge(values).witness()
        })
    }

    /// The small facts nearest to the problem that are not in it.
    pub fn nearby_facts(&self) -> Vec<ConstraintId> {
        let (terms, theory) = (self.ranges.terms, self.ranges.theory);
        let mut facts = self.with_neighbours(Vec::new(), NEARBY_FACTS);
        facts.retain(|&id| terms.traits(theory.constraint(id).cond).size <= NEARBY_SIZE);
        facts
    }

    /// `facts`, and up to `extra` more from outside the problem, nearest first.
    pub fn with_neighbours(&self, mut facts: Vec<ConstraintId>, extra: usize) -> Vec<ConstraintId> {
        let theory = self.ranges.theory;
        let most = facts.len() + extra;
        let mut seen: rustc_hash::FxHashSet<_> = facts.iter().chain(&self.facts).copied().collect();
        let mut symbols: Vec<_> =
            facts.iter().flat_map(|&id| &theory.constraint(id).symbols).copied().collect();
        symbols.extend(self.loaded.symbols.iter().map(|(symbol, _)| *symbol));
        let mut next = 0;
        while let Some(&symbol) = symbols.get(next).filter(|_| facts.len() < most) {
            next += 1;
            for &id in theory
                .symbol(symbol)
                .constraints
                .iter()
                .filter(|&&id| seen.insert(id))
                .take(most - facts.len())
            {
                facts.push(id);
                symbols.extend(&theory.constraint(id).symbols);
            }
        }
        facts
    }
}

impl Verdict {
    fn witness(self) -> Option<Vec<(Symbol, Num)>> {
        if let Verdict::Witness(changes) = self { Some(changes) } else { None }
    }
}
