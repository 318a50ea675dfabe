//! Turns terms into instructions. `and`, `or` and `if` become jumps, so they short-circuit as in Python.

use rustc_hash::FxHashMap;
use stridewise_symint::{Cond, CondNode, Env, Float, FloatNode, Int, IntNode, IntOp, Num, Relation, Source};

use super::Requirement;
use super::machine::{FAIL, Instruction, Machine, Op, Rare, Register};
use super::window::{Solutions, Window};
use crate::{Error, Result, deep};

/// A place in the code, ahead of the instructions that jump to it.
struct Label {
    jumps: Vec<usize>,
    /// How many values had been computed before any of those jumps.
    computed: usize,
}

pub(super) struct Compiler<'a> {
    pub(super) env: &'a mut Env,
    inputs: usize,
    code: Vec<Instruction>,
    registers: Vec<i64>,
    requirements: Vec<Requirement>,
    pub(super) symbols: FxHashMap<Int, Register>,
    constants: FxHashMap<i64, Register>,
    /// Terms that have been computed on every path to here, and their order.
    values: FxHashMap<Int, Register>,
    computed: Vec<Int>,
    /// Instructions before this one may be jumped over or belong to another requirement: add no test to them.
    sealed: usize,
}

impl<'a> Compiler<'a> {
    /// The first registers hold the inputs.
    pub(super) fn new(env: &'a mut Env, inputs: usize) -> Self {
        Self {
            env,
            inputs,
            code: Vec::new(),
            registers: vec![0; inputs],
            requirements: Vec::new(),
            symbols: FxHashMap::default(),
            constants: FxHashMap::default(),
            values: FxHashMap::default(),
            computed: Vec::new(),
            sealed: 0,
        }
    }

    pub(super) fn finish(self) -> (Machine, Vec<Requirement>, FxHashMap<Int, Register>) {
        (Machine::new(self.code, self.registers, self.inputs), self.requirements, self.symbols)
    }

    /// Starts a requirement: it is the one named if any instruction from here on stops.
    pub(super) fn begin(&mut self, text: String, source: Option<Source>) {
        self.sealed = self.code.len();
        self.requirements.push(Requirement { text, source });
    }

    pub(super) fn require(&mut self, cond: Cond) -> Result<()> {
        // Jumps to a label that is never placed keep their first target, `FAIL`.
        self.branch(cond, true, &mut self.label())
    }

    pub(super) fn require_among(&mut self, value: Register, solutions: &Solutions) {
        self.test(value, solutions.window(), &mut self.label());
    }

    fn register(&mut self, value: i64) -> Register {
        self.registers.push(value);
        self.registers.len() as Register - 1
    }

    pub(super) fn constant(&mut self, value: i64) -> Register {
        let register = self.constants.get(&value).copied().unwrap_or_else(|| self.register(value));
        self.constants.insert(value, register);
        register
    }

    fn emit_to(&mut self, result: Register, op: Op, a: Register, b: Register) {
        let requirement = self.requirements.len() as u32 - 1;
        self.code.push(Instruction { op, a, b, result, window: Window::ALL, otherwise: FAIL, requirement });
    }

    pub(super) fn emit(&mut self, op: Op, a: Register, b: Register) -> Register {
        let result = self.register(0);
        self.emit_to(result, op, a, b);
        result
    }

    fn emit_rare(&mut self, op: Rare, a: Register, b: Register) -> Register {
        self.emit(Op::Rare(op), a, b)
    }

    fn label(&self) -> Label {
        Label { jumps: Vec::new(), computed: self.computed.len() }
    }

    fn place(&mut self, label: Label) {
        self.sealed = self.code.len();
        label.jumps.into_iter().for_each(|jump| self.code[jump].otherwise = self.sealed as u32);
        for term in self.computed.drain(label.computed..) {
            self.values.remove(&term);
        }
    }

