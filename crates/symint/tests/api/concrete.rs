//! Symbolic answers against plain arithmetic, on every assignment in a small box.

use num_integer::Integer;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use stridewise_symint::{
    Assignment, Cond, CondExpr, CondNode, Doubt, Env, Int, IntExpr, IntNode, IntOp, Known, Num, Relation,
    Unknown,
};

const NAMES: [&str; 3] = ["a", "b", "c"];
const REACH: i64 = 4;

type Point = [i64; 3];

#[derive(Clone, Debug)]
enum Tree {
    Constant(i64),
    Symbol(usize),
    Binary(IntOp, Box<Tree>, Box<Tree>),
    Select(Box<Test>, Box<Tree>, Box<Tree>),
}

#[derive(Clone, Debug)]
enum Test {
    Compare(Relation, Tree, Tree),
    And(Box<Test>, Box<Test>),
    Or(Box<Test>, Box<Test>),
}

impl Tree {
    fn at(&self, point: Point) -> Option<i128> {
        match self {
            Tree::Constant(value) => Some((*value).into()),
            Tree::Symbol(index) => Some(point[*index].into()),
            Tree::Select(test, a, b) => if test.at(point)? { a } else { b }.at(point),
            Tree::Binary(op, a, b) => match (op, a.at(point)?, b.at(point)?) {
                (IntOp::FloorDiv | IntOp::Mod, _, 0) => None,
                (IntOp::Add, a, b) => Some(a + b),
                (IntOp::Sub, a, b) => Some(a - b),
                (IntOp::Mul, a, b) => Some(a * b),
                (IntOp::FloorDiv, a, b) => Some(Integer::div_floor(&a, &b)),
                (IntOp::Mod, a, b) => Some(a.mod_floor(&b)),
                (IntOp::Min, a, b) => Some(a.min(b)),
                (IntOp::Max, a, b) => Some(a.max(b)),
                (IntOp::BitAnd, a, b) => Some(a & b),
                (IntOp::BitOr, a, b) => Some(a | b),
                (IntOp::BitXor, a, b) => Some(a ^ b),
                (IntOp::Pow, ..) => unreachable!("powers are not drawn"),
            },
        }
    }

    fn build(&self, env: &mut Env) -> Int {
        match self {
            Tree::Constant(value) => (*value).into(),
            Tree::Symbol(index) => env.symbols().nth(*index).unwrap().value,
            Tree::Binary(op, a, b) => IntNode::Binary(*op, a.build(env), b.build(env)).build(env).unwrap(),
            Tree::Select(test, a, b) => {
                IntNode::Select(test.build(env), a.build(env), b.build(env)).build(env).unwrap()
            }
        }
    }
}

impl Test {
    fn at(&self, point: Point) -> Option<bool> {
        Some(match self {
            Test::Compare(relation, a, b) => relation.holds(a.at(point)?.cmp(&b.at(point)?)),
            Test::And(a, b) => a.at(point)? && b.at(point)?,
            Test::Or(a, b) => a.at(point)? || b.at(point)?,
        })
    }

    fn build(&self, env: &mut Env) -> Cond {
        let node = match self {
            Test::Compare(relation, a, b) => CondNode::Compare(*relation, a.build(env), b.build(env)),
            Test::And(a, b) => CondNode::And(a.build(env), b.build(env)),
            Test::Or(a, b) => CondNode::Or(a.build(env), b.build(env)),
        };
        node.build(env).unwrap()
    }
}

fn relation() -> impl Strategy<Value = Relation> {
    prop::sample::select(&[
        Relation::Eq,
        Relation::Ne,
        Relation::Lt,
        Relation::Le,
        Relation::Gt,
        Relation::Ge,
    ])
}

fn tree() -> impl Strategy<Value = Tree> {
    use IntOp::{Add, BitAnd, BitOr, BitXor, FloorDiv, Max, Min, Mod, Mul, Sub};
    const OPS: [IntOp; 16] =
        [Add, Add, Sub, Sub, Mul, Mul, Mul, FloorDiv, FloorDiv, Mod, Mod, Min, Max, BitAnd, BitOr, BitXor];
    let leaf =
        prop_oneof![2 => (-3..=6i64).prop_map(Tree::Constant), 3 => (0..3usize).prop_map(Tree::Symbol)];
    leaf.prop_recursive(3, 10, 2, |inner| {
        let binary = (prop::sample::select(&OPS), inner.clone(), inner.clone());
        let select = (relation(), prop::array::uniform4(inner));
        prop_oneof![
            12 => binary.prop_map(|(op, a, b)| Tree::Binary(op, a.into(), b.into())),
            1 => select.prop_map(|(r, [x, y, a, b])| Tree::Select(Test::Compare(r, x, y).into(), a.into(), b.into())),
        ]
    })
}

fn test() -> impl Strategy<Value = Test> {
    let compare = || (relation(), tree(), tree()).prop_map(|(relation, a, b)| Test::Compare(relation, a, b));
    prop_oneof![
        4 => compare(),
        1 => (compare(), compare()).prop_map(|(a, b)| Test::And(a.into(), b.into())),
        1 => (compare(), compare()).prop_map(|(a, b)| Test::Or(a.into(), b.into())),
    ]
}

