//! Predicates on symbolic layouts. Shared factors are cancelled before anything is compared, so
//! most clauses fold to a constant or to a linear condition, and the prover sees only the rest.

use smallvec::SmallVec;
use stridewise_symint::{Assignment, Cond, CondExpr, Env, Int, IntExpr, IntNode, IntOp, Num, Result};

use super::Algebra;
use super::clauses::conjunction;
use super::product::{Cancelled, Factor, Product};
use crate::terms::folded;

/// How many nodes of one term are taken apart. Shared subterms can make a product exponentially long.
const FACTORING_STEPS: u32 = 512;

/// The algebra of terms. Its truths are right wherever the tensor has elements, once that is assumed.
pub(crate) struct Factored<'e> {
    pub env: &'e mut Env,
    /// Where the tensor is empty, and so excused from the clauses from `excused_from` on.
    pub empty: Cond,
    excused_from: usize,
    clauses: SmallVec<[(Option<usize>, Cond); 8]>,
    positive: SmallVec<[Int; 8]>,
    factored: Vec<(Int, Product)>,
}

impl<'e> Factored<'e> {
    pub fn new(env: &'e mut Env) -> Self {
        let (clauses, positive, factored) = Default::default();
        Self { env, empty: Cond::FALSE, excused_from: 0, clauses, positive, factored }
    }

    /// The conjunction of the clauses.
    pub fn formula(&mut self) -> Result<Cond> {
        let (always, excused) = self.clauses.split_at(self.excused_from);
        let always = conjunction(self.env, always.iter().map(|&(_, clause)| clause))?;
        let excused = conjunction(self.env, excused.iter().map(|&(_, clause)| clause))?;
        always.and(self.empty.or(excused)).build(self.env)
    }

    /// The dimension of the first clause that fails at `point`.
    pub fn dimension_at_fault(&mut self, point: &Assignment) -> Result<Option<usize>> {
        let binding = if self.env.holds(self.empty, point)? { self.excused_from } else { self.clauses.len() };
        for &(dim, clause) in &self.clauses[..binding] {
            if !self.env.holds(clause, point)? {
                return Ok(dim);
            }
        }
        Ok(None)
    }

    /// Drops what was worked out under facts that have since changed.
    pub fn forget(&mut self) {
        self.factored.clear();
    }

    /// Takes `size`, which is not negative, as positive from here on.
    pub fn assume_positive(&mut self, size: Int) -> Result<()> {
        let size = self.read(size)?;
        let alone = size.factors.len() == 1;
        let known = self.positive.len();
        for factor in size.factors.iter().filter(|factor| !factor.is_positive()) {
            self.positive.extend((alone || factor.least.is_some()).then_some(factor.term));
        }
        if self.positive.len() > known {
            self.forget();
        }
        Ok(())
    }

    pub fn less(&mut self, a: &Product, b: &Product) -> Result<Cond> {
        self.at_most(b, a)?.not().build(self.env)
    }

    /// The truth of `condition` wherever the tensor has elements, if that is settled.
    pub fn settle(&mut self, condition: Cond) -> Result<Option<bool>> {
        if self.proves(condition)? {
            return Ok(Some(true));
        }
        let negation = self.not(condition)?;
        Ok(self.proves(negation)?.then_some(false))
    }

    /// `value // divisor`, where `divisor` is not zero.
    pub fn quotient(&mut self, value: &Product, divisor: &Product) -> Result<Int> {
        let Cancelled { left, right, .. } = value.cancel(divisor);
        left.term(self.env)?.floor_div(right.term(self.env)?).build(self.env)
    }

    fn multiply(&mut self, product: &mut Product, term: Int, steps: &mut u32) -> Result<()> {
        if let Some(constant) = term.as_constant() {
            product.scale(constant);
            return Ok(());
        }
        if *steps == 0 {
            return self.push_factor(product, term);
        }
        *steps -= 1;
        let simpler = match self.env.int_node(term)? {
            IntNode::Binary(IntOp::Mul, a, b) => {
                self.multiply(product, a, steps)?;
                b
            }
            IntNode::Binary(IntOp::Max, Int::ONE, size) | IntNode::Binary(IntOp::Max, size, Int::ONE) => {
                let mut inner = Product::constant(1);
                self.multiply(&mut inner, size, steps)?;
                if inner.least() > Some(0) {
                    *product = product.times(&inner);
                    return Ok(());
                }
                term
            }
            IntNode::Select(condition, then, otherwise) => {
                self.settle(condition)?.map_or(term, |truth| if truth { then } else { otherwise })
            }
            _ => term,
        };
        if simpler == term { self.push_factor(product, term) } else { self.multiply(product, simpler, steps) }
    }

    fn push_factor(&mut self, product: &mut Product, term: Int) -> Result<()> {
        let range = self.env.quick_bounds(term)?;
        let [least, most] = [range.min, range.max].map(|bound| bound.as_ref().and_then(Num::to_i64));
        let least = least.filter(|&least| least >= 0).max(self.positive.contains(&term).then_some(1));
        match least {
            Some(value) if least == most => product.scale(value),
            _ => product.push(Factor { term, least }),
        }
        Ok(())
    }

