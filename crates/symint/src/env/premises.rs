//! Keeping track of what a value that was simplified by facts relies on.

use super::Env;
use crate::Cond;

pub(super) struct Premises {
    /// The conditions of the branches that were open when tracking began.
    path: Cond,
    found: Vec<Cond>,
}

impl Env {
    /// Runs `body`, and also returns the conjunction of everything that was found known inside it:
    /// the premises of a value that was simplified by facts.
    #[inline]
    pub fn tracking<T>(&mut self, body: impl FnOnce(&mut Env) -> T) -> (T, Cond) {
        let outer = self.premises.replace(Premises { path: self.path(), found: Vec::new() });
        let value = body(self);
        let found = std::mem::replace(&mut self.premises, outer).map(|premises| premises.found);
        // Premises that cannot be written down can never be shown to hold.
        let all = found
            .filter(|found| !found.is_empty())
            .map_or(Cond::TRUE, |found| self.all(found).unwrap_or(Cond::FALSE));
        self.rely_on(all);
        (value, all)
    }

    /// Adds an input's premises to those of the enclosing [`tracking`](Env::tracking), if any.
    #[inline]
    pub fn rely_on(&mut self, premise: Cond) {
        if premise != Cond::TRUE && self.is_tracking() {
            self.add_premise(premise);
        }
    }

    fn add_premise(&mut self, mut premise: Cond) {
        let path = self.path();
        let Some(premises) = &mut self.premises else { return };
        // What was proved in an inner branch is needed only where that branch is taken.
        if path != premises.path {
            premise = self
                .terms
                .not(path)
                .and_then(|outside| self.terms.or(outside, premise))
                .unwrap_or(Cond::FALSE);
        }
        if premises.found.last() != Some(&premise) {
            premises.found.push(premise);
        }
    }

    #[inline]
    pub(super) fn is_tracking(&self) -> bool {
        self.premises.is_some()
    }

    pub(super) fn untracked<T>(&mut self, body: impl FnOnce(&mut Env) -> T) -> T {
        let outer = self.premises.take();
        let value = body(self);
        self.premises = outer;
        value
    }
}
