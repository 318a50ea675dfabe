//! Terms as the caller wrote them: their ids, their store, and what they mean in Python.
//!
//! Nothing here reads a fact, so a term stays valid whatever is learnt or forgotten later.

mod build;
mod defined;
mod eval;
mod exact;
mod float_ops;
mod node;
mod print;
mod store;
mod symbol;

pub use eval::Assignment;
pub(crate) use eval::{Evaluator, Fault, apply};
pub use float_ops::{FloatFn, FloatOp};
pub(crate) use node::Node;
pub use node::{Cond, CondNode, Float, FloatNode, Int, IntNode, IntOp, Relation, Rounding, Term};
pub(crate) use store::{Symbols, Terms, TermsMark, fresh_tag};
pub use symbol::{Symbol, SymbolInfo};
