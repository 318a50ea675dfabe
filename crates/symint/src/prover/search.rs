//! The search for an assignment: simplify, solve the linear relaxation, and split where it is wrong.

use super::context::Context;
use super::load::{Loaded, Loader};
use super::relax::Relaxation;
use super::split::Split;
use super::witness::Verdict;
use super::{Outcome, Prover, Query};
use crate::stack::deep;
use crate::theory::{ConstraintId, Ranges};
use crate::{Doubt, Num, Symbol};

/// Rounds of facts about products in one case, before it is split.
const LEMMA_ROUNDS: usize = 4;
/// Solving with those facts may take one part in this many of the budget.
const LEMMA_SHARE: u64 = 64;
/// A factor always has another value to split on, so that stops at one part in this many.
const PRODUCT_SHARE: u64 = 8;
/// With products, all splitting stops at one part in this many, as a second attempt may follow.
const CASE_SHARE: u64 = 3;
/// How deep splits on a factor's value or residue nest.
const VALUE_DEPTH: u32 = 6;
/// Random assignments tried in each case before reasoning about its products.
const CASE_PROBES: u32 = 3;
/// Random assignments tried after `SLOW_CASES` such cases, and again before giving up.
const SYMBOL_PROBES: u32 = 48;
const SLOW_CASES: u32 = 4;

/// Symbols in a question up to which chains of order facts are looked up.
const CHAINED_SYMBOLS: usize = 6;
/// Facts around a question that may lead onto a long chain, such as `last == total`.
const CHAIN_APPROACHES: usize = 6;

/// How a case ended.
pub(super) enum End {
    Refuted,
    Found(Vec<(Symbol, Num)>),
    /// These facts have to join the problem first.
    Needs(Vec<ConstraintId>),
    Undecided,
}

/// What came of solving a relaxation.
enum Relaxed {
    Ended(End),
    WrongProducts,
    TooHard,
}

pub(super) struct Search<'a, 'r> {
    pub ranges: &'a mut Ranges<'r>,
    pub query: &'a Query<'a>,
    pub cx: &'a mut Context,
    pub loaded: &'a mut Loaded,
    relaxation: &'a mut Relaxation,
    /// The facts in the problem, in increasing order. Others join when an assignment breaks them.
    pub facts: Vec<ConstraintId>,
    /// Some case was left for want of its share of the budget.
    was_cut_short: bool,
    /// Cases so far that needed reasoning about products.
    product_cases: u32,
    has_widened: bool,
    pub random: u64,
}

