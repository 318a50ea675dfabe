//! Symbols and their names.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Int;
use crate::{Interval, Num, Source};

/// A symbol, numbered in the order of declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol {
    pub(super) index: u32,
    /// Tells it from the symbol with the same number in another environment.
    pub(super) tag: u32,
}

/// Tags differ from run to run, so no table's order may depend on one.
impl Hash for Symbol {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl Symbol {
    /// How many symbols were declared before this one.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// A symbol as it was declared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolInfo {
    /// Its number.
    pub symbol: Symbol,
    /// The term that reads it.
    pub value: Int,
    /// Its name.
    pub name: Arc<str>,
    /// Its example value, if it is backed.
    pub hint: Option<Num>,
    /// Its declared range.
    pub range: Interval,
    /// Where it was declared.
    pub source: Source,
}

/// Python's keywords, and the functions that printed terms call.
const RESERVED: [&str; 42] = [
    "False", "None", "True", "abs", "and", "as", "assert", "async", "await", "break", "class", "continue",
    "def", "del", "elif", "else", "except", "finally", "float", "for", "from", "global", "if", "import",
    "in", "inf", "is", "lambda", "math", "max", "min", "nonlocal", "not", "or", "pass", "raise", "return",
    "round", "try", "while", "with", "yield",
];

/// Whether `name` is an identifier followed by any of `.attribute`, `()`, `[3]` and `['key']`.
pub(super) fn is_valid_name(name: &str) -> bool {
    let Some((head, mut rest)) = split_identifier(name) else { return false };
    while !rest.is_empty() {
        match strip_accessor(rest) {
            Some(after) => rest = after,
            None => return false,
        }
    }
    RESERVED.binary_search(&head).is_err()
}

fn split_identifier(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(text.len());
    (end > 0 && text.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c))).then(|| text.split_at(end))
}

fn strip_accessor(text: &str) -> Option<&str> {
    if let Some(attribute) = text.strip_prefix('.') {
        Some(split_identifier(attribute)?.1)
    } else if let Some(key) = text.strip_prefix("['") {
        key.trim_start_matches(|c: char| !c.is_control() && !"'\"\\#".contains(c)).strip_prefix("']")
    } else if let Some(index) = text.strip_prefix('[') {
        let digits = index.strip_prefix('-').unwrap_or(index);
        digits
            .strip_prefix(|c: char| c.is_ascii_digit())?
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .strip_prefix(']')
    } else {
        text.strip_prefix("()")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_identifiers_or_sources_and_never_code() {
        assert!(RESERVED.is_sorted());
        for name in ["u0", "_", "größe", "批", "L['x'].size()[0]", "L['a b'][-1].shape[12]"] {
            assert!(is_valid_name(name), "{name}");
        }
        for name in
            ["", "0u", "a b", "min", "if", "a+1", "f(1)", "L['x]", "L['\n']", "L['a'+'b']", "a.", "a[]"]
        {
            assert!(!is_valid_name(name), "{name}");
        }
    }
}
