//! ProbLog's notation, `P::Head :- Body`, rewritten to the plain clauses that `prob-core-iso` reads.

use std::collections::BTreeSet;

use cells_store::Draft;
use cells_syntax::{Indicator, Parsed, Syntax, Term, TermRef, View, clause_parts, prepare_clause};
use cells_worker::Write;

use crate::query::read;
use crate::{Code, Error, Prolog, Result, stored};

pub const BATTERY: &str = "prob-core-iso";
pub(super) const GUARD: &str = "prob_plain_call";

/// Whether `::` stands for a weight in one text. It does unless the program has an operator `::` of its own.
#[derive(Clone, Copy, Default)]
pub struct Notation(bool);

impl Notation {
    /// Makes `::` an operator, if the text needs that, until [`Self::close`].
    pub fn open(syntax: &mut Syntax, text: &str) -> Self {
        let has = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
        let is_free = has("::") && syntax.operators_named("::").next().is_none() && !declares_operator(text);
        Self(is_free && set_operator(syntax, 600))
    }

    pub fn close(self, syntax: &mut Syntax) {
        if self.0 {
            set_operator(syntax, 0);
        }
    }

    /// For a weighted clause: its plain form, then a guard for each head that `guarded` lacks.
    pub fn rewrite(self, clause: TermRef<'_>, guarded: &mut BTreeSet<Vec<u8>>) -> Result<Option<Vec<Term>>> {
        let Some(weighted) = self.parse(clause)? else { return Ok(None) };
        weighted.check()?;
        let guards = weighted.choices.iter().map(|[_, head]| guard(*head));
        let guards = guards.filter(|it| guarded.insert(it.bytes().into()));
        Ok(Some([weighted.plain()].into_iter().chain(guards).collect()))
    }

    fn parse(self, clause: TermRef<'_>) -> Result<Option<Weighted<'_>>> {
        if !self.0 {
            return Ok(None);
        }
        let (mut left, body) = clause.matches(":-").map_or((clause, None), |[head, body]| (head, Some(body)));
        if !matches!(left.functor(), Some(("::" | ";", 2))) {
            return Ok(None);
        }
        let mut choices = Vec::new();
        while let Some([first, rest]) = left.matches(";") {
            choices.push(first);
            left = rest;
        }
        let choices = choices.into_iter().chain([left]);
        let choices =
            choices.map(|it| it.matches("::").ok_or_else(|| invalid(format!("{it} has no weight"))));
        Ok(Some(Weighted { choices: choices.collect::<Result<_>>()?, body }))
    }
}

struct Weighted<'a> {
    /// Each weight, and its head.
    choices: Vec<[TermRef<'a>; 2]>,
    body: Option<TermRef<'a>>,
}

impl Weighted<'_> {
    fn check(&self) -> Result<()> {
        for &[weight, head] in &self.choices {
            let is_number = literal(weight).is_some_and(|weight| (0.0..=1.0).contains(&weight));
            let is_computed = weight.is_compound() || weight.as_var().is_some();
            if !(is_number || is_computed && (self.body.is_some() || weight.is_ground())) {
                return Err(invalid(format!("the weight {weight} is not a probability from 0 to 1")));
            } else if matches!(head.functor(), Some((":-" | "-->" | "=>" | "::" | ":" | ";", 2) | ("\\+", 1)))
            {
                return Err(invalid(format!("{head} cannot have a weight")));
            }
            prepare_clause(head).map_err(|error| Error::invalid_clause(error.as_ref()))?;
        }
        if self.choices.iter().filter_map(|[weight, _]| literal(*weight)).sum::<f64>() > 1.0 + 1e-9 {
            return Err(invalid("the weights of one choice sum to more than 1".into()));
        }
        Ok(())
    }

