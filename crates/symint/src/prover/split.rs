//! Choosing how to divide a case whose relaxation has a solution that is not a true one.

use smallvec::{SmallVec, smallvec};

use super::context::{Atom, Context};
use super::formula::{Formula, Formulas, Shape};
use super::poly::{Poly, Var};
use super::relax::Relaxation;
use crate::{Interval, Num};

/// One part of a case: what holds in it, and an atom that it gives a simpler form.
pub(super) struct Branch {
    pub holds: Formulas,
    pub replaces: Option<(Var, Poly)>,
}

/// Branches that together cover the case.
pub(super) type Split = SmallVec<[Branch; 2]>;

impl From<Formula> for Branch {
    fn from(formula: Formula) -> Branch {
        Branch { holds: smallvec![formula], replaces: None }
    }
}

impl Context {
    /// Splits on the shortest of `clauses`, and takes it out of the goals.
    pub fn split_clause(&mut self, clauses: &[Formula]) -> Option<Split> {
        let length = |clause: &Formula| {
            if let Some(Shape::All(parts)) = self.shape(*clause) { parts.len() } else { 2 }
        };
        let clause = clauses.iter().copied().min_by_key(length)?;
        self.goals.clauses.retain(|other| *other != clause);
        let mut earlier = Formulas::new();
        let branches = self.alternatives(clause).into_iter().map(|alternative| {
            let mut holds = earlier.clone();
            holds.push(alternative);
            // Later branches can leave out what this one covered, where that is a plain bound.
            if matches!(self.shape(alternative), Some(Shape::Within(_, bound)) if bound.max.is_none() || alternative.is_negated()) {
                earlier.push(!alternative);
            }
            Branch { holds, replaces: None }
        });
        Some(branches.collect())
    }

    fn two_ways(var: Var, cond: Formula, if_true: Poly, if_false: Poly, true_first: bool) -> Split {
        let branch = |cond, poly| Branch { holds: smallvec![cond], replaces: Some((var, poly)) };
        let (first, second) = (branch(cond, if_true), branch(!cond, if_false));
        if true_first { smallvec![first, second] } else { smallvec![second, first] }
    }

    /// `poly` at `value`, above it, and below it.
    fn around(&mut self, poly: &Poly, value: &Num) -> Split {
        let parts = [
            Interval::point(value.clone()),
            Interval::at_least(value + &Num::ONE),
            Interval::at_most(value - &Num::ONE),
        ];
        parts
            .iter()
            .map(|part| self.within(poly.clone(), part))
            .filter(|&f| f != Formula::FALSE)
            .map(Branch::from)
            .collect()
    }
}

impl Relaxation {
    /// Splits on a maximum, a selection or a divisor's sign that the last solution got wrong.
    pub fn split_piecewise(&self, cx: &mut Context) -> Option<Split> {
        let mut vars: SmallVec<[Var; 16]> =
            self.vars.iter().copied().filter(|&var| !cx.is_free(var)).collect();
        vars.sort_unstable();
        vars.into_iter().find_map(|var| self.split_atom(cx, var))
    }

    fn split_atom(&self, cx: &mut Context, var: Var) -> Option<Split> {
        let claimed = self.value(cx, var)?.clone();
        match cx.atom(var) {
            Atom::Max(a, b) => {
                let (x, y) = (self.value_of(cx, a), self.value_of(cx, b));
                let (a, b) = (claimed != x && claimed != y).then(|| (a.clone(), b.clone()))?;
                // On a tie both are right. It goes to the side that is not a constant.
                let (a, b, first) = if a.terms.is_empty() { (b, a, y >= x) } else { (a, b, x >= y) };
                let cond = cx.nonnegative(a.minus(&b));
                Some(Context::two_ways(var, cond, a, b, first))
            }
            Atom::Select(cond, a, b) => {
                let (cond, a, b) = (*cond, a.clone(), b.clone());
                (cx.value(var) != claimed).then(|| Context::two_ways(var, cond, a, b, cx.holds(cond)))
            }
            Atom::Div(_, divisor) if !divisor.terms.is_empty() => {
                let divisor = divisor.clone();
                let is_wrong = !cx.range_of(&divisor).is_positive() && cx.value(var) != claimed;
                is_wrong.then(|| cx.around(&divisor, &Num::ZERO))
            }
            _ => None,
        }
    }

    fn wrong_factors(&self, cx: &Context) -> SmallVec<[Var; 8]> {
        let mut factors: SmallVec<[Var; 8]> =
            self.wrong_products(cx).into_iter().flat_map(|var| cx.factors(var)).collect();
        factors.sort_unstable();
        factors.dedup();
        factors
    }

    /// Splits on the sign of a factor of a wrong product, or on the values of one that has few.
    /// Each such split can be made only a few times.
    pub fn split_sign(&self, cx: &mut Context) -> Option<Split> {
        let factors = self.wrong_factors(cx);
        let ranges: SmallVec<[(Var, Interval); 8]> =
            factors.into_iter().map(|var| (var, cx.range(var))).collect();
        let few = ranges
            .iter()
            .find(|(_, range)| range.width().is_some_and(|width| width.is_positive() && width <= 2.into()));
        let unsigned = ranges.iter().find(|(_, range)| !range.is_nonnegative() && !range.is_nonpositive());
        let (var, range) = few.or(unsigned)?;
        Some(cx.around(&Poly::var(*var), &range.nearest(&Num::ZERO)))
    }

    /// Fixes one factor of a wrong product, which makes the product simpler, or rules that value out.
    pub fn split_value(&self, cx: &mut Context) -> Option<Split> {
        let factors = self.wrong_factors(cx);
        let choices = factors.into_iter().filter_map(|var| {
            let (range, value) = (cx.range(var), self.value(cx, var)?.clone());
            let width = range.width();
            range.as_point().is_none().then(|| ((width.is_none(), width, value.abs()), var, value))
        });
        let (_, var, value) = choices.min()?;
        Some(cx.around(&Poly::var(var), &value))
    }
}
