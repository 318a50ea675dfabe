//! Profiles: what several observed layouts have in common.

use std::sync::Arc;

use stridewise_layout::profile::{Dim, Profile, Shape, ShapeSymbol};
use stridewise_symint::{Cond, Int};

use super::Object;
use crate::args::{Arg, Args};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::value::Value;

/// `profile(x, y, ...)`, of constant layouts and of other profiles.
pub(super) fn merged(cx: &mut Context, args: &mut Args) -> Result<Value> {
    let mut merged: Option<Profile> = None;
    for arg in args.variadic("observed")? {
        let next = match &arg.value {
            Value::Object(Object::Profile(profile)) => Profile::clone(profile),
            _ => observed(cx, &arg).and_then(|[sizes, strides]| Ok(Profile::observe(&sizes, &strides)?))?,
        };
        merged = Some(merged.map_or_else(|| next.clone(), |merged| merged.merge(&next)));
    }
    merged.map(Value::from).ok_or_else(|| Error::new("`profile` needs at least one layout"))
}

/// `partial_shape([4, None, n, n])`, or `partial_shape(None)` for an unranked one.
pub(super) fn partial_shape(args: &mut Args) -> Result<Value> {
    let Some(sizes) = args.optional("size") else { return Ok(Profile::from(Shape::Unranked).into()) };
    let mut symbols = std::collections::HashMap::<Int, ShapeSymbol>::new();
    let mut dim = |arg: &Arg| {
        if matches!(arg.value, Value::None) {
            return Ok(Dim::Unknown);
        }
        let (size, fresh) = (arg.int()?, ShapeSymbol(symbols.len()));
        match size.as_constant() {
            Some(size) => {
                size.try_into().map(Dim::Static).map_err(|_| arg.error(format!("size {size} is negative")))
            }
            None => Ok(Dim::Symbol(*symbols.entry(size).or_insert(fresh))),
        }
    };
    Ok(Profile::from(Shape::Ranked(sizes.items()?.iter().map(&mut dim).collect::<Result<_>>()?)).into())
}

pub(super) fn method(
    cx: &mut Context,
    profile: &Profile,
    name: &str,
    args: &mut Args,
) -> Result<Option<Value>> {
    Ok(Some(match name {
        "accepts" => {
            let [sizes, strides] = observed(cx, &args.required("input")?)?;
            Cond::from(profile.accepts(&sizes, &strides)).into()
        }
        "layout" => {
            let example = args.optional("example").map(|example| observed(cx, &example)).transpose()?;
            let example = example.as_ref().map(|[sizes, strides]| (&sizes[..], &strides[..]));
            // The count of symbols only grows, so it makes a name that no earlier layout has.
            let name = format!("input{}", cx.env.symbols().count());
            profile.to_layout(cx.env, &name, example)?.into()
        }
        _ => return Ok(None),
    }))
}

/// The sizes and strides of a constant layout.
fn observed(cx: &mut Context, arg: &Arg) -> Result<[Vec<u64>; 2]> {
    let x = arg.layout()?;
    cx.mark_unless(x.is_exact());
    let constants =
        |terms: &[Int]| terms.iter().map(|term| term.as_constant()?.try_into().ok()).collect::<Option<_>>();
    let both = constants(x.sizes()).zip(constants(x.strides()));
    both.map(Into::into)
        .ok_or_else(|| arg.error("a profile observes layouts with constant sizes and strides"))
}

impl From<Profile> for Value {
    fn from(profile: Profile) -> Self {
        Object::Profile(Arc::new(profile)).into()
    }
}
