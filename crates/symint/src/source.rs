//! Where a symbol, fact or decision came from.

use std::fmt;
use std::panic::Location;
use std::path::Path;
use std::sync::Arc;

/// The place that declared a symbol, stated a fact or made a decision.
///
/// It prints as `file.rs:12` or `line 12`, with no folder, so logs are the same on every machine.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A call in Rust code.
    Caller(&'static Location<'static>),
    /// A line of a script, or of a program in another language.
    Line {
        /// The file, if it has a name.
        file: Option<Arc<str>>,
        /// The line, counted from 1.
        line: u32,
    },
}

impl Source {
    /// The line number, counted from 1.
    pub fn line(&self) -> u32 {
        match self {
            Source::Caller(location) => location.line(),
            Source::Line { line, .. } => *line,
        }
    }

    /// The file's path as it was given, if there is one.
    pub fn file(&self) -> Option<&str> {
        match self {
            Source::Caller(location) => Some(location.file()),
            Source::Line { file, .. } => file.as_deref(),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file().and_then(|path| Path::new(path).file_name()) {
            Some(name) => write!(f, "{}:{}", name.display(), self.line()),
            None => write!(f, "line {}", self.line()),
        }
    }
}
