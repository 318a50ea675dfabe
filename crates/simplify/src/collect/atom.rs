//! The parts of a sum that are not sums. Equal ones share an id, so that they can cancel.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use stridewise_symint::{Int, IntOp, Num, Result};

use super::Sum;
use crate::simplifier::Simplifier;

/// Writing a new compound atom takes about as long as reading this many terms.
const STEPS_TO_SPELL: usize = 8;

/// Atoms are numbered as they are met, so a sum keeps the order of its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AtomId(u32);

pub(crate) type Factors = SmallVec<[AtomId; 4]>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// A symbol, or an operator that collecting does not see through.
    Opaque(Int),
    /// A sum in parentheses, as a factor.
    Group(Sum),
    /// Two or more factors in order, none of them a product.
    Product(Factors),
    Quotient(Sum, Sum),
    Remainder(Sum, Sum),
    /// The `min` or `max` of two or more operands in order, the first without a constant.
    Extremum(IntOp, Vec<Sum>),
}

/// Which constants can be added to an atom without another operator: `(x + 1) // 4 + 2` is `(x + 9) // 4`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Absorbs {
    Nothing,
    Some,
    Any,
}

/// The cheapest way to write an atom plus some constant.
pub(crate) struct Spelling {
    /// `atom + shift`
    pub int: Int,
    pub shift: Num,
    pub absorbs: Absorbs,
}

#[derive(Default)]
pub(crate) struct Atoms {
    ids: FxHashMap<Rc<Kind>, AtomId>,
    entries: Vec<(Rc<Kind>, Spelling)>,
}

impl Atoms {
    pub fn kind(&self, atom: AtomId) -> &Rc<Kind> {
        &self.entries[atom.0 as usize].0
    }

    pub fn spelling(&self, atom: AtomId) -> &Spelling {
        &self.entries[atom.0 as usize].1
    }

    pub fn is_product(&self, atom: AtomId) -> bool {
        matches!(**self.kind(atom), Kind::Product(_))
    }

    pub fn factors(&self, atom: AtomId) -> Factors {
        match &**self.kind(atom) {
            Kind::Product(factors) => factors.clone(),
            _ => smallvec![atom],
        }
    }
}

impl Simplifier<'_> {
    pub(super) fn atom(&mut self, kind: Kind) -> Result<AtomId> {
        if let Some(&known) = self.atoms.ids.get(&kind) {
            return Ok(known);
        }
        self.spend(if matches!(kind, Kind::Opaque(_)) { 0 } else { STEPS_TO_SPELL })?;
        let spelling = self.spell(&kind)?;
        let (atom, kind) = (AtomId(self.atoms.entries.len() as u32), Rc::new(kind));
        self.atoms.ids.insert(kind.clone(), atom);
        self.atoms.entries.push((kind, spelling));
        Ok(atom)
    }
}
