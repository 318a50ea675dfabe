//! The names that `let` binds.

use rustc_hash::FxHashMap;
use stridewise_symint::{Cond, Env, Scope};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::value::Value;

#[derive(Debug)]
pub(crate) struct Binding {
    pub(crate) value: Value,
    pub(crate) exact: bool,
    pub(crate) has_predicate: bool,
    /// What was known or checked to compute the value. It is only right where this holds.
    pub(crate) premises: Cond,
    pub(crate) scope: Scope,
}

impl Binding {
    pub(crate) fn read(&self, name: &str, cx: &mut Context) -> Result<Value> {
        if self.premises != Cond::TRUE {
            if !cx.env.is_open(self.scope) && !cx.env.proves(self.premises)? {
                let error = Error::new(format!("`{name}` rests on the facts of a `given` that has ended"));
                return Err(error.hint("use it before `end`, or define it again here"));
            }
            cx.env.rely_on(self.premises);
        }
        cx.mark_unless(self.exact);
        cx.has_predicate |= self.has_predicate;
        Ok(self.value.clone())
    }
}

#[derive(Debug, Default)]
pub(crate) struct Names(FxHashMap<Box<str>, Binding>);

impl Names {
    pub(crate) fn get(&self, name: &str) -> Option<&Binding> {
        self.0.get(name)
    }

    pub(crate) fn bind(&mut self, name: &str, binding: Binding) {
        self.0.insert(name.into(), binding);
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// These names and the symbols of `env`.
    pub(crate) fn with_symbols<'a>(&'a self, env: &'a Env) -> impl Iterator<Item = &'a str> {
        self.0.keys().map(|name| &**name).chain(env.symbols().map(|symbol| &*symbol.name))
    }
}
