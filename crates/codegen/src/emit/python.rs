//! Python functions. Terms already print as Python, so only the names change.

use stridewise_symint::{Env, Symbol, Term};

use super::{Checks, identifier, quoted};
use crate::Result;

pub(super) fn expression(env: &Env, name: &str, parameters: &[Symbol], term: Term) -> Result<String> {
    Ok(format!("{}    return {}\n", signature(env, name, parameters), print(env, term)?))
}

pub(super) fn checks(env: &Env, checks: &Checks) -> Result<String> {
    let mut code = signature(env, checks.name, &checks.parameters);
    for (condition, text) in &checks.conditions {
        let text = quoted(text, |c| format!("\\U{:08x}", u32::from(c)));
        code += &format!("    if not ({}):\n        return {text}\n", print(env, *condition)?);
    }
    Ok(code + "    return None\n")
}

fn signature(env: &Env, name: &str, parameters: &[Symbol]) -> String {
    let parameters: Vec<_> = parameters.iter().map(|&symbol| identifier(env, symbol)).collect();
    format!("def {name}({}):\n", parameters.join(", "))
}

fn print(env: &Env, term: Term) -> Result<String> {
    Ok(env.print_with(term, &|symbol| identifier(env, symbol))?)
}
