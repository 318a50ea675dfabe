//! Works the symbols out from the real values of the inputs: `2 * s + 1 == 9` gives `s = 4`.
//!
//! Solving only proposes values. Every input is then computed from them and compared, which is what
//! rejects `2 * s + 1 == 8`.

use stridewise_symint::{CondExpr, Int, IntExpr, IntNode, IntOp, Num, Relation, Symbol};

use super::compile::Compiler;
use super::machine::{Op, Register};
use super::window::Solutions;
use crate::Result;

/// One operator to undo, with its known operand.
#[derive(Clone, Copy)]
enum Undo {
    /// `x + known`
    Add(Int),
    /// `x - known`
    Sub(Int),
    /// `known - x`
    SubFrom(Int),
    /// `x * known`
    Mul(Int),
}

/// How to get a symbol from an input.
struct Solution {
    symbol: Int,
    hint: Option<i64>,
    steps: Vec<Undo>,
}

impl Solution {
    /// 0 for the symbol itself; 2 if it divides by what may be zero at run time, as `batch * s` does.
    fn risk(&self) -> u8 {
        let may_be_zero = |step: &Undo| matches!(step, Undo::Mul(factor) if factor.as_constant().is_none());
        u8::from(!self.steps.is_empty()) + u8::from(self.steps.iter().any(may_be_zero))
    }
}

/// Binds the symbols, then requires their ranges and that each input has its symbolic value.
pub(super) fn bind(compiler: &mut Compiler, inputs: &[Int], name: &dyn Fn(usize) -> String) -> Result<()> {
    let text = |(position, &input)| format!("{} == {}", name(position), compiler.env.quote(input));
    let texts: Vec<_> = inputs.iter().enumerate().map(text).collect();
    let mut risk = 0;
    while risk <= 2 {
        let before = compiler.symbols.len();
        for (position, &input) in inputs.iter().enumerate() {
            if let Some(solution) = solve(compiler, input)?.filter(|solution| solution.risk() <= risk) {
                compiler.begin(texts[position].clone(), None);
                apply(compiler, &solution, position as Register)?;
            }
        }
        risk = if compiler.symbols.len() > before { risk.min(1) } else { risk + 1 };
    }
    require_ranges(compiler);
    for (position, (&input, text)) in inputs.iter().zip(texts).enumerate() {
        compiler.begin(text, None);
        require_equal(compiler, input, position as Register)?;
    }
    Ok(())
}

fn require_ranges(compiler: &mut Compiler) {
    let bound =
        compiler.env.symbols().filter_map(|info| Some((info.clone(), *compiler.symbols.get(&info.value)?)));
    for (info, register) in bound.collect::<Vec<_>>() {
        compiler.begin(format!("{} in {}", info.name, info.range), Some(info.source));
        compiler.require_among(register, &Solutions::between(info.range.min, info.range.max));
    }
}

fn require_equal(compiler: &mut Compiler, input: Int, real: Register) -> Result<()> {
    let (value, expected) = match (input.as_constant(), compiler.int(input)?) {
        (Some(constant), _) => (real, Num::from(constant)),
        (None, computed) if computed == real => return Ok(()),
        (None, computed) => (compiler.emit(Op::Compare, computed, real), Num::ZERO),
    };
    compiler.require_among(value, &Solutions::of(Relation::Eq, expected));
    Ok(())
}

fn unbound(compiler: &Compiler, int: Int) -> Result<Vec<Symbol>> {
    let mut symbols = compiler.env.symbols_in(int)?;
    symbols.retain(|&symbol| !compiler.symbols.contains_key(&compiler.env.symbol(symbol).value));
    Ok(symbols)
}

fn solve(compiler: &mut Compiler, input: Int) -> Result<Option<Solution>> {
    if unbound(compiler, input)?.len() != 1 {
        return Ok(None);
    }
    if let Some(solution) = isolate(compiler, input)? {
        return Ok(Some(solution));
    }
    // The symbol may appear once when like terms are collected, as in `s + s + 1`.
    let collected = compiler.env.without_facts(|env| env.normal_form(input))?;
    isolate(compiler, collected)
}

/// Descends to the one unbound symbol, through operators that can be undone.
fn isolate(compiler: &Compiler, mut term: Int) -> Result<Option<Solution>> {
    let mut steps = Vec::new();
    loop {
        let (step, inner) = match compiler.env.int_node(term)? {
            IntNode::Symbol(_) if compiler.symbols.contains_key(&term) => return Ok(None),
            IntNode::Symbol(symbol) => {
                let hint = compiler.env.symbol(symbol).hint.as_ref().and_then(Num::to_i64);
                return Ok(Some(Solution { symbol: term, hint, steps }));
            }
            IntNode::Neg(a) => (Undo::SubFrom(Int::ZERO), a),
            IntNode::Binary(op, a, b) if unbound(compiler, b)?.is_empty() => match op {
                IntOp::Add => (Undo::Add(b), a),
                IntOp::Sub => (Undo::Sub(b), a),
                IntOp::Mul => (Undo::Mul(b), a),
                _ => return Ok(None),
            },
            IntNode::Binary(op, a, b) if unbound(compiler, a)?.is_empty() => match op {
                IntOp::Add => (Undo::Add(a), b),
                IntOp::Sub => (Undo::SubFrom(a), b),
                IntOp::Mul => (Undo::Mul(a), b),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        steps.push(step);
        term = inner;
    }
}

fn apply(compiler: &mut Compiler, solution: &Solution, mut value: Register) -> Result<()> {
    let hint = solution.hint;
    let mut zero_factors = Vec::new();
    for &step in &solution.steps {
        let (op, a, b) = match step {
            Undo::Add(known) => (Op::Sub, value, compiler.int(known)?),
            Undo::Sub(known) => (Op::Add, value, compiler.int(known)?),
            Undo::SubFrom(known) => (Op::Sub, compiler.int(known)?, value),
            Undo::Mul(known) if known.as_constant().is_none() && hint.is_some() => {
                let is_zero = known.eq(0).select(1, 0).build(compiler.env)?;
                let divisor = (known + is_zero).build(compiler.env)?;
                zero_factors.push(is_zero);
                (Op::FloorDiv, value, compiler.int(divisor)?)
            }
            Undo::Mul(known) => (Op::FloorDiv, value, compiler.int(known)?),
        };
        value = compiler.emit(op, a, b);
    }
    // An input of `0 * s` allows any `s`, and the hint is the likeliest to pass the guards.
    for is_zero in zero_factors {
        let (hint, is_zero) = (compiler.constant(hint.unwrap_or_default()), compiler.int(is_zero)?);
        let distance = compiler.emit(Op::Sub, hint, value);
        let correction = compiler.emit(Op::Mul, distance, is_zero);
        value = compiler.emit(Op::Add, value, correction);
    }
    compiler.symbols.insert(solution.symbol, value);
    Ok(())
}
