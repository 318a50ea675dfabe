//! Running the prover, a second time if multiplying out has defeated it.

use super::Env;
use crate::prover::{Outcome, Query};
use crate::theory::Ranges;
use crate::{Cond, Int, Relation};

/// Factors whose sign is looked for before the second attempt.
const MAX_SIGNED_FACTORS: usize = 8;

/// A search for one factor's sign may take one part in this many of the budget.
const SIGN_SHARE: u64 = 16;

impl Env {
    pub(super) fn search(&mut self, query: &Query<'_>) -> Outcome {
        let outcome = self.attempt(query, &[], self.budget);
        if !matches!(outcome, Outcome::GaveUp(_)) || self.prover.factors().is_empty() {
            return outcome;
        }
        // Multiplying out finds identities, but hides that `(a + b) * c` grows with `a + b`, and
        // multiplies the cases of its factors.
        let factors: indexmap::IndexSet<_, rustc_hash::FxBuildHasher> =
            self.prover.factors().iter().copied().collect();
        let factors = Vec::from_iter(factors);
        let signs = factors.iter().rev().take(MAX_SIGNED_FACTORS).filter_map(|&factor| self.sign_of(factor));
        let goals: Vec<_> = signs.map(|sign| (sign, true)).chain(query.goals.iter().copied()).collect();
        let query = Query { goals: &goals, at_hints: query.at_hints, wish: query.wish.clone() };
        match self.attempt(&query, &factors, self.budget) {
            Outcome::GaveUp(_) => outcome,
            settled => settled,
        }
    }

    /// `factor >= 1` or `factor >= 0`, with its having a value, if the facts prove that.
    fn sign_of(&mut self, factor: Int) -> Option<Cond> {
        let defined = self.terms.defined(factor).ok()?;
        for least in [Int::ONE, Int::ZERO] {
            let bound = self.terms.compare(Relation::Ge, factor, least).ok()?;
            let sign = self.terms.and(defined, bound).ok()?;
            let query = Query { goals: &[(sign, false)], ..Query::default() };
            if matches!(self.attempt(&query, &[], self.budget / SIGN_SHARE), Outcome::Refuted) {
                return Some(sign);
            }
        }
        None
    }

    fn attempt(&mut self, query: &Query<'_>, kept_whole: &[Int], budget: u64) -> Outcome {
        let mut ranges = Ranges { terms: &self.terms, theory: &self.theory, cache: &mut self.range_cache };
        self.prover.search(&mut ranges, query, kept_whole, budget)
    }

    pub(super) fn refutes(&mut self, goals: &[(Cond, bool)]) -> bool {
        matches!(self.search(&Query { goals, ..Query::default() }), Outcome::Refuted)
    }
}
