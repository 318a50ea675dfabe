//! The integer API: one call of each kind, and how the time grows with ten times the work.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use stridewise::{CondExpr, Env, Int, Result};

/// Two sizes and an index into each.
fn setting() -> Result<(Env, [Int; 4])> {
    let mut env = Env::new();
    let (rows, cols) = (env.backed("rows", 12, 2..)?, env.unbacked("cols", 0..)?);
    let (i, j) = (env.unbacked("i", 0..)?, env.unbacked("j", 0..)?);
    env.assume(i.lt(rows).and(j.lt(cols)))?;
    Ok((env, [rows, cols, i, j]))
}

fn calls(criterion: &mut Criterion) {
    type Call = fn(&mut Env, [Int; 4]) -> Result<bool>;
    let calls: [(&str, Call); 10] = [
        ("build", |env, [rows, cols, i, j]| Ok(env.int((i * cols + j).floor_div(rows))? == i)),
        ("ask/ranges", |env, [rows, cols, ..]| env.proves((16 * rows * cols).ne(1))),
        ("ask/open", |env, [_, cols, ..]| Ok(env.ask(cols.floor_div(32).gt(1))?.known().is_some())),
        ("ask/linear", |env, [_, cols, _, j]| env.proves(j.floor_div(4).lt(cols.ceil_div(4)))),
        ("ask/products", |env, [rows, cols, i, j]| env.proves((i * cols + j).lt(rows * cols))),
        ("bounds", |env, [_, cols, _, j]| Ok(env.bounds(cols - j)?.min.is_some())),
        ("check", |env, [_, cols, ..]| env.check(cols.is_multiple_of(8)).map(|()| true)),
        ("fallback", |env, [_, cols, ..]| env.guard_or_false(cols.eq(1))),
        ("branch", |env, [_, cols, _, j]| env.given(cols.eq(1), |env| env.proves(j.eq(0)))),
        ("explain", |env, [_, cols, ..]| Ok(env.explain(cols.floor_div(32).gt(1))?.fixes.is_empty())),
    ];
    let (mut env, symbols) = setting().unwrap();
    for (name, call) in calls {
        // A scratch scope frees the terms, so no answer is ever found in a cache.
        criterion
            .bench_function(name, |b| b.iter(|| env.scratch(|env| call(env, black_box(symbols))).unwrap()));
    }
    criterion.bench_function("guard", |b| {
        b.iter(|| {
            env.clear();
            let h = env.backed("h", 64, 2..)?;
            env.guard(h.is_multiple_of(16))
        });
    });
}

fn independent_symbols(count: usize) -> Result<()> {
    let mut env = Env::new();
    for index in 0..count {
        let u = env.unbacked(&format!("u{index}"), 1..)?;
        env.check(u.is_multiple_of(4))?;
        black_box((env.proves(u.floor_div(2).ge(2))?, env.ask(u.eq(8))?.known()));
    }
    Ok(())
}

fn chain_of_orders(count: usize) -> Result<()> {
    let mut env = Env::new();
    let first = env.unbacked("x0", 0..)?;
    let mut last = first;
    for index in 1..count {
        let next = env.unbacked(&format!("x{index}"), ..)?;
        env.check(last.le(next))?;
        assert!(env.proves(first.le(next))?);
        last = next;
    }
    Ok(())
}

fn scale(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scale");
    group.sample_size(10);
    for count in [10_000, 100_000] {
        group.bench_function(BenchmarkId::new("symbols", count), |b| {
            b.iter(|| independent_symbols(count).unwrap())
        });
    }
    for count in [1_000, 10_000] {
        group
            .bench_function(BenchmarkId::new("chain", count), |b| b.iter(|| chain_of_orders(count).unwrap()));
    }
}

criterion_group!(benches, calls, scale);
criterion_main!(benches);
