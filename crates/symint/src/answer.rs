//! The three-valued answer.

use std::fmt;

/// What the facts say about a condition. It does not convert to `bool`: match on it, or let a
/// policy such as [`Env::guard_or_false`](crate::Env::guard_or_false) decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub enum Answer {
    /// The condition has this value at every assignment that satisfies the facts.
    Known(bool),
    /// Neither value was proved.
    Unknown(Doubt),
}

/// Why an answer is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    /// It is true at one assignment and false at another. Only a new fact can settle it.
    Open,
    /// The search ran out of steps. A larger [budget](crate::Env::set_budget) might settle it.
    OutOfBudget,
    /// The search ended without a proof or a counterexample, as it can with products or opaque terms.
    Undecided,
}

impl Answer {
    /// The value, if it is known.
    #[inline]
    pub fn known(self) -> Option<bool> {
        match self {
            Answer::Known(value) => Some(value),
            Answer::Unknown(_) => None,
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.known().map_or("unknown", |value| if value { "true" } else { "false" }))
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Doubt::Open => "open",
            Doubt::OutOfBudget => "out of budget",
            Doubt::Undecided => "undecided",
        })
    }
}
