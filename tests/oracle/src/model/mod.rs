//! What expressions mean at concrete values: Python's arithmetic, and tensors as lists of offsets.
//!
//! It is written to be obviously right, not fast, and must use nothing of the engine.

mod arithmetic;
pub mod operators;
mod syntax;
pub mod tensor;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

pub use syntax::{Names, parse};
use tensor::Tensor;

/// A value for each symbol, in the order of declaration.
pub type Point = Vec<BigInt>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Int(BigInt),
    Bool(bool),
    Float(f64),
    Tuple(Vec<Value>),
    /// `None`, or the name of a memory format.
    Word(&'static str),
    Tensor(Tensor),
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Python, or eager PyTorch, raises.
    Raises,
    /// The model cannot tell: a value is huge, or of a type that it does not expect.
    Beyond,
}

pub type Outcome<T> = Result<T, Stop>;

#[derive(Clone, Debug)]
pub enum Expr {
    Constant(Value),
    Symbol(usize),
    Tuple(Vec<Expr>),
    /// An operator, a function, or a method with its receiver first.
    Call(String, Vec<Expr>),
}

impl Expr {
    pub fn call(name: &str, arguments: impl Into<Vec<Self>>) -> Self {
        Self::Call(name.to_owned(), arguments.into())
    }

    pub fn at(&self, point: &Point) -> Outcome<Value> {
        match self {
            Self::Constant(value) => Ok(value.clone()),
            Self::Symbol(index) => Ok(Value::Int(point[*index].clone())),
            Self::Tuple(items) => values(items, point).map(Value::Tuple),
            Self::Call(name, arguments) => match (name.as_str(), arguments.as_slice()) {
                ("and", [a, b]) => Ok(Value::Bool(a.truth(point)? && b.truth(point)?)),
                ("or", [a, b]) => Ok(Value::Bool(a.truth(point)? || b.truth(point)?)),
                ("not", [a]) => Ok(Value::Bool(!a.truth(point)?)),
                ("if", [condition, a, b]) => if condition.truth(point)? { a } else { b }.at(point),
                _ => match values(arguments, point)?.as_slice() {
                    all @ [Value::Tensor(_) | Value::Tuple(_), ..] => tensor::apply(name, all),
                    all => arithmetic::apply(name, all),
                },
            },
        }
    }

    pub fn truth(&self, point: &Point) -> Outcome<bool> {
        match self.at(point)? {
            Value::Bool(truth) => Ok(truth),
            _ => Err(Stop::Beyond),
        }
    }

    /// Whether it is true here, where one that raises is not. `None` if the model cannot tell.
    pub fn holds(&self, point: &Point) -> Option<bool> {
        match self.truth(point) {
            Err(Stop::Beyond) => None,
            truth => Some(truth == Ok(true)),
        }
    }
}

pub fn values(expressions: &[Expr], point: &Point) -> Outcome<Vec<Value>> {
    expressions.iter().map(|expression| expression.at(point)).collect()
}

impl Value {
    /// A size, a stride or a dimension, small enough that arithmetic on it cannot overflow.
    fn small(&self) -> Outcome<i64> {
        match self {
            Self::Int(value) => value.to_i16().map(i64::from).ok_or(Stop::Beyond),
            _ => Err(Stop::Beyond),
        }
    }

    fn items(&self) -> Outcome<&[Self]> {
        if let Self::Tuple(items) = self { Ok(items) } else { Err(Stop::Beyond) }
    }

    fn list(&self) -> Outcome<Vec<i64>> {
        self.items()?.iter().map(Self::small).collect()
    }

    pub fn tensor(&self) -> Outcome<&Tensor> {
        if let Self::Tensor(tensor) = self { Ok(tensor) } else { Err(Stop::Beyond) }
    }
}

/// Raises unless `condition` holds.
fn require(condition: bool) -> Outcome<()> {
    if condition { Ok(()) } else { Err(Stop::Raises) }
}
