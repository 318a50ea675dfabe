//! Printing terms as plain Python, with no more parentheses than it needs.

use std::fmt::Write;

use super::{
    Cond, CondNode, Float, FloatFn, FloatNode, FloatOp, Int, IntNode, IntOp, Rounding, Symbol, Term, Terms,
};
use crate::limits::MAX_PRINTED_NODES;
use crate::stack::deep;
use crate::{Error, Result};

/// Terms larger than this are not spelt out in messages.
const MAX_QUOTED_NODES: u32 = 2_000;

/// How tightly Python binds an operator, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Select,
    Or,
    And,
    Not,
    Compare,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

impl Terms {
    pub fn print_with(&self, term: Term, write_name: &dyn Fn(Symbol, &mut String)) -> Result<String> {
        self.write(term, write_name, false)
    }

    pub fn print_for_script(&self, cond: Cond) -> Result<String> {
        self.write(cond.into(), &|symbol, text| text.push_str(&self.symbol(symbol).name), true)
    }

    fn write(&self, term: Term, write_name: &dyn Fn(Symbol, &mut String), is_script: bool) -> Result<String> {
        if self.traits(term).size > MAX_PRINTED_NODES {
            return Err(Error::Limit { what: "nodes in a printed term", limit: MAX_PRINTED_NODES.into() });
        }
        let mut printer = Printer { terms: self, write_name, is_script, text: String::new() };
        printer.term(term, Level::Select);
        Ok(printer.text)
    }

    pub fn print(&self, term: impl Into<Term>) -> Result<String> {
        self.print_with(term.into(), &|symbol, text| text.push_str(&self.symbol(symbol).name))
    }

    /// The term for a message or a log: printed, unless it is too long to read.
    pub fn quote(&self, term: impl Into<Term>) -> String {
        let term = term.into();
        let printed = (self.traits(term).size <= MAX_QUOTED_NODES).then(|| self.print(term).ok());
        printed.flatten().unwrap_or_else(|| "<a very large term>".to_owned())
    }
}

struct Printer<'a> {
    terms: &'a Terms,
    write_name: &'a dyn Fn(Symbol, &mut String),
    /// The text is for the `.shape` language alone, not for Python too.
    is_script: bool,
    text: String,
}

