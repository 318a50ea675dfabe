//! A register machine on which most guards are one or two instructions: each computes a value and tests it.

use num_integer::Integer;
use stridewise_symint::{FloatFn, FloatOp, IntOp, Rounding};

use super::screen::{self, Screen};
use super::window::Window;

pub(super) type Register = u32;

/// The jump target that fails the requirement.
pub(super) const FAIL: u32 = u32::MAX;

/// Integers up to this convert to a float exactly, so that one division rounds as Python's `/` does.
const EXACT_IN_FLOAT: u64 = 1 << 53;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    False,
    NoValue,
    Overflow,
}

/// What to do with `a` and `b`. A float is held as its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)] // a plain tag is quicker to dispatch on than one packed into `Rare`
pub(super) enum Op {
    Copy,
    Add,
    Sub,
    Mul,
    FloorDiv,
    Mod,
    /// `a >> b`, for a constant `b` below 63.
    Shift,
    Min,
    Max,
    BitAnd,
    /// -1, 0 or 1, as `a` is below, equal to or above `b`.
    Compare,
    /// `a * c * b`. This and the next three do in one step what shapes most often need.
    MulMul(Register),
    /// `a * c & b`, for a product's remainder.
    MulAnd(Register),
    /// `a * c` compared with `b`.
    MulCompare(Register),
    /// `(a + c) >> b`, for a division that rounds up.
    AddShift(Register),
    Rare(Rare),
}

/// Operations that few guards have, kept out of the loop that runs the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rare {
    Abs,
    Pow,
    BitOr,
    BitXor,
    /// A constant that does not fit.
    TooLarge,
    ToFloat,
    Ratio,
    OfFloat(FloatFn),
    Float(FloatOp),
    CompareFloats,
    Round(Rounding),
}

/// `result = op(a, b)`, then go on if that is in `window`, and else to `otherwise`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub(super) op: Op,
    pub(super) a: Register,
    pub(super) b: Register,
    pub(super) result: Register,
    pub(super) window: Window,
    pub(super) otherwise: u32,
    /// The requirement to name if this instruction stops the machine.
    pub(super) requirement: u32,
}

/// With this many registers or fewer, a byte indexes them and no bound need be checked.
const FEW_REGISTERS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Machine {
    code: Vec<Instruction>,
    screens: Vec<Screen>,
    /// `code`, less what the screens test.
    screened_code: Vec<Instruction>,
    /// The inputs, then constants and results.
    pub(super) registers: Vec<i64>,
}

impl Machine {
    pub(super) fn new(code: Vec<Instruction>, mut registers: Vec<i64>, inputs: usize) -> Self {
        let (screens, screened_code) = screen::split(&code, &registers, inputs);
        registers.resize(registers.len().max(FEW_REGISTERS), 0);
        Self { code, screens, screened_code, registers }
    }

    pub(super) fn inputs(&self) -> usize {
        self.screens.len()
    }

    /// Runs to the end, or gives the requirement that stopped it.
    #[inline(always)]
    pub(super) fn run(&mut self, inputs: impl Iterator<Item = i64>) -> Result<(), (u32, Stop)> {
        let mut code = &self.screened_code;
        for ((value, screen), register) in inputs.zip(&self.screens).zip(&mut self.registers) {
            *register = value;
            if !screen.passes(value) {
                code = &self.code;
            }
        }
        match <&mut [i64; FEW_REGISTERS]>::try_from(&mut self.registers[..]) {
            Ok(registers) => execute(code, registers, |register| usize::from(register as u8)),
            Err(_) => execute(code, &mut self.registers, |register| register as usize),
        }
    }
}

#[inline(always)]
fn execute(
    code: &[Instruction],
    registers: &mut [i64],
    index: impl Fn(Register) -> usize,
) -> Result<(), (u32, Stop)> {
    let mut rest = code.iter();
    while let Some(instruction) = rest.next() {
        let stopped = |stop| (instruction.requirement, stop);
        let (a, b) = (registers[index(instruction.a)], registers[index(instruction.b)]);
        let value = instruction
            .op
            .apply(a, b, |c| registers[index(c)])
            .ok_or_else(|| stopped(instruction.op.why_not(b)))?;
        registers[index(instruction.result)] = value;
        if !instruction.window.contains(value) {
            rest = code.get(instruction.otherwise as usize..).ok_or_else(|| stopped(Stop::False))?.iter();
        }
    }
    Ok(())
}

