//! Cuts a failing script down, line by line and then bracket by bracket, while it breaks the same rule.

use crate::{Failure, Fault, Tally};

/// Smaller scripts that are tried for one failure.
const MAX_ATTEMPTS: usize = 3000;

pub fn shrink(mut failure: Failure, judge: fn(&str) -> Result<Tally, Fault>) -> Failure {
    // The counterexample replaces the planted assignments, so that no cut can lose it.
    if let Some(point) = &failure.fault.point {
        let others = failure.script.lines().filter(|line| !line.starts_with("# at "));
        let script = format!("{}\n# at {point}\n", others.collect::<Vec<_>>().join("\n"));
        if let Err(fault) = judge(&script) {
            failure = Failure { script, fault };
        }
    }
    let (mut next, mut untried) = (0, usize::MAX);
    for _ in 0..MAX_ATTEMPTS {
        let mut smaller = cuts(&failure.script);
        untried = untried.min(smaller.len());
        if untried == 0 {
            break;
        }
        next %= smaller.len();
        let script = smaller.swap_remove(next);
        match judge(&script) {
            Err(fault) if fault.rule == failure.fault.rule => {
                (failure, untried) = (Failure { script, fault }, usize::MAX);
            }
            _ => (next, untried) = (next + 1, untried - 1),
        }
    }
    failure
}

/// The script less one line, or with one bracket replaced by a constant or a part of itself.
fn cuts(script: &str) -> Vec<String> {
    let replace = |start: usize, end: usize, new: &str| [&script[..start], new, &script[end..]].concat();
    let (mut found, mut start) = (Vec::new(), 0);
    for line in script.split_inclusive('\n') {
        found.push(replace(start, start + line.len(), ""));
        start += line.len();
    }
    found.reverse();
    let groups = brackets(script);
    for &(start, end) in &groups {
        let inner = groups.iter().filter(|&&(from, to)| start < from && to < end);
        let words = script[start..end].split(|c: char| !c.is_ascii_alphanumeric());
        let names = words.filter(|word| word.len() == 2 && word.ends_with(|c: char| c.is_ascii_digit()));
        let parts = inner.map(|&(from, to)| &script[from..to]).take(4).chain(names.take(3));
        found.extend(
            ["0", "1", "True", "False"].into_iter().chain(parts).map(|part| replace(start, end, part)),
        );
    }
    found.retain(|cut| cut.len() < script.len());
    found
}

/// Where each pair of parentheses that is not a call starts and ends, outermost first.
fn brackets(script: &str) -> Vec<(usize, usize)> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for (at, bracket) in script.match_indices(['(', ')']) {
        match bracket {
            "(" => open.push(at),
            _ => pairs.extend(open.pop().map(|start| (start, at + 1))),
        }
    }
    pairs.retain(|&(start, _)| !script[..start].ends_with(char::is_alphanumeric));
    pairs.sort_unstable();
    pairs
}