impl Printer<'_> {
    /// Prints a term where an operator looser than `least` would need parentheses.
    fn term(&mut self, term: impl Into<Term>, least: Level) {
        let term = term.into();
        deep(|| match term {
            Term::Int(int) => self.int(int, least),
            Term::Cond(cond) => self.cond(cond, least),
            Term::Float(float) => self.float(float, least),
        });
    }

    fn group(&mut self, level: Level, least: Level, body: impl FnOnce(&mut Self)) {
        let (open, close) = if level < least { ("(", ")") } else { ("", "") };
        self.text.push_str(open);
        body(self);
        self.text.push_str(close);
    }

    /// An operator at `level`, with the loosest level that each operand may have.
    fn infix<T: Into<Term>>(
        &mut self,
        a: T,
        spelling: &str,
        b: T,
        [level, left, right]: [Level; 3],
        least: Level,
    ) {
        self.group(level, least, |p| {
            p.term(a, left);
            p.text.extend([" ", spelling, " "]);
            p.term(b, right);
        });
    }

    fn prefix(&mut self, spelling: &str, a: impl Into<Term>, level: Level, least: Level) {
        self.group(level, least, |p| {
            p.text.push_str(spelling);
            p.term(a, level);
        });
    }

    fn call(&mut self, name: &str, arguments: &[Term]) {
        self.text.push_str(name);
        for (position, &argument) in arguments.iter().enumerate() {
            self.text.push_str(if position == 0 { "(" } else { ", " });
            self.term(argument, Level::Select);
        }
        self.text.push(')');
    }

    fn literal(&mut self, value: std::fmt::Arguments<'_>, negative: bool, least: Level) {
        self.group(if negative { Level::Sign } else { Level::Atom }, least, |p| {
            p.text.write_fmt(value).expect("writing to a string cannot fail");
        });
    }

    fn int(&mut self, int: Int, least: Level) {
        match self.terms.int_node(int) {
            IntNode::Const(value) => self.literal(format_args!("{value}"), value.is_negative(), least),
            IntNode::Symbol(symbol) => (self.write_name)(symbol, &mut self.text),
            IntNode::Neg(a) => self.prefix("-", a, Level::Sign, least),
            IntNode::Abs(a) => self.call("abs", &[a.into()]),
            IntNode::Binary(op, a, b) => self.binary(op, a, b, least),
            IntNode::Select(cond, a, b) => self.group(Level::Select, least, |p| {
                p.term(a, Level::Or);
                p.text.push_str(" if ");
                p.term(cond, Level::Or);
                p.text.push_str(" else ");
                p.term(b, Level::Select);
            }),
            IntNode::Round(rounding, a) => {
                let name = match rounding {
                    Rounding::Floor => "math.floor",
                    Rounding::Ceil => "math.ceil",
                    Rounding::Trunc => "math.trunc",
                    Rounding::Nearest => "round",
                };
                self.call(name, &[a.into()]);
            }
        }
    }

    fn binary(&mut self, op: IntOp, a: Int, b: Int, least: Level) {
        let (spelling, levels) = match op {
            IntOp::Min => return self.call("min", &[a.into(), b.into()]),
            IntOp::Max => return self.call("max", &[a.into(), b.into()]),
            IntOp::Add => ("+", SUM),
            IntOp::Sub => ("-", SUM),
            IntOp::Mul => ("*", PRODUCT),
            IntOp::FloorDiv => ("//", PRODUCT),
            IntOp::Mod => ("%", PRODUCT),
            // Python's `**` gives a float for a negative exponent, where these raise or have no value.
            IntOp::Pow if a.as_constant() == Some(2) && b.as_constant().is_none() => {
                return self.infix(Int::ONE, "<<", b, [Level::Shift, Level::Shift, Level::Sum], least);
            }
            IntOp::Pow if self.is_script && b.as_constant().is_none_or(|exponent| exponent < 0) => {
                return self.call("PowByNatural", &[a.into(), b.into()]);
            }
            IntOp::Pow => ("**", [Level::Power, Level::Atom, Level::Sign]),
            IntOp::BitAnd => ("&", [Level::BitAnd, Level::BitAnd, Level::Sum]),
            IntOp::BitXor => ("^", [Level::BitXor, Level::BitXor, Level::BitAnd]),
            IntOp::BitOr => ("|", [Level::BitOr, Level::BitOr, Level::BitXor]),
        };
        self.infix(a, spelling, b, levels, least);
    }

    fn cond(&mut self, cond: Cond, least: Level) {
        match self.terms.cond_node(cond) {
            CondNode::Const(value) => self.text.push_str(if value { "True" } else { "False" }),
            CondNode::Compare(relation, a, b) => self.infix(a, relation.spelling(), b, COMPARE, least),
            CondNode::CompareFloats(relation, a, b) => self.infix(a, relation.spelling(), b, COMPARE, least),
            CondNode::Not(a) => self.prefix("not ", a, Level::Not, least),
            CondNode::And(a, b) => self.infix(a, "and", b, [Level::And; 3], least),
            // `and` binds tighter, but readers should not have to know.
            CondNode::Or(a, b) => {
                let level = |part| {
                    if matches!(self.terms.cond_node(part), CondNode::Or(..)) {
                        Level::Or
                    } else {
                        Level::Not
                    }
                };
                self.infix(a, "or", b, [Level::Or, level(a), level(b)], least);
            }
        }
    }

    fn float(&mut self, float: Float, least: Level) {
        match self.terms.float_node(float) {
            FloatNode::Const(bits) => {
                let value = f64::from_bits(bits);
                self.literal(format_args!("{value:?}"), value.is_sign_negative(), least);
            }
            FloatNode::FromInt(a) => self.call("float", &[a.into()]),
            FloatNode::Ratio(a, b) => self.infix(a, "/", b, PRODUCT, least),
            FloatNode::Binary(FloatOp::Add, a, b) => self.infix(a, "+", b, SUM, least),
            FloatNode::Binary(FloatOp::Sub, a, b) => self.infix(a, "-", b, SUM, least),
            FloatNode::Binary(FloatOp::Mul, a, b) => self.infix(a, "*", b, PRODUCT, least),
            FloatNode::Binary(FloatOp::Div, a, b) => self.infix(a, "/", b, PRODUCT, least),
            FloatNode::Binary(FloatOp::Pow, a, b) => self.call("math.pow", &[a.into(), b.into()]),
            FloatNode::Binary(FloatOp::Min, a, b) => self.call("min", &[a.into(), b.into()]),
            FloatNode::Binary(FloatOp::Max, a, b) => self.call("max", &[a.into(), b.into()]),
            FloatNode::Unary(FloatFn::Abs, a) => self.call("abs", &[a.into()]),
            FloatNode::Unary(FloatFn::Sqrt, a) => self.call("math.sqrt", &[a.into()]),
            FloatNode::Unary(FloatFn::Log, a) => self.call("math.log", &[a.into()]),
            FloatNode::Unary(FloatFn::Log2, a) => self.call("math.log2", &[a.into()]),
        }
    }
}

const COMPARE: [Level; 3] = [Level::Compare, Level::BitOr, Level::BitOr];
const SUM: [Level; 3] = [Level::Sum, Level::Sum, Level::Product];
const PRODUCT: [Level; 3] = [Level::Product, Level::Product, Level::Sign];