/// Symbols with these lower bounds, and those of `facts` that hold at a planted point; and the
/// points of the box that satisfy them.
fn setting(lows: [Option<i64>; 3], facts: &[Test], names: [&str; 3]) -> (Env, Vec<Point>) {
    let mut env = Env::new();
    for (name, low) in names.into_iter().zip(lows) {
        env.unbacked(name, stridewise_symint::Interval { min: low.map(Num::from), max: None }).unwrap();
    }
    let side = |index: usize| lows[index].unwrap_or(-REACH)..=REACH;
    let mut points: Vec<_> =
        side(0).flat_map(|a| side(1).flat_map(move |b| side(2).map(move |c| [a, b, c]))).collect();
    let planted = points[points.len() / 3];
    for fact in facts.iter().filter(|fact| fact.at(planted) == Some(true)) {
        let cond = fact.build(&mut env);
        env.assume(cond).expect("a fact that the planted point satisfies");
        points.retain(|&point| fact.at(point) == Some(true));
    }
    (env, points)
}

fn point_of(assignment: &Assignment) -> Option<Point> {
    let small = assignment.iter().map(|(_, value)| value.to_i64().filter(|value| value.abs() < 10_000));
    small.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn lows() -> impl Strategy<Value = [Option<i64>; 3]> {
    prop::array::uniform3(prop::option::weighted(0.7, -1..=2i64))
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn known_answers_hold_everywhere(lows in lows(), facts in prop::collection::vec(test(), 0..5), question in test()) {
        let (mut env, points) = setting(lows, &facts, NAMES);
        let cond = question.build(&mut env);
        let seen = |value| points.iter().any(|&point| question.at(point) == Some(value));
        match env.ask(cond) {
            Ok(Known(value)) => prop_assert!(!seen(!value)),
            Ok(Unknown(_)) => {}
            Err(_) => prop_assert!(!seen(true) && !seen(false)),
        }
    }

    #[test]
    fn bounds_and_normal_forms_hold_everywhere(lows in lows(), facts in prop::collection::vec(test(), 0..3), tree in tree()) {
        let (mut env, points) = setting(lows, &facts, NAMES);
        let int = tree.build(&mut env);
        let (bounds, normal) = (env.bounds(int), env.normal_form(int).unwrap());
        for (point, value) in points.into_iter().filter_map(|point| Some((point, tree.at(point)?))) {
            let value = Num::from(i64::try_from(value).unwrap());
            let at = env.symbols().zip(point).map(|(info, value)| (info.symbol, value.into())).collect();
            prop_assert!(bounds.as_ref().unwrap().contains(&value));
            prop_assert_eq!(env.evaluate(int, &at).unwrap(), value.clone());
            prop_assert_eq!(env.evaluate(normal, &at).unwrap(), value);
        }
    }

    #[test]
    fn witnesses_and_fixes_are_right(lows in lows(), facts in prop::collection::vec(test(), 0..3), question in test()) {
        let (mut env, points) = setting(lows, &facts, NAMES);
        let cond = question.build(&mut env);
        let Ok(explanation) = env.explain(cond) else { return Ok(()) };
        for (value, witness) in [(true, &explanation.true_at), (false, &explanation.false_at)] {
            prop_assert!(witness.is_some() || explanation.answer != Unknown(Doubt::Open));
            let Some(witness) = witness else { continue };
            prop_assert!(env.facts().iter().all(|fact| env.holds(fact.condition, witness) == Ok(true)));
            prop_assert!(point_of(witness).is_none_or(|point| question.at(point) == Some(value)));
        }
        for (fix, &point) in explanation.fixes.iter().flat_map(|fix| points.iter().map(move |point| (fix, point))) {
            let at = env.symbols().zip(point).map(|(info, value)| (info.symbol, value.into())).collect();
            prop_assert!(env.holds(fix.check, &at) != Ok(true) || question.at(point) != Some(!fix.answer));
        }
    }

    #[test]
    fn earlier_questions_change_no_answer(
        lows in lows(),
        facts in prop::collection::vec(test(), 0..4),
        questions in prop::collection::vec(test(), 2..5),
        budget in prop::sample::select(&[300, 3000, 100_000]),
    ) {
        let answers = |order: Vec<&Test>| {
            let (mut env, _) = setting(lows, &facts, NAMES);
            env.set_budget(budget);
            let answer = |question: &Test| {
                let cond = question.build(&mut env);
                env.ask(cond).ok()
            };
            order.into_iter().map(answer).collect::<Vec<_>>()
        };
        let mut backwards = answers(questions.iter().rev().collect());
        backwards.reverse();
        prop_assert_eq!(answers(questions.iter().collect()), backwards);
    }

    #[test]
    fn renaming_symbols_changes_no_answer(lows in lows(), facts in prop::collection::vec(test(), 0..4), question in test()) {
        let answers = [NAMES, ["zz", "L['x'].size()[0]", "A"]].map(|names| {
            let (mut env, _) = setting(lows, &facts, names);
            let cond = question.build(&mut env);
            env.ask(cond).ok()
        });
        prop_assert_eq!(answers[0], answers[1]);
    }
}
