//! The layout names of the language.
#![allow(dead_code, unused_variables)]

use stridewise_symint::{Cond, Env, Int};

use crate::args::{Arg, Args};
use crate::context::Context;
use crate::error::Result;
use crate::value::Value;

#[derive(Clone, Debug)]
pub(crate) enum Object {}

impl Object {
    pub(crate) fn kind(&self) -> &'static str {
        match *self {}
    }
}

pub(crate) const FUNCTIONS: &[&str] = &[];
pub(crate) const METHODS: &[&str] = &[];
pub(crate) const CONSTANTS: &[&str] = &[];

pub(crate) fn constant(name: &str) -> Option<Value> {
    None
}

pub(crate) fn call(cx: &mut Context, name: &str, args: &mut Args) -> Result<Option<Value>> {
    Ok(None)
}

pub(crate) fn method(
    cx: &mut Context,
    subject: &Object,
    name: &str,
    args: &mut Args,
) -> Result<Option<Value>> {
    match *subject {}
}

pub(crate) fn attribute(cx: &mut Context, subject: &Object, name: &str) -> Result<Option<Value>> {
    match *subject {}
}

pub(crate) fn index(cx: &mut Context, subject: &Object, indices: &[Arg]) -> Result<Value> {
    match *subject {}
}

pub(crate) fn equal(cx: &mut Context, left: &Object, right: &Object) -> Result<Cond> {
    match *left {}
}

pub(crate) fn show(
    cx: &mut Context,
    object: &Object,
    print: &mut dyn FnMut(&mut Env, Int) -> Result<String>,
) -> Result<String> {
    match *object {}
}
