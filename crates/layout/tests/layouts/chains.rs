//! Random chains of operators, which can be run on symbols or on their values.

use proptest::collection::vec;
use proptest::prelude::*;
use stridewise_layout::{Layout, MemoryFormat, Result, StridePolicy, cat, elementwise};
use stridewise_symint::{Env, Int};

pub const SYMBOLS: usize = 2;

#[derive(Clone, Copy, Debug)]
pub enum Size {
    Constant(i64),
    Symbol(usize),
    Half(usize),
    Next(usize),
}

/// New storage: the dimensions are packed in the order of `keys`, and each stride is scaled by `gaps`.
#[derive(Clone, Debug)]
pub struct Storage {
    keys: [u8; 6],
    gaps: [i64; 6],
}

#[derive(Clone, Debug)]
pub enum Step {
    Transpose(i64, i64),
    Unsqueeze(i64),
    Expand(Size),
    Slice { dim: i64, start: Size, from_end: bool, stop: Option<Size>, step: i64 },
    Select(i64, Size),
    Diagonal(Size),
    Unfold(i64, Size, i64),
    Unflatten(i64, Size),
    Flatten(i64, i64),
    Reverse,
    Contiguous(bool),
    Clone,
    Elementwise { other: Option<Storage>, stretched: Option<usize>, first: bool },
    Cat(i64, Storage),
}

#[derive(Clone, Debug)]
pub struct Chain {
    sizes: Vec<Size>,
    pub storage: Storage,
    steps: Vec<Step>,
}

fn size() -> impl Strategy<Value = Size> {
    let symbol = 0..SYMBOLS;
    prop_oneof![
        5 => (1..4_i64).prop_map(Size::Constant),
        4 => symbol.clone().prop_map(Size::Symbol),
        1 => symbol.clone().prop_map(Size::Half),
        1 => symbol.prop_map(Size::Next),
    ]
}

pub fn storage() -> impl Strategy<Value = Storage> {
    let gap = prop_oneof![12 => Just(1), 2 => Just(2), 1 => Just(0)];
    let keys = prop_oneof![Just([5, 4, 3, 2, 1, 0]), Just([5, 0, 4, 3, 2, 1]), any::<[u8; 6]>()];
    (keys, proptest::array::uniform6(gap)).prop_map(|(keys, gaps)| Storage { keys, gaps })
}

fn step() -> impl Strategy<Value = Step> {
    let dim = || -2..2_i64;
    let maybe = proptest::option::of;
    prop_oneof![
        (dim(), dim()).prop_map(|(a, b)| Step::Transpose(a, b)),
        dim().prop_map(Step::Unsqueeze),
        size().prop_map(Step::Expand),
        (dim(), size(), any::<bool>(), maybe(size().boxed()), 1..3_i64)
            .prop_map(|(dim, start, from_end, stop, step)| Step::Slice { dim, start, from_end, stop, step }),
        (dim(), size()).prop_map(|(dim, index)| Step::Select(dim, index)),
        size().prop_map(Step::Diagonal),
        (dim(), size(), 1..3_i64).prop_map(|(dim, size, step)| Step::Unfold(dim, size, step)),
        (dim(), size()).prop_map(|(dim, size)| Step::Unflatten(dim, size)),
        (0..2_i64, -2..0_i64).prop_map(|(start, end)| Step::Flatten(start, end)),
        Just(Step::Reverse),
        any::<bool>().prop_map(Step::Contiguous),
        Just(Step::Clone),
        (proptest::option::of(storage()), proptest::option::of(0..4_usize), any::<bool>())
            .prop_map(|(other, stretched, first)| Step::Elementwise { other, stretched, first }),
        (dim(), storage()).prop_map(|(dim, other)| Step::Cat(dim, other)),
    ]
}

pub fn chain() -> impl Strategy<Value = Chain> {
    (vec(size(), 2..=4), storage(), vec(step(), 1..=3)).prop_map(|(sizes, storage, steps)| Chain {
        sizes,
        storage,
        steps,
    })
}

