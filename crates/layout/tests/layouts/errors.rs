//! What operators refuse, and that a refusal changes nothing.

use stridewise_layout::{
    Error, Layout, MAX_RANK, MemoryFormat, Problem, StridePolicy::Unguarded, cat, elementwise,
};
use stridewise_symint::{Answer::Known, Env, Int};

#[test]
fn an_error_names_the_operator_and_the_value() {
    let env = &mut Env::new();
    let x = Layout::contiguous(env, [2, 3]).unwrap();
    let (transposed, wide) = (x.t(env).unwrap(), Layout::contiguous(env, [4]).unwrap());
    for (result, message) in [
        (x.transpose(env, 0, 2), "transpose: dimension 2 is out of range for rank 2"),
        (x.unsqueeze(env, i64::MIN), "unsqueeze: dimension -9223372036854775808 is out of range for rank 3"),
        (x.permute(env, &[0, -2]), "permute: [0, -2] is not a permutation of 2 dimensions"),
        (x.diagonal(env, 0, 1, -1), "diagonal: dimension 1 is given twice"),
        (x.slice(env, 0, None, None, Some((-1).into())), "slice: step -1 is not positive"),
        (x.unfold(env, 1, 2, 0), "unfold: step 0 is not positive"),
        (x.select(env, 1, 3), "select: index 3 is out of bounds for size 3"),
        (x.narrow(env, 1, -2, 3), "narrow: length 3 from -2 is out of bounds for size 3"),
        (x.as_strided(env, [2], [-1], None), "as_strided: stride -1 is negative"),
        (x.reshape(env, [4, -1], Unguarded), "reshape: shape [4, -1] does not fit the elements of [2, 3]"),
        (x.expand(env, [4, 3]), "expand: size 2 is not 1, so it cannot become 4"),
        (
            transposed.view(env, [6]),
            "view: only reshape can give shape [6] to sizes [3, 2] with strides [1, 3]",
        ),
        (elementwise(env, &[&x, &wide], Unguarded), "elementwise: sizes 3 and 4 do not broadcast"),
        (
            cat(env, &[&x, &wide], 0, Unguarded),
            "cat: input 1 of shape [4] does not fit shape [2, 3] along dimension 0",
        ),
        (Layout::empty(env, [2], MemoryFormat::ChannelsLast), "empty: channels_last needs rank 4, not 1"),
        (Layout::contiguous(env, [2, -3]), "empty: size -3 is negative"),
    ] {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
}

#[test]
fn a_failed_operator_undoes_its_earlier_checks() {
    let env = &mut Env::new();
    let n = env.unbacked("n", ..).unwrap();
    assert!(Layout::contiguous(env, [n, Int::from(-1)]).is_err());
    assert_eq!(env.ask(n.ge(0)).unwrap().known(), None);
    assert!(env.checks().unwrap().is_empty());
}

#[test]
fn a_check_cites_the_caller() {
    let env = &mut Env::new();
    let n = env.unbacked("n", ..).unwrap();
    let (_, line) = (Layout::contiguous(env, [n]).unwrap(), line!());
    assert_eq!(env.checks().unwrap()[0].source.to_string(), format!("errors.rs:{line}"));
}

#[test]
fn the_highest_rank_works_and_the_next_is_refused() {
    let env = &mut Env::new();
    let sizes: Vec<_> = (0..MAX_RANK).map(|dim| env.unbacked(&format!("u{dim}"), 0..).unwrap()).collect();
    let x = Layout::contiguous(env, sizes).unwrap().transpose(env, 0, -1).unwrap();
    assert_eq!(env.ask(x.is_non_overlapping_and_dense()).unwrap(), Known(true));
    assert!(elementwise(env, &[&x], Unguarded).unwrap().is_exact());
    for (result, rank) in [(x.unsqueeze(env, 0), 65), (Layout::contiguous(env, vec![1; 5000]), 5000)] {
        assert!(matches!(result, Err(Error::Invalid { problem, .. }) if problem == Problem::RankLimit(rank)));
    }
}

#[test]
fn too_many_pieces_are_refused() {
    let env = &mut Env::new();
    let x = Layout::contiguous(env, [1_i64 << 40]).unwrap();
    for result in [x.split(env, 1, 0, Unguarded), x.chunk(env, i64::MAX, 0, Unguarded)] {
        assert!(matches!(result, Err(Error::Invalid { problem: Problem::PieceLimit, .. })));
    }
}
