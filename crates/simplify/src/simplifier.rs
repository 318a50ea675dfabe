//! The state of one call, and the order of its stages.

use rustc_hash::FxHashMap;
use stridewise_symint::{Cond, Env, Error, Int, Result, Term};

use crate::Options;
use crate::collect::{Atoms, Sum};
use crate::samples::{Lanes, Samples};

/// Larger terms are neither multiplied out nor put to the prover.
pub(crate) const MAX_SEARCHED_SIZE: u32 = 2_000;

/// Collecting an e-graph's choice can let a rule match again, so the two stages alternate.
const MAX_EXPLORATIONS: usize = 3;

/// The stages run anew on each branch and each side of a comparison, for about this many steps.
const STEPS_TO_START: usize = 8;

pub(crate) struct Simplifier<'a> {
    pub env: &'a mut Env,
    pub options: &'a Options,
    pub atoms: Atoms,
    pub samples: Samples,
    pub context: Context,
    pub questions_left: u32,
    /// Products of sums and powers that collecting has left closed.
    pub closed_products: u32,
    steps_left: u32,
    costs: FxHashMap<Term, u64>,
}

/// What was found under the present assumptions, and ends with them.
#[derive(Default)]
pub(crate) struct Context {
    pub depth: u32,
    pub sums: FxHashMap<Int, Sum>,
    pub conds: FxHashMap<Cond, Cond>,
    /// The sample points that satisfy the facts.
    pub lanes: Option<Lanes>,
}

impl Simplifier<'_> {
    /// What `stages` make of `input`, or `input` itself if they reach a limit.
    pub fn run<T>(
        env: &mut Env,
        options: &Options,
        input: T,
        stages: impl FnOnce(&mut Simplifier<'_>) -> Result<T>,
    ) -> Result<T> {
        let result = env.hypothetically(|env| {
            stages(&mut Simplifier {
                env,
                options,
                atoms: Atoms::default(),
                samples: Samples::default(),
                context: Context::default(),
                questions_left: options.limits.questions,
                closed_products: 0,
                steps_left: options.limits.steps,
                costs: FxHashMap::default(),
            })
        });
        if matches!(result, Err(Error::Limit { .. })) { Ok(input) } else { result }
    }

    pub fn int(&mut self, int: Int) -> Result<Int> {
        self.spend(STEPS_TO_START)?;
        let closed_before = self.closed_products;
        let mut best = self.collected(int)?;
        if self.closed_products != closed_before && self.env.tree_size(best)? <= MAX_SEARCHED_SIZE {
            let expanded = self.env.normal_form(best)?;
            let expanded = self.collected(expanded)?;
            best = self.cheaper(best, expanded)?;
        }
        for _ in 0..MAX_EXPLORATIONS {
            let Some(found) = self.explore(best)? else { break };
            best = self.collected(found)?;
        }
        Ok(best)
    }

    /// `other` if it costs less than `preferred`, or if both cost too much to tell.
    pub fn cheaper<T: Into<Term> + Copy + Eq>(&mut self, preferred: T, other: T) -> Result<T> {
        if preferred == other {
            return Ok(other);
        }
        let cost = self.cost(preferred)?;
        Ok(if cost == u64::MAX || self.cost(other)? < cost { other } else { preferred })
    }

    pub fn cost(&mut self, term: impl Into<Term>) -> Result<u64> {
        self.options.costs.remembered(self.env, term.into(), &mut self.costs)
    }

    pub fn spend(&mut self, steps: usize) -> Result<()> {
        let left = u32::try_from(steps).ok().and_then(|steps| self.steps_left.checked_sub(steps));
        self.steps_left = left.ok_or_else(|| self.out_of_steps())?;
        Ok(())
    }

    pub fn out_of_steps(&self) -> Error {
        Error::Limit { what: "steps in simplifying", limit: self.options.limits.steps.into() }
    }
}

/// Runs one level of a recursion that is as deep as its input.
#[inline]
pub(crate) fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, level)
}
