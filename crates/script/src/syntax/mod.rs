//! From one line of text to a [`Statement`] whose expressions live in a [`Tree`].

mod lexer;
mod parser;
mod statement;
mod tree;

pub(crate) use lexer::{canonical_source, is_blank};
pub(crate) use statement::{Declaration, Statement, Target, case_name};
pub(crate) use tree::{Binary, Expr, ExprId, Item, ItemKind, List, Step, Tree, Unary};

use crate::error::Result;
use lexer::Token;
use parser::Parser;

/// Buffers that are reused from line to line, so that parsing seldom allocates.
#[derive(Debug, Default)]
pub(crate) struct Syntax {
    tokens: Vec<Token>,
    pub(crate) tree: Tree,
}

impl Syntax {
    /// Reads a line, giving `None` if it is blank or a comment.
    pub(crate) fn statement(&mut self, line: &str) -> Result<Option<Statement>> {
        self.parse(line, |parser| parser.statement())
    }

    pub(crate) fn expression(&mut self, text: &str) -> Result<ExprId> {
        self.parse(text, |parser| parser.expression())
    }

    fn parse<T>(&mut self, text: &str, rule: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
        lexer::tokenize(text, &mut self.tokens)?;
        self.tree.clear();
        let mut parser = Parser::new(text, &self.tokens, &mut self.tree);
        let parsed = rule(&mut parser)?;
        parser.finish()?;
        Ok(parsed)
    }
}
