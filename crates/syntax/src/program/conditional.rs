//! `:- if`, `:- elif`, `:- else` and `:- endif`. Reading runs nothing, so a condition asks only about the system.

use super::names_known_libraries;
use crate::{Syntax, Term, TermRef, builtins, errors};

/// Conditions nest no deeper than this.
const DEEPEST: u32 = 64;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Taking,
    /// No condition has held yet.
    Waiting,
    /// A branch has been taken, or the whole section is being left out.
    Done,
}

/// The sections that are open, innermost last.
#[derive(Default)]
pub(super) struct Sections(Vec<Section>);

impl Sections {
    pub fn is_skipping(&self) -> bool {
        self.0.last().is_some_and(|&section| section != Section::Taking)
    }

    /// Closes all sections, and says whether any was open.
    pub fn close(&mut self) -> bool {
        !std::mem::take(&mut self.0).is_empty()
    }

    /// Acts on a directive, and says whether it was one of the four.
    pub fn take(&mut self, directive: TermRef<'_>, syntax: &Syntax) -> Result<bool, Term> {
        let unopened = || errors::existence("directive", Term::atom("if"));
        let before = match directive.functor() {
            Some(("if", 1)) if self.is_skipping() => Section::Done,
            Some(("if", 1)) => Section::Waiting,
            Some(("elif", 1) | ("else", 0)) => self.0.pop().ok_or_else(unopened)?,
            Some(("endif", 0)) => return self.0.pop().map(|_| true).ok_or_else(unopened),
            _ => return Ok(false),
        };
        let verdict = match directive.args().next() {
            Some(condition) if before == Section::Waiting => holds(condition, syntax, 0)
                .ok_or_else(|| errors::domain("condition_on_the_system", condition)),
            _ => Ok(true),
        };
        self.0.push(match (before, &verdict) {
            (Section::Waiting, Ok(true)) => Section::Taking,
            (Section::Waiting, Ok(false)) => Section::Waiting,
            _ => Section::Done,
        });
        verdict.map(|_| true)
    }
}

/// Whether a condition holds, or none where only running the program could tell.
fn holds(condition: TermRef<'_>, syntax: &Syntax, depth: u32) -> Option<bool> {
    let inner = |part| (depth < DEEPEST).then(|| holds(part, syntax, depth + 1))?;
    let arguments: Vec<TermRef<'_>> = condition.args().take(4).collect();
    Some(match (condition.functor()?.0, arguments.as_slice()) {
        ("true", []) => true,
        ("fail" | "false", []) => false,
        ("\\+", &[negated]) => !inner(negated)?,
        (",", &[first, second]) => inner(first)? && inner(second)?,
        (";", &[first, second]) => inner(first)? || inner(second)?,
        ("catch", &[goal, _, _]) => inner(goal)?,
        ("exists_source", &[file]) => names_known_libraries(file),
        ("current_prolog_flag", &[flag, value]) => match flag.as_atom()? {
            "dialect" => value.as_atom()? == if syntax.is_iso() { "iso" } else { "swi" },
            "bounded" => value.as_atom()? == "false",
            _ => return None,
        },
        // Only a builtin is sure to exist: the program may yet define any other.
        ("current_predicate", &[indicator]) => {
            let [name, arity] = indicator.matches("/")?;
            builtins::find(name.as_atom()?, arity.as_int()?.try_into().ok()?).map(|_| true)?
        }
        _ => return None,
    })
}
