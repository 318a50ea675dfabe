//! Whole scripts about integers.

use num_bigint::BigInt;

use super::expressions::Writer;
use crate::model::{Point, Value};

const MAX_STATEMENTS: usize = 24;
const MAX_SYMBOLS: usize = 6;
const MAX_BRANCHES: usize = 3;

/// The default is rare, as hopeless searches would take most of the time. The smallest stop one at any stage.
const BUDGETS: [u32; 15] =
    [5000, 5000, 5000, 5000, 5000, 10_000, 10_000, 20_000, 40_000, 2000, 1000, 300, 100, 20, 0];

/// Any statements, in any order.
pub fn statements(bytes: &[u8]) -> String {
    Script::write(bytes, |script| match script.writer.dice.below(24) {
        0..=7 => script.question("ask"),
        8..=11 => script.fact(),
        12 | 13 => script.of_integer("bounds", 2),
        14 | 15 => script.question("guard_or_false"),
        16 => script.question("guard_or_true"),
        17 => script.question("guard"),
        18 => script.question("explain"),
        19 => script.enter(),
        20 | 21 => script.leave(),
        22 => script.declare(),
        _ => {
            // It may well contradict the facts, or the hints.
            let condition = script.writer.condition(0);
            script.lines.push(format!("check {condition}"));
        }
    })
}

/// Mostly `show`.
pub fn expressions_to_show(bytes: &[u8]) -> String {
    Script::write(bytes, |script| match script.writer.dice.below(16) {
        0..=4 => script.of_integer("show", 3),
        5..=8 => {
            let form = script.writer.dice.pick(&["{0}", "{0}", "{0} - {1}", "min({0}, {1})", "$d + {0}"]);
            let depth = script.writer.dice.below(2);
            script.lines.push(format!("show {}", script.writer.near_law(form, depth)));
        }
        9..=11 => script.question("show"),
        12 | 13 => script.fact(),
        14 => script.enter(),
        _ => script.leave(),
    })
}

struct Script<'a> {
    writer: Writer<'a>,
    lines: Vec<String>,
    /// The ranges and facts in force.
    facts: Vec<String>,
    /// For each open branch, the planted assignment and the number of facts outside it.
    branches: Vec<(Point, usize)>,
    questions: Vec<String>,
}

impl<'a> Script<'a> {
    fn write(bytes: &'a [u8], statement: impl Fn(&mut Self)) -> String {
        let writer = Writer::new(bytes);
        let mut script = Self {
            writer,
            lines: Vec::new(),
            facts: Vec::new(),
            branches: Vec::new(),
            questions: Vec::new(),
        };
        if let Some(steps) = BUDGETS.get(script.writer.dice.below(BUDGETS.len() + 1)) {
            script.lines.push(format!("budget {steps}"));
        }
        (0..=script.writer.dice.below(4)).for_each(|_| script.declare());
        while !script.writer.dice.is_spent() && script.lines.len() < MAX_STATEMENTS {
            statement(&mut script);
        }
        script.lines.join("\n") + "\n"
    }

    fn declare(&mut self) {
        if self.writer.symbols.len() == MAX_SYMBOLS || !self.branches.is_empty() {
            return;
        }
        let (value, is_backed) = (self.writer.number(), self.writer.dice.one_in(2));
        let name = format!("{}{}", if is_backed { 's' } else { 'u' }, self.writer.symbols.len());
        let low = match self.writer.dice.below(6) {
            0..=2 => Some(value.clone().min(self.writer.dice.below(3).into())),
            3 | 4 => Some(&value - BigInt::from(self.writer.number().magnitude().clone())),
            _ => None,
        };
        let high = self
            .writer
            .dice
            .one_in(2)
            .then(|| &value + BigInt::from(self.writer.number().magnitude().clone()));
        self.facts.extend(low.iter().map(|low| format!("{name} >= {low}")));
        self.facts.extend(high.iter().map(|high| format!("{name} <= {high}")));
        let bound =
            |bound: Option<BigInt>, none: &str| bound.map_or(none.to_owned(), |bound| bound.to_string());
        let start = if is_backed { format!("backed {name} = {value}") } else { format!("unbacked {name}") };
        self.lines.pop_if(|line| line.starts_with("# at "));
        self.lines.push(format!("{start} in [{}, {}]", bound(low, "-inf"), bound(high, "inf")));
        self.writer.add_symbol(&name, value);
        self.plant();
    }

    fn plant(&mut self) {
        let values = self.writer.symbols.iter().zip(&self.writer.planted);
        let values: Vec<_> = values.map(|(name, value)| format!("{name}={value}")).collect();
        self.lines.push(format!("# at {}", values.join(" ")));
    }

    fn fact(&mut self) {
        let (verb, fact) = (self.writer.dice.pick(&["check", "check", "assume"]), self.writer.fact());
        self.lines.push(format!("{verb} {fact}"));
        self.facts.push(fact);
    }

    fn question(&mut self, verb: &str) {
        let depth = self.writer.dice.pick(&[0, 1, 0, 1, 2]);
        let question = match self.writer.dice.below(8) {
            0..=2 => self.writer.condition(depth),
            // An answer that was cached under other facts must not be given again.
            3 if !self.questions.is_empty() => self.writer.dice.pick(&self.questions),
            4 if !self.facts.is_empty() => format!("({})", self.writer.dice.pick(&self.facts)),
            _ => self.writer.near_law("{0} $r {1} + $n", depth.min(1)),
        };
        self.lines.push(format!("{verb} {question}"));
        self.questions.push(question);
    }

    fn of_integer(&mut self, verb: &str, deepest: usize) {
        let depth = 1 + self.writer.dice.below(deepest);
        self.lines.push(format!("{verb} {}", self.writer.int(depth)));
    }

    /// Opens a branch around another assignment, if one is near, so that the hints may not take it.
    fn enter(&mut self) {
        if self.branches.len() == MAX_BRANCHES {
            return;
        }
        let outside = self.writer.planted.clone();
        let moved = self.writer.dice.below(outside.len());
        let step = self.writer.number();
        self.writer.planted[moved] += step;
        if self.facts.iter().any(|fact| self.writer.value_of(fact) != Ok(Value::Bool(true))) {
            self.writer.planted.clone_from(&outside);
        }
        self.branches.push((outside, self.facts.len()));
        let condition = self.writer.fact();
        self.lines.push(format!("given {condition}"));
        self.facts.push(condition);
        self.plant();
    }

    fn leave(&mut self) {
        if let Some((outside, facts)) = self.branches.pop() {
            self.writer.planted = outside;
            // They are likely questions for what follows, as they must not have leaked.
            self.questions.extend(self.facts.drain(facts..));
            self.lines.push("end".to_owned());
        }
    }
}
