//! Indexing, slicing and repeating tuples, all by constants.

use stridewise_symint::Int;

use crate::args::Arg;
use crate::error::Result;
use crate::value::Value;

pub(super) fn repeat(items: &[Value], count: &Arg) -> Result<Value> {
    let length = items.len().saturating_mul(usize::try_from(count.constant()?).unwrap_or(0));
    Value::check_length(length)?;
    Value::limited_tuple(items.iter().cycle().take(length).cloned().collect())
}

pub(super) fn subscript(items: &[Value], index: &Arg) -> Result<Value> {
    if let Value::Slice(parts) = &index.value {
        return slice(items, parts, index);
    }
    let (position, length) = (index.constant()?, items.len() as i64);
    let item = usize::try_from(from_start(position, length)).ok().and_then(|position| items.get(position));
    item.cloned()
        .ok_or_else(|| index.error(format!("index {position} is out of range for a tuple of {length}")))
}

fn from_start(position: i64, length: i64) -> i64 {
    if position < 0 { position + length } else { position }
}

fn slice(items: &[Value], parts: &[Option<Int>; 3], slice: &Arg) -> Result<Value> {
    let [start, stop, step] = parts.map(|part| part.map(|int| slice.with(int).constant()).transpose());
    let (step, length) = (step?.unwrap_or(1), items.len() as i64);
    if step == 0 {
        return Err(slice.error("the step of a slice cannot be zero"));
    }
    // Going backwards, the bounds run from the last item to just before the first.
    let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let bound =
        |given: Option<i64>, default| given.map_or(default, |n| from_start(n, length).clamp(low, high));
    let stride = usize::try_from(step.unsigned_abs()).unwrap_or(usize::MAX);
    let item = |position: i64| items[position as usize].clone();
    Ok(if step > 0 {
        Value::tuple((bound(start?, low)..bound(stop?, high)).step_by(stride).map(item))
    } else {
        Value::tuple((bound(stop?, low) + 1..=bound(start?, high)).rev().step_by(stride).map(item))
    })
}
