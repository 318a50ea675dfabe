//! The limits that callers can meet. Each is a count, never a time.

/// Bits in one integer, whether written, folded or met during evaluation.
pub const MAX_INTEGER_BITS: u64 = 4096;

/// Operators and operands in a printed term, counting a shared part each time that it appears.
pub const MAX_PRINTED_NODES: u32 = 2_000_000;

/// Terms that one environment holds at a time.
pub const MAX_TERMS: usize = 1 << 24;

/// Steps that one search may take, unless [`Env::set_budget`](crate::Env::set_budget) changes it.
pub const DEFAULT_BUDGET: u64 = 200_000;
