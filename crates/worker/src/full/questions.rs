//! What SWI-Prolog is told of our builtins, and its questions that need neither the cell nor the host.

use std::io;

use cells_engine::{Engine, Event, Limit};
use cells_syntax::builtins::{self, Builtin, Callee, Effect};
use cells_syntax::{Term, TermRef, declarations, errors, is_known_library};

use super::clauses::marks;
use super::{broken, indicator};

/// The allow-list: a `builtin/5` for each row of the table.
pub fn allow_list() -> Term {
    let row = |builtin: &Builtin| {
        let effect = match builtin.effect {
            Effect::Pure | Effect::TestsInstantiation => "pure",
            Effect::Output => "output",
            _ => "other",
        };
        let kind = |index| match builtin.meta.iter().find(|meta| meta.index == index).map(|meta| meta.kind) {
            None => Term::atom("data"),
            Some(Callee::Goal(extra)) => Term::int(extra.into()),
            Some(Callee::Existential) => Term::atom("^"),
            Some(Callee::Grammar | Callee::Variadic) => Term::atom("varies"),
        };
        let calls = Term::list((0..builtin.arity as usize).filter(|_| !builtin.meta.is_empty()).map(kind));
        let [name, library, effect] = [builtin.name, builtin.library, effect].map(Term::atom);
        Term::compound("builtin", [name, Term::int(builtin.arity.into()), library, effect, calls])
    };
    Term::list(builtins::all().iter().map(row))
}

/// A value, or a ball to throw.
pub fn answer(kind: &str, subject: TermRef<'_>) -> io::Result<Result<Term, Term>> {
    let truth = |holds| Term::atom(if holds { "true" } else { "false" });
    Ok(Ok(match kind {
        "local" => truth(subject.as_atom().is_some_and(is_known_library)),
        "forbidden" => truth(subject.as_atom().and_then(builtins::forbidden).is_some()),
        "protected" => {
            let predicate = indicator(subject)?;
            truth(
                matches!((&*predicate.name, predicate.arity), (":-" | "=>", 2))
                    || cells_analysis::redefinition(predicate).is_some(),
            )
        }
        "library" => {
            let predicate = indicator(subject)?;
            apart(cells_engine::library_clauses(&predicate.name, predicate.arity).into_iter().flatten())
        }
        "declarations" => match declarations(subject).ok_or_else(broken)? {
            Ok(all) => Term::list(
                all.iter().map(|(name, it)| Term::compound("-", [name.to_term(), marks(it, true)])),
            ),
            Err(error) => return Ok(Err(error)),
        },
        _ => return Err(broken()),
    }))
}

/// Runs a builtin on our engine, and gives `ran(Instances, Output)` or its ball.
pub fn run_builtin(engine: &mut Engine, goal: TermRef<'_>) -> Result<Result<Term, Term>, Limit> {
    engine.solve(Term::compound("-", [goal, goal]).as_ref());
    let mut instances = Vec::new();
    loop {
        match engine.run() {
            Event::Answer { instance, .. } => instances.push(instance),
            Event::Paused => (),
            Event::Exhausted => break,
            Event::Error(ball) => return Ok(Err(ball)),
            Event::Limit(limit) => return Err(limit),
            _ => return Ok(Err(errors::existence("procedure", goal))),
        }
    }
    Ok(Ok(Term::compound(
        "ran",
        [apart(instances.iter().map(Term::as_ref)), Term::string(&engine.take_output())],
    )))
}

/// A list of terms that share no variable.
fn apart<'t>(terms: impl Iterator<Item = TermRef<'t>>) -> Term {
    let mut free = 0;
    Term::list(terms.map(|term| {
        let first = free;
        free += term.variable_bound();
        term.map_variables(|number, out| out.var(first + number))
    }))
}
