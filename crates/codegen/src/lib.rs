//! Guards at run time: check them in Rust with a [`Checker`], or write them out as [Python or C++](Language).
//! [`smtlib`] writes the whole state for an SMT solver.
//!
//! ```
//! use stridewise_codegen::Checker;
//! use stridewise_symint::Env;
//!
//! let mut env = Env::new();
//! let s = env.backed("s", 4, 2..)?;
//! let width = env.int(2 * s + 1)?;
//! assert!(env.guard_or_false(s.is_multiple_of(2))?);
//!
//! // The program's one input is the width, from which `s` is worked out.
//! let mut checker = Checker::new(&mut env, &[width])?;
//! assert!(checker.check(&[13]).is_ok());
//! assert_eq!(checker.value(s), Some(6));
//! assert_eq!(checker.check(&[11]).unwrap_err().to_string(), "`s % 2 == 0` is false");
//! # Ok::<(), stridewise_codegen::Error>(())
//! ```

mod checker;
mod emit;

pub use checker::{Checker, Failure, Requirement, Tensor};
pub use emit::{Language, smtlib};

/// A `Result` whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a checker or a piece of code could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The environment refused: a term is foreign to it, or too large to print.
    #[error(transparent)]
    Engine(#[from] stridewise_symint::Error),
    /// An input's layout cannot be used, as its branch has ended.
    #[error(transparent)]
    Layout(#[from] stridewise_layout::Error),
    /// A check or an input reads a symbol that the inputs do not determine.
    #[error("`{name}` cannot be worked out from the inputs: pass it as one, alone or as in `2 * {name} + 1`")]
    Unbound {
        /// The symbol.
        name: String,
    },
    /// The name asked for a generated function is not a plain identifier.
    #[error(
        "{name:?} cannot name a function: use ASCII letters, digits and `_`, starting with a letter, and no keyword"
    )]
    BadFunctionName {
        /// The name.
        name: String,
    },
}

/// Runs one level of a recursion over a term, on a new stack if this one is nearly full.
fn deep<T>(descend: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, descend)
}
