//! Most requirements are about one input: a bound, a constant stride, a multiple of 16. Those merge
//! into one test for each input. Inputs that pass it run a program from which they are left out.

use super::machine::{FAIL, Instruction, Op};
use super::window::Window;

/// `value` is in `window`, and `value & mask == bits`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Screen {
    window: Window,
    mask: i64,
    bits: i64,
}

impl Screen {
    #[inline(always)]
    pub(super) fn passes(&self, value: i64) -> bool {
        self.window.contains(value) && value & self.mask == self.bits
    }

    /// This screen and the test of `instruction`, if one screen can stand for both.
    fn with(self, instruction: &Instruction, constant: Option<i64>) -> Option<Self> {
        match instruction.op {
            Op::Copy => Some(Self { window: self.window.intersection(instruction.window)?, ..self }),
            Op::BitAnd => {
                let (mask, bits) = (constant?, instruction.window.single()?);
                let agree = bits & !mask == 0 && (self.bits ^ bits) & self.mask & mask == 0;
                agree.then_some(Self { mask: self.mask | mask, bits: self.bits | bits, ..self })
            }
            _ => None,
        }
    }
}

/// A screen for each input, and what `code` has left to do once they pass.
///
/// `registers` is as the compiler left it: the inputs, then constants and zeros for results.
pub(super) fn split(
    code: &[Instruction],
    registers: &[i64],
    inputs: usize,
) -> (Vec<Screen>, Vec<Instruction>) {
    let (mut is_read, mut is_constant) = (vec![false; registers.len()], vec![true; registers.len()]);
    is_constant[..inputs].fill(false);
    for &Instruction { op, a, b, result, .. } in code {
        [a, b].into_iter().chain(op.third_operand()).for_each(|operand| is_read[operand as usize] = true);
        is_constant[result as usize] = false;
    }
    let mut screens = vec![Screen { window: Window::ALL, mask: 0, bits: 0 }; inputs];
    let (mut rest, mut moved_to, mut skippable_until) = (Vec::new(), Vec::new(), 0);
    for (position, instruction) in (0..).zip(code) {
        moved_to.push(rest.len() as u32);
        let &Instruction { a, b, result, otherwise, .. } = instruction;
        let only_tests = position >= skippable_until && otherwise == FAIL && !is_read[result as usize];
        let constant = is_constant[b as usize].then(|| registers[b as usize]);
        match screens
            .get(a as usize)
            .filter(|_| only_tests)
            .and_then(|screen| screen.with(instruction, constant))
        {
            Some(screen) => screens[a as usize] = screen,
            None => rest.push(*instruction),
        }
        if otherwise != FAIL {
            skippable_until = skippable_until.max(otherwise);
        }
    }
    moved_to.push(rest.len() as u32);
    for instruction in rest.iter_mut().filter(|instruction| instruction.otherwise != FAIL) {
        instruction.otherwise = moved_to[instruction.otherwise as usize];
    }
    (screens, rest)
}