impl<'a, 'r> Search<'a, 'r> {
    pub fn new(prover: &'a mut Prover, ranges: &'a mut Ranges<'r>, query: &'a Query<'a>) -> Self {
        let Prover { cx, loaded, relaxation } = prover;
        let facts = Vec::new();
        Search {
            ranges,
            query,
            cx,
            loaded,
            relaxation,
            facts,
            was_cut_short: false,
            product_cases: 0,
            has_widened: false,
            random: 0,
        }
    }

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
        let is_spent = self.cx.budget.is_spent();
        let doubt = if is_spent || self.was_cut_short { Doubt::OutOfBudget } else { Doubt::Undecided };
        match end {
            End::Found(changes) => Outcome::Found(changes),
            End::Refuted if !is_spent => Outcome::Refuted,
            _ => self.probe_symbols(SYMBOL_PROBES).map_or(Outcome::GaveUp(doubt), Outcome::Found),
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
        if !self.query.goals.iter().all(|&(cond, value)| self.loader().assert(cond, value))
            || !self.loader().assert_chains(CHAINED_SYMBOLS)
        {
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
            let seeks_chain = round == 0 && self.ranges.theory.has_long_chains();
            if round >= 2 {
                facts = self.with_neighbours(facts, self.facts.len());
            } else if seeks_chain {
                let mut around = self.with_neighbours(Vec::new(), CHAIN_APPROACHES);
                around.retain(|id| !facts.contains(id));
                facts.extend(around);
            }
            self.cx.dirty = true;
            self.facts.extend(&facts);
            self.facts.sort_unstable();
            let theory = self.ranges.theory;
            if !facts.into_iter().all(|id| self.loader().assert(theory.constraint(id).cond, true))
                || (seeks_chain && !self.loader().assert_chains(CHAINED_SYMBOLS + CHAIN_APPROACHES))
            {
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
        match self.solve_relaxation(if self.cx.nonlinear { PRODUCT_SHARE } else { 1 }, value_depth) {
            Relaxed::Ended(end) => return end,
            Relaxed::TooHard => return self.cut_short(),
            Relaxed::WrongProducts => {}
        }
        if let Some(end) = self.before_products() {
            return end;
        }
        if value_depth < VALUE_DEPTH
            && let Some(split) =
                self.relaxation.split_residue(self.cx, true).or_else(|| self.relaxation.split_order(self.cx))
        {
            return self.branch(split, value_depth + 1);
        }
        let base_rows = self.relaxation.rows.len();
        for _ in 0..LEMMA_ROUNDS {
            if !self.relaxation.refine_products(self.cx, base_rows) {
                break;
            }
            match self.solve_relaxation(LEMMA_SHARE, value_depth) {
                Relaxed::Ended(end) => return end,
                Relaxed::TooHard => break,
                Relaxed::WrongProducts => {}
            }
        }
        self.split_products(value_depth)
    }

    /// Solves the relaxation and, unless only its products are wrong, finishes the case.
    fn solve_relaxation(&mut self, share: u64, value_depth: u32) -> Relaxed {
        match self.cx.budget.spend(20).then(|| self.relaxation.solve(self.cx, share)).flatten() {
            None => return Relaxed::TooHard,
            Some(false) => return Relaxed::Ended(End::Refuted),
            Some(true) => {}
        }
        let broken = self.cx.broken_clauses();
        if broken.is_empty() && self.cx.model_keeps_bounds() {
            return Relaxed::Ended(match self.judge_model() {
                Verdict::Wrong => self.widen().unwrap_or(End::Undecided),
                verdict => verdict.into(),
            });
        }
        let split = self.cx.split_clause(&broken).or_else(|| self.relaxation.split_piecewise(self.cx));
        split.map_or(Relaxed::WrongProducts, |split| Relaxed::Ended(self.branch(split, value_depth)))
    }

    fn split_products(&mut self, value_depth: u32) -> End {
        if self.cx.budget.has_spent_share(PRODUCT_SHARE) {
            return self.cut_short();
        }
        if let Some(split) = self.relaxation.split_sign(self.cx) {
            return self.branch(split, value_depth);
        }
        if value_depth >= VALUE_DEPTH {
            return End::Undecided;
        }
        let by_residue = (value_depth < 2).then(|| self.relaxation.split_residue(self.cx, false)).flatten();
        // Values settle more where factors are multiplied out, so gaps wait for the attempt that keeps them whole.
        let tries_gaps = !self.loaded.kept_whole.is_empty();
        let split = by_residue
            .or_else(|| tries_gaps.then(|| self.relaxation.split_gap(self.cx))?)
            .or_else(|| self.relaxation.split_value(self.cx));
        split.map_or(End::Undecided, |split| self.branch(split, value_depth + 1))
    }

    fn cut_short(&mut self) -> End {
        self.was_cut_short = true;
        End::Undecided
    }

    /// A false solution may break no fact and still be ruled out by one, so once, the nearest all join.
    fn widen(&mut self) -> Option<End> {
        let nearby = (!std::mem::replace(&mut self.has_widened, true)).then(|| self.nearby_facts())?;
        (!nearby.is_empty()).then_some(End::Needs(nearby))
    }

    /// Cheaper things to try before reasoning about products.
    fn before_products(&mut self) -> Option<End> {
        if let Some(end) = self.widen() {
            return Some(end);
        }
        // A search that has gone on for long is more likely after a witness than a proof.
        self.product_cases += 1;
        let guessed = (self.product_cases == SLOW_CASES).then(|| self.probe_symbols(SYMBOL_PROBES)).flatten();
        let found = guessed.or_else(|| self.probe_case(CASE_PROBES));
        self.relaxation.adopt_solution(self.cx);
        found.map(End::Found)
    }

    fn branch(&mut self, split: Split, value_depth: u32) -> End {
        if self.cx.nonlinear && self.cx.budget.has_spent_share(CASE_SHARE) {
            return self.cut_short();
        }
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