    /// Jumps unless `value` is in `window`; always, if there is none.
    fn test(&mut self, value: Register, window: Option<Window>, otherwise: &mut Label) {
        let (value, window) = match window {
            Some(Window::ALL) => return,
            Some(window) => (value, window),
            None => (self.constant(0), Window::new(1, 1)),
        };
        if self.code[self.sealed..].last().is_none_or(|last| last.result != value) {
            self.emit(Op::Copy, value, value);
        }
        self.sealed = self.code.len();
        self.code[self.sealed - 1].window = window;
        otherwise.jumps.push(self.sealed - 1);
    }

    fn jump(&mut self, label: &mut Label) {
        self.test(0, None, label);
    }

    /// Goes on where `cond` equals `wanted`, and jumps elsewhere.
    fn branch(&mut self, cond: Cond, wanted: bool, otherwise: &mut Label) -> Result<()> {
        let oriented = |relation: Relation| if wanted { relation } else { relation.negated() };
        deep(|| {
            match self.env.cond_node(cond)? {
                CondNode::Const(value) if value == wanted => {}
                CondNode::Const(_) => self.jump(otherwise),
                CondNode::Not(inner) => self.branch(inner, !wanted, otherwise)?,
                CondNode::And(a, b) => self.connective([a, b], true, wanted, otherwise)?,
                CondNode::Or(a, b) => self.connective([a, b], false, wanted, otherwise)?,
                CondNode::Compare(relation, a, b) => self.compare(oriented(relation), a, b, otherwise)?,
                CondNode::CompareFloats(relation, a, b) => {
                    let (a, b) = (self.float(a)?, self.float(b)?);
                    let order = self.emit_rare(Rare::CompareFloats, a, b);
                    self.test(order, Solutions::of(oriented(relation), Num::ZERO).window(), otherwise);
                }
            }
            Ok(())
        })
    }

    /// `and` or `or`, whose second operand is reached only if the first is `idle`.
    fn connective(
        &mut self,
        [a, b]: [Cond; 2],
        idle: bool,
        wanted: bool,
        otherwise: &mut Label,
    ) -> Result<()> {
        if wanted == idle {
            self.branch(a, wanted, otherwise)?;
            return self.branch(b, wanted, otherwise);
        }
        let mut settled = self.label();
        self.branch(a, idle, &mut settled)?;
        self.branch(b, wanted, otherwise)?;
        self.place(settled);
        Ok(())
    }

    fn compare(&mut self, relation: Relation, a: Int, b: Int, otherwise: &mut Label) -> Result<()> {
        let (value, solutions) = match (self.env.int_node(a)?, self.env.int_node(b)?) {
            (_, IntNode::Const(bound)) => self.peel(a, Solutions::of(relation, bound))?,
            (IntNode::Const(bound), _) => self.peel(b, Solutions::of(relation.flipped(), bound))?,
            _ => (self.binary(Op::Compare, a, b)?, Solutions::of(relation, Num::ZERO)),
        };
        self.test(value, solutions.window(), otherwise);
        Ok(())
    }

    /// Moves constants from a term into its test: `(h - 1) // 2 >= 6` is `h >= 13`.
    fn peel(&mut self, mut int: Int, mut solutions: Solutions) -> Result<(Register, Solutions)> {
        while let IntNode::Binary(op, inner, constant) = self.env.int_node(int)? {
            solutions = match (op, constant.as_constant().map(Num::from)) {
                (IntOp::Add, Some(constant)) => solutions.before_adding(&constant),
                (IntOp::Sub, Some(constant)) => solutions.before_adding(&-&constant),
                (IntOp::FloorDiv, Some(constant)) if constant.is_positive() => {
                    solutions.before_dividing(&constant)
                }
                _ => break,
            };
            int = inner;
        }
        Ok((self.int(int)?, solutions))
    }

    pub(super) fn int(&mut self, int: Int) -> Result<Register> {
        if let Some(value) = int.as_constant() {
            return Ok(self.constant(value));
        }
        if let Some(&register) = self.symbols.get(&int).or_else(|| self.values.get(&int)) {
            return Ok(register);
        }
        let register = deep(|| self.compute(int))?;
        self.values.insert(int, register);
        self.computed.push(int);
        Ok(register)
    }

