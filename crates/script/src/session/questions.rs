//! `ask`, the three guards, `explain` and `bounds`.

use std::borrow::Cow;

use stridewise_layout::Bracket;
use stridewise_symint::{Assignment, Cond, CondExpr, Env, Explanation, Policy};

use super::printing::print_check;
use crate::context::Blame;
use crate::error::{Error, Result};
use crate::eval::{Evaluator, Line};
use crate::syntax::ExprId;
use crate::{Explained, Reply, Witness};

/// An evaluated condition, with what the engine would have seen had it built the condition itself.
#[derive(Clone)]
struct Question {
    condition: Bracket,
    /// The script's own words, for a question about layouts.
    label: Option<String>,
    exact: bool,
}

impl Question {
    fn evaluate(evaluator: &mut Evaluator, line: Line, id: ExprId) -> Result<Self> {
        let condition = evaluator.defined(id)?.bracket()?;
        let label = evaluator.cx.has_predicate.then(|| line.tree.span(id).of(line.text).to_owned());
        Ok(Self { condition, label, exact: evaluator.cx.exact })
    }
}

impl CondExpr for &Question {
    fn build(self, _: &mut Env) -> stridewise_symint::Result<Cond> {
        Ok(self.condition.sufficient())
    }

    fn label(&self) -> Option<Cow<'static, str>> {
        self.label.clone().map(Cow::Owned)
    }
}

pub(super) fn ask(env: &mut Env, line: Line, id: ExprId) -> Result<Reply> {
    let question = Question::evaluate(&mut Evaluator::new(env, line), line, id)?;
    Ok(Reply::Answer { answer: question.condition.ask(env)?, exact: question.exact })
}

pub(super) fn decide(env: &mut Env, line: Line, id: ExprId, policy: Policy) -> Result<Reply> {
    let question = Question::evaluate(&mut Evaluator::new(env, line), line, id)?;
    let decision = match question.condition.exact() {
        Some(_) => env.decide(&question, policy),
        None => question.condition.decide(env, line.tree.span(id).of(line.text), policy),
    };
    let decision = decision.map_err(|error| Error::from(error).at(line.tree.span(id)))?;
    let guard = decision.guard.map(|guard| print_check(env, guard));
    Ok(Reply::Decision { outcome: decision.outcome, by: decision.by, guard, exact: question.exact })
}

pub(super) fn bounds(env: &mut Env, line: Line, id: ExprId) -> Result<Reply> {
    let mut evaluator = Evaluator::new(env, line);
    let int = evaluator.int(id)?;
    let exact = evaluator.cx.exact;
    Ok(Reply::Bounds { range: env.bounds(int)?, exact })
}

pub(super) fn explain(env: &mut Env, line: Line, id: ExprId) -> Result<Reply> {
    // Layouts use any fact that shortens a term, so see first whether the answer needs none.
    let unaided = env.without_facts(|env| {
        let (question, premises) =
            env.tracking(|env| Question::evaluate(&mut Evaluator::new(env, line), line, id));
        let question = question.ok().filter(|question| question.label.is_some() && question.exact)?;
        let settled = env.facts().is_empty()
            && env.proves(premises).ok()?
            && question.condition.ask(env).ok()?.known().is_some();
        settled.then(|| explain_as_given(env, line, id).ok())?
    });
    unaided.map_or_else(|| explain_as_given(env, line, id), Ok)
}

fn explain_as_given(env: &mut Env, line: Line, id: ExprId) -> Result<Reply> {
    let (evaluated, premises) = env.tracking(|env| {
        let mut evaluator = Evaluator::new(env, line);
        evaluator.cx.blames = Some(Vec::new());
        Question::evaluate(&mut evaluator, line, id).map(|question| (question, evaluator.cx.blames))
    });
    let (question, blames) = evaluated?;
    let explanation = question.condition.relying_on(env, premises)?.explain(env)?;
    let blame =
        blames.into_iter().flatten().rfind(|(predicate, _)| *predicate == question.condition.sufficient());
    let dimension = blame.and_then(|(_, blame)| dimension_at_fault(env, &explanation, &blame));
    Ok(Reply::Explanation(Box::new(describe(env, &explanation, dimension, question.exact)?)))
}

fn dimension_at_fault(env: &mut Env, explanation: &Explanation, blame: &Blame) -> Option<usize> {
    match explanation.answer.known() {
        Some(true) => None,
        Some(false) => env.sample(0).and_then(|anywhere| blame(env, &anywhere)),
        None => blame(env, explanation.false_at.as_ref()?),
    }
}

fn describe(
    env: &Env,
    explanation: &Explanation,
    dimension: Option<usize>,
    exact: bool,
) -> Result<Explained> {
    let witness = |assignment: &Assignment| -> Witness {
        assignment
            .iter()
            .map(|(symbol, value)| (env.symbol(symbol).name.to_string(), value.clone()))
            .collect()
    };
    let mut because: Vec<_> = explanation.because.iter().map(|fact| fact.source.line()).collect();
    because.sort_unstable();
    because.dedup();
    let fixes =
        explanation.fixes.iter().map(|fix| Ok((env.print(fix.check)?, fix.answer))).collect::<Result<_>>()?;
    let mut text = explanation.render(env);
    text.extend(dimension.map(|dimension| format!("\n  dimension {dimension} is at fault")));
    Ok(Explained {
        answer: explanation.answer,
        exact,
        because,
        true_at: explanation.true_at.as_ref().map(witness),
        false_at: explanation.false_at.as_ref().map(witness),
        fixes,
        dimension,
        text,
    })
}
