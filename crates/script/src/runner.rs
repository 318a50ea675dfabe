//! Runs whole scripts: counts lines, and after an error goes on at the next `case`.

use crate::syntax::{case_name, is_blank};
use crate::{Report, Session};

/// Runs a script that arrives a line at a time.
#[derive(Default)]
pub struct Runner {
    session: Session,
    line: u32,
    failed: bool,
}

impl Runner {
    /// A runner at the start of a script.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next line, without its line ending. Gives a report if it answers or fails.
    pub fn feed(&mut self, text: &str) -> Option<Report> {
        self.line = self.line.saturating_add(1);
        if self.failed && case_name(text).is_none() {
            return None;
        }
        let outcome = self.session.execute(self.line, text).transpose();
        self.failed = matches!(outcome, Some(Err(_)));
        outcome.map(|outcome| Report { line: self.line, outcome })
    }

    /// The number of the last line fed, counted from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The state of the current case.
    pub fn session(&self) -> &Session {
        &self.session
    }
}

/// The lines of `text`, whether they end as on Unix, on Windows or with a carriage return alone.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_terminator('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

/// A line without its comment and the blanks around it.
pub fn code_of(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim_matches(is_blank)
}

/// Runs a script, giving a report for each statement that answers or fails.
pub fn run(script: &str) -> Vec<Report> {
    let mut runner = Runner::new();
    lines(script).filter_map(|line| runner.feed(line)).collect()
}

/// The statements of a script with their replies as comments: itself a script, and made for snapshots.
///
/// ```
/// let transcript = stridewise_script::transcript("unbacked n in [1, 8]\nbounds 2 * n");
/// assert_eq!(transcript, "unbacked n in [1, 8]\nbounds 2 * n  # => [2, 16]\n");
/// ```
pub fn transcript(script: &str) -> String {
    let (mut runner, mut text) = (Runner::new(), String::new());
    for line in lines(script) {
        text += code_of(line);
        let reply = runner.feed(line).map(|report| match report.outcome {
            Ok(reply) => reply.to_string(),
            Err(error) => format!(
                "error: {error}{}",
                error.help().map(|hint| format!("\nhelp: {hint}")).unwrap_or_default()
            ),
        });
        for (position, part) in reply.iter().flat_map(|reply| reply.lines()).enumerate() {
            let marker = if position == 0 { "  # =>" } else { "\n# |" };
            text += format!("{marker} {part}").trim_end();
        }
        text.push('\n');
    }
    text
}
