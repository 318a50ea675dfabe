//! The guards and run-time asserts that a compiled program has to make.

use std::fmt;
use std::sync::Arc;

use super::Env;
use super::learn::Hints;
use super::replay::Event;
use crate::{Cond, Interval, Result, Source, Symbol};

/// When a check can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CheckKind {
    /// It reads only backed symbols, so it runs before the program, to tell whether that can be reused.
    Guard,
    /// It reads data, so it runs inside the program.
    Assert,
}

/// A condition that the compiled program relies on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    /// When it can run.
    pub kind: CheckKind,
    /// What must hold. One that was recorded in a branch holds wherever the branch is not taken.
    pub condition: Cond,
    /// Where it was recorded.
    pub source: Source,
    /// For an assert, the last unbacked symbol that it reads: it can run once that has a value.
    pub after: Option<Symbol>,
    /// A decision read the hints to record it. Inputs that fail it are valid, and need another
    /// program; inputs that fail any other check are wrong.
    pub specializes: bool,
}

/// What the guards say about one backed symbol. It prints as `h in [32, inf], h % 16 == 0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolSummary {
    /// The symbol.
    pub symbol: Symbol,
    /// Its name.
    pub name: Arc<str>,
    /// Its bounds.
    pub range: Interval,
    /// A modulus above 1 and the symbol's residue, if the guards fix one.
    pub residue: Option<(i64, i64)>,
}

/// One conjunct of a recorded check.
struct Part {
    check: usize,
    cond: Cond,
    is_needed: bool,
}

impl Env {
    /// The check for a condition that is recorded here, inside whatever branches are open.
    pub(super) fn make_check(&mut self, cond: Cond, source: Source, specializes: bool) -> Result<Check> {
        let outside = self.terms.not(self.path())?;
        let condition = self.terms.or(outside, cond)?;
        Ok(Check { kind: CheckKind::Guard, condition, source, after: None, specializes })
    }

    pub(super) fn record(&mut self, mut check: Check) {
        if self.terms.traits(check.condition).reads_unbacked {
            check.kind = CheckKind::Assert;
            check.after =
                self.terms.symbols_in(check.condition).into_iter().rfind(|&s| self.symbol(s).hint.is_none());
        }
        self.recorded.push(check);
    }

    /// The guards, and then the run-time asserts in the order in which they can run.
    ///
    /// One is left out if the declared ranges and the others that run no later imply it. None can
    /// divide by zero once those before it have passed.
    pub fn checks(&mut self) -> Result<Vec<Check>> {
        let mut checks = self.recorded.clone();
        checks.sort_by_key(|check| check.after);
        if checks.len() > 1
            || checks.first().is_some_and(|only| self.terms.operands(false, only.condition).len() > 1)
        {
            checks = self.without_facts(|env| env.without_implied(checks))?;
        }
        if checks.iter().any(|check| self.terms.traits(check.condition).partial) {
            checks = self.without_facts(|env| env.with_safe_divisors(checks))?;
        }
        Ok(checks)
    }

    fn without_implied(&mut self, checks: Vec<Check>) -> Result<Vec<Check>> {
        let conjuncts = checks
            .iter()
            .enumerate()
            .map(|(check, found)| (check, self.terms.operands(false, found.condition)));
        let parts = conjuncts
            .flat_map(|(check, all)| all.into_iter().map(move |cond| Part { check, cond, is_needed: true }));
        let mut parts: Vec<_> = parts.collect();
        let mut groups = parts.chunk_by_mut(|a, b| checks[a.check].after == checks[b.check].after).peekable();
        while let Some(group) = groups.next() {
            self.mark_implied(group, &checks)?;
            if groups.peek().is_some() {
                self.learn_needed(group, &checks);
            }
        }
        parts.retain(|part| part.is_needed);
        let kept = parts.chunk_by(|a, b| a.check == b.check).map(|own| {
            Ok(Check {
                condition: self.all(own.iter().map(|part| part.cond))?,
                ..checks[own[0].check].clone()
            })
        });
        kept.collect()
    }

