//! The symbols and facts as the model sees them, and a supply of assignments that satisfy them.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use stridewise_symint::{Assignment, Env, Num};

use crate::model::{Expr, Names, Point, parse};

/// How many assignments that satisfy the facts are wanted for judging each reply.
const WANTED_POINTS: usize = 48;

/// Random moves that are tried to find them.
const MAX_MOVES: usize = 150;

pub struct Symbol {
    pub name: String,
    pub line: u32,
    hint: Option<BigInt>,
    low: Option<BigInt>,
    high: Option<BigInt>,
}

impl Symbol {
    /// Reads `backed NAME = HINT [in [LO, HI]]` or `unbacked NAME [in [LO, HI]]`.
    fn declared_by(line: u32, text: &str) -> Option<Self> {
        let (head, range) = text.split_once(" in [").unwrap_or((text, ","));
        let (low, high) = range.trim_end_matches(']').split_once(',')?;
        let (name, hint) = match head.split(' ').collect::<Vec<_>>()[..] {
            ["backed", name, "=", hint] => (name, Some(hint.parse().ok()?)),
            ["unbacked", name] => (name, None),
            _ => return None,
        };
        Some(Self {
            name: name.to_owned(),
            line,
            hint,
            low: low.parse().ok(),
            high: high.trim().parse().ok(),
        })
    }

    pub fn allows(&self, value: &BigInt) -> bool {
        self.nearest(value) == value
    }

    fn nearest<'a>(&'a self, value: &'a BigInt) -> &'a BigInt {
        let value = self.low.as_ref().map_or(value, |low| value.max(low));
        self.high.as_ref().map_or(value, |high| value.min(high))
    }
}

pub struct World {
    pub symbols: Vec<Symbol>,
    pub names: Names,
    /// The facts in force, each with its line.
    pub facts: Vec<(u32, Expr)>,
    /// Assignments that satisfy the ranges and the facts.
    pub live: Vec<Point>,
    /// Every assignment that was tried, whether or not it satisfies anything.
    pub tried: BTreeSet<Point>,
    /// For each open branch, the index of its condition among the facts, and what was live outside it.
    branches: Vec<(usize, Vec<Point>)>,
    /// The hints, and elsewhere the values nearest to zero.
    origin: Point,
    /// The numbers in the script, next to which answers tend to change.
    landmarks: Vec<BigInt>,
    random: fastrand::Rng,
}

impl World {
    /// Reads every declaration, and every assignment that is planted by a line `# at u0=2 s1=-1`.
    pub fn of(script: &str) -> Self {
        let lines = (1..).zip(script.lines());
        let symbols: Vec<_> =
            lines.filter_map(|(line, text)| Symbol::declared_by(line, super::code(text))).collect();
        let origin =
            symbols.iter().map(|symbol| symbol.nearest(symbol.hint.as_ref().unwrap_or(&0.into())).clone());
        let numbers = script.split(|c: char| !c.is_alphanumeric()).filter_map(|word| word.parse().ok());
        let mut world = Self {
            names: symbols
                .iter()
                .enumerate()
                .map(|(at, symbol)| (symbol.name.clone(), Expr::Symbol(at)))
                .collect(),
            origin: origin.collect(),
            symbols,
            facts: Vec::new(),
            live: Vec::new(),
            tried: BTreeSet::new(),
            branches: Vec::new(),
            landmarks: Vec::from_iter(numbers.chain([0.into()]).collect::<BTreeSet<_>>()),
            random: fastrand::Rng::with_seed(0),
        };
        world.offer(world.origin.clone());
        for planted in script.lines().filter_map(|line| line.strip_prefix("# at ")) {
            let pairs = planted.split(' ').filter_map(|pair| pair.split_once('='));
            world.offer(world.point(pairs.filter_map(|(name, value)| Some((name, value.parse().ok()?)))));
        }
        world.replenish();
        world
    }

