//! Replies for people.

use std::fmt::{self, Display, Formatter};

use stridewise_symint::{Answer, CheckKind, Doubt};

use super::{RecordedCheck, Reply, answer_word, basis_word, kind_word, truth_word};

impl Display for Reply {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let caveat = |exact: &bool| if *exact { "" } else { " (not exact)" };
        match self {
            Self::Answer { answer: Answer::Unknown(Doubt::OutOfBudget), exact } => {
                write!(f, "unknown (out of budget){}", caveat(exact))
            }
            Self::Answer { answer, exact } => write!(f, "{}{}", answer_word(*answer), caveat(exact)),
            Self::Decision { outcome, by, guard, exact } => {
                write!(f, "{}, by {}", truth_word(*outcome), basis_word(*by))?;
                guard.iter().try_for_each(|guard| write!(f, " {guard}"))?;
                f.write_str(caveat(exact))
            }
            Self::Value { text, exact } => write!(f, "{text}{}", caveat(exact)),
            Self::Bounds { range, exact } => write!(f, "{range}{}", caveat(exact)),
            Self::Explanation(explained) => {
                let mut lines = explained.text.lines();
                write!(f, "{}{}", lines.next().unwrap_or_default(), caveat(&explained.exact))?;
                lines.try_for_each(|line| write!(f, "\n{}", line.trim_start()))
            }
            Self::Checks { checks, summary } => write_checks(f, checks, summary),
            Self::Log(log) if log.is_empty() => f.write_str("none"),
            Self::Log(text) | Self::Code(text) => f.write_str(text.trim_end()),
        }
    }
}

fn write_checks(f: &mut Formatter<'_>, checks: &[RecordedCheck], summary: &[String]) -> fmt::Result {
    let count = |kind| {
        let count = checks.iter().filter(|check| check.kind == kind).count();
        format!("{count} {}{}", kind_word(kind), if count == 1 { "" } else { "s" })
    };
    write!(f, "{}, {}", count(CheckKind::Guard), count(CheckKind::Assert))?;
    for check in checks {
        write!(f, "\n{} {}  (line {}", kind_word(check.kind), check.condition, check.line)?;
        check.after.iter().try_for_each(|symbol| write!(f, ", after {symbol}"))?;
        f.write_str(if check.kind == CheckKind::Assert && check.specializes {
            ", else recompile)"
        } else {
            ")"
        })?;
    }
    summary.iter().try_for_each(|line| write!(f, "\nso {line}"))
}