    /// Tests each part against all the others that are still needed, never against itself. Halving
    /// lets the parts share that work: each is learnt about `log2(n)` times, not `n`.
    fn mark_implied(&mut self, parts: &mut [Part], checks: &[Check]) -> Result<()> {
        if let [only] = parts {
            let passes = self.terms.defined_and_true(only.cond)?;
            only.is_needed = !self.proves(passes)?;
            return Ok(());
        }
        let (older, newer) = parts.split_at_mut(parts.len() / 2);
        self.undone(|env| {
            env.learn_needed(newer, checks);
            env.mark_implied(older, checks)
        })?;
        self.undone(|env| {
            env.learn_needed(older, checks);
            env.mark_implied(newer, checks)
        })
    }

    fn learn_needed(&mut self, parts: &[Part], checks: &[Check]) {
        for part in parts.iter().filter(|part| part.is_needed) {
            self.learn_if_possible(part.cond, &checks[part.check].source);
        }
    }

    /// A fact that is refused only makes later proofs weaker.
    pub(super) fn learn_if_possible(&mut self, cond: Cond, source: &Source) {
        let _ = self.learn(cond, source.clone(), Hints::Ignored);
    }

    /// Puts a test of its divisors in front of each check that could otherwise divide by zero.
    fn with_safe_divisors(&mut self, mut checks: Vec<Check>) -> Result<Vec<Check>> {
        for cond in self.first_assumptions() {
            self.learn_if_possible(cond, &checks[0].source);
        }
        for check in &mut checks {
            let defined = self.terms.defined(check.condition)?;
            if !self.proves(defined)? {
                check.condition = self.terms.and(defined, check.condition)?;
            }
            self.learn_if_possible(check.condition, &check.source);
        }
        Ok(checks)
    }

    /// What was assumed outside branches before any check. Later assumptions may hold only because
    /// some check has passed.
    fn first_assumptions(&self) -> Vec<Cond> {
        let (mut assumed, mut depth) = (Vec::new(), 0);
        for (event, _) in &self.journal {
            match *event {
                Event::Assume(cond) if depth == 0 => assumed.push(cond),
                Event::Enter(_) => depth += 1,
                Event::Leave => depth -= 1,
                Event::Check(_) => break,
                Event::Decide(index) if self.decisions[index].guard.is_some() => break,
                Event::Assume(_) | Event::Decide(_) => {}
            }
        }
        assumed
    }

    /// The range and residue of each backed symbol that the guards narrow. Guards that relate
    /// several symbols say more than this.
    pub fn guard_summary(&mut self) -> Result<Vec<SymbolSummary>> {
        let guards: Vec<_> =
            self.recorded.iter().filter(|check| check.kind == CheckKind::Guard).cloned().collect();
        if guards.is_empty() {
            return Ok(Vec::new());
        }
        self.without_facts(|env| {
            let mut symbols: Vec<_> =
                guards.iter().flat_map(|guard| env.terms.symbols_in(guard.condition)).collect();
            symbols.sort_unstable();
            symbols.dedup();
            guards.iter().for_each(|guard| env.learn_if_possible(guard.condition, &guard.source));
            let mut summaries = Vec::new();
            for symbol in symbols {
                let (info, class) = (env.symbol(symbol).clone(), env.theory.symbol(symbol).range.congruence);
                let residue = (class.modulus > 1).then_some((class.modulus, class.residue));
                let range = env.bounds_where(info.value, &[])?;
                if range != info.range || residue.is_some() {
                    summaries.push(SymbolSummary { symbol, name: info.name, range, residue });
                }
            }
            Ok(summaries)
        })
    }
}

impl fmt::Display for SymbolSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        if let Some(value) = self.range.as_point() {
            return write!(f, "{name} == {value}");
        }
        write!(f, "{name} in {}", self.range)?;
        self.residue.map_or(Ok(()), |(modulus, residue)| write!(f, ", {name} % {modulus} == {residue}"))
    }
}

impl fmt::Display for CheckKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            CheckKind::Guard => "guard",
            CheckKind::Assert => "assert",
        })
    }
}