impl Op {
    /// This operation with `inner` applied to its first operand, if there is one instruction for both.
    pub(super) fn after(self, inner: IntOp) -> Option<fn(Register) -> Self> {
        match (inner, self) {
            (IntOp::Mul, Self::Mul) => Some(Self::MulMul),
            (IntOp::Mul, Self::BitAnd) => Some(Self::MulAnd),
            (IntOp::Mul, Self::Compare) => Some(Self::MulCompare),
            (IntOp::Add, Self::Shift) => Some(Self::AddShift),
            _ => None,
        }
    }

    pub(super) fn third_operand(self) -> Option<Register> {
        match self {
            Self::MulMul(c) | Self::MulAnd(c) | Self::MulCompare(c) | Self::AddShift(c) => Some(c),
            _ => None,
        }
    }

    /// An `Option` stays in machine registers, where a `Result` of these types does not.
    #[inline(always)]
    fn apply(&self, a: i64, b: i64, read: impl Fn(Register) -> i64) -> Option<i64> {
        // Sizes nearly always fit in 32 bits, where division is quicker and needs no correction for signs.
        let is_narrow = || (a | b) >> 32 == 0;
        match self {
            Self::Copy => Some(a),
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::FloorDiv if is_narrow() => (a as u32).checked_div(b as u32).map(i64::from),
            Self::Mod if is_narrow() => (a as u32).checked_rem(b as u32).map(i64::from),
            Self::FloorDiv => floor_div(a, b),
            Self::Mod => floor_mod(a, b),
            Self::Shift => Some(a.wrapping_shr(b as u32)),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::BitAnd => Some(a & b),
            Self::Compare => Some(a.cmp(&b) as i64),
            Self::MulMul(c) => a.checked_mul(read(*c))?.checked_mul(b),
            Self::MulAnd(c) => Some(a.checked_mul(read(*c))? & b),
            Self::MulCompare(c) => Some(a.checked_mul(read(*c))?.cmp(&b) as i64),
            Self::AddShift(c) => Some(a.checked_add(read(*c))?.wrapping_shr(b as u32)),
            Self::Rare(op) => op.apply(a, b),
        }
    }

    /// Why [`apply`](Self::apply) gave nothing.
    #[cold]
    fn why_not(&self, b: i64) -> Stop {
        match self {
            Self::FloorDiv | Self::Mod | Self::Rare(Rare::Ratio) if b == 0 => Stop::NoValue,
            Self::Rare(Rare::Float(FloatOp::Div)) if f64::from_bits(b as u64) == 0.0 => Stop::NoValue,
            Self::Rare(Rare::Pow) if b < 0 => Stop::NoValue,
            Self::Rare(Rare::OfFloat(_) | Rare::Float(FloatOp::Pow)) => Stop::NoValue,
            _ => Stop::Overflow,
        }
    }
}

#[cold]
fn floor_div(a: i64, b: i64) -> Option<i64> {
    a.checked_div(b).map(|_| Integer::div_floor(&a, &b))
}

#[cold]
fn floor_mod(a: i64, b: i64) -> Option<i64> {
    (b != 0).then(|| if b == -1 { 0 } else { a.mod_floor(&b) })
}

impl Rare {
    #[cold]
    fn apply(&self, a: i64, b: i64) -> Option<i64> {
        let (x, y) = (f64::from_bits(a as u64), f64::from_bits(b as u64));
        let bits = |float: f64| float.is_finite().then(|| float.to_bits() as i64);
        match self {
            Self::Abs => a.checked_abs(),
            Self::Pow if b < 0 => None,
            // Past 64, only the parity of the exponent matters: all but 0, 1 and -1 overflow.
            Self::Pow => a.checked_pow(b.min(64 + b % 2) as u32),
            Self::BitOr => Some(a | b),
            Self::BitXor => Some(a ^ b),
            Self::TooLarge => None,
            Self::ToFloat => bits(a as f64),
            Self::Ratio if a.unsigned_abs().max(b.unsigned_abs()) > EXACT_IN_FLOAT => None,
            Self::Ratio => bits(a as f64 / b as f64),
            Self::OfFloat(function) => bits(function.apply(x)),
            Self::Float(op) => bits(op.apply(x, y)),
            Self::CompareFloats => x.partial_cmp(&y).map(|order| order as i64),
            Self::Round(rounding) => (rounding.apply(x) as i128).try_into().ok(),
        }
    }
}
