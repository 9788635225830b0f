//! From a term as written to a clause as stored.

use super::is_known_library;
use crate::{Builder, Term, TermRef, View, builtins, dcg, errors};

/// A clause's head and, unless it is a fact, its body. The guard of `Head, Guard => Body` is in neither.
#[inline]
pub fn clause_parts(clause: TermRef<'_>) -> (TermRef<'_>, Option<TermRef<'_>>) {
    match neck(clause) {
        Some(("=>", left, body)) => (left.matches(",").map_or(left, |[head, _]| head), Some(body)),
        Some((":-", head, body)) => (head, Some(body)),
        _ => (clause, None),
    }
}

/// Translates a grammar rule, drops the qualifiers that mean "here", and checks the head and the goals.
///
/// The error is an ISO error term. Variables keep their numbers.
pub fn prepare_clause(clause: TermRef<'_>) -> Result<Term, Term> {
    Ok(Modules::default().prepare(clause)?.unwrap_or_else(|| clause.to_term()))
}

#[inline]
fn neck(clause: TermRef<'_>) -> Option<(&str, TermRef<'_>, TermRef<'_>)> {
    match clause.view() {
        View::Compound(name @ (":-" | "=>" | "-->"), mut args) if args.len() == 2 => {
            Some((name, args.next()?, args.next()?))
        }
        _ => None,
    }
}

/// Knows which module names mean the program itself.
#[derive(Default)]
pub(super) struct Modules {
    /// The name in the text's `module/2` header.
    pub own: Option<Box<str>>,
}

/// What an argument is to the goal that holds it.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Part of the clause's body, which must be callable.
    Goal,
    /// Something that a builtin may call.
    Callee,
    Data,
}

impl Modules {
    pub fn unqualified<'t>(&self, mut term: TermRef<'t>) -> TermRef<'t> {
        let is_here =
            |name: &str| name == "user" || is_known_library(name) || self.own.as_deref() == Some(name);
        while let Some([module, inner]) = term.matches(":")
            && module.as_atom().is_some_and(is_here)
        {
            term = inner;
        }
        term
    }

    /// The prepared clause, or none where it is a fact that is good as it stands.
    #[inline]
    pub fn prepare(&self, written: TermRef<'_>) -> Result<Option<Term>, Term> {
        if let View::Compound(name, _) = written.view()
            && name.starts_with(char::is_alphabetic)
        {
            return Ok(None);
        }
        let clause = self.unqualified(written);
        let mut out = Builder::default();
        match neck(clause) {
            Some(("-->", head, body)) => {
                let translated = dcg::indexed_rule(head, body)?;
                return Ok(self.prepare(translated.as_ref())?.or(Some(translated)));
            }
            Some((name, left, body)) => {
                out.compound(name, 2);
                if let Some([head, guard]) = left.matches(",").filter(|_| name == "=>") {
                    out.compound(",", 2);
                    out.term(self.head(head)?);
                    self.goals(guard, &mut out)?;
                } else {
                    out.term(self.head(left)?);
                }
                self.goals(body, &mut out)?;
            }
            None => out.term(self.head(clause)?),
        }
        Ok(Some(out.finish()))
    }

    fn head<'t>(&self, head: TermRef<'t>) -> Result<TermRef<'t>, Term> {
        let head = self.unqualified(head);
        match (head.view(), head.args().next()) {
            (View::Var(_), _) => Err(errors::instantiation()),
            (View::Compound(":", args), Some(module)) if args.len() == 2 => {
                Err(errors::permission("modify", "module", module))
            }
            // A choice among weighted heads, which a cell rewrites.
            (View::Compound(";", _), Some(first)) if first.matches::<2>("::").is_some() => Ok(head),
            _ if is_control(head) || neck(head).is_some() || head.matches::<1>(":-").is_some() => {
                let indicator = head.indicator().map_or_else(|| head.to_term(), |found| found.to_term());
                Err(errors::permission("modify", "static_procedure", indicator))
            }
            (View::Atom(_) | View::Compound(..), _) => Ok(head),
            _ => Err(errors::type_error("callable", head)),
        }
    }

    /// Writes a body without its qualifiers.
    pub fn goals(&self, body: TermRef<'_>, out: &mut Builder) -> Result<(), Term> {
        let mut pending = vec![(body, Role::Goal)];
        while let Some((term, role)) = pending.pop() {
            let term = if role == Role::Data { term } else { self.unqualified(term) };
            match term.view() {
                View::Compound(name, args) if role != Role::Data => {
                    let control = is_control(term);
                    out.compound(if control && name == "|" { ";" } else { name }, args.len());
                    let first = pending.len();
                    let inner = |index| match control {
                        true => role,
                        false if calls_argument(name, term.args().len(), index) => Role::Callee,
                        false => Role::Data,
                    };
                    pending.extend(args.enumerate().map(|(index, argument)| (argument, inner(index))));
                    pending[first..].reverse();
                }
                View::Var(_) | View::Atom(_) | View::Cons(..) => out.term(term),
                _ if role == Role::Goal => return Err(errors::type_error("callable", term)),
                _ => out.term(term),
            }
        }
        Ok(())
    }
}

fn is_control(term: TermRef<'_>) -> bool {
    matches!(term.functor(), Some(("," | ";" | "|" | "->" | "*->", 2)))
}

fn calls_argument(name: &str, arity: usize, index: usize) -> bool {
    builtins::find(name, arity as u32)
        .is_some_and(|builtin| builtin.meta.iter().any(|meta| meta.index == index))
}
