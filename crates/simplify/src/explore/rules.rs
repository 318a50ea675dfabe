//! The rewrite rules.
//!
//! Wherever a rule's left side has a value and its conditions hold, its right side must have the
//! same value. So a divisor on the left may be taken as not zero, and one on the right must be shown
//! not to be. `tests.rs` checks each line against plain arithmetic.
//!
//! There is no associativity and no multiplying out: they swamp an e-graph, and collecting has
//! done their work. Operands commute, so a rule is written for one order only.

use std::sync::LazyLock;

use egg::{ENodeOrVar, Id, Language, Pattern, PatternAst, Var};
use rustc_hash::FxHashMap;
use stridewise_symint::{Cond, CondExpr, CondNode, Env, Int, Relation, Result};

use super::language::Node;
use crate::Costs;

const IDENTITIES: &[&str] = &[
    "(+ ?a ?b) => (+ ?b ?a)",
    "(* ?a ?b) => (* ?b ?a)",
    "(min ?a ?b) => (min ?b ?a)",
    "(max ?a ?b) => (max ?b ?a)",
    "(& ?a ?b) => (& ?b ?a)",
    "(| ?a ?b) => (| ?b ?a)",
    "(^ ?a ?b) => (^ ?b ?a)",
    // Shared factors, which may be whole sums.
    "(+ (* ?a ?c) (* ?b ?c)) => (* (+ ?a ?b) ?c)",
    "(- (* ?a ?c) (* ?b ?c)) => (* (- ?a ?b) ?c)",
    "(+ (* ?a ?c) ?c) => (* (+ ?a 1) ?c)",
    "(- (* ?a ?c) ?c) => (* (- ?a 1) ?c)",
    "(* (** ?a ?b) ?a) => (** ?a (+ ?b 1))",
    "(* (** ?a ?b) (** ?a ?c)) => (** ?a (+ ?b ?c))",
    // Quotients.
    "(// (* ?a ?b) ?b) => ?a",
    "(// (+ (* ?a ?b) ?c) ?b) => (+ ?a (// ?c ?b))",
    "(// (* ?a ?c) (* ?b ?c)) => (// ?a ?b)",
    "(// ?c (* ?b ?c)) => (// 1 ?b)",
    "(// (+ (* ?a ?c) ?r) (* ?b ?c)) => (// ?a ?b) if ?b >= 0, ?r >= 0, ?r < ?c",
    "(// (- ?a (% ?a ?b)) ?b) => (// ?a ?b)",
    "(- (// (- ?a) ?b)) => (// (+ ?a (- ?b 1)) ?b) if ?b >= 0",
    "(- ?c (// (- ?a) ?b)) => (+ ?c (// (+ ?a (- ?b 1)) ?b)) if ?b >= 0",
    "(// (- ?a) (- ?b)) => (// ?a ?b)",
    "(- ?a (* (// ?a ?b) ?b)) => (% ?a ?b)",
    // Remainders.
    "(% (* ?a ?b) ?b) => 0",
    "(% (+ (* ?a ?b) ?c) ?b) => (% ?c ?b)",
    "(% (* ?a ?c) (* ?b ?c)) => (* (% ?a ?b) ?c)",
    "(% (% ?a ?b) ?c) => (% ?a ?c) if (% ?b ?c) == 0",
    "(% (+ (% ?a ?b) ?c) ?b) => (% (+ ?a ?c) ?b)",
    "(% (* (% ?a ?b) ?c) ?b) => (% (* ?a ?c) ?b)",
    "(% (- ?c (% ?a ?b)) ?b) => (% (- ?c ?a) ?b)",
    "(// (% ?a (* ?b ?c)) ?b) => (% (// ?a ?b) ?c) if ?c >= 0",
    "(+ ?a (% (- ?a) ?b)) => (* (// (+ ?a (- ?b 1)) ?b) ?b) if ?b >= 0",
    "(- ?c (% (- ?a 1) ?b)) => (% (- ?a) ?b) if ?c == (- ?b 1), ?b >= 0",
    // Minima and maxima.
    "(min (max ?a ?b) (max ?a ?c)) => (max ?a (min ?b ?c))",
    "(max (min ?a ?b) (min ?a ?c)) => (min ?a (max ?b ?c))",
    "(min (max (min ?a ?b) ?c) ?d) => (min (max ?a ?c) ?d) if ?d <= ?b",
    "(max (min (max ?a ?b) ?c) ?d) => (max (min ?a ?c) ?d) if ?d >= ?b",
    "(min (* ?a ?c) (* ?b ?c)) => (* (min ?a ?b) ?c) if ?c >= 0",
    "(max (* ?a ?c) (* ?b ?c)) => (* (max ?a ?b) ?c) if ?c >= 0",
    "(min (// ?a ?c) (// ?b ?c)) => (// (min ?a ?b) ?c) if ?c >= 0",
    "(max (// ?a ?c) (// ?b ?c)) => (// (max ?a ?b) ?c) if ?c >= 0",
    "(min (- ?a) (- ?b)) => (- (max ?a ?b))",
    "(max (- ?a) (- ?b)) => (- (min ?a ?b))",
    "(+ (min ?a ?b) (max ?a ?b)) => (+ ?a ?b)",
    "(- (max ?a ?b) (min ?a ?b)) => (abs (- ?a ?b))",
    "(- (min ?a ?b) ?b) => (min (- ?a ?b) 0)",
    "(- (max ?a ?b) ?b) => (max (- ?a ?b) 0)",
    "(+ (min (- ?a ?b) ?c) ?b) => (min ?a (+ ?c ?b))",
    "(+ (max (- ?a ?b) ?c) ?b) => (max ?a (+ ?c ?b))",
    "(- ?a (min (- ?a ?b) ?c)) => (max ?b (- ?a ?c))",
    "(- ?a (max (- ?a ?b) ?c)) => (min ?b (- ?a ?c))",
    "(max ?a (- ?a)) => (abs ?a)",
    "(max (- ?a ?b) (- ?b ?a)) => (abs (- ?a ?b))",
    "(* (abs ?a) (abs ?b)) => (abs (* ?a ?b))",
    // Bits.
    "(& ?a ?a) => ?a",
    "(| ?a ?a) => ?a",
    "(^ ?a ?a) => 0",
    "(| ?a 0) => ?a",
    "(^ ?a 0) => ?a",
    "(& ?a ?m) => ?a if ?a >= 0, ?a <= ?m, (& ?m (+ ?m 1)) == 0",
    "(& (& ?a ?b) ?c) => (& ?a (& ?b ?c))",
    // What folding constants leaves.
    "(+ ?a 0) => ?a",
    "(- ?a 0) => ?a",
];

