//! Matching and rewriting terms in the host, with no worker.

use cells_syntax::{Builder, Term, TermRef};
use foldhash::HashMap;

/// Whether `term` is an instance of `pattern`.
pub fn subsumes(pattern: TermRef<'_>, term: TermRef<'_>) -> bool {
    let (mut bound, mut open) = (Vec::new(), vec![(pattern, term)]);
    while let Some((pattern, term)) = open.pop() {
        if let Some(variable) = pattern.as_var() {
            match bound.iter().find(|(known, _)| *known == variable) {
                Some((_, value)) if *value != term => return false,
                Some(_) => {}
                None => bound.push((variable, term)),
            }
        } else if pattern.is_compound() && term.is_compound() && pattern.functor() == term.functor() {
            open.extend(pattern.args().zip(term.args()));
        } else if pattern != term {
            return false;
        }
    }
    true
}

/// The goals of `A, B, C`.
pub fn conjuncts(body: TermRef<'_>) -> Vec<TermRef<'_>> {
    let (mut goals, mut open) = (Vec::new(), vec![body]);
    while let Some(goal) = open.pop() {
        match goal.matches(",") {
            Some([first, rest]) => open.extend([rest, first]),
            None => goals.push(goal),
        }
    }
    goals
}

pub enum Put<'a> {
    /// Another name, with the same arguments.
    Name(&'a str),
    Term(TermRef<'a>),
}

/// A copy of `whole` with some of its own subterms changed. They are told apart by where they lie in it.
pub fn rewritten(whole: TermRef<'_>, parts: &[TermRef<'_>], put: &Put<'_>) -> Term {
    let parts: HashMap<_, _> = parts.iter().map(|part| (part.bytes().as_ptr(), *part)).collect();
    let (mut out, mut subterms) = (Builder::default(), whole.subterms());
    while let Some(term) = subterms.next() {
        match (parts.get(&term.bytes().as_ptr()), put) {
            (None, _) => out.node(term),
            (Some(part), Put::Name(name)) => out.callable(name, part.args().len()),
            (Some(_), Put::Term(new)) => {
                out.term(*new);
                subterms.skip_within(term);
            }
        }
    }
    out.finish()
}
