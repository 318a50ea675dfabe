//! Policies, recorded checks and explanations, as snapshots.

use insta::assert_snapshot;
use stridewise_symint::{CondExpr, Env, Error, Result, Source};

/// An environment whose calls all count as line 1, so that editing this file changes no snapshot.
fn env() -> Env {
    let mut env = Env::new();
    env.set_source(Some(Source::Line { file: None, line: 1 }));
    env
}

fn checks(env: &mut Env) -> Result<String> {
    let lines = env
        .checks()?
        .into_iter()
        .map(|check| Ok(format!("{} {}\n", check.kind, env.print(check.condition)?)));
    lines.collect()
}

#[test]
fn each_basis_is_logged() -> Result<()> {
    let mut env = env();
    let (s0, u0) = (env.backed("s0", 8, 1..)?, env.unbacked("u0", 0..)?);
    env.guard_or_false(s0.eq(1).and(u0.eq(1)))?;
    env.guard_or_false(s0.ge(2))?;
    env.guard_or_false(u0.eq(1))?;
    env.guard_or_true(u0.eq(1).labelled("is one"))?;
    env.check(u0.le(4))?;
    env.guard(u0.lt(s0))?;
    env.given(u0.gt(0), |env| env.guard(s0.is_multiple_of(4)))?;
    assert_snapshot!(env.decision_log(), @"");
    assert_snapshot!(checks(&mut env)?, @"");
    assert_snapshot!(env.to_script()?, @"");
    Ok(())
}

#[test]
fn implied_guards_are_left_out_and_summarised() -> Result<()> {
    let mut env = env();
    let h = env.backed("h", 64, 2..)?;
    env.guard(h.is_multiple_of(4))?;
    env.guard(h.floor_div(8).gt(1))?;
    env.guard(h.is_multiple_of(16))?;
    env.guard(h.floor_div(16).ne(1))?;
    assert_snapshot!(checks(&mut env)?, @"");
    assert_eq!(env.guard_summary()?[0].to_string(), "h in [32, inf], h % 16 == 0");
    Ok(())
}

#[test]
fn a_divisor_is_tested_before_the_guard_that_divides_by_it() -> Result<()> {
    let mut env = env();
    let (a, b) = (env.backed("a", 12, 0..)?, env.backed("b", 3, 0..)?);
    env.guard(b.ne(0))?;
    env.guard(a.floor_div(b).gt(2))?;
    assert_snapshot!(checks(&mut env)?, @"guard b != 0 and a // b > 2");
    Ok(())
}

#[test]
fn the_strict_guard_explains_itself() -> Result<()> {
    let mut env = env();
    let (u0, u1) = (env.unbacked("u0", 0..)?, env.unbacked("u1", 0..)?);
    let error = env.guard(u0.floor_div(32).gt(1)).unwrap_err();
    assert!(matches!(error, Error::DataDependent(_)) && env.decisions().is_empty());
    assert_snapshot!(error, @"");
    assert_snapshot!(env.explain((u0.floor_div(8) * 8).eq(u0))?.render(&env), @"");
    assert_snapshot!(env.explain((u0 * u1).gt(0))?.render(&env), @"");
    env.check(u1.le(100))?;
    env.check(u0.lt(u1))?;
    assert_snapshot!(env.explain(u1.ne(0))?.render(&env), @"");
    Ok(())
}
