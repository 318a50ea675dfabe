//! C++ functions, written with the checked arithmetic of `prelude.hpp`.

use std::cmp::Ordering;

use stridewise_symint::{
    CondNode, Env, FloatFn, FloatNode, FloatOp, Int, IntNode, IntOp, Relation, Rounding, Symbol, Term,
};

use super::{Checks, identifier, quoted};
use crate::{Result, deep};

pub(super) fn expression(env: &Env, name: &str, parameters: &[Symbol], term: Term) -> Result<String> {
    let result = match term {
        Term::Int(_) => "std::int64_t",
        Term::Cond(_) => "bool",
        Term::Float(_) => "double",
    };
    let start = opening(env, &format!("std::optional<{result}>"), name, parameters);
    let value = print(env, term)?;
    Ok(format!(
        "{start}  const {result} value = {value};\n  if (!c.ok) return std::nullopt;\n  return value;\n}}\n"
    ))
}

pub(super) fn checks(env: &Env, checks: &Checks) -> Result<String> {
    let mut code = opening(env, "const char*", checks.name, &checks.parameters);
    for (condition, text) in &checks.conditions {
        let text = quoted(text, |c| c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect());
        code += &format!("  if (!{} || !c.ok) return {text};\n", print(env, *condition)?);
    }
    Ok(code + "  return nullptr;\n}\n")
}

fn opening(env: &Env, result: &str, name: &str, parameters: &[Symbol]) -> String {
    let declare = |&symbol| format!("[[maybe_unused]] std::int64_t {}", identifier(env, symbol));
    let parameters = parameters.iter().map(declare).collect::<Vec<_>>().join(", ");
    format!("inline {result} {name}({parameters}) {{\n  [[maybe_unused]] stridewise::Arithmetic c;\n")
}

fn print(env: &Env, term: Term) -> Result<String> {
    let mut printer = Printer { env, code: String::new() };
    printer.term(term)?;
    Ok(printer.code)
}

/// Every form is a name, a call or in parentheses, so C++'s precedence never matters.
struct Printer<'a> {
    env: &'a Env,
    code: String,
}

impl Printer<'_> {
    fn term(&mut self, term: Term) -> Result<()> {
        deep(|| match term {
            Term::Int(int) => self.int(self.env.int_node(int)?),
            Term::Cond(cond) => self.cond(self.env.cond_node(cond)?),
            Term::Float(float) => self.float(self.env.float_node(float)?),
        })
    }

    /// Writes `template` with an operand in place of each `$`.
    fn fill(&mut self, template: &str, operands: &[Term]) -> Result<()> {
        let mut operands = operands.iter();
        template.split('$').try_for_each(|text| {
            self.code += text;
            operands.next().map_or(Ok(()), |&operand| self.term(operand))
        })
    }

    fn int(&mut self, node: IntNode) -> Result<()> {
        match node {
            IntNode::Const(value) => match value.to_i64() {
                Some(i64::MIN) => self.fill("INT64_MIN", &[]),
                Some(value) => self.fill(&value.to_string(), &[]),
                None => self.fill("c.fail()", &[]),
            },
            IntNode::Symbol(symbol) => self.fill(&identifier(self.env, symbol), &[]),
            IntNode::Neg(a) => self.fill("c.sub(0, $)", &[a.into()]),
            IntNode::Abs(a) => self.fill("c.abs($)", &[a.into()]),
            IntNode::Binary(op, a, b) => self.fill(binary(op), &[a.into(), b.into()]),
            IntNode::Select(cond, a, b) => {
                self.fill("std::int64_t{$ ? $ : $}", &[cond.into(), a.into(), b.into()])
            }
            IntNode::Round(rounding, a) => self.fill(round(rounding), &[a.into()]),
        }
    }

    fn cond(&mut self, node: CondNode) -> Result<()> {
        match node {
            CondNode::Const(value) => self.fill(&value.to_string(), &[]),
            CondNode::Compare(relation, a, b) => self.compare(relation, a, b),
            CondNode::CompareFloats(relation, a, b) => {
                self.fill(&comparison(relation), &[a.into(), b.into()])
            }
            CondNode::Not(a) => self.fill("(!$)", &[a.into()]),
            CondNode::And(a, b) => self.fill("($ && $)", &[a.into(), b.into()]),
            CondNode::Or(a, b) => self.fill("($ || $)", &[a.into(), b.into()]),
        }
    }

    /// A bound that does not fit, as in `n < 2 ** 63`, compares the same with every value that does.
    fn compare(&mut self, relation: Relation, a: Int, b: Int) -> Result<()> {
        let beyond = |int: Int| -> Result<Option<Ordering>> {
            Ok(match self.env.int_node(int)? {
                IntNode::Const(value) if value.to_i64().is_none() => Some(value.cmp(&0.into())),
                _ => None,
            })
        };
        let (other, order) = match (beyond(a)?, beyond(b)?) {
            (Some(sign), _) => (b, sign),
            (_, Some(sign)) => (a, sign.reverse()),
            _ => return self.fill(&comparison(relation), &[a.into(), b.into()]),
        };
        self.fill(&format!("(static_cast<void>($), {})", relation.holds(order)), &[other.into()])
    }

    fn float(&mut self, node: FloatNode) -> Result<()> {
        match node {
            FloatNode::Const(bits) => self.fill(&format!("({:?})", f64::from_bits(bits)), &[]),
            FloatNode::FromInt(a) => self.fill("static_cast<double>($)", &[a.into()]),
            FloatNode::Ratio(a, b) => self.fill("c.ratio($, $)", &[a.into(), b.into()]),
            FloatNode::Unary(function, a) => self.fill(float_unary(function), &[a.into()]),
            FloatNode::Binary(op, a, b) => self.fill(float_binary(op), &[a.into(), b.into()]),
        }
    }
}

fn comparison(relation: Relation) -> String {
    format!("($ {} $)", relation.spelling())
}

fn binary(op: IntOp) -> &'static str {
    match op {
        IntOp::Add => "c.add($, $)",
        IntOp::Sub => "c.sub($, $)",
        IntOp::Mul => "c.mul($, $)",
        IntOp::FloorDiv => "c.floor_div($, $)",
        IntOp::Mod => "c.floor_mod($, $)",
        IntOp::Pow => "c.pow($, $)",
        IntOp::Min => "c.min($, $)",
        IntOp::Max => "c.max($, $)",
        IntOp::BitAnd => "c.bit_and($, $)",
        IntOp::BitOr => "c.bit_or($, $)",
        IntOp::BitXor => "c.bit_xor($, $)",
    }
}

fn float_binary(op: FloatOp) -> &'static str {
    match op {
        FloatOp::Add => "c.finite($ + $)",
        FloatOp::Sub => "c.finite($ - $)",
        FloatOp::Mul => "c.finite($ * $)",
        FloatOp::Div => "c.divide($, $)",
        FloatOp::Pow => "c.finite(std::pow($, $))",
        FloatOp::Min => "std::fmin($, $)",
        FloatOp::Max => "std::fmax($, $)",
    }
}

fn float_unary(function: FloatFn) -> &'static str {
    match function {
        FloatFn::Abs => "std::fabs($)",
        FloatFn::Sqrt => "c.finite(std::sqrt($))",
        FloatFn::Log => "c.finite(std::log($))",
        FloatFn::Log2 => "c.finite(std::log2($))",
    }
}

fn round(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Floor => "c.whole(std::floor($))",
        Rounding::Ceil => "c.whole(std::ceil($))",
        Rounding::Trunc => "c.whole(std::trunc($))",
        Rounding::Nearest => "c.whole(std::nearbyint($))",
    }
}
