//! Reads Python expressions: those that the generators write, and those that the engine prints.

use std::collections::BTreeMap;

use super::{Expr, Value};

/// What each symbol and each `let` stands for.
pub type Names = BTreeMap<String, Expr>;

/// Python's binary operators below the comparisons, loosest first. All associate to the left.
const LEVELS: [&[&str]; 6] = [&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/", "//", "%"]];
const RELATIONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
const WORDS: [&str; 5] =
    ["None", "contiguous_format", "channels_last", "channels_last_3d", "preserve_format"];

/// `None` if the text is not an expression that the model knows.
pub fn parse(text: &str, names: &Names) -> Option<Expr> {
    let mut parser = Parser { rest: text, names };
    let expression = parser.expression()?;
    parser.peek().is_empty().then_some(expression)
}

struct Parser<'a> {
    rest: &'a str,
    names: &'a Names,
}

impl<'a> Parser<'a> {
    fn peek(&mut self) -> &'a str {
        self.rest = self.rest.trim_start_matches(' ');
        let text = self.rest;
        let is_number = text.starts_with(|c: char| c.is_ascii_digit());
        let continues = |&(at, c): &(usize, char)| match c {
            '.' => is_number || &text[..at] == "math",
            '+' | '-' => is_number && text[..at].ends_with('e'),
            _ => c.is_ascii_alphanumeric() || c == '_',
        };
        let word = text.char_indices().take_while(continues).count();
        let is_pair =
            ["**", "//", "<<", ">>", "==", "!=", "<=", ">="].iter().any(|pair| text.starts_with(pair));
        text.get(..word.max(1 + usize::from(is_pair))).unwrap_or(text)
    }

    fn advance(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    fn take(&mut self, choices: &[&str]) -> Option<&'a str> {
        choices.contains(&self.peek()).then(|| self.advance())
    }

    fn expression(&mut self) -> Option<Expr> {
        let value = self.run_of(&["or"], |parser| parser.run_of(&["and"], Self::negation))?;
        if self.take(&["if"]).is_none() {
            return Some(value);
        }
        let condition = self.run_of(&["or"], |parser| parser.run_of(&["and"], Self::negation))?;
        self.take(&["else"])?;
        Some(Expr::call("if", [condition, value, self.expression()?]))
    }

    fn run_of(&mut self, operators: &[&str], operand: impl Fn(&mut Self) -> Option<Expr>) -> Option<Expr> {
        let mut left = operand(self)?;
        while let Some(operator) = self.take(operators) {
            left = Expr::call(operator, [left, operand(self)?]);
        }
        Some(left)
    }

    fn negation(&mut self) -> Option<Expr> {
        if self.take(&["not"]).is_some() {
            return Some(Expr::call("not", [self.negation()?]));
        }
        let (mut left, mut links) = (self.binary(0)?, Vec::new());
        while let Some(relation) = self.take(&RELATIONS) {
            let right = self.binary(0)?;
            links.push(Expr::call(relation, [left, right.clone()]));
            left = right;
        }
        Some(links.into_iter().reduce(|a, b| Expr::call("and", [a, b])).unwrap_or(left))
    }

    fn binary(&mut self, level: usize) -> Option<Expr> {
        match LEVELS.get(level) {
            Some(operators) => self.run_of(operators, |parser| parser.binary(level + 1)),
            None => self.signed(),
        }
    }

    fn signed(&mut self) -> Option<Expr> {
        if let Some(sign) = self.take(&["-", "~"]) {
            return Some(Expr::call(sign, [self.signed()?]));
        }
        let mut base = self.atom()?;
        while let Some(opener) = self.take(&[".", "["]) {
            let (name, closer) = if opener == "[" { ("[]", "]") } else { (self.advance(), ")") };
            if opener == "." {
                self.take(&["("])?;
            }
            base = Expr::call(name, [vec![base], self.items(closer)?].concat());
        }
        Some(if self.take(&["**"]).is_some() { Expr::call("**", [base, self.signed()?]) } else { base })
    }

    fn atom(&mut self) -> Option<Expr> {
        let token = self.advance();
        let constant = match token {
            "[" => return self.items("]").map(Expr::Tuple),
            "(" => return self.parenthesised(),
            "True" | "False" => Value::Bool(token == "True"),
            _ if token.starts_with(|c: char| c.is_ascii_digit()) => {
                token.parse().map(Value::Int).or_else(|_| token.parse().map(Value::Float)).ok()?
            }
            _ if self.take(&["("]).is_some() => return Some(Expr::call(token, self.items(")")?)),
            _ if self.names.contains_key(token) => return self.names.get(token).cloned(),
            _ => Value::Word(WORDS.into_iter().find(|&word| word == token)?),
        };
        Some(Expr::Constant(constant))
    }

    fn parenthesised(&mut self) -> Option<Expr> {
        let start = self.rest;
        let mut items = self.items(")")?;
        let inside = &start[..start.len() - self.rest.len() - 1];
        if items.len() == 1 && !inside.trim_end().ends_with(',') {
            items.pop()
        } else {
            Some(Expr::Tuple(items))
        }
    }

    fn items(&mut self, closer: &str) -> Option<Vec<Expr>> {
        let mut items = Vec::new();
        while self.take(&[closer]).is_none() {
            items.push(self.item()?);
            if self.peek() != closer {
                self.take(&[","])?;
            }
        }
        Some(items)
    }

    /// An argument, or a slice as the tuple of its three parts, each of which must be written.
    fn item(&mut self) -> Option<Expr> {
        if self.take(&["memory_format"]).is_some() {
            self.take(&["="])?;
        }
        let start = self.expression()?;
        if self.take(&[":"]).is_none() {
            return Some(start);
        }
        let stop = self.expression()?;
        self.take(&[":"])?;
        Some(Expr::Tuple(vec![start, stop, self.expression()?]))
    }
}
