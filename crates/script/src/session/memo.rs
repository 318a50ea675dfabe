//! Remembers the replies to `ask`. A compiler asks the same few questions over and over between facts.

use rustc_hash::FxHashMap;
use stridewise_symint::Answer;

use crate::Reply;

/// Bytes of questions to hold. When they are used up the memo starts again.
const CAPACITY: usize = 1 << 20;

/// From the text of a line to its answer and whether that is exact.
#[derive(Default)]
pub(super) struct Memo {
    replies: FxHashMap<Box<str>, (Answer, bool)>,
    bytes: usize,
}

impl Memo {
    pub(super) fn get(&self, line: &str) -> Option<Reply> {
        self.replies.get(line).map(|&(answer, exact)| Reply::Answer { answer, exact })
    }

    pub(super) fn insert(&mut self, line: &str, reply: &Reply) {
        if let &Reply::Answer { answer, exact } = reply {
            if self.bytes > CAPACITY {
                self.clear();
            }
            self.bytes += line.len();
            self.replies.insert(line.into(), (answer, exact));
        }
    }

    pub(super) fn clear(&mut self) {
        self.replies.clear();
        self.bytes = 0;
    }
}