impl Size {
    fn at(self, env: &mut Env, symbols: &[Int]) -> Result<Int> {
        Ok(match self {
            Self::Constant(size) => size.into(),
            Self::Symbol(index) => symbols[index],
            Self::Half(index) => env.int(symbols[index].floor_div(2))?,
            Self::Next(index) => env.int(symbols[index] + 1)?,
        })
    }
}

impl Storage {
    fn holding(&self, env: &mut Env, sizes: &[Int]) -> Result<Layout> {
        let mut order: Vec<_> = (0..sizes.len()).collect();
        order.sort_by_key(|&dim| self.keys[dim % 6]);
        let (mut strides, mut packed) = (sizes.to_vec(), Int::ONE);
        for dim in order {
            strides[dim] = env.int(packed * self.gaps[dim % 6])?;
            packed = env.int(packed * self.gaps[dim % 6].max(1) * sizes[dim])?;
        }
        Layout::strided(env, sizes.iter().copied(), strides)
    }
}

impl Chain {
    pub fn run(&self, env: &mut Env, symbols: &[Int], policy: StridePolicy) -> Result<Layout> {
        let sizes = self.sizes.iter().map(|size| size.at(env, symbols)).collect::<Result<Vec<_>>>()?;
        let start = self.storage.holding(env, &sizes)?;
        self.steps.iter().try_fold(start, |x, step| step.apply(env, &x, symbols, policy))
    }
}

impl Step {
    fn apply(&self, env: &mut Env, x: &Layout, symbols: &[Int], policy: StridePolicy) -> Result<Layout> {
        let sizes = || x.sizes().iter().copied();
        match self {
            &Self::Transpose(a, b) => x.transpose(env, a, b),
            &Self::Unsqueeze(dim) => x.unsqueeze(env, dim),
            Self::Expand(size) => {
                size.at(env, symbols).and_then(|size| x.expand(env, [size].into_iter().chain(sizes())))
            }
            &Self::Slice { dim, start, from_end, stop, step } => {
                let start = start.at(env, symbols)?;
                let start = env.int(start * if from_end { -1 } else { 1 })?;
                let stop = stop.map(|stop| stop.at(env, symbols)).transpose()?;
                x.slice(env, dim, Some(start), stop, Some(step.into()))
            }
            &Self::Select(dim, index) => index.at(env, symbols).and_then(|index| x.select(env, dim, index)),
            Self::Diagonal(offset) => {
                offset.at(env, symbols).and_then(|offset| x.diagonal(env, offset, 0, -1))
            }
            &Self::Unfold(dim, size, step) => {
                size.at(env, symbols).and_then(|size| x.unfold(env, dim, size, step))
            }
            &Self::Unflatten(dim, size) => {
                size.at(env, symbols).and_then(|size| x.unflatten(env, dim, [size, (-1).into()]))
            }
            &Self::Flatten(start, end) => x.flatten(env, start, end, policy),
            Self::Reverse => x.reshape(env, sizes().rev(), policy),
            &Self::Contiguous(channels_last) if channels_last && x.rank() == 4 => {
                x.to_contiguous(env, MemoryFormat::ChannelsLast, policy)
            }
            Self::Contiguous(_) => x.to_contiguous(env, MemoryFormat::Contiguous, policy),
            Self::Clone => x.empty_like(env, None, policy),
            Self::Elementwise { other: None, .. } => elementwise(env, &[x], policy),
            Self::Elementwise { other: Some(other), stretched, first } => {
                let shape: Vec<_> = sizes()
                    .enumerate()
                    .map(|(d, n)| if Some(d) == *stretched { Int::ONE } else { n })
                    .collect();
                let other = other.holding(env, &shape)?;
                elementwise(env, &if *first { [&other, x] } else { [x, &other] }, policy)
            }
            Self::Cat(dim, other) => {
                other.holding(env, x.sizes()).and_then(|other| cat(env, &[x, &other], *dim, policy))
            }
        }
    }
}
