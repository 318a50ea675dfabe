//! An environment as a `.shape` script, so that a bug report is one file.

use std::fmt::Write;

use super::Env;
use super::decide::one_line;
use crate::limits::DEFAULT_BUDGET;
use crate::{Cond, Result};

/// Something that a script has to do again.
pub(super) enum Event {
    Assume(Cond),
    Check(Cond),
    /// An index into the decisions.
    Decide(usize),
    Enter(Cond),
    Leave,
}

/// Deeper branches are not indented further.
const MAX_INDENT: usize = 8;

impl Env {
    pub(super) fn note(&mut self, event: Event) {
        self.journal.push((event, self.budget));
    }

    /// A `.shape` script with this environment's symbols, facts, branches and decisions. Running it
    /// makes the same decisions and records the same checks.
    pub fn to_script(&self) -> Result<String> {
        let mut script = String::new();
        for info in self.symbols() {
            let _ = match &info.hint {
                Some(hint) => write!(script, "backed {} = {hint}", info.name),
                None => write!(script, "unbacked {}", info.name),
            };
            let _ =
                if info.range.is_all() { writeln!(script) } else { writeln!(script, " in {}", info.range) };
        }
        let (mut depth, mut in_force) = (0, DEFAULT_BUDGET);
        let mut set_budget = |script: &mut String, budget| {
            if std::mem::replace(&mut in_force, budget) != budget {
                let _ = writeln!(script, "budget {budget}");
            }
        };
        for (event, budget) in &self.journal {
            set_budget(&mut script, *budget);
            depth -= usize::from(matches!(event, Event::Leave));
            let _ = writeln!(script, "{}{}", "  ".repeat(depth.min(MAX_INDENT)), self.statement(event)?);
            depth += usize::from(matches!(event, Event::Enter(_)));
        }
        script.push_str(&"end\n".repeat(depth));
        set_budget(&mut script, self.budget);
        Ok(script)
    }

    fn statement(&self, event: &Event) -> Result<String> {
        Ok(match *event {
            Event::Assume(cond) => format!("assume {}", self.terms.print_for_script(cond)?),
            Event::Check(cond) => format!("check {}", self.terms.print_for_script(cond)?),
            Event::Enter(cond) => format!("given {}", self.terms.print_for_script(cond)?),
            Event::Leave => "end".to_owned(),
            Event::Decide(index) => {
                let decision = &self.decisions[index];
                let label = decision.label.as_deref().map_or_else(String::new, |label| format!(", {label}"));
                let note =
                    one_line(&format!("{}{label}: {} by {}", decision.source, decision.outcome, decision.by));
                format!("{} {}  # {note}", decision.policy, self.terms.print_for_script(decision.question)?)
            }
        })
    }
}
