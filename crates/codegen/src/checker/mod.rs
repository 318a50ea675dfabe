//! Checks guards against real sizes, without allocating.
//!
//! `bind` solves the inputs for the symbols, `compile` turns terms into instructions, and `machine` runs them.

mod bind;
mod compile;
mod machine;
mod screen;
mod window;

use rustc_hash::FxHashMap;
use stridewise_layout::Layout;
use stridewise_symint::{Check, CheckKind, Env, Int, Source};

use crate::Result;
use compile::Compiler;
use machine::{Machine, Register, Stop};

/// The guards of an environment, compiled. It does not borrow the environment; clone it for each thread.
///
/// Arithmetic is on 64 bits and never wraps: a check that would overflow fails with [`Failure::Overflow`].
#[derive(Clone, Debug)]
pub struct Checker {
    machine: Machine,
    requirements: Vec<Requirement>,
    symbols: FxHashMap<Int, Register>,
    /// The rank of each input, for a checker of tensors.
    ranks: Vec<usize>,
    passed: bool,
}

/// One thing that a [`Checker`] verifies: a guard, a symbol's range, or that an input has its symbolic value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// The condition, for a person.
    pub text: String,
    /// Where the guard was recorded or the symbol declared.
    pub source: Option<Source>,
}

/// Why a compiled program must not be used for these inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure<'a> {
    /// The requirement is false.
    #[error("`{}` is false", .0.text)]
    False(&'a Requirement),
    /// The requirement has no value: Python would raise on it.
    #[error("`{}` has no value: an operand is out of range, such as a divisor of zero", .0.text)]
    NoValue(&'a Requirement),
    /// The requirement cannot be computed in 64 bits.
    #[error("`{}` overflows 64 bits", .0.text)]
    Overflow(&'a Requirement),
    /// There are more or fewer inputs than the checker was made for, or one has another rank.
    #[error("the inputs differ in number or in rank from those that were traced")]
    Signature,
}

/// The layout of one input: of [`Int`]s as it was traced, or of `i64`s as it arrives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tensor<'a, T> {
    /// The size of each dimension.
    pub sizes: &'a [T],
    /// The stride of each dimension, in elements.
    pub strides: &'a [T],
    /// The storage offset, in elements.
    pub offset: T,
}

impl<'a> From<&'a Layout> for Tensor<'a, Int> {
    fn from(layout: &'a Layout) -> Self {
        Self { sizes: layout.sizes(), strides: layout.strides(), offset: layout.offset() }
    }
}

impl<T: Copy> Tensor<'_, T> {
    fn numbers(&self) -> impl Iterator<Item = T> {
        self.sizes.iter().chain(self.strides).copied().chain([self.offset])
    }
}

impl Checker {
    /// Compiles the guards recorded so far, and the ranges of the symbols, for a program whose
    /// inputs have these symbolic values. An input may be a symbol, a constant, or a term such as
    /// `2 * s + 1` or `batch * s` that can be solved for its one new symbol.
    pub fn new(env: &mut Env, inputs: &[Int]) -> Result<Self> {
        let guards = guards(env)?;
        Self::with_checks(env, inputs, &guards)
    }

    /// As [`new`](Self::new), for any of [`Env::checks`]: say the asserts that can run after one unbacked symbol.
    pub fn with_checks(env: &mut Env, inputs: &[Int], checks: &[Check]) -> Result<Self> {
        Self::compile(env, inputs, &|position| format!("inputs[{position}]"), checks)
    }

    /// As [`new`](Self::new), for a program whose inputs are tensors. Run it with [`check_tensors`](Self::check_tensors).
    pub fn for_tensors(env: &mut Env, layouts: &[&Layout]) -> Result<Self> {
        let tensors: Vec<_> = layouts.iter().map(|&layout| Tensor::from(layout)).collect();
        let mut names = Vec::new();
        for (position, tensor) in tensors.iter().enumerate() {
            names.extend((0..tensor.sizes.len()).map(|dim| format!("inputs[{position}].size({dim})")));
            names.extend((0..tensor.strides.len()).map(|dim| format!("inputs[{position}].stride({dim})")));
            names.push(format!("inputs[{position}].storage_offset()"));
        }
        let inputs: Vec<_> = tensors.iter().flat_map(Tensor::numbers).collect();
        let guards = guards(env)?;
        let checker = Self::compile(env, &inputs, &|position| names[position].clone(), &guards)?;
        Ok(Self { ranks: tensors.iter().map(|tensor| tensor.sizes.len()).collect(), ..checker })
    }

    fn compile(
        env: &mut Env,
        inputs: &[Int],
        name: &dyn Fn(usize) -> String,
        checks: &[Check],
    ) -> Result<Self> {
        let mut compiler = Compiler::new(env, inputs.len());
        bind::bind(&mut compiler, inputs, name)?;
        for check in checks {
            compiler.begin(compiler.env.print(check.condition)?, Some(check.source.clone()));
            compiler.require(check.condition)?;
        }
        let (machine, requirements, symbols) = compiler.finish();
        Ok(Self { machine, requirements, symbols, ranks: Vec::new(), passed: false })
    }

    /// Checks the real value of each input, and names the first requirement that fails.
    pub fn check(&mut self, inputs: &[i64]) -> Result<(), Failure<'_>> {
        self.passed = false;
        if inputs.len() != self.machine.inputs() {
            return Err(Failure::Signature);
        }
        self.run(inputs.iter().copied())
    }

    /// Checks real tensors against those given to [`for_tensors`](Self::for_tensors).
    pub fn check_tensors(&mut self, tensors: &[Tensor<i64>]) -> Result<(), Failure<'_>> {
        self.passed = false;
        let numbers: usize = tensors.iter().map(|tensor| 2 * tensor.sizes.len() + 1).sum();
        let has_rank =
            |(tensor, &rank): (&Tensor<i64>, _)| tensor.sizes.len() == rank && tensor.strides.len() == rank;
        if tensors.len() != self.ranks.len()
            || numbers != self.machine.inputs()
            || !tensors.iter().zip(&self.ranks).all(has_rank)
        {
            return Err(Failure::Signature);
        }
        self.run(tensors.iter().flat_map(Tensor::numbers))
    }

    #[inline(always)]
    fn run(&mut self, inputs: impl Iterator<Item = i64>) -> Result<(), Failure<'_>> {
        let outcome = self.machine.run(inputs);
        self.passed = outcome.is_ok();
        outcome.map_err(|(requirement, stop)| {
            let requirement = &self.requirements[requirement as usize];
            match stop {
                Stop::False => Failure::False(requirement),
                Stop::NoValue => Failure::NoValue(requirement),
                Stop::Overflow => Failure::Overflow(requirement),
            }
        })
    }

    /// The value of a symbol in the last check, if that passed and the inputs determine the symbol.
    pub fn value(&self, symbol: Int) -> Option<i64> {
        self.symbols
            .get(&symbol)
            .filter(|_| self.passed)
            .map(|&register| self.machine.registers[register as usize])
    }
}

fn guards(env: &mut Env) -> Result<Vec<Check>> {
    Ok(env.checks()?.into_iter().filter(|check| check.kind == CheckKind::Guard).collect())
}
