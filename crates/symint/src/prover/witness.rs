//! Judging a candidate assignment by evaluating the terms as they were written.
//!
//! A candidate is the stored assignment with some symbols changed, so only the facts about those
//! symbols can break, and nothing that the prover derived has to be trusted.

use smallvec::SmallVec;

use super::search::Search;
use crate::term::Evaluator;
use crate::theory::ConstraintId;
use crate::{Interval, Num, Symbol};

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

type Values = SmallVec<[Num; 8]>;

/// Steps a SplitMix64 generator.
pub(crate) fn next_random(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ (mixed >> 31)
}

/// A member of `interval`: most often near zero or a bound, where the special cases are.
pub(crate) fn random_member(interval: &Interval, state: &mut u64) -> Num {
    let bits = next_random(state);
    let spread = [2, 3, 4, 8, 16, 64, 300, 5000][bits as usize & 7];
    let offset = Num::from((bits >> 16) as i64 % spread);
    let from = if bits >> 3 & 15 == 0 { interval.max.clone() } else { None };
    let from = from.unwrap_or_else(|| interval.nearest(&Num::ZERO));
    let goes_down = interval.is_at_most(&from) || (bits >> 8 & 3 == 0 && !interval.is_at_least(&from));
    interval.nearest(&if goes_down { &from - &offset } else { &from + &offset })
}

impl Search<'_, '_> {
    pub fn judge_model(&mut self) -> Verdict {
        let values = self.loaded.symbols.iter().map(|(_, poly)| self.cx.value_of(poly)).collect();
        self.judge(values)
    }

    /// Judges values for the loaded symbols.
    fn judge(&mut self, values: Values) -> Verdict {
        let (terms, theory, loaded) = (self.ranges.terms, self.ranges.theory, &*self.loaded);
        let mut evaluator = Evaluator::new(terms, |symbol| {
            Some(loaded.place(symbol).map_or(&theory.symbol(symbol).value, |place| &values[place]).clone())
        });
        let symbols = || loaded.symbols.iter().map(|(symbol, _)| *symbol).zip(&values);
        if !self.query.goals.iter().all(|&(cond, value)| evaluator.cond(cond) == Ok(value))
            || !symbols().all(|(symbol, value)| theory.symbol(symbol).range.nearest(value) == *value)
        {
            return Verdict::Wrong;
        }
        let changed = || symbols().filter(|&(symbol, value)| theory.symbol(symbol).value != *value);
        let mut touched: Vec<_> =
            changed().flat_map(|(symbol, _)| &theory.symbol(symbol).constraints).copied().collect();
        let reads_loaded =
            |id: &ConstraintId| theory.constraint(*id).symbols.iter().any(|&s| loaded.place(s).is_some());
        touched.extend(theory.unmet().iter().copied().filter(reads_loaded));
        touched.sort_unstable();
        touched.dedup();
        self.cx.budget.spend(values.len() + 2 * touched.len());
        touched.retain(|&id| evaluator.cond(theory.constraint(id).cond) != Ok(true));
        if touched.is_empty() {
            return Verdict::Witness(changed().map(|(symbol, value)| (symbol, value.clone())).collect());
        }
        touched.retain(|id| self.facts.binary_search(id).is_err());
        touched.sort_by_key(|&id| terms.traits(theory.constraint(id).cond).size);
        touched.truncate(FACTS_PER_ROUND.max(self.facts.len()).max(changed().count()));
        if touched.is_empty() { Verdict::Wrong } else { Verdict::Breaks(touched) }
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
