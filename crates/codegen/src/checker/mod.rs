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

/// The layout of one input, as it arrives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tensor<'a> {
    /// The size of each dimension.
    pub sizes: &'a [i64],
    /// The stride of each dimension, in elements.
    pub strides: &'a [i64],
    /// The storage offset, in elements.
    pub offset: i64,
}

impl Tensor<'_> {
    fn numbers(&self) -> impl Iterator<Item = i64> {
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
        let mut inputs = Vec::new();
        for (position, layout) in layouts.iter().enumerate() {
            let name = |part: String| format!("inputs[{position}].{part}");
            inputs.extend(
                layout.sizes().iter().enumerate().map(|(dim, &size)| (size, name(format!("size({dim})")))),
            );
            // Real tensors have eager's strides even where those do not matter.
            for dim in 0..layout.rank() as i64 {
                inputs.push((layout.eager_stride(env, dim)?.value, name(format!("stride({dim})"))));
            }
            inputs.push((layout.eager_offset(env)?.value, name("storage_offset()".to_owned())));
        }
        let (inputs, names): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
        let guards = guards(env)?;
        let checker = Self::compile(env, &inputs, &|position| names[position].clone(), &guards)?;
        Ok(Self { ranks: layouts.iter().map(|layout| layout.rank()).collect(), ..checker })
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
            compiler.begin(compiler.env.quote(check.condition), Some(check.source.clone()));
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
    pub fn check_tensors(&mut self, tensors: &[Tensor]) -> Result<(), Failure<'_>> {
        self.passed = false;
        let numbers: usize = tensors.iter().map(|tensor| 2 * tensor.sizes.len() + 1).sum();
        let has_rank =
            |(tensor, &rank): (&Tensor, _)| tensor.sizes.len() == rank && tensor.strides.len() == rank;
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
