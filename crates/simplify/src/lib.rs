//! The cheapest equal form of an integer or a condition, under the facts of an [`Env`].
//!
//! ```
//! use stridewise_simplify::simplify;
//! use stridewise_symint::Env;
//!
//! let mut env = Env::new();
//! let i = env.unbacked("i", 0..=63)?;
//! let index = env.int((i.floor_div(8) * 8 + i.floor_mod(8)).min(100))?;
//! assert_eq!(simplify(&mut env, index)?, i);
//! # Ok::<(), stridewise_symint::Error>(())
//! ```
//!
//! Wherever the facts hold and the input has a value, the result has the same value. It never costs
//! more than the input, and the same facts and input always give the same result.
//!
//! There are two stages. `collect` makes one pass that gathers like terms and drops what the prover
//! shows to be idle. `explore` then lets an e-graph choose among the forms that a table of rules
//! makes equal, for the few terms where a rule can gain.

mod collect;
mod comparison;
mod condition;
mod cost;
mod explore;
mod options;
mod questions;
mod samples;
mod simplifier;

use stridewise_symint::{Cond, Env, Int, IntNode, Result};

pub use crate::cost::Costs;
pub use crate::options::{Limits, Options};
use crate::simplifier::Simplifier;

/// The equal integer with the fewest operators that is found within the default [`Limits`].
#[inline]
pub fn simplify(env: &mut Env, int: Int) -> Result<Int> {
    Options::DEFAULT.simplify(env, int)
}

/// The equal condition with the fewest operators that is found within the default [`Limits`].
///
/// A fact simplifies to `True`, so simplify a recorded guard inside [`Env::without_facts`].
#[inline]
pub fn simplify_cond(env: &mut Env, cond: Cond) -> Result<Cond> {
    Options::DEFAULT.simplify_cond(env, cond)
}

impl Options {
    /// [`simplify`], with these costs and limits.
    pub fn simplify(&self, env: &mut Env, int: Int) -> Result<Int> {
        match env.int_node(int)? {
            IntNode::Const(_) => Ok(int),
            IntNode::Symbol(_) => questions::pinned(env, int),
            _ => Simplifier::run(env, self, int, |simplifier| simplifier.int(int)),
        }
    }

    /// [`simplify_cond`], with these costs and limits.
    pub fn simplify_cond(&self, env: &mut Env, cond: Cond) -> Result<Cond> {
        Simplifier::run(env, self, cond, |simplifier| simplifier.cond(cond))
    }
}
