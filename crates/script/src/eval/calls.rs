//! Calls, attributes and subscripts: finds what is meant and hands it its arguments.

use super::functions::{self, Function};
use super::literals::without_torch;
use super::{Evaluator, tuples};
use crate::args::{Arg, Args, Positional};
use crate::context::Mode;
use crate::error::{Error, Result, Span};
use crate::layouts::{self, Object};
use crate::syntax::{Item, ItemKind, List};
use crate::value::Value;

pub(super) enum Callee<'a> {
    Arithmetic(Function),
    Layout(&'a str),
    /// Evaluates its one argument in another mode.
    Wrapper(Mode),
}

const WRAPPERS: [(&str, Mode); 2] = [("guarded", Mode::Guarded), ("stride_agnostic", Mode::StrideAgnostic)];

impl<'a> Evaluator<'a> {
    pub(super) fn callee(&self, span: Span) -> Result<Callee<'a>> {
        let name = without_torch(span.of(self.line.text));
        if let Some(function) = functions::find(name) {
            Ok(Callee::Arithmetic(function))
        } else if layouts::FUNCTIONS.contains(&name) {
            Ok(Callee::Layout(name))
        } else if let Some(&(_, mode)) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name) {
            Ok(Callee::Wrapper(mode))
        } else {
            Err(unknown_function(name).at(span))
        }
    }

    pub(super) fn call(&mut self, span: Span, list: List) -> Result<Value> {
        match self.callee(span)? {
            Callee::Arithmetic(function) => {
                let mut args = self.arguments(span, list)?;
                let value = function.call(&mut self.cx, &mut args)?;
                args.finish().map(|()| value)
            }
            Callee::Layout(name) => {
                let mut args = self.for_layout(|this| this.arguments(span, list))?;
                let value = layouts::call(&mut self.cx, name, &mut args)?;
                let value = value.ok_or_else(|| unknown_function(name).at(span))?;
                args.finish().map(|()| value)
            }
            Callee::Wrapper(mode) => {
                let outer = std::mem::replace(&mut self.cx.mode, mode);
                let args = self.arguments(span, list);
                self.cx.mode = outer;
                let mut args = args?;
                let value = args.required("expression")?.value;
                args.finish().map(|()| value)
            }
        }
    }

    pub(super) fn method(&mut self, subject: &Arg, span: Span, list: List) -> Result<Value> {
        let (object, name) = (object(subject)?, span.of(self.line.text));
        let mut args = self.for_layout(|this| this.arguments(span, list))?;
        self.cx.showing = self.shown.contains(&span.range().start);
        let value = layouts::method(&mut self.cx, object, name, &mut args);
        self.cx.showing = false;
        let value = value?;
        let value = value.ok_or_else(|| unknown_member("method", name, object).at(span))?;
        args.finish().map(|()| value)
    }

    pub(super) fn attribute(&mut self, subject: &Arg, span: Span) -> Result<Value> {
        let (object, name) = (object(subject)?, span.of(self.line.text));
        self.enter_path()?;
        let value = layouts::attribute(&mut self.cx, object, name)?;
        value.ok_or_else(|| unknown_member("attribute", name, object).at(span))
    }

    pub(super) fn subscript(&mut self, subject: &Arg, list: List) -> Result<Value> {
        match &subject.value {
            Value::Object(object) => {
                let indices = self.for_layout(|this| this.items(list))?;
                layouts::index(&mut self.cx, object, &indices)
            }
            Value::Tuple(items) => match &self.items(list)?[..] {
                [index] => tuples::subscript(items, index),
                _ => Err(Error::new("a tuple takes one index")),
            },
            _ => Err(subject.expected("a tuple or a layout")),
        }
    }

    /// Evaluates what a layout operator is to be given, and enters the branches that it runs in.
    fn for_layout<T>(&mut self, arguments: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.enter_path()?;
        arguments(self)
    }

    fn arguments(&mut self, callee: Span, list: List) -> Result<Args<'a>> {
        let (text, tree) = (self.line.text, self.line.tree);
        let positional = self.items(list)?;
        let mut keywords = Vec::new();
        for item in &tree[list] {
            if let ItemKind::Keyword(name) = item.kind {
                let Arg { value, span } = self.arg(item.value)?;
                keywords.push((name.of(text), Arg { value, span: name.to(span) }));
            }
        }
        Ok(Args::new(callee.of(text), positional, keywords))
    }

    /// The items that have no keyword, with each `*tuple` spread.
    pub(super) fn items(&mut self, list: List) -> Result<Positional> {
        let mut items = Positional::new();
        for &Item { kind, value } in &self.line.tree[list] {
            match kind {
                ItemKind::Plain => items.push(self.arg(value)?),
                ItemKind::Spread => {
                    items.extend(self.arg(value)?.items()?);
                    Value::check_length(items.len())?;
                }
                ItemKind::Keyword(_) => break,
            }
        }
        Ok(items)
    }
}

fn object(subject: &Arg) -> Result<&Object> {
    match &subject.value {
        Value::Object(object) => Ok(object),
        _ => Err(subject.expected("a layout")),
    }
}

fn unknown_function(name: &str) -> Error {
    let others = layouts::FUNCTIONS.iter().copied().chain(WRAPPERS.map(|(name, _)| name));
    let error =
        Error::unknown("function", name, functions::names().chain(others).filter(|known| *known != name));
    if layouts::METHODS.contains(&name) {
        error.hint(format!("it is a method: `x.{name}(...)`"))
    } else {
        error
    }
}

fn unknown_member(what: &str, name: &str, subject: &Object) -> Error {
    if !layouts::METHODS.contains(&name) && !layouts::FUNCTIONS.contains(&name) {
        return Error::unknown(what, name, layouts::METHODS.iter().copied());
    }
    Error::new(format!("{} has no {what} `{name}`", subject.kind())).hint(match what {
        _ if !layouts::METHODS.contains(&name) => format!("it is a function: `{name}(x)`"),
        "attribute" => format!("if it is a method, call it: `{name}()`"),
        _ => "if it is an attribute, leave out the parentheses".to_owned(),
    })
}