/// One operator for another. These are for code, not for reading, so the default costs go without.
const TRADES: &[&str] = &[
    "(* ?a 2) => (+ ?a ?a)",
    "(** ?a 2) => (* ?a ?a)",
    "(abs ?a) => (max ?a (- ?a))",
    "(% ?a ?b) => (- ?a (* (// ?a ?b) ?b))",
    "(% ?a ?b) => (& ?a (- ?b 1)) if ?b >= 0, (& ?b (- ?b 1)) == 0",
    "(* (// ?a ?b) ?b) => (- ?a (% ?a ?b))",
    "(* (// ?a ?b) ?b) => (& ?a (- ?b)) if ?b >= 0, (& ?b (- ?b 1)) == 0",
];

/// The rules to use under `costs`.
pub(super) fn rules(costs: &Costs) -> &'static RuleSet {
    static PLAIN: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::parse(IDENTITIES));
    static ALL: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::parse(&[IDENTITIES, TRADES].concat()));
    if *costs == Costs::UNIT { &PLAIN } else { &ALL }
}

pub(super) struct RuleSet {
    pub all: Vec<Rule>,
    /// The positions of the rules that can change a cost, by the root of their left side.
    by_root: FxHashMap<Node, Vec<(usize, Operands)>>,
}

/// The operators of a node's two operands, where it has them.
pub(super) type Operands = [Option<Node>; 2];

