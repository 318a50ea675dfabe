//! Views that repeat elements.

use stridewise_symint::{CondExpr, Env, Int};

use super::extents;
use crate::layout::Axis;
use crate::operator::{Operator, derive};
use crate::terms::{pick, text, tidied};
use crate::{Extent, Layout, Problem, Result};

impl Layout {
    /// Stretches dimensions of size 1, and adds leading ones, with stride 0. A size of -1 is kept.
    #[track_caller]
    pub fn expand(&self, env: &mut Env, sizes: impl IntoIterator<Item: Into<Extent>>) -> Result<Self> {
        let sizes = extents(sizes);
        derive(env, "expand", &[self], |op| {
            op.limit_rank(sizes.len())?;
            if sizes.len() < self.rank() {
                return Err(op.mismatch(format!(
                    "{} sizes are too few for rank {}",
                    sizes.len(),
                    self.rank()
                )));
            }
            let (mut old, mut axes) = (self.axes().rev(), Vec::<Axis>::with_capacity(sizes.len()));
            for extent in sizes.iter().rev() {
                let axis = match (old.next(), axes.last()) {
                    (Some(axis), _) => axis,
                    _ if *extent == Extent::Free => return Err(op.mismatch("-1 cannot size a new dimension")),
                    (None, Some(&inner)) => inner.stepped(op.env, Int::ONE, inner.size)?,
                    (None, None) => Axis::new(Int::ONE, Int::ZERO),
                };
                axes.push(extent.size().map_or(Ok(axis), |size| stretch(op, axis, size))?);
            }
            Ok(self.with_axes(axes.into_iter().rev()))
        })
    }

    /// Windows of `size` along `dim`, `step` apart. The window is a new last dimension.
    #[track_caller]
    pub fn unfold(
        &self,
        env: &mut Env,
        dim: i64,
        size: impl Into<Int>,
        step: impl Into<Int>,
    ) -> Result<Self> {
        let (size, step) = (size.into(), step.into());
        derive(env, "unfold", &[self], |op| {
            let dim = op.dim_or_scalar(dim, self.rank())?;
            let axis = self.axes().nth(dim).unwrap_or(Axis::new(Int::ONE, Int::ONE));
            op.at_least(size, 0, Problem::Size)?;
            op.at_least(step, 1, Problem::Step)?;
            op.check(size.le(axis.size), |env| Problem::OutOfBounds {
                what: format!("window {}", text(env, size)),
                size: text(env, axis.size),
            })?;
            let count = tidied(op.env, (axis.size - size).floor_div(step) + 1)?;
            let windows = (self.rank() > 0).then_some(axis.stepped(op.env, count, step)?);
            Ok(self.with_axes(self.replacing(dim, windows).axes().chain([Axis { size, ..axis }])))
        })
    }
}

fn stretch(op: &mut Operator, axis: Axis, size: Int) -> Result<Axis> {
    op.at_least(size, 0, Problem::Size)?;
    op.check(axis.size.eq(size).or(axis.size.eq(1)), |env| {
        Problem::Mismatch(format!(
            "size {} is not 1, so it cannot become {}",
            text(env, axis.size),
            text(env, size)
        ))
    })?;
    let unchanged = axis.size.eq(size).build(op.env)?;
    let eager = pick(op.env, unchanged, axis.eager, 0)?;
    let stride =
        if op.env.proves(unchanged)? { axis.stride } else { pick(op.env, axis.size.eq(1), 0, axis.stride)? };
    Ok(Axis { size, stride, eager })
}