    pub fn parse(&self, text: &str) -> Option<Expr> {
        parse(text, &self.names)
    }

    /// The assignment with these values. A symbol that is not named stays at the origin.
    pub fn point<'a>(&self, values: impl IntoIterator<Item = (&'a str, BigInt)>) -> Point {
        let mut point = self.origin.clone();
        for (name, value) in values {
            if let Some(&Expr::Symbol(at)) = self.names.get(name) {
                point[at] = value;
            }
        }
        point
    }

    pub fn point_of(&self, env: &Env, assignment: &Assignment) -> Point {
        self.point(assignment.iter().map(|(symbol, value)| (&*env.symbol(symbol).name, value.to_big())))
    }

    pub fn assignment(env: &Env, point: &Point) -> Assignment {
        env.symbols().zip(point).map(|(info, value)| (info.symbol, Num::from(value.clone()))).collect()
    }

    pub fn describe(&self, point: &Point) -> String {
        let values = self.symbols.iter().zip(point).map(|(symbol, value)| format!("{}={value}", symbol.name));
        values.collect::<Vec<_>>().join(" ")
    }

    pub fn is_at_hints(&self, point: &Point) -> bool {
        self.symbols
            .iter()
            .zip(point)
            .all(|(symbol, value)| symbol.hint.as_ref().is_none_or(|hint| hint == value))
    }

    pub fn is_in_range(&self, point: &Point) -> bool {
        self.symbols.iter().zip(point).all(|(symbol, value)| symbol.allows(value))
    }

    /// Whether the ranges and facts hold, or `None` if the model cannot tell.
    pub fn admits(&self, point: &Point) -> Option<bool> {
        self.facts.iter().try_fold(self.is_in_range(point), |all, (_, fact)| Some(all && fact.holds(point)?))
    }

    pub fn offer(&mut self, point: Point) {
        if !self.live.contains(&point) && self.admits(&point) == Some(true) {
            self.live.push(point.clone());
        }
        self.tried.insert(point);
    }

    pub fn learn(&mut self, line: u32, fact: Expr) {
        self.live.retain(|point| fact.holds(point) == Some(true));
        self.facts.push((line, fact));
        self.replenish();
    }

    pub fn enter(&mut self, line: u32, condition: Expr) {
        self.branches.push((self.facts.len(), self.live.clone()));
        self.learn(line, condition);
    }

    pub fn leave(&mut self) {
        if let Some((facts, live)) = self.branches.pop() {
            self.facts.truncate(facts);
            self.live = live;
        }
    }

    /// The conditions of the open branches.
    pub fn path(&self) -> Vec<Expr> {
        self.branches.iter().map(|&(at, _)| self.facts[at].1.clone()).collect()
    }

    /// Walks from live assignments to their neighbours.
    fn replenish(&mut self) {
        for _ in 0..MAX_MOVES {
            if self.live.len() >= WANTED_POINTS || self.symbols.is_empty() {
                return;
            }
            let mut point = self.random.choice(&self.live).unwrap_or(&self.origin).clone();
            for _ in 0..self.random.usize(1..=2) {
                let at = self.random.usize(..point.len());
                point[at] = self.moved(at, &point);
            }
            self.offer(point);
        }
    }

    fn moved(&mut self, at: usize, point: &Point) -> BigInt {
        let (symbol, random) = (&self.symbols[at], &mut self.random);
        let landmark = &self.landmarks[random.usize(..self.landmarks.len())];
        match random.u8(..10) {
            0 => symbol.low.clone().unwrap_or_else(|| -landmark),
            1 => symbol.high.clone().unwrap_or_else(|| (BigInt::from(1) << random.u8(..66)) + 1),
            2 | 3 => random.i8(-2..=4).into(),
            4 => landmark + random.i8(-1..=1),
            5 => &point[at] + landmark * random.i8(-1..=1),
            6 => point[random.usize(..point.len())].clone(),
            _ => &point[at] + random.i8(-3..=3),
        }
    }
}
