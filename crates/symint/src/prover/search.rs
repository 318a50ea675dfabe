//! The search for an assignment: simplify, solve the linear relaxation, and split where it is wrong.

use super::context::Context;
use super::load::{Loaded, Loader};
use super::relax::Relaxation;
use super::split::Split;
use super::witness::Verdict;
use super::{Outcome, Query};
use crate::stack::deep;
use crate::theory::{ConstraintId, Ranges};
use crate::{Doubt, Num, Symbol};

/// Rounds of facts about products in one case, before it is split.
const LEMMA_ROUNDS: usize = 4;
/// Splits on a factor's value in one search. There is always another value, so they must be rationed.
const VALUE_SPLITS: u32 = 24;
/// How deep those splits nest.
const VALUE_DEPTH: u32 = 5;
/// Random assignments tried before reasoning about products, and after it has failed.
const FIRST_PROBES: u32 = 4;
const LAST_PROBES: u32 = 64;

/// How a case ended.
pub(super) enum End {
    Refuted,
    Found(Vec<(Symbol, Num)>),
    /// These facts have to join the problem first.
    Needs(Vec<ConstraintId>),
    Undecided,
}

pub(super) struct Search<'a, 'r> {
    pub ranges: &'a mut Ranges<'r>,
    pub query: &'a Query<'a>,
    pub cx: &'a mut Context,
    pub loaded: &'a mut Loaded,
    pub relaxation: &'a mut Relaxation,
    /// The facts in the problem, in increasing order. Others join when an assignment breaks them.
    pub facts: Vec<ConstraintId>,
    pub value_splits: u32,
    pub has_probed: bool,
    pub has_widened: bool,
    pub random: u64,
}

impl<'r> Search<'_, 'r> {
    pub fn loader(&mut self) -> Loader<'_, 'r> {
        Loader {
            ranges: self.ranges,
            cx: self.cx,
            loaded: self.loaded,
            at_hints: self.query.at_hints,
            keeps_symbols: false,
        }
    }

    pub fn run(&mut self) -> Outcome {
        let end = self.with_facts_as_needed();
        let doubt = if self.cx.budget.is_spent() { Doubt::OutOfBudget } else { Doubt::Undecided };
        match end {
            End::Found(changes) => Outcome::Found(changes),
            End::Refuted if doubt != Doubt::OutOfBudget => Outcome::Refuted,
            _ => self.probe_symbols(LAST_PROBES).map_or(Outcome::GaveUp(doubt), Outcome::Found),
        }
    }

    fn with_facts_as_needed(&mut self) -> End {
        if let Some((symbol, value)) = &self.query.wish {
            let poly = self.loader().symbol(*symbol);
            if let [(var, modulus)] = poly.terms.as_slice() {
                let state = self.cx.state_mut(*var);
                (state.resting, state.stiffness) = ((value - &poly.constant).div_floor(modulus), u32::MAX);
            }
        }
        if !self.query.goals.iter().all(|&(cond, value)| self.loader().assert(cond, value)) {
            return End::Refuted;
        }
        for round in 0.. {
            if !self.cx.simplify() {
                return End::Refuted;
            }
            let root = self.cx.save();
            let end = self.explore(0);
            self.cx.restore(&root);
            let End::Needs(mut facts) = end else { return end };
            // A long chain of facts would otherwise join one link a round.
            if round >= 2 {
                facts = self.with_neighbours(facts, self.facts.len());
            }
            self.cx.dirty = true;
            self.facts.extend(&facts);
            self.facts.sort_unstable();
            let theory = self.ranges.theory;
            if !facts.into_iter().all(|id| self.loader().assert(theory.constraint(id).cond, true)) {
                return End::Refuted;
            }
        }
        End::Undecided
    }

    fn explore(&mut self, value_depth: u32) -> End {
        if !self.cx.simplify() {
            return End::Refuted;
        }
        self.relaxation.build(self.cx);
        let mut base_rows = 0;
        for round in 0..=LEMMA_ROUNDS {
            if !self.cx.budget.spend(20) {
                return End::Undecided;
            }
            if !self.relaxation.solve(self.cx) {
                return End::Refuted;
            }
            let broken = self.cx.broken_clauses();
            if broken.is_empty() && self.cx.model_keeps_bounds() {
                return self.judge_model().into();
            }
            let split = self.cx.split_clause(&broken).or_else(|| self.relaxation.split_piecewise(self.cx));
            if let Some(split) = split {
                return self.branch(split, value_depth);
            }
            if round == 0 {
                if let Some(end) = self.before_products() {
                    return end;
                }
                base_rows = self.relaxation.rows.len();
                if let Some(split) =
                    self.relaxation.split_residue(self.cx).filter(|_| self.may_split_value(value_depth))
                {
                    return self.branch(split, value_depth + 1);
                }
            }
            if round == LEMMA_ROUNDS || !self.relaxation.refine_products(self.cx, base_rows) {
                break;
            }
        }
        if let Some(split) = self.relaxation.split_sign(self.cx) {
            return self.branch(split, value_depth);
        }
        let split = self.relaxation.split_value(self.cx).filter(|_| self.may_split_value(value_depth));
        split.map_or(End::Undecided, |split| self.branch(split, value_depth + 1))
    }

    fn may_split_value(&mut self, value_depth: u32) -> bool {
        let allowed = value_depth < VALUE_DEPTH && self.value_splits < VALUE_SPLITS;
        self.value_splits += u32::from(allowed);
        allowed
    }

    /// Cheaper things to try before reasoning about products.
    fn before_products(&mut self) -> Option<End> {
        // A false solution may break no fact and still be ruled out by one, so the nearest all join.
        if !std::mem::replace(&mut self.has_widened, true) {
            let nearby = self.nearby_facts();
            if !nearby.is_empty() {
                return Some(End::Needs(nearby));
            }
        }
        if !std::mem::replace(&mut self.has_probed, true) {
            let found = self.probe_case(FIRST_PROBES);
            self.relaxation.adopt_solution(self.cx);
            return found.map(End::Found);
        }
        None
    }

    fn branch(&mut self, split: Split, value_depth: u32) -> End {
        let case = self.cx.save();
        let mut end = End::Refuted;
        for branch in split {
            if let Some((var, poly)) = branch.replaces {
                self.cx.replace(var, poly);
            }
            let consistent = branch.holds.into_iter().all(|formula| self.cx.assert(formula));
            let found = if consistent { deep(|| self.explore(value_depth)) } else { End::Refuted };
            self.cx.restore(&case);
            match found {
                End::Refuted => {}
                End::Undecided => end = End::Undecided,
                settled => return settled,
            }
        }
        end
    }
}

impl From<Verdict> for End {
    fn from(verdict: Verdict) -> End {
        match verdict {
            Verdict::Witness(changes) => End::Found(changes),
            Verdict::Breaks(facts) => End::Needs(facts),
            Verdict::Wrong => End::Undecided,
        }
    }
}
