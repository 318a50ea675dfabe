//! The functions that make layouts, and the way to all the others.

use stridewise_layout::{Layout, cat, dense_indicator, elementwise};

use super::arguments::borrowed;
use super::{Object, method, predicates, profiles};
use crate::args::{Arg, Args};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::value::Value;

pub(crate) fn call(cx: &mut Context, name: &str, args: &mut Args) -> Result<Option<Value>> {
    let (policy, env) = (cx.policy(), &mut *cx.env);
    let layout = match name {
        "empty" => Layout::empty(env, args.sizes("size")?, args.format()?)?,
        "empty_strided" => {
            Layout::strided(env, args.required("size")?.ints()?, args.required("stride")?.ints()?)?
        }
        "empty_permuted" => Layout::from_dim_order(
            env,
            args.required("size")?.ints()?,
            &args.required("physical_layout")?.dims()?,
        )?,
        "empty_like" => args.layout("input")?.empty_like(env, args.format_or_preserve()?, policy)?,
        "elementwise" => elementwise(env, &borrowed(&args.layouts("inputs")?), policy)?,
        "cat" => {
            let inputs =
                args.required("tensors")?.items()?.iter().map(Arg::layout).collect::<Result<Vec<_>>>()?;
            cat(env, &borrowed(&inputs), args.dim_or("dim", 0)?, policy)?
        }
        "IsNonOverlappingAndDenseIndicator" => {
            let terms = args.sizes("sizes and strides")?;
            if terms.len() % 2 != 0 {
                return Err(Error::new("expected the sizes and then as many strides"));
            }
            let (sizes, strides) = terms.split_at(terms.len() / 2);
            return Ok(Some(dense_indicator(env, sizes, strides)?.into()));
        }
        "profile" => return profiles::merged(cx, args).map(Some),
        "partial_shape" => return profiles::partial_shape(args).map(Some),
        _ => {
            return match predicates::call(cx, name, args)? {
                None => method(cx, &Object::Layout(args.layout("input")?), name, args),
                value => Ok(value),
            };
        }
    };
    Ok(Some(layout.into()))
}
