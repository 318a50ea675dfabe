//! Partly known shapes and stride properties.

use proptest::collection::vec;
use proptest::prelude::*;
use stridewise_layout::profile::{Dim, Profile, Shape};
use stridewise_symint::Env;

use crate::seeded;

fn observe(sizes: &[u64], strides: &[u64]) -> Profile {
    Profile::observe(sizes, strides).unwrap()
}

#[test]
fn size_one_dimensions_keep_their_place_and_break_no_chain() {
    for (sizes, strides, properties) in [
        ([4, 1, 8], [8, 1, 1], "{1: contiguous at 1, 2: contiguous at 1, 0: contiguous at 8}"),
        ([4, 1, 8], [1, 2, 4], "{0: contiguous at 1, 1: contiguous at 2, 2: contiguous at 4}"),
        ([4, 3, 8], [8, 0, 1], "{2: contiguous at 1, 1: broadcast at 0, 0: not contiguous at 8}"),
        ([4, 3, 8], [48, 16, 2], "{2: not contiguous at 2, 1: contiguous at 16, 0: contiguous at 48}"),
    ] {
        assert_eq!(observe(&sizes, &strides).strides().to_string(), properties);
    }
}

#[test]
fn merging_keeps_equalities_only_while_they_hold() {
    let square = observe(&[4, 4, 8], &[32, 8, 1]).merge(&observe(&[5, 5, 8], &[40, 8, 1]));
    assert_eq!(square.to_string(), "[a, a, 8] {2: contiguous at 1, 1: contiguous at 8, 0: contiguous}");
    assert_eq!(square.merge(&observe(&[6, 7, 8], &[56, 8, 1])).shape().to_string(), "[a, b, 8]");
    assert_eq!(*square.merge(&observe(&[4], &[1])).shape(), Shape::Unranked);
    let partial = Profile::from(Shape::Ranked(vec![Dim::Unknown, Dim::Static(4), Dim::Static(8)]));
    assert_eq!(partial.merge(&square).shape().to_string(), "[?, a, 8]");
}

#[test]
fn a_wild_stride_on_a_size_one_dimension_is_accepted() {
    let profile = observe(&[4, 2, 8], &[16, 8, 1]).merge(&observe(&[5, 3, 8], &[24, 8, 1]));
    assert!(profile.accepts(&[4, 1, 8], &[8, 1, 1]));
    assert!(!profile.accepts(&[4, 2, 8], &[8, 32, 1]));
}

fn tensor() -> impl Strategy<Value = (Vec<u64>, Vec<u64>)> {
    let stride = prop::sample::select(vec![0, 1, 1, 1, 2, 2, 3, 4, 6, 9]);
    vec((prop_oneof![1 => Just(0), 20 => 1..4_u64], stride), 3).prop_map(|dims| dims.into_iter().unzip())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_merged_profile_accepts_its_runs_and_its_layout_covers_all_it_accepts(runs in vec(tensor(), 1..4), new in tensor()) {
        let profile = runs.iter().map(|(sizes, strides)| observe(sizes, strides)).reduce(|a, b| a.merge(&b)).unwrap();
        prop_assert!(runs.iter().all(|(sizes, strides)| profile.accepts(sizes, strides)));
        for (sizes, strides) in runs.iter().chain([&new]).filter(|(sizes, strides)| profile.accepts(sizes, strides)) {
            let env = &mut Env::new();
            let x = profile.to_layout(env, "x", Some((sizes, strides)))?;
            for dim in 0..3 {
                let [size, stride] = [x.sizes()[dim], x.strides()[dim]].map(|term| env.evaluate(term, &env.hints()).unwrap());
                prop_assert_eq!(size.to_i64(), Some(sizes[dim] as i64));
                prop_assert!(stride.to_i64() == Some(strides[dim] as i64) || sizes[dim] == 1 || sizes.contains(&0));
            }
        }
    }
}
