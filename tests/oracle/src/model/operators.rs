//! What each layout operator must give. A view is defined by the element that each index reaches,
//! and a copy by its sizes, so no rule about strides is repeated here.

use super::tensor::{Tensor, broadcast, inferred, product};
use super::{Outcome, Stop, Value, require};

#[derive(Debug)]
pub enum Expected {
    View(Tensor),
    /// That view, less some of its dimensions of size 1.
    Squeezed(Tensor),
    /// New, dense storage, in this memory format unless it is `preserve_format`.
    Copy(Vec<i64>, &'static str),
    /// That view, if strides can express it and it has the format; else a copy in the format.
    ViewOrCopy(Tensor, &'static str),
}

const PRESERVE: &str = "preserve_format";
const ROW_MAJOR: &str = "contiguous_format";

impl Expected {
    pub fn allows(&self, found: &Tensor) -> bool {
        let is_copy = |sizes: &[i64], format| {
            let is_packed = if format == PRESERVE { found.is_dense() } else { found.has_format(format) };
            found.sizes == sizes && is_packed && found.offsets.first().is_none_or(|&first| first == 0)
        };
        let without_ones = |x: &Tensor| x.sizes.iter().copied().filter(|&size| size != 1).collect::<Vec<_>>();
        match *self {
            Self::View(ref view) => found == view,
            Self::Squeezed(ref view) => {
                found.offsets == view.offsets && without_ones(found) == without_ones(view)
            }
            Self::Copy(ref sizes, format) => is_copy(sizes, format),
            Self::ViewOrCopy(ref view, PRESERVE) => found == view || is_copy(&view.sizes, ROW_MAJOR),
            Self::ViewOrCopy(ref view, format) => {
                (found == view && view.has_format(format)) || is_copy(&view.sizes, format)
            }
        }
    }
}

pub fn expected(name: &str, arguments: &[Value]) -> Outcome<Expected> {
    let format = |default, sizes: &[i64]| match arguments.last() {
        Some(&Value::Word(format @ "channels_last")) => require(sizes.len() == 4).map(|()| format),
        Some(&Value::Word(format @ "channels_last_3d")) => require(sizes.len() == 5).map(|()| format),
        Some(&Value::Word(format)) => Ok(format),
        _ => Ok(default),
    };
    let copy = |sizes: Vec<i64>, default| {
        require(sizes.iter().all(|&size| size >= 0))?;
        format(default, &sizes).map(|format| Expected::Copy(sizes, format))
    };
    match (name, arguments) {
        ("empty", [sizes, ..]) => copy(sizes.list()?, ROW_MAJOR),
        ("empty_strided", [sizes, strides]) => strided(sizes, strides, 0).map(Expected::View),
        ("clone" | "empty_like", [x, ..]) => copy(x.tensor()?.sizes.clone(), PRESERVE),
        ("elementwise", inputs) => copy(
            inputs.iter().try_fold(Vec::new(), |sizes, x| broadcast(&sizes, &x.tensor()?.sizes))?,
            PRESERVE,
        ),
        ("cat", [inputs, dim]) => copy(joined(inputs.items()?, dim)?, PRESERVE),
        ("contiguous", [Value::Tensor(x), ..]) => {
            Ok(Expected::ViewOrCopy(x.clone(), format(ROW_MAJOR, &x.sizes)?))
        }
        ("reshape", [Value::Tensor(x), sizes]) => {
            Ok(Expected::ViewOrCopy(x.reshaped(&sizes.list()?)?, PRESERVE))
        }
        ("flatten", [Value::Tensor(x), first, last]) => {
            let (first, last) = (dimension(first, x.sizes.len())?, dimension(last, x.sizes.len())?);
            require(first <= last)?;
            let sizes =
                [&x.sizes[..first], &[product(&x.sizes[first..=last])], &x.sizes[last + 1..]].concat();
            Ok(Expected::ViewOrCopy(x.reshaped(&sizes)?, PRESERVE))
        }
        ("squeeze", [Value::Tensor(x)]) => Ok(Expected::Squeezed(x.clone())),
        (_, [Value::Tensor(x), rest @ ..]) => view(name, x, rest).map(Expected::View),
        _ => Err(Stop::Beyond),
    }
}

fn view(name: &str, x: &Tensor, arguments: &[Value]) -> Outcome<Tensor> {
    let rank = x.sizes.len();
    let dim = |value| dimension(value, rank);
    match (name, arguments) {
        ("transpose", [a, b]) => {
            let mut order: Vec<_> = (0..rank).collect();
            order.swap(dim(a)?, dim(b)?);
            x.permuted(&order)
        }
        ("movedim", [from, to]) => {
            let (from, mut order) = (dim(from)?, Vec::from_iter(0..rank));
            order.remove(from);
            order.insert(dim(to)?, from);
            x.permuted(&order)
        }
        ("unsqueeze", [at]) => {
            let (before, after) = x.sizes.split_at(dimension(at, rank + 1)?);
            x.reshaped(&[before, &[1], after].concat())
        }
        ("view", [sizes]) => {
            x.reshaped(&sizes.list()?).and_then(|view| require(view.is_strided()).map(|()| view))
        }
        ("unflatten", [at, sizes]) => {
            let at = dim(at)?;
            x.reshaped(
                &[&x.sizes[..at], &inferred(&sizes.list()?, x.sizes[at])?, &x.sizes[at + 1..]].concat(),
            )
        }
        ("expand", [sizes]) => expand(x, sizes.list()?),
        ("narrow", [at, start, length]) => {
            let (at, length) = (dim(at)?, length.small()?);
            let start = from_either_end(start.small()?, x.sizes[at]);
            require(start >= 0 && length >= 0 && start + length <= x.sizes[at])?;
            stepped(x, at, start, start + length, 1)
        }
        ("select", [at, index]) => select(x, dim(at)?, index.small()?),
        ("[]", items) => {
            require(items.len() <= rank)?;
            items.iter().enumerate().try_rfold(x.clone(), |x, (at, item)| match item {
                Value::Tuple(parts) => slice(&x, at, parts),
                index => select(&x, at, index.small()?),
            })
        }
        ("diagonal", [offset, a, b]) => diagonal(x, offset.small()?, dim(a)?, dim(b)?),
        ("unfold", [at, size, step]) => unfold(x, dim(at)?, size.small()?, step.small()?),
        ("as_strided", [sizes, strides, offset]) => strided(sizes, strides, offset.small()?),
        _ => Err(Stop::Beyond),
    }
}

/// Eager gives a scalar a dimension 0 in some operators and not in others, which the model leaves alone.
fn dimension(value: &Value, rank: usize) -> Outcome<usize> {
    let dim = from_either_end(value.small()?, rank as i64);
    if rank == 0 {
        Err(Stop::Beyond)
    } else {
        require((0..rank as i64).contains(&dim)).map(|()| dim as usize)
    }
}

fn from_either_end(index: i64, size: i64) -> i64 {
    if index < 0 { index + size } else { index }
}

fn strided(sizes: &Value, strides: &Value, offset: i64) -> Outcome<Tensor> {
    let strides = strides.list()?;
    require(offset >= 0 && strides.iter().all(|&stride| stride >= 0))?;
    Tensor::strided(sizes.list()?, &strides, offset)
}

fn expand(x: &Tensor, mut sizes: Vec<i64>) -> Outcome<Tensor> {
    let added = sizes.len().checked_sub(x.sizes.len()).ok_or(Stop::Raises)?;
    for (new, &old) in sizes[added..].iter_mut().zip(&x.sizes) {
        *new = if *new == -1 { old } else { *new };
        require(*new == old || old == 1)?;
    }
    Tensor::of(sizes, |index| {
        x.offset_of(&index[added..].iter().zip(&x.sizes).map(|(i, size)| i % size).collect::<Vec<_>>())
    })
}

/// The indices `range(start, stop, step)` of one dimension.
fn stepped(x: &Tensor, at: usize, start: i64, stop: i64, step: i64) -> Outcome<Tensor> {
    require(step > 0)?;
    let mut sizes = x.sizes.clone();
    sizes[at] = (start..stop).step_by(step as usize).count() as i64;
    Tensor::of(sizes, |index| {
        x.offset_of(&[&index[..at], &[start + index[at] * step], &index[at + 1..]].concat())
    })
}

fn slice(x: &Tensor, at: usize, parts: &[Value]) -> Outcome<Tensor> {
    let size = x.sizes[at];
    let part = |which, default| match parts.get(which).ok_or(Stop::Beyond)? {
        Value::Word(_) => Ok(default),
        value => value.small(),
    };
    let clamped = |index| from_either_end(index, size).clamp(0, size);
    stepped(x, at, clamped(part(0, 0)?), clamped(part(1, size)?), part(2, 1)?)
}

fn select(x: &Tensor, at: usize, index: i64) -> Outcome<Tensor> {
    let index = from_either_end(index, x.sizes[at]);
    require((0..x.sizes[at]).contains(&index))?;
    let mut row = stepped(x, at, index, index + 1, 1)?;
    row.sizes.remove(at);
    Ok(row)
}

fn diagonal(x: &Tensor, offset: i64, a: usize, b: usize) -> Outcome<Tensor> {
    require(a != b)?;
    let others: Vec<_> = (0..x.sizes.len()).filter(|&dim| dim != a && dim != b).collect();
    let moved = x.permuted(&[&others[..], &[a, b]].concat())?;
    let rows: Vec<_> = (0..x.sizes[a]).filter(|row| (0..x.sizes[b]).contains(&(row + offset))).collect();
    Tensor::of([&moved.sizes[..others.len()], &[rows.len() as i64]].concat(), |index| {
        let row = rows[index[others.len()] as usize];
        moved.offset_of(&[&index[..others.len()], &[row, row + offset]].concat())
    })
}

fn unfold(x: &Tensor, at: usize, size: i64, step: i64) -> Outcome<Tensor> {
    require((0..=x.sizes[at]).contains(&size) && step > 0)?;
    let mut sizes = [&x.sizes[..], &[size]].concat();
    sizes[at] = (0..=x.sizes[at] - size).step_by(step as usize).count() as i64;
    Tensor::of(sizes, |index| {
        let (outer, within) = index.split_at(x.sizes.len());
        x.offset_of(&[&outer[..at], &[outer[at] * step + within[0]], &outer[at + 1..]].concat())
    })
}

/// The sizes of `cat`, which passes over inputs of shape `[0]`.
fn joined(inputs: &[Value], dim: &Value) -> Outcome<Vec<i64>> {
    let mut shapes = inputs.iter().map(|x| Ok(&x.tensor()?.sizes)).collect::<Outcome<Vec<_>>>()?;
    shapes.retain(|sizes| **sizes != [0]);
    let mut sizes = shapes.first().ok_or(Stop::Beyond)?.to_vec();
    let at = dimension(dim, sizes.len())?;
    for other in &shapes[1..] {
        require(
            other.len() == sizes.len() && (0..sizes.len()).all(|dim| dim == at || other[dim] == sizes[dim]),
        )?;
        sizes[at] += other[at];
    }
    Ok(sizes)
}
