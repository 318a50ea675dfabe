//! Reads a script a line at a time, so that a file of any length runs in the same memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use stridewise::script::MAX_LINE_BYTES;

const BUFFER_BYTES: usize = 64 << 10;

/// Why the rest of a script cannot be read.
pub enum Problem {
    System(io::Error),
    NotUtf8,
    LineTooLong,
}

pub struct Input<'a> {
    path: &'a Path,
    /// Opened by the first read, so that every problem is met in one place.
    reader: Option<BufReader<Box<dyn Read>>>,
    line: Vec<u8>,
}

impl<'a> Input<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, reader: None, line: Vec::new() }
    }

    fn is_stdin(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub fn name(&self) -> String {
        if self.is_stdin() { "<stdin>".to_owned() } else { self.path.display().to_string() }
    }

    /// Whether the next read has to ask the system for more.
    pub fn may_block(&self) -> bool {
        self.reader.as_ref().is_none_or(|reader| !reader.buffer().contains(&b'\n'))
    }

    /// The next line with its ending; empty at the end of the script.
    pub fn next_line(&mut self) -> Result<&str, Problem> {
        let length = self.read().map_err(Problem::System)?;
        if length > MAX_LINE_BYTES {
            return Err(Problem::LineTooLong);
        }
        str::from_utf8(&self.line).map_err(|_| Problem::NotUtf8)
    }

    fn read(&mut self) -> io::Result<usize> {
        let reader = match &mut self.reader {
            Some(reader) => reader,
            None => {
                let source: Box<dyn Read> =
                    if self.is_stdin() { Box::new(io::stdin()) } else { Box::new(File::open(self.path)?) };
                self.reader.insert(BufReader::with_capacity(BUFFER_BYTES, source))
            }
        };
        self.line.clear();
        reader.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.line)
    }
}
