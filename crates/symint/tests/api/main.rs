//! The crate through its public interface.

mod chains;
mod concrete;
mod decisions;
mod errors;
