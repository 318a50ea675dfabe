//! Layout operators, one at a time: given the engine's own inputs, its output must reach the right
//! elements, and its checks must reject just what eager does.

use stridewise_script::{Reply, Session};

use super::recorded::Role;
use super::{Fault, Judge, Verdict};
use crate::model::operators::{Expected, expected};
use crate::model::{Expr, Outcome, Point, Stop, Value, values};

/// Assignments at which the whole chain is run again on constants.
const CONSTANT_RUNS: usize = 3;

/// One operator, as the model reads it.
struct Step {
    policy: String,
    name: String,
    arguments: Vec<Expr>,
}

impl Step {
    fn of(expression: Expr) -> Option<Self> {
        let Expr::Call(name, mut arguments) = expression else { return None };
        if matches!(name.as_str(), "guarded" | "stride_agnostic") {
            return Some(Self { policy: name, ..Self::of(arguments.pop()?)? });
        }
        Some(Self { policy: String::new(), name, arguments })
    }

    fn at(&self, point: &Point) -> Outcome<Expected> {
        let is_reshape = self.name == "view" && self.policy == "stride_agnostic";
        expected(if is_reshape { "reshape" } else { &self.name }, &values(&self.arguments, point)?)
    }
}

impl Judge {
    pub(super) fn binding(&mut self, text: &str, is_accepted: bool, facts_before: usize) -> Verdict {
        let (name, value) = text.split_once(" = ").unwrap_or_default();
        let step =
            Step::of(self.read(value)?).ok_or_else(|| Fault::new("a `let` is not an operator", text))?;
        if is_accepted {
            self.accepted_step(name, &step, facts_before)
        } else {
            self.refused_step(name, &step)
        }
    }

    /// The chain goes on from a stand-in, so that later lines have the name.
    fn refused_step(&mut self, name: &str, step: &Step) -> Verdict {
        self.tally.refused += 1;
        self.never("an operator refuses what eager accepts", |at| {
            self.world.is_at_hints(at) && step.at(at).is_ok()
        })?;
        let latest = self
            .essentials
            .iter()
            .rev()
            .find_map(|(_, text, _)| text.strip_prefix("let ")?.split(' ').next());
        let stand_in =
            latest.map_or("empty([2, 3])".to_owned(), |latest| format!("{latest}.transpose(0, 0)"));
        let stand_in = if self.subject.contains(&stand_in) { "empty([2, 3])" } else { &stand_in };
        self.statement(&format!("let {name} = {stand_in}"))
    }

    fn accepted_step(&mut self, name: &str, step: &Step, facts_before: usize) -> Verdict {
        let learnt = self.session.env().facts()[facts_before..].iter();
        let learnt =
            learnt.map(|fact| self.read(&self.print(fact.condition)?)).collect::<Verdict<Vec<_>>>()?;
        self.never("an operator's checks reject what eager accepts", |point| {
            let is_rejected = learnt.iter().any(|fact| fact.holds(point) == Some(false));
            is_rejected
                && (step.policy != "guarded" || self.world.is_at_hints(point))
                && step.at(point).is_ok()
        })?;
        learnt.into_iter().for_each(|fact| self.learn(Role::Checked, fact));

        let Reply::Value { text, exact } = self.query(&show(name))? else { return Ok(()) };
        self.subject += &format!("\n{name} is {text}");
        let layout = self.read(&format!("tensor{text}"))?;
        self.tally.layouts += usize::from(self.world.live.iter().any(|point| layout.at(point).is_ok()));
        self.never("an operator accepts what eager rejects", |point| {
            matches!(step.at(point), Err(Stop::Raises))
        })?;
        self.never("an operator gives a wrong layout", |point| match (step.at(point), layout.at(point)) {
            (Ok(expected), Ok(Value::Tensor(found))) => !expected.allows(&found),
            (expected, found) => expected.is_ok() && found == Err(Stop::Raises),
        })?;
        self.exact.extend(exact.then(|| name.to_owned()));
        self.world.names.insert(name.to_owned(), layout);
        Ok(())
    }

    /// An exact layout is the one that constants give, which other tests hold to eager PyTorch.
    pub(super) fn exact_layouts(&mut self) -> Verdict {
        for point in self.world.live.iter().rev().take(if self.exact.is_empty() { 0 } else { CONSTANT_RUNS })
        {
            let mut constant = self.on_constants(point);
            for name in &self.exact {
                let Ok(Some(Reply::Value { text, .. })) = constant.execute(0, &show(name)) else { continue };
                let (eager, traced) =
                    (self.read(&format!("tensor{text}"))?.at(point), self.world.names[name].at(point));
                self.subject = format!("on constants, {name} is {text}");
                self.never_at("an exact layout is not eager's", [point], |_| {
                    eager.is_ok() && traced.is_ok() && eager != traced
                })?;
            }
        }
        Ok(())
    }

    fn on_constants(&self, point: &Point) -> Session {
        let values = self
            .world
            .symbols
            .iter()
            .zip(point)
            .map(|(symbol, value)| format!("let {} = {value}", symbol.name));
        let steps =
            self.essentials.iter().map(|(_, text, _)| text.clone()).filter(|text| text.starts_with("let "));
        let mut session = Session::new();
        // A step can fail here that follows a fallback, and then neither it nor what follows is exact.
        values.chain(steps).for_each(|text| drop(session.execute(0, &text)));
        session
    }
}

fn show(name: &str) -> String {
    format!("show ({name}.shape, {name}.stride(), {name}.storage_offset())")
}
