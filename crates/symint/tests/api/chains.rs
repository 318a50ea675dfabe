//! Long chains and sums of facts, which a search alone would run out of budget on.

use stridewise_symint::{Doubt, Env, Int, Known, Result, Unknown};

fn symbols(env: &mut Env, count: usize) -> Result<Vec<Int>> {
    (0..count).map(|index| env.unbacked(&format!("x{index}"), 0..)).collect()
}

#[test]
fn chains_give_exact_gaps_whichever_end_they_start_from() -> Result<()> {
    for from_the_top in [false, true] {
        let env = &mut Env::new();
        let x = symbols(env, 2000)?;
        let mut links: Vec<_> = x.windows(2).collect();
        if from_the_top {
            links.reverse();
        }
        links.into_iter().try_for_each(|link| env.check((link[0] + 2).le(link[1])))?;
        for (low, high) in [(0, 1999), (1, 1024), (700, 1900), (1997, 1999)] {
            let gap = 2 * (high - low) as i64;
            assert_eq!(env.ask((x[high] - x[low]).ge(gap))?, Known(true));
            assert_eq!(env.ask((x[high] - x[low]).gt(gap))?.known(), None);
        }
    }
    Ok(())
}

#[test]
fn chains_and_aliases_end_with_their_branch() -> Result<()> {
    let env = &mut Env::new();
    let x = symbols(env, 4)?;
    env.given(x[0].lt(x[1]), |env| {
        env.assume(x[1].lt(x[2]))?;
        env.assume(x[3].eq(x[0]))?;
        env.ask(x[3].lt(x[2])).map(|answer| assert_eq!(answer, Known(true)))
    })?;
    env.assume(x[2].lt(x[1]))?;
    assert_eq!(env.ask(x[0].lt(x[2]))?, Unknown(Doubt::Open));
    assert_eq!(env.ask(x[0].eq(x[3]))?, Unknown(Doubt::Open));
    Ok(())
}

#[test]
fn a_total_bounds_each_of_thousands_of_lengths() -> Result<()> {
    let env = &mut Env::new();
    let (total, lengths) = (env.backed("total", 9000, 2..)?, symbols(env, 4096)?);
    let (sum, half) = (env.sum(lengths.iter().copied())?, env.sum(lengths[..2048].iter().copied())?);
    env.check(sum.eq(total))?;
    assert_eq!(env.ask(half.le(total))?, Known(true));
    assert_eq!(env.ask(sum.eq(0))?, Known(false));
    assert_eq!(env.ask(lengths[7].eq(1))?, Unknown(Doubt::Open));
    Ok(())
}

#[test]
fn a_chain_is_found_from_a_symbol_that_is_tied_to_its_end() -> Result<()> {
    let env = &mut Env::new();
    let (total, x) = (env.unbacked("total", 0..)?, symbols(env, 2000)?);
    x.windows(2).try_for_each(|link| env.check(link[0].le(link[1])))?;
    env.check(x[1999].eq(total))?;
    for at in [0, 1, 1000, 1998] {
        assert_eq!(env.ask(x[at].le(total))?, Known(true));
        assert_eq!(env.ask(x[at].lt(total))?.known(), None);
    }
    Ok(())
}

#[test]
fn a_total_bounds_the_greatest_length() -> Result<()> {
    let env = &mut Env::new();
    let lengths = symbols(env, 64)?;
    let total = env.sum(lengths.iter().copied())?;
    let greatest = lengths.iter().try_fold(lengths[0], |most, &length| env.int(most.max(length)))?;
    assert_eq!(env.ask(greatest.le(total))?, Known(true));
    assert_eq!(env.ask(greatest.lt(total))?.known(), None);
    Ok(())
}