    /// `rest`, or else one of `factors` is zero.
    fn or_vanishing(&mut self, factors: &[Factor], rest: Cond) -> Result<Cond> {
        let mut doubtful = factors.iter().filter(|factor| !factor.is_positive());
        doubtful.try_fold(rest, |rest, factor| rest.or(folded(self.env, factor.term.eq(0))?).build(self.env))
    }

    fn equals_constant(&mut self, product: &Product, constant: i64) -> Result<Cond> {
        match (product.as_constant(), product.least()) {
            (Some(value), _) => Ok((value == constant).into()),
            _ if constant == 0 => self.or_vanishing(&product.factors, Cond::FALSE),
            // The two coefficients are coprime, so only 1 divides `constant`.
            (_, least) if product.coefficient != 1 || least > Some(constant) => Ok(Cond::FALSE),
            (_, Some(_)) if constant == 1 => product.factors.iter().try_fold(Cond::TRUE, |all, factor| {
                all.and(folded(self.env, factor.term.eq(1))?).build(self.env)
            }),
            _ => product.term(self.env).and_then(|term| folded(self.env, term.eq(constant))),
        }
    }
}

impl Algebra for Factored<'_> {
    type Value = Product;
    type Truth = Cond;

    const IS_CONCRETE: bool = false;

    fn constant(value: u8) -> Product {
        Product::constant(value.into())
    }

    fn read(&mut self, term: Int) -> Result<Product> {
        if let Some(constant @ 0..) = term.as_constant() {
            return Ok(Product::constant(constant));
        }
        if let Some((_, product)) = self.factored.iter().find(|(seen, _)| *seen == term) {
            return Ok(product.clone());
        }
        let mut product = Product::constant(1);
        self.multiply(&mut product, term, &mut { FACTORING_STEPS })?;
        self.factored.push((term, product.clone()));
        Ok(product)
    }

    fn times(a: &Product, b: &Product) -> Product {
        a.times(b)
    }

    fn equal(&mut self, a: &Product, b: &Product) -> Result<Cond> {
        let Cancelled { left, right, may_vanish } = a.cancel(b);
        let rest = match (left.as_constant(), right.as_constant()) {
            (_, Some(constant)) => self.equals_constant(&left, constant)?,
            (Some(constant), _) => self.equals_constant(&right, constant)?,
            _ => {
                let (left, right) = (left.term(self.env)?, right.term(self.env)?);
                folded(self.env, left.eq(right))?
            }
        };
        self.or_vanishing(&may_vanish, rest)
    }

    fn at_most(&mut self, a: &Product, b: &Product) -> Result<Cond> {
        let Cancelled { left, right, may_vanish } = a.cancel(b);
        let rest = if left.as_constant().is_some() && left.as_constant() <= right.least() {
            Cond::TRUE
        } else if right.as_constant().is_some() && right.as_constant() < left.least() {
            Cond::FALSE
        } else {
            let (left, right) = (left.term(self.env)?, right.term(self.env)?);
            folded(self.env, left.le(right))?
        };
        self.or_vanishing(&may_vanish, rest)
    }

    fn divides(&mut self, divisor: &Product, value: &Product) -> Result<Cond> {
        let vanishes = self.equal(divisor, &Product::constant(0))?;
        if vanishes == Cond::TRUE {
            return Ok(Cond::FALSE);
        }
        let Cancelled { left, right, .. } = value.cancel(divisor);
        let (value, divisor) = (left.term(self.env)?, right.term(self.env)?);
        vanishes.not().and(value.floor_mod(divisor).eq(0)).build(self.env)
    }

    fn not(&mut self, a: Cond) -> Result<Cond> {
        a.not().build(self.env)
    }

    fn and(&mut self, a: Cond, b: Cond) -> Result<Cond> {
        a.and(b).build(self.env)
    }

    fn or(&mut self, a: Cond, b: Cond) -> Result<Cond> {
        a.or(b).build(self.env)
    }

    fn proves(&mut self, truth: Cond) -> Result<bool> {
        truth.as_constant().map_or_else(|| self.env.proves(self.empty.or(truth)), Ok)
    }

    fn is_empty(&mut self, sizes: &[Int]) -> Result<Cond> {
        let mut distinct = Product::constant(1);
        for &size in sizes {
            let size = self.read(size)?;
            distinct.scale(size.coefficient.min(1));
            for factor in size.factors {
                if distinct.factors.iter().all(|seen| seen.term != factor.term) {
                    distinct.push(factor);
                }
            }
        }
        self.equals_constant(&distinct, 0)
    }

    fn assume_elements(&mut self, sizes: &[Int]) -> Result<bool> {
        self.empty = self.is_empty(sizes)?;
        self.excused_from = self.clauses.len();
        if self.empty == Cond::TRUE {
            return Ok(false);
        }
        sizes.iter().try_for_each(|&size| self.assume_positive(size))?;
        Ok(true)
    }

    fn require(&mut self, dim: Option<usize>, clause: Cond) -> bool {
        if clause != Cond::TRUE {
            self.clauses.push((dim, clause));
        }
        clause != Cond::FALSE
    }
}
