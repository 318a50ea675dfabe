//! Guards and expressions as source text in other languages.
//!
//! A symbol's name is the user's text. It reaches the output only as an identifier made by
//! [`identifier`], or escaped inside a string.

mod cpp;
mod python;
mod regroup;
mod smtlib;

use stridewise_symint::{Check, CheckKind, Cond, CondExpr, Env, Symbol, SymbolInfo, Term};

use crate::{Error, Result};
use regroup::regroup;
pub use smtlib::smtlib;

/// A language to write functions in. The parameter for a symbol `s0` is `v_s0`.
///
/// ```
/// use stridewise_codegen::Language;
///
/// let mut env = stridewise_symint::Env::new();
/// let n = env.unbacked("n", 0..)?;
/// let blocks = env.int((n + 7).floor_div(8))?;
/// let code = Language::Python.expression(&mut env, "blocks", blocks)?;
/// assert_eq!(code, "def blocks(v_n):\n    return (v_n + 7) // 8\n");
/// # Ok::<(), stridewise_codegen::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Python 3, whose integers never overflow.
    Python,
    /// C++17 for GCC or Clang, on `std::int64_t`. Nothing wraps and nothing is thrown: a check that
    /// overflows or divides by zero fails, and such an expression gives `std::nullopt`.
    Cpp,
}

/// A function that gives the text of the first of its conditions to fail.
struct Checks<'a> {
    name: &'a str,
    parameters: Vec<Symbol>,
    /// Each condition, and its text for a person.
    conditions: Vec<(Term, String)>,
}

impl Language {
    /// A function of the backed symbols, in the order of declaration, that checks their ranges and
    /// the guards. It gives the text of the first that fails, or `None` or `nullptr`.
    pub fn guards(self, env: &mut Env, name: &str) -> Result<String> {
        let backed: Vec<_> = env.symbols().filter(|info| info.hint.is_some()).cloned().collect();
        let mut conditions = Vec::new();
        for SymbolInfo { value, range, .. } in backed.iter().cloned() {
            conditions.extend(range.min.map(|min| value.ge(min).build(env)).transpose()?);
            conditions.extend(range.max.map(|max| value.le(max).build(env)).transpose()?);
        }
        conditions.extend(recorded(env, CheckKind::Guard)?.iter().map(|check| check.condition));
        let conditions = conditions.into_iter().map(|cond| (cond, env.quote(cond))).collect();
        self.first_failure(env, name, &Vec::from_iter(backed.iter().map(|info| info.symbol)), conditions)
    }

    /// The same for the run-time asserts, as a function of every symbol.
    pub fn asserts(self, env: &mut Env, name: &str) -> Result<String> {
        let asserts = recorded(env, CheckKind::Assert)?;
        self.checks(env, name, &Vec::from_iter(env.symbols().map(|info| info.symbol)), &asserts)
    }

    /// The same for any of [`Env::checks`], such as the asserts that can run after one unbacked symbol.
    /// The text of an assert that [specializes](Check::specializes) starts with `recompile: `.
    pub fn checks(
        self,
        env: &mut Env,
        name: &str,
        parameters: &[Symbol],
        checks: &[Check],
    ) -> Result<String> {
        let described = checks.iter().map(|check| {
            let prefix =
                if check.kind == CheckKind::Assert && check.specializes { "recompile: " } else { "" };
            (check.condition, format!("{prefix}{}", env.quote(check.condition)))
        });
        self.first_failure(env, name, parameters, described.collect())
    }

    /// A function of the symbols that `term` reads, in the order of declaration, that gives its value.
    pub fn expression(self, env: &mut Env, name: &str, term: impl Into<Term>) -> Result<String> {
        let term = term.into();
        self.function(env, name, &env.symbols_in(term)?, term)
    }

