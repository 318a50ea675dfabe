//! The second stage: an e-graph gathers the forms that rules and facts make equal, and the cheapest
//! under the caller's costs is taken.
//!
//! Every node has a value wherever the term does, and the nodes of a class are equal there. They
//! may differ elsewhere, so an e-graph serves one term and is then dropped.

mod language;
mod promise;
mod rules;
#[cfg(test)]
mod tests;

use egg::{Extractor, Id, Language, Searcher, Subst};
use stridewise_symint::{CondNode, Env, Int, Relation, Result};

use self::language::{Graph, Node, Pricing};
use self::promise::open;
use self::rules::{Rule, rules};
use crate::simplifier::{Simplifier, deep};

/// How many of the latest facts are searched for equalities.
const MAX_READ_FACTS: usize = 64;

/// An e-graph, and the terms that its leaves stand for.
#[derive(Default)]
struct Forms {
    graph: Graph,
    leaves: Vec<Int>,
}

impl Forms {
    fn add(&mut self, env: &Env, int: Int) -> Result<Id> {
        let Some((mut node, operands)) = open(env, int)? else {
            let position = self.leaves.iter().position(|&leaf| leaf == int).unwrap_or_else(|| {
                self.leaves.push(int);
                self.leaves.len() - 1
            });
            return Ok(self.graph.add(Node::Leaf(position)));
        };
        for (child, operand) in node.children_mut().iter_mut().zip(operands) {
            *child = deep(|| self.add(env, operand))?;
        }
        Ok(self.graph.add(node))
    }

    /// The term that takes from each class the node that `choose` gives.
    fn term(&self, env: &mut Env, class: Id, choose: &impl Fn(Id) -> Node) -> Result<Int> {
        choose(class).build(env, &self.leaves, |env, operand| deep(|| self.term(env, operand, choose)))
    }

    /// Some term of a class. The node that began a class refers only to older ones.
    fn any_term(&self, env: &mut Env, class: Id) -> Result<Int> {
        self.term(env, class, &|id| self.graph[id].data.map_or(*self.graph.id_to_node(id), Node::Const))
    }
}

impl Simplifier<'_> {
    /// A form of `int` that costs less, if one is found.
    pub fn explore(&mut self, int: Int) -> Result<Option<Int>> {
        let limits = self.options.limits;
        if limits.rounds == 0 || !(2..=limits.nodes).contains(&self.env.tree_size(int)?) {
            return Ok(None);
        }
        let equalities = self.equalities()?;
        let costlier: Vec<Int> = equalities.iter().map(|&[costlier, _]| costlier).collect();
        if !self.has_promise(int, &costlier)? {
            return Ok(None);
        }
        let mut forms = Forms::default();
        let root = forms.add(self.env, int)?;
        for [a, b] in equalities {
            // Asking, not just reading the fact, records that the result relies on it.
            if forms.graph.total_size() < limits.nodes as usize / 2 && self.env.proves(a.eq(b))? {
                let (a, b) = (forms.add(self.env, a)?, forms.add(self.env, b)?);
                forms.graph.union(a, b);
            }
        }
        // egg times each rebuild for its log, and its clock's first use spins for up to 200 ms.
        quanta::with_clock(&quanta::Clock::mock().0, || self.saturate(&mut forms))?;
        let leaves = forms.leaves.iter().map(|&leaf| self.cost(leaf)).collect::<Result<Vec<_>>>()?;
        let cheapest = Extractor::new(&forms.graph, Pricing { costs: &self.options.costs, leaves: &leaves });
        let found = forms.term(self.env, root, &|id| *cheapest.find_best_node(id))?;
        Ok((self.cost(found)? < self.cost(int)?).then_some(found))
    }

    /// The sides of the facts that equate a term with a cheaper one, the costlier first.
    fn equalities(&mut self) -> Result<Vec<[Int; 2]>> {
        let (mut found, count) = (Vec::new(), self.env.facts().len());
        for index in count.saturating_sub(MAX_READ_FACTS)..count {
            let fact = self.env.facts()[index].condition;
            if let CondNode::Compare(Relation::Eq, a, b) = self.env.cond_node(fact)?
                && self.env.tree_size(fact)? <= self.options.limits.nodes / 4
                && self.cost(a)? != self.cost(b)?
                && self.is_total(fact)?
            {
                found.push(if self.cost(a)? > self.cost(b)? { [a, b] } else { [b, a] });
            }
        }
        Ok(found)
    }

    /// Applies the rules until nothing changes or a limit is reached. egg's `Runner` is not used,
    /// since its rules cannot borrow the prover.
    fn saturate(&mut self, forms: &mut Forms) -> Result<()> {
        let (rules, max_nodes) = (&rules(&self.options.costs).all, self.options.limits.nodes as usize);
        forms.graph.rebuild();
        for _ in 0..self.options.limits.rounds {
            let matches: Vec<_> =
                rules.iter().map(|rule| rule.left.search_with_limit(&forms.graph, max_nodes)).collect();
            self.spend(rules.len() * forms.graph.number_of_classes())?;
            let mut changed = false;
            for (rule, found) in rules.iter().zip(matches) {
                for (class, bound) in
                    found.iter().flat_map(|m| m.substs.iter().map(|bound| (m.eclass, bound)))
                {
                    if forms.graph.total_size() < max_nodes && self.applies(rule, forms, bound)? {
                        let result = forms.graph.add_instantiation(&rule.right, bound);
                        changed |= forms.graph.union(class, result);
                    }
                }
            }
            forms.graph.rebuild();
            if !changed {
                break;
            }
        }
        Ok(())
    }

    fn applies(&mut self, rule: &Rule, forms: &Forms, bound: &Subst) -> Result<bool> {
        if rule.conditions.is_empty() {
            return Ok(true);
        }
        let terms = rule.left.vars().into_iter().map(|var| Ok((var, forms.any_term(self.env, bound[var])?)));
        let terms = terms.collect::<Result<Vec<_>>>()?;
        let condition = rule.condition(self.env, &terms)?;
        self.proves(condition)
    }
}
