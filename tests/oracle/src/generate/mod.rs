//! Scripts from bytes. Each byte makes one choice, so that a fuzzer's small mutation is a small
//! change of script. An assignment is planted first, and facts are drawn that it satisfies.

mod chains;
mod expressions;
#[rustfmt::skip]
mod grammar;
mod scripts;

pub use chains::chain;
pub use scripts::{expressions_to_show, statements};

/// Choices read from bytes. Once they run out every choice is the first, which is the simplest.
struct Dice<'a>(std::slice::Iter<'a, u8>);

impl Dice<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.0.next().map_or(0, |&byte| usize::from(byte) % count)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn is_spent(&self) -> bool {
        self.0.len() == 0
    }
}

/// `form` with each `$` and the letter after it replaced.
fn fill(form: &str, mut hole: impl FnMut(char) -> String) -> String {
    let mut pieces = form.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| text + &hole(char::from(piece.as_bytes()[0])) + &piece[1..])
}
