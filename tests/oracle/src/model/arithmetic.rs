//! Python's operators on integers, floats and booleans.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};

use super::Value::{self, Bool, Float, Int};
use super::{Outcome, Stop, require};

/// Larger integers are beyond the model. They stay clear of the range of floats, and of the engine's limit.
const MAX_BITS: u64 = 900;

pub fn apply(name: &str, arguments: &[Value]) -> Outcome<Value> {
    let value = match (name, arguments) {
        ("==" | "!=" | "<" | "<=" | ">" | ">=", [a, b]) => Bool(satisfies(name, compare(a, b)?)),
        ("min" | "max", [first, second, rest @ ..]) if !rest.is_empty() => {
            apply(name, &[&[apply(name, &[first.clone(), second.clone()])?], rest].concat())?
        }
        ("/", [Int(a), Int(b)]) => Float(ratio(a, b)?),
        ("float", [a]) => Float(float(a)?),
        ("math.sqrt" | "math.log" | "math.log2", [a]) => of_float(name, float(a)?)?,
        ("math.pow", [a, b]) => Float(of_floats("**", float(a)?, float(b)?)?),
        (_, [Int(a), Int(b)]) => Int(of_integers(name, a, b)?),
        (_, [Int(a)]) => Int(of_integer(name, a)?),
        (_, [Float(a)]) => of_float(name, *a)?,
        (_, [a, b]) => Float(of_floats(name, float(a)?, float(b)?)?),
        _ => return Err(Stop::Beyond),
    };
    match value {
        Int(ref value) if value.bits() > MAX_BITS => Err(Stop::Beyond),
        Float(value) if !value.is_finite() => Err(Stop::Beyond),
        _ => Ok(value),
    }
}

fn of_integer(name: &str, a: &BigInt) -> Outcome<BigInt> {
    Ok(match name {
        "-" => -a,
        "~" => -a - 1,
        "abs" => a.abs(),
        "math.floor" | "math.ceil" | "math.trunc" | "int" | "round" => a.clone(),
        _ => return Err(Stop::Beyond),
    })
}

fn of_integers(name: &str, a: &BigInt, b: &BigInt) -> Outcome<BigInt> {
    Ok(match name {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "//" => floor_div(a, b)?,
        "%" => a - floor_div(a, b)? * b,
        "ceil_div" => -floor_div(&-a, b)?,
        "trunc_div" => trunc_div(a, b)?,
        "trunc_rem" => a - trunc_div(a, b)? * b,
        "min" => a.min(b).clone(),
        "max" => a.max(b).clone(),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        // A negative exponent gives a float in Python, and no integer.
        "**" | "PowByNatural" => a.pow(count(b)?),
        "<<" => a * BigInt::from(2).pow(count(b)?),
        ">>" => floor_div(a, &BigInt::from(2).pow(count(b)?))?,
        _ => return Err(Stop::Beyond),
    })
}

fn count(exponent: &BigInt) -> Outcome<u32> {
    require(!exponent.is_negative())?;
    exponent.to_u8().map(u32::from).ok_or(Stop::Beyond)
}

fn trunc_div(a: &BigInt, b: &BigInt) -> Outcome<BigInt> {
    require(!b.is_zero()).map(|()| a / b)
}

fn floor_div(a: &BigInt, b: &BigInt) -> Outcome<BigInt> {
    let quotient = trunc_div(a, b)?;
    let was_rounded_up = a.is_negative() != b.is_negative() && &quotient * b != *a;
    Ok(quotient - u8::from(was_rounded_up))
}

fn of_float(name: &str, a: f64) -> Outcome<Value> {
    let whole = |value| BigInt::from_f64(value).map(Int).ok_or(Stop::Beyond);
    match name {
        "-" => Ok(Float(-a)),
        "abs" => Ok(Float(a.abs())),
        "math.sqrt" => require(a >= 0.0).map(|()| Float(a.sqrt())),
        "math.log" => require(a > 0.0).map(|()| Float(a.ln())),
        "math.log2" => require(a > 0.0).map(|()| Float(a.log2())),
        "math.floor" => whole(a.floor()),
        "math.ceil" => whole(a.ceil()),
        "math.trunc" | "int" => whole(a.trunc()),
        "round" => whole(a.round_ties_even()),
        _ => Err(Stop::Beyond),
    }
}

fn of_floats(name: &str, a: f64, b: f64) -> Outcome<f64> {
    match name {
        "+" => Ok(a + b),
        "-" => Ok(a - b),
        "*" => Ok(a * b),
        "/" => require(b != 0.0).map(|()| a / b),
        "**" => require(a > 0.0 || (a == 0.0 && b >= 0.0) || (a < 0.0 && b == b.floor())).map(|()| a.powf(b)),
        "min" => Ok(if b < a { b } else { a }),
        "max" => Ok(if b > a { b } else { a }),
        _ => Err(Stop::Beyond),
    }
}

fn float(value: &Value) -> Outcome<f64> {
    match value {
        Float(value) => Ok(*value),
        Int(value) => value.to_string().parse().map_err(|_| Stop::Beyond),
        _ => Err(Stop::Beyond),
    }
}

/// Python rounds the exact quotient once. So does reading its decimals, given enough of them and a
/// last digit that stands for the rest.
fn ratio(a: &BigInt, b: &BigInt) -> Outcome<f64> {
    let decimals = b.bits() as u32 + 60;
    let scaled = a.abs() * BigInt::from(10).pow(decimals);
    let digits = trunc_div(&scaled, &b.abs())?;
    let rest = u8::from(&digits * b.abs() != scaled);
    let sign = if a.is_negative() == b.is_negative() { "" } else { "-" };
    format!("{sign}{digits}.{rest}e-{decimals}").parse().map_err(|_| Stop::Beyond)
}

/// An integer is compared with a float exactly, not by converting it.
fn compare(a: &Value, b: &Value) -> Outcome<Ordering> {
    match (a, b) {
        (Int(a), Int(b)) => Ok(a.cmp(b)),
        (Bool(a), Bool(b)) => Ok(a.cmp(b)),
        (Float(a), Float(b)) => a.partial_cmp(b).ok_or(Stop::Beyond),
        (Int(_), &Float(b)) => {
            let on_a_tie = if b == b.floor() { Ordering::Equal } else { Ordering::Less };
            Ok(compare(a, &of_float("math.floor", b)?)?.then(on_a_tie))
        }
        (Float(_), Int(_)) => compare(b, a).map(Ordering::reverse),
        _ => Err(Stop::Beyond),
    }
}

fn satisfies(relation: &str, order: Ordering) -> bool {
    match order {
        Ordering::Less => matches!(relation, "<" | "<=" | "!="),
        Ordering::Equal => matches!(relation, "==" | "<=" | ">="),
        Ordering::Greater => matches!(relation, ">" | ">=" | "!="),
    }
}