    fn plain(&self) -> Term {
        let pairs = || Term::list(self.choices.iter().map(|pair| Term::compound("-", *pair)));
        let head = match self.choices[..] {
            [[weight, head]] => Term::compound("prob_rule", [head, weight]),
            _ => Term::compound("prob_choice", [pairs()]),
        };
        self.body.map_or(head.clone(), |body| Term::compound(":-", [head.as_ref(), body]))
    }
}

/// Whether the text calls `op/3` on `::`.
fn declares_operator(text: &str) -> bool {
    const LONGEST_CALL: usize = 200;
    text.match_indices("op(").any(|(start, _)| {
        let call = &text[start..text.floor_char_boundary(start + LONGEST_CALL)];
        let names = call.splitn(3, ',').nth(2).and_then(|rest| rest.split(')').next());
        !text[..start].ends_with(|it: char| it.is_alphanumeric() || it == '_')
            && call[3..].trim_start().starts_with(|it: char| it.is_ascii_digit())
            && names.is_some_and(|names| names.contains("::"))
    })
}

fn set_operator(syntax: &mut Syntax, priority: i64) -> bool {
    syntax.op(Term::int(priority).as_ref(), Term::atom("xfx").as_ref(), Term::atom("::").as_ref()).is_ok()
}

fn invalid(message: String) -> Error {
    Error::new(Code::InvalidClause, format!("invalid clause: {message}"))
}

fn literal(weight: TermRef<'_>) -> Option<f64> {
    match weight.view() {
        View::Float(weight) => Some(weight),
        View::Int(weight) => Some(weight as f64),
        _ => None,
    }
}

/// The rule that makes a plain call of a weighted predicate an error. A typed fact is guarded by its name.
fn guard(head: TermRef<'_>) -> Term {
    let (name, arity) = head.functor().unwrap_or_default();
    let is_typed = head.indicator().is_some_and(|predicate| stored::is_typed_fact(&predicate));
    let general = Term::build(|out| {
        out.callable(name, arity);
        for (number, argument) in (0..).zip(head.args()) {
            if is_typed && number == 1 && argument.is_ground() { out.term(argument) } else { out.var(number) }
        }
    });
    Term::compound(":-", [general.clone(), Term::compound(GUARD, [general])]).as_ref().renumbered()
}

pub fn is_guard(clause: TermRef<'_>) -> bool {
    clause_parts(clause).1.is_some_and(|body| body.matches::<1>(GUARD).is_some())
}

/// Refuses a weighted clause that a proof asserted. As a clause of `::`/2, nothing would ever read it.
pub(crate) fn refuse_asserted(draft: &Draft, writes: &[Write]) -> Result<()> {
    let weighted = writes.iter().find_map(|write| match write {
        Write::Prepend(clause) | Write::Append(clause) => Some(clause_parts(clause.as_ref()).0)
            .filter(|head| matches!(head.functor(), Some(("::" | ";", 2)))),
        _ => None,
    });
    let Some(head) = weighted else { return Ok(()) };
    let is_own = draft.predicate(&Indicator::new("::", 2)).is_some()
        || stored::syntax(draft.settings())?.operators_named("::").next().is_some();
    if is_own {
        return Ok(());
    }
    Err(invalid(format!(
        "a proof cannot assert {head}, since `::` gives a weight only in text that is stored"
    ))
    .hint("assert prob_rule(Head, Weight) or prob_choice([Weight-Head, ...]), or use logic.assert"))
}

/// Reads one clause or pattern, which may be weighted.
pub(crate) fn read_clause(prolog: &Prolog, syntax: &Syntax, name: Option<String>) -> Result<Term> {
    let mut syntax = syntax.clone();
    let notation = match prolog {
        Prolog::Text(text) => Notation::open(&mut syntax, text),
        Prolog::Term(..) => Notation::default(),
    };
    let Parsed { term, .. } = read(prolog, &syntax, name)?;
    let plain = notation.parse(term.as_ref())?.map(|weighted| weighted.plain());
    Ok(plain.unwrap_or(term))
}
