//! Random assignments that satisfy the facts, for testing shape rules against concrete values.

use super::Env;
use crate::Assignment;
use crate::prover::{Outcome, Query, random_member};

impl Env {
    /// Values of all symbols that satisfy the facts. The same seed gives the same values. They favour
    /// 0, 1 and the ends of ranges, where mistakes hide, and ignore hints.
    ///
    /// `None` if no such values are known, which takes facts that are beyond the prover.
    pub fn sample(&mut self, seed: u64) -> Option<Assignment> {
        let (mut random, count) = (seed, self.symbols().len() as u64);
        self.undone(|env| {
            // Each symbol in turn takes a random value, and others move as far as the facts require.
            for turn in 0..count {
                let symbol = env.terms.symbols()[((seed % count + turn) % count) as usize].symbol;
                let range = &env.theory.symbol(symbol).range;
                let wish = Some((symbol, range.nearest(&random_member(&range.interval, &mut random))));
                if let Outcome::Found(changes) = env.search(&Query { wish, ..Query::default() }) {
                    env.theory.move_to(changes, &env.terms);
                }
            }
            env.stored_assignment()
        })
    }
}
