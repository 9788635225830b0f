//! Verdicts in words: their basis, and how to mend a rule that has none.

use cells_syntax::{Indicator, Term};

use crate::findings::{Class, Termination, Warning};
use crate::program::Program;
use crate::prover::{Failure, Mode};
use crate::verdict::{Basis, Verdict};

/// How many recursive predicates a basis names.
const MAX_REASONS: usize = 6;

fn mode_text(predicate: &Indicator, mode: &Mode) -> String {
    let name = Term::atom(&predicate.name);
    let letters: Vec<&str> = mode.iter().map(|&ground| if ground { "i" } else { "o" }).collect();
    if letters.is_empty() { name.to_string() } else { format!("{name}({})", letters.join(",")) }
}

pub(crate) fn termination(predicate: &Indicator, verdict: &Verdict) -> Termination {
    let modes: Vec<String> = verdict.modes.iter().map(|mode| mode_text(predicate, mode)).collect();
    let basis = match &verdict.basis {
        Basis::NotRecursive => "no recursion, over finite facts and builtins that end".into(),
        Basis::Tabled => {
            "its recursion is pure Datalog over finite facts, which a cell tables where it would loop".into()
        }
        Basis::Unproved(failure) => cause(failure),
        Basis::Proved(proof) => {
            let mut text = format!("proved for {}", modes.join(" and "));
            if verdict.integers {
                text += ", if the numbers that it is given are integers";
            }
            let own_first = proof.reasons.get_key_value(predicate).into_iter();
            let reasons = own_first.chain(proof.reasons.iter().filter(|(name, _)| *name != predicate));
            for (index, (name, reasons)) in reasons.take(MAX_REASONS).enumerate() {
                text += &format!(
                    "{} in {name} {}",
                    if index == 0 { ":" } else { ";" },
                    reasons.join(", or else ")
                );
            }
            if proof.reasons.len() > MAX_REASONS {
                text += &format!("; likewise in {} more", proof.reasons.len() - MAX_REASONS);
            }
            if verdict.class == Class::Generator {
                text += "; other calls may enumerate without end";
            }
            text
        }
    };
    Termination { class: verdict.class, basis, modes, assumes_integers: verdict.integers }
}

fn cause(failure: &Failure) -> String {
    match failure {
        Failure::Cycle(name) => format!("no argument is shown to shrink in the recursion of {name}"),
        Failure::TooLarge => "it is too large for a proof to be found".into(),
        Failure::Unmet(name) => match (&*name.name, name.arity) {
            ("call", 1) => "it calls a goal that is only known at run time".into(),
            (":", 2) | ("call_ns", _) => "it asks another cell, whose rules are not analysed here".into(),
            ("repeat", 0) => "repeat/0 succeeds for ever".into(),
            ("between", 3) => "between/3 is not shown to have an integer as its upper bound".into(),
            ("length", 2) => "length/2 is not shown to be given a whole list or a length".into(),
            _ => format!("{name} is not shown to end with what it is given"),
        },
    }
}

pub(crate) fn warning(program: &Program, predicate: &Indicator, verdict: &Verdict) -> Option<Warning> {
    let Basis::Unproved(failure) = &verdict.basis else { return None };
    let fix = match failure {
        Failure::Cycle(name) | Failure::Unmet(name) if program.node(name).is_some_and(|node| node.brief) => return None,
        Failure::TooLarge => "split it into smaller predicates".into(),
        Failure::Cycle(_) | Failure::Unmet(_) if verdict.class == Class::Generator => match failure {
            Failure::Unmet(name) if matches!(&*name.name, ":" | "call_ns") => return None,
            _ => "bind its input first, or bound its answers with once/1, limit/2 or the query's limit".into(),
        },
        Failure::Cycle(name) if program.node(name).is_some_and(|node| node.table.is_some()) => {
            "its table ends it if it has finitely many calls and answers: see that no cycle keeps making new ones".into()
        }
        Failure::Cycle(name) => format!(
            "recur on part of an argument, or test a counter with < or > before each step; over facts with cycles, \
             carry a visited list (\\+ memberchk(Next, Seen)) or declare `:- table {name}.`"
        ),
        Failure::Unmet(name) if &*name.name == "call" => "name the goal in the rule, or rely on the query's limits".into(),
        Failure::Unmet(name) => format!("bind the inputs of {name} before it is called, or rely on the query's limits"),
    };
    let risk = if verdict.class == Class::Generator {
        "may give answers without end"
    } else {
        "is not proved to end"
    };
    Some(Warning::new(verdict.class.name(), format!("{predicate} {risk}: {}", cause(failure)), fix))
}