    /// As [`expression`](Self::expression), with these parameters.
    pub fn function(
        self,
        env: &mut Env,
        name: &str,
        parameters: &[Symbol],
        term: impl Into<Term>,
    ) -> Result<String> {
        require_function_name(name)?;
        let term = prepared(env, parameters, term.into())?;
        match self {
            Self::Python => python::expression(env, name, parameters, term),
            Self::Cpp => cpp::expression(env, name, parameters, term),
        }
    }

    fn first_failure(
        self,
        env: &mut Env,
        name: &str,
        parameters: &[Symbol],
        conditions: Vec<(Cond, String)>,
    ) -> Result<String> {
        require_function_name(name)?;
        let conditions =
            conditions.into_iter().map(|(cond, text)| Ok((prepared(env, parameters, cond.into())?, text)));
        let checks =
            &Checks { name, parameters: parameters.to_vec(), conditions: conditions.collect::<Result<_>>()? };
        match self {
            Self::Python => python::checks(env, checks),
            Self::Cpp => cpp::checks(env, checks),
        }
    }

    /// What the functions need, to stand once above them: an import, or the checked arithmetic.
    pub fn prelude(self) -> &'static str {
        match self {
            Self::Python => "import math\n",
            Self::Cpp => include_str!("prelude.hpp"),
        }
    }
}

fn recorded(env: &mut Env, kind: CheckKind) -> Result<Vec<Check>> {
    Ok(env.checks()?.into_iter().filter(|check| check.kind == kind).collect())
}

/// `term` in a form that compilers take, if it reads only `parameters`.
fn prepared(env: &mut Env, parameters: &[Symbol], term: Term) -> Result<Term> {
    // Callers mostly give parameters in order, and a scan for each symbol would take quadratic time.
    let is_given = |symbol: &Symbol| parameters.binary_search(symbol).is_ok() || parameters.contains(symbol);
    match env.symbols_in(term)?.into_iter().find(|symbol| !is_given(symbol)) {
        Some(symbol) => Err(Error::Unbound { name: env.symbol(symbol).name.to_string() }),
        None => regroup(env, term),
    }
}

/// The keywords of Python and C++17, and the names that emitted code uses.
const TAKEN_NAMES: &str = "False None True abs alignas alignof and and_eq as asm assert async auto await bitand bitor bool \
    break case catch char char16_t char32_t class compl const const_cast constexpr continue decltype def default del \
    delete do double dynamic_cast elif else enum except explicit export extern false finally float for friend from \
    global goto if import in inline int is lambda long main math max min mutable namespace new noexcept nonlocal not \
    not_eq nullptr operator or or_eq pass private protected public raise register reinterpret_cast return round short \
    signed sizeof static static_assert static_cast std stridewise struct switch template this thread_local throw true \
    try typedef typeid typename union unsigned using virtual void volatile wchar_t while with xor xor_eq yield";

fn require_function_name(name: &str) -> Result<()> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric())
        && !TAKEN_NAMES.split(' ').any(|taken| taken == name);
    if is_plain { Ok(()) } else { Err(Error::BadFunctionName { name: name.to_owned() }) }
}

/// `v_batch` for `batch`, and `v3_L_x_size_0` for a fourth symbol `L['x'].size()[0]`.
/// The prefix keeps clear of every keyword and macro, and the number keeps respelt names apart.
fn identifier(env: &Env, symbol: Symbol) -> String {
    let name = &*env.symbol(symbol).name;
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words.join("_") {
        plain if plain == name => format!("v_{plain}"),
        respelt => format!("v{}_{respelt}", symbol.index()),
    }
}

/// A string literal in which only harmless ASCII stands for itself.
fn quoted(text: &str, escape: impl Fn(char) -> String) -> String {
    let is_harmless = |c: char| matches!(c, ' '..='~') && !matches!(c, '"' | '\\' | '?');
    let inside: String =
        text.chars().map(|c| if is_harmless(c) { c.to_string() } else { escape(c) }).collect();
    format!("\"{inside}\"")
}
