//! Cutting a dimension into pieces.

use stridewise_symint::{CondExpr, Env, Int, IntExpr, Num};

use crate::layout::Fidelity;
use crate::operator::{Operator, derive_all};
use crate::terms::{greatest, least, pick, text};
use crate::{Layout, Problem, Result, StridePolicy};

/// The most pieces that `split` or `chunk` makes from a size or a count.
pub const MAX_PIECES: usize = 100_000;

impl Layout {
    /// Pieces of the given sizes along `dim`, which they must add up to.
    #[track_caller]
    pub fn split_with_sizes(
        &self,
        env: &mut Env,
        sizes: impl IntoIterator<Item: Into<Int>>,
        dim: i64,
    ) -> Result<Vec<Self>> {
        derive_all(env, "split", &[self], |op| {
            let dim = op.dim(dim, self.rank())?;
            let (mut pieces, mut end) = (Vec::new(), Int::ZERO);
            for size in sizes.into_iter().map(Into::into) {
                op.at_least(size, 0, Problem::Size)?;
                pieces.push(self.narrowed(op, dim, end, size)?);
                end = (end + size).build(op.env)?;
            }
            let whole = self.sizes[dim];
            op.check(end.eq(whole), |env| {
                Problem::Mismatch(format!("the sizes add up to {}, not {}", text(env, end), text(env, whole)))
            })?;
            Ok(pieces)
        })
    }

    /// Pieces of `size` along `dim`. The last may be smaller.
    ///
    /// Where their number is open and no guard settles it, there are as many as there can be, and
    /// the last ones may be empty. If there is no such bound, one last piece holds whatever
    /// follows those that surely exist. Either way no piece has [exact sizes](Self::has_exact_sizes).
    #[track_caller]
    pub fn split(
        &self,
        env: &mut Env,
        size: impl Into<Int>,
        dim: i64,
        policy: StridePolicy,
    ) -> Result<Vec<Self>> {
        let size = size.into();
        derive_all(env, "split", &[self], |op| {
            let dim = op.dim(dim, self.rank())?;
            let whole = self.sizes[dim];
            op.at_least(size, 0, Problem::Size)?;
            op.check(size.gt(0).or(whole.eq(0)), |env| {
                Problem::Mismatch(format!("pieces of size 0 cannot cover size {}", text(env, whole)))
            })?;
            let count = piece_count(op.env, whole, size, Int::ONE)?;
            self.pieces(op, dim, size, count, None, policy)
        })
    }

    /// At most `chunks` pieces of equal size along `dim`. The last may be smaller.
    ///
    /// Eager gives fewer at some sizes. Where that is open and no guard settles it, the last
    /// pieces may be empty instead, and no piece has [exact sizes](Self::has_exact_sizes).
    #[track_caller]
    pub fn chunk(&self, env: &mut Env, chunks: i64, dim: i64, policy: StridePolicy) -> Result<Vec<Self>> {
        derive_all(env, "chunk", &[self], |op| {
            let dim = op.dim(dim, self.rank())?;
            if chunks < 1 {
                return Err(op.mismatch(format!("the number of chunks, {chunks}, is not positive")));
            }
            let whole = self.sizes[dim];
            let size = (whole + (chunks - 1)).floor_div(chunks).build(op.env)?;
            let full = whole.eq(0).or((size * (chunks - 1)).lt(whole)).build(op.env)?;
            let count = match op.choose(full, policy)? {
                Some(true) => chunks.into(),
                _ => piece_count(op.env, whole, size, chunks.into())?,
            };
            self.pieces(op, dim, size, count, Some(chunks), policy)
        })
    }

    fn pieces(
        &self,
        op: &mut Operator,
        dim: usize,
        size: Int,
        count: Int,
        at_most: Option<i64>,
        policy: StridePolicy,
    ) -> Result<Vec<Self>> {
        let (count, exact) = choose_count(op, count, at_most, policy)?;
        let count = usize::try_from(count).ok().filter(|&count| count <= MAX_PIECES);
        let count = count.ok_or_else(|| op.error(Problem::PieceLimit))?;
        let (whole, mut start, mut pieces) = (self.sizes[dim], Int::ZERO, Vec::with_capacity(count));
        for piece in 1..=count {
            let end = (size * piece as i64).build(op.env)?;
            let (end, length) = if piece == count {
                (whole, (whole - start).build(op.env)?)
            } else if exact {
                (end, size)
            } else {
                let end = least(op.env, end, whole)?;
                (end, (end - start).build(op.env)?)
            };
            pieces.push(self.narrowed(op, dim, start, length)?.exact_if(exact, Fidelity::Nothing));
            start = end;
        }
        Ok(pieces)
    }
}

fn piece_count(env: &mut Env, whole: Int, size: Int, if_empty: Int) -> Result<Int> {
    let size = greatest(env, size, 1)?;
    Ok(pick(env, whole.eq(0), if_empty, (whole + (size - 1)).floor_div(size))?)
}

/// How many pieces to make, and whether that is `count` at every assignment.
fn choose_count(
    op: &mut Operator,
    count: Int,
    at_most: Option<i64>,
    policy: StridePolicy,
) -> Result<(i64, bool)> {
    let range = op.env.bounds(count)?;
    let saturated = |bound: Num| bound.to_i64().unwrap_or(i64::MAX);
    let fewest = range.min.map_or(1, saturated).max(1);
    let most = range.max.map(saturated).into_iter().chain(at_most).min();
    let hinted =
        (policy == StridePolicy::Guarded).then(|| op.env.evaluate(count, &op.env.hints()).ok()).flatten();
    let candidate = hinted.map_or(fewest, saturated);
    let settled = count.eq(candidate).build(op.env)?;
    if op.choose(settled, policy)? == Some(true) {
        return Ok((candidate, true));
    }
    // The pieces reach the end whatever their number, so an inexact one needs no proof.
    Ok((most.filter(|&most| most <= MAX_PIECES as i64).unwrap_or(fewest.saturating_add(1)), false))
}
