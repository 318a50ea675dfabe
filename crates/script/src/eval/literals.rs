//! Numbers and named constants.

use num_bigint::BigInt;
use stridewise_symint::{Cond, Env, FloatNode, Int, IntExpr, Num};

use crate::error::{Error, Result, excerpt};
use crate::value::Value;
use crate::{MAX_DIGITS, layouts};

pub(super) const CONSTANTS: &[&str] = &["True", "False", "None", "inf", "int_oo"];

/// A `torch.` prefix is allowed on any name.
pub(super) fn without_torch(name: &str) -> &str {
    name.strip_prefix("torch.").map_or(name, |rest| rest.rsplit('.').next().unwrap_or(rest))
}

pub(super) fn constant(name: &str) -> Option<Value> {
    match without_torch(name) {
        "True" => Some(Cond::TRUE.into()),
        "False" => Some(Cond::FALSE.into()),
        "None" => Some(Value::None),
        "inf" | "int_oo" | "oo" | "math.inf" => Some(Value::Infinity { negative: false }),
        other => layouts::constant(other),
    }
}

pub(super) fn integer(env: &mut Env, text: &str) -> Result<Value> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', rest @ ..] if rest.iter().any(|digit| (b'1'..=b'9').contains(digit)) => {
            return Err(bad_number(text).hint("leave out the leading zeros"));
        }
        _ => (10, text),
    };
    if let Ok(small) = i64::from_str_radix(digits, radix) {
        return Ok(Int::from(small).into());
    }
    if digits.len() > MAX_DIGITS {
        return Err(Error::limit("digits in a number", MAX_DIGITS));
    }
    let big = BigInt::parse_bytes(digits.as_bytes(), radix).ok_or_else(|| bad_number(text))?;
    Ok(Num::from(big).build(env)?.into())
}

pub(super) fn float(env: &mut Env, text: &str) -> Result<Value> {
    let float: f64 = text.replace('_', "").parse().map_err(|_| bad_number(text))?;
    if float.is_infinite() {
        return Err(Error::new(format!("`{}` is too large for a float", excerpt(text))));
    }
    Ok(FloatNode::Const(float.to_bits()).build(env)?.into())
}

fn bad_number(text: &str) -> Error {
    Error::new(format!("`{}` is not a number", excerpt(text))).hint("a product needs its `*`, as in `8 * u0`")
}
