//! The methods that give a view or a copy.

use stridewise_layout::{Layout, StridePolicy};
use stridewise_symint::Int;

use crate::args::{Arg, Args};
use crate::context::Context;
use crate::error::Result;
use crate::value::Value;

pub(super) fn apply(cx: &mut Context, x: &Layout, name: &str, args: &mut Args) -> Result<Option<Value>> {
    let (policy, env) = (cx.policy(), &mut *cx.env);
    let layout = match name {
        "t" => x.t(env),
        "transpose" => x.transpose(env, args.dim("dim0")?, args.dim("dim1")?),
        "permute" => {
            x.permute(env, &args.variadic("dims")?.iter().map(Arg::constant).collect::<Result<Vec<_>>>()?)
        }
        "movedim" => {
            x.movedim(env, &args.required("source")?.dims()?, &args.required("destination")?.dims()?)
        }
        "squeeze" => {
            x.squeeze(env, args.optional("dim").map(|dims| dims.dims()).transpose()?.as_deref(), policy)
        }
        "unsqueeze" => x.unsqueeze(env, args.dim("dim")?),
        "expand" => x.expand(env, args.sizes("size")?),
        "narrow" => {
            x.narrow(env, args.dim("dim")?, args.required("start")?.int()?, args.required("length")?.int()?)
        }
        "select" => x.select(env, args.dim("dim")?, args.required("index")?.int()?),
        "diagonal" => {
            let offset = args.optional("offset").map_or(Ok(Int::ZERO), |offset| offset.int())?;
            x.diagonal(env, offset, args.dim_or("dim1", 0)?, args.dim_or("dim2", 1)?)
        }
        "unfold" => x.unfold(
            env,
            args.dim("dimension")?,
            args.required("size")?.int()?,
            args.required("step")?.int()?,
        ),
        "as_strided" => {
            let (sizes, strides) = (args.required("size")?.ints()?, args.required("stride")?.ints()?);
            x.as_strided(
                env,
                sizes,
                strides,
                args.optional("storage_offset").map(|offset| offset.int()).transpose()?,
            )
        }
        // The check that a view makes would depend on strides, so an agnostic one is a reshape.
        "view" if policy == StridePolicy::Agnostic => x.reshape(env, args.sizes("size")?, policy),
        "view" => x.view(env, args.sizes("size")?),
        "unflatten" => x.unflatten(env, args.dim("dim")?, args.required("sizes")?.ints()?),
        "reshape" => x.reshape(env, args.sizes("shape")?, policy),
        "flatten" => x.flatten(env, args.dim_or("start_dim", 0)?, args.dim_or("end_dim", -1)?, policy),
        "contiguous" => x.to_contiguous(env, args.format()?, policy),
        "clone" => x.empty_like(env, args.format_or_preserve()?, policy),
        _ => return pieces(cx, x, name, args),
    };
    Ok(Some(layout?.into()))
}

fn pieces(cx: &mut Context, x: &Layout, name: &str, args: &mut Args) -> Result<Option<Value>> {
    let (policy, env) = (cx.policy(), &mut *cx.env);
    let pieces = match name {
        "chunk" => x.chunk(env, args.required("chunks")?.constant()?, args.dim_or("dim", 0)?, policy)?,
        "split_with_sizes" => {
            x.split_with_sizes(env, args.required("split_sizes")?.ints()?, args.dim_or("dim", 0)?)?
        }
        "split" => match (args.required("split_size")?, args.dim_or("dim", 0)?) {
            (Arg { value: Value::Int(size), .. }, dim) => x.split(env, size, dim, policy)?,
            (sizes, dim) => x.split_with_sizes(env, sizes.ints()?, dim)?,
        },
        _ => return Ok(None),
    };
    // The length of the tuple is itself a read.
    cx.mark_unless(pieces.iter().all(Layout::has_exact_sizes));
    Ok(Some(Value::tuple(pieces)))
}
