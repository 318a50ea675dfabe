//! The crate through its public interface.

mod concrete;
mod decisions;