impl RuleSet {
    fn parse(table: &[&str]) -> RuleSet {
        let all: Vec<_> = table.iter().map(|text| Rule::parse(text)).collect();
        let mut by_root: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (position, rule) in all.iter().enumerate().filter(|(_, rule)| !rule.only_commutes()) {
            let (left, root) = (&rule.left.ast, rule.left.ast.root());
            let operator = |id| match left[id] {
                ENodeOrVar::ENode(node) => Some(node.discriminant()),
                ENodeOrVar::Var(_) => None,
            };
            let operands = [0, 1].map(|side| operator(*left[root].children().get(side)?));
            by_root.entry(operator(root).expect("an operator")).or_default().push((position, operands));
        }
        RuleSet { all, by_root }
    }

    /// The rules that can change a cost and may fit a term that begins with these operators.
    pub fn starting_with(&self, root: Node, [a, b]: Operands) -> impl Iterator<Item = &Rule> {
        let fits = |wanted: &Option<Node>, found| wanted.is_none() || *wanted == found;
        let candidates = self.by_root.get(&root).into_iter().flatten();
        candidates
            .filter(move |(_, [p, q])| (fits(p, a) && fits(q, b)) || (fits(p, b) && fits(q, a)))
            .map(|(position, _)| &self.all[*position])
    }
}

pub(super) struct Rule {
    pub left: Pattern<Node>,
    pub right: PatternAst<Node>,
    pub conditions: Vec<(PatternAst<Node>, Relation, PatternAst<Node>)>,
}

impl Rule {
    /// Reads `left => right`, and after `if`, comparisons with commas between them.
    pub fn parse(text: &str) -> Rule {
        use Relation::{Eq, Ge, Le, Lt};
        let pattern = |text: &str| text.parse().expect("a rule's terms are well formed");
        let comparison = |text: &str| {
            [Eq, Le, Ge, Lt].into_iter().find_map(|relation| {
                let (a, b) = text.split_once(relation.spelling())?;
                Some((pattern(a), relation, pattern(b)))
            })
        };
        let (rewrite, conditions) = text.split_once(" if ").unwrap_or((text, ""));
        let (left, right) = rewrite.split_once("=>").expect("a rule has two sides");
        let conditions = conditions.split_terminator(',').map(|text| comparison(text).expect("a comparison"));
        Rule { left: Pattern::new(pattern(left)), right: pattern(right), conditions: conditions.collect() }
    }

    fn only_commutes(&self) -> bool {
        matches!((&*self.left.ast, &*self.right), ([a, b, op], [c, d, same]) if (a, b, op) == (d, c, same))
    }

    /// All of the conditions, with terms for the variables.
    pub fn condition(&self, env: &mut Env, bound: &[(Var, Int)]) -> Result<Cond> {
        self.conditions.iter().try_fold(Cond::TRUE, |all, (a, relation, b)| {
            all.and(CondNode::Compare(*relation, instance(env, a, bound)?, instance(env, b, bound)?))
                .build(env)
        })
    }
}

/// `pattern`, with terms for its variables.
pub(super) fn instance(env: &mut Env, pattern: &PatternAst<Node>, bound: &[(Var, Int)]) -> Result<Int> {
    fn part(env: &mut Env, pattern: &PatternAst<Node>, id: Id, bound: &[(Var, Int)]) -> Result<Int> {
        match &pattern[id] {
            ENodeOrVar::Var(var) => Ok(lookup(bound, *var).expect("the left side binds every variable")),
            ENodeOrVar::ENode(node) => node.build(env, &[], |env, id| part(env, pattern, id, bound)),
        }
    }
    part(env, pattern, pattern.root(), bound)
}

pub(super) fn lookup(bound: &[(Var, Int)], var: Var) -> Option<Int> {
    bound.iter().find(|(name, _)| *name == var).map(|(_, int)| *int)
}