    fn compute(&mut self, int: Int) -> Result<Register> {
        let zero = self.constant(0);
        let (op, a, b) = match self.env.int_node(int)? {
            IntNode::Const(_) => (Op::Rare(Rare::TooLarge), zero, zero),
            IntNode::Symbol(symbol) => {
                return Err(Error::Unbound { name: self.env.symbol(symbol).name.to_string() });
            }
            IntNode::Neg(a) => (Op::Sub, zero, self.int(a)?),
            IntNode::Abs(a) => (Op::Rare(Rare::Abs), self.int(a)?, zero),
            IntNode::Binary(op, a, b) => {
                let (op, b) = instruction_for(op, b);
                return self.binary(op, a, b);
            }
            IntNode::Select(cond, a, b) => return self.select(cond, a, b),
            IntNode::Round(rounding, a) => (Op::Rare(Rare::Round(rounding)), self.float(a)?, zero),
        };
        Ok(self.emit(op, a, b))
    }

    fn binary(&mut self, op: Op, a: Int, b: Int) -> Result<Register> {
        let (op, a) = match self.env.int_node(a)? {
            IntNode::Binary(inner, x, y) if !self.values.contains_key(&a) => match op.after(inner) {
                Some(fused) => {
                    let x = self.int(x)?;
                    (fused(self.int(y)?), x)
                }
                None => (op, self.int(a)?),
            },
            _ => (op, self.int(a)?),
        };
        let b = self.int(b)?;
        Ok(self.emit(op, a, b))
    }

    fn select(&mut self, cond: Cond, a: Int, b: Int) -> Result<Register> {
        let (result, mut second, mut done) = (self.register(0), self.label(), self.label());
        self.branch(cond, true, &mut second)?;
        let a = self.int(a)?;
        self.emit_to(result, Op::Copy, a, a);
        self.jump(&mut done);
        self.place(second);
        let b = self.int(b)?;
        self.emit_to(result, Op::Copy, b, b);
        self.place(done);
        Ok(result)
    }

    fn float(&mut self, float: Float) -> Result<Register> {
        deep(|| {
            let (op, a, b) = match self.env.float_node(float)? {
                FloatNode::Const(bits) => return Ok(self.constant(bits as i64)),
                FloatNode::FromInt(a) => (Rare::ToFloat, self.int(a)?, self.constant(0)),
                FloatNode::Ratio(a, b) => (Rare::Ratio, self.int(a)?, self.int(b)?),
                FloatNode::Unary(function, a) => (Rare::OfFloat(function), self.float(a)?, self.constant(0)),
                FloatNode::Binary(op, a, b) => (Rare::Float(op), self.float(a)?, self.float(b)?),
            };
            Ok(self.emit_rare(op, a, b))
        })
    }
}

/// The instruction for `a op b`, and its second operand.
fn instruction_for(op: IntOp, b: Int) -> (Op, Int) {
    let power_of_two = b.as_constant().filter(|&b| b > 0 && b.count_ones() == 1);
    let op = match (op, power_of_two) {
        // In two's complement a shift and a mask round down, as `//` and `%` do.
        (IntOp::FloorDiv, Some(b)) => return (Op::Shift, i64::from(b.ilog2()).into()),
        (IntOp::Mod, Some(b)) => return (Op::BitAnd, (b - 1).into()),
        (IntOp::Add, _) => Op::Add,
        (IntOp::Sub, _) => Op::Sub,
        (IntOp::Mul, _) => Op::Mul,
        (IntOp::FloorDiv, _) => Op::FloorDiv,
        (IntOp::Mod, _) => Op::Mod,
        (IntOp::Min, _) => Op::Min,
        (IntOp::Max, _) => Op::Max,
        (IntOp::BitAnd, _) => Op::BitAnd,
        (IntOp::Pow, _) => Op::Rare(Rare::Pow),
        (IntOp::BitOr, _) => Op::Rare(Rare::BitOr),
        (IntOp::BitXor, _) => Op::Rare(Rare::BitXor),
    };
    (op, b)
}
