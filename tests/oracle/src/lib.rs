//! An independent check on the engine, shared by the fuzz targets and the property tests.
//!
//! `generate` turns bytes into a script. `judge` runs a script and holds each reply against `model`,
//! which is plain Python arithmetic and tensors as lists of offsets, and uses nothing of the engine.
//! `shrink` cuts a failing script down.

mod generate;
mod judge;
mod model;
mod shrink;
#[cfg(test)]
mod tests;

use std::fmt;

pub use judge::{Fault, Tally, judge};

/// A kind of input, each with a fuzz target of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Symbols, facts, branches, questions, guards, bounds and explanations.
    Statements,
    /// Deep expressions to simplify and print, under a few facts.
    Simplify,
    /// Chains of layout operators under each policy, and predicates about them.
    Layouts,
    /// The bytes themselves, as the text of a script.
    Parser,
}

impl Target {
    /// The script that these bytes stand for.
    pub fn script(self, bytes: &[u8]) -> String {
        match self {
            Self::Statements => generate::statements(bytes),
            Self::Simplify => generate::expressions_to_show(bytes),
            Self::Layouts => generate::chain(bytes),
            Self::Parser => String::from_utf8_lossy(bytes).into_owned(),
        }
    }

    /// Judges the script that these bytes stand for, and shrinks it if it fails.
    pub fn run(self, bytes: &[u8]) -> Result<Tally, Failure> {
        let judge = if self == Self::Parser { judge::any_text } else { judge };
        let script = self.script(bytes);
        judge(&script).map_err(|fault| shrink::shrink(Failure { script, fault }, judge))
    }

    /// The body of a fuzz target.
    ///
    /// # Panics
    /// With a small script, if the engine gets one wrong.
    pub fn fuzz(self, bytes: &[u8]) {
        // libFuzzer's hook aborts at the first panic, before the script could be shrunk and printed.
        drop(std::panic::take_hook());
        if let Err(failure) = self.run(bytes) {
            panic!("\n{failure}");
        }
    }
}

/// A script that the engine gets wrong. It displays as a `.shape` file.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The script.
    pub script: String,
    /// What went wrong.
    pub fault: Fault,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.script.trim_end())?;
        self.fault.to_string().lines().try_for_each(|line| writeln!(f, "# {line}"))
    }
}

/// Bytes for [`Target::run`], the same for the same seed.
pub fn random_bytes(seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..random.usize(64..768)).map(|_| random.u8(..)).collect()
}
