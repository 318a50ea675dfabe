//! Answers, decisions, bounds and explanations.

use stridewise_script::{Explained, Reply, condition};
use stridewise_symint::{Basis, Interval, Known};

use super::recorded::Role;
use super::{Judge, Verdict};
use crate::model::{Expr, Point, Stop, Value};

impl Judge {
    pub(super) fn reply(&mut self, text: &str, reply: &Reply, facts_before: usize) -> Verdict {
        let subject = self.read(text)?;
        match reply {
            Reply::Answer { answer: Known(answer), .. } => self.known(&subject, *answer),
            Reply::Decision { outcome, by: Basis::Proof, .. } => {
                self.claim(Role::Decided(*outcome), subject.clone());
                self.known(&subject, *outcome)
            }
            Reply::Decision { outcome, by: Basis::Guard, guard, .. } => {
                self.guard(subject, *outcome, guard.as_deref().unwrap_or_default())
            }
            Reply::Decision { outcome, by: Basis::Fallback, .. } => {
                self.tally.fallbacks += 1;
                self.ensure(
                    "a fallback is not its policy's",
                    *outcome == self.subject.starts_with("`guard_or_true"),
                )?;
                self.ensure("a fallback taught a fact", self.session.env().facts().len() == facts_before)
            }
            Reply::Bounds { range, .. } => self.bounds(&subject, range),
            Reply::Explanation(explained) => self.explanation(text, &subject, explained),
            Reply::Value { text: shown, .. } => self.shown(text, &subject, shown),
            _ => Ok(()),
        }
    }

    fn known(&mut self, question: &Expr, answer: bool) -> Verdict {
        self.tally.known += usize::from(!self.world.live.is_empty());
        self.never("a known answer is wrong", |point| question.truth(point) == Ok(!answer))
    }

    fn guard(&mut self, question: Expr, outcome: bool, guard: &str) -> Verdict {
        self.tally.guards += 1;
        let guard = self.read(guard)?;
        self.never("a guard is false at the hints", |at| {
            self.world.is_at_hints(at) && guard.truth(at) == Ok(false)
        })?;
        // The printed guard may have a value where the recorded one has none, and the model needs the fact itself.
        let env = self.session.env();
        let recorded = env.decisions().last().and_then(|decision| env.print(decision.guard?).ok());
        let recorded = self.read(&recorded.unwrap_or_default())?;
        self.never("a guard is misprinted", |at| {
            recorded.truth(at).is_ok_and(|truth| guard.holds(at) == Some(!truth))
        })?;
        self.learn(Role::Checked, recorded);
        self.never("a guard does not imply its decision", |point| question.truth(point) == Ok(!outcome))?;
        self.claim(Role::Decided(outcome), question);
        Ok(())
    }

    fn bounds(&self, subject: &Expr, range: &Interval) -> Verdict {
        let [low, high] = [&range.min, &range.max].map(|bound| bound.as_ref().map(|bound| bound.to_big()));
        self.never("a value is outside its bounds", |point| {
            let Ok(Value::Int(value)) = subject.at(point) else { return false };
            low.as_ref().is_some_and(|low| value < *low) || high.as_ref().is_some_and(|high| value > *high)
        })
    }

    fn explanation(&mut self, text: &str, question: &Expr, explained: &Explained) -> Verdict {
        if let Known(answer) = explained.answer {
            self.known(question, answer)?;
            return self.never_at("the cited facts do not prove the answer", &self.world.tried, |point| {
                self.satisfies_lines(&explained.because, point) && question.truth(point) == Ok(!answer)
            });
        }
        for (side, witness) in [(true, &explained.true_at), (false, &explained.false_at)] {
            let Some(witness) = witness else { continue };
            let point = self.world.point(witness.iter().map(|(name, value)| (name.as_str(), value.to_big())));
            self.never_at("a witness is wrong", [&point], |point| {
                question.truth(point) != Ok(side) && question.truth(point) != Err(Stop::Beyond)
            })?;
            self.admit("a witness breaks a fact", point)?;
        }
        explained.fixes.iter().try_for_each(|(check, answer)| self.fix(text, question, check, *answer))
    }

    fn satisfies_lines(&self, lines: &[u32], point: &Point) -> bool {
        let mut ranges =
            self.world.symbols.iter().zip(point).filter(|(symbol, _)| lines.contains(&symbol.line));
        let mut facts = self.world.facts.iter().filter(|(line, _)| lines.contains(line));
        ranges.all(|(symbol, value)| symbol.allows(value))
            && facts.all(|(_, fact)| fact.holds(point) == Some(true))
    }

    fn fix(&mut self, text: &str, question: &Expr, check: &str, answer: bool) -> Verdict {
        let fix = self.read(check)?;
        // Failing undoes the fix, and unlike a hypothesis holds it to the hints, as a user's would be.
        let Err((sample, new_answer)) = self.session.env_mut().atomically(|env| {
            let is_taken = condition(env, check).is_ok_and(|check| env.assume(check).is_ok());
            // A question about layouts cannot be read apart from the session's names.
            let asked = condition(env, text).map_or(Ok(Known(answer)), |question| env.ask(question));
            Err::<std::convert::Infallible, _>((env.sample(0), asked.ok().filter(|_| is_taken)))
        });
        self.ensure("a fix is refused, or does not settle its question", new_answer == Some(Known(answer)))?;
        if let Some(sample) = sample {
            let point = self.world.point_of(self.session.env(), &sample);
            self.never_at("a fix cannot hold", [&point], |point| fix.holds(point) == Some(false))?;
            self.admit("a sample breaks a fact", point)?;
        }
        self.never("a fix is wrong", |point| {
            fix.truth(point) == Ok(true) && question.truth(point) == Ok(!answer)
        })
    }
}
