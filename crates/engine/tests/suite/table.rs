//! The table of builtins agrees with the engine and with the manual.

use std::fs;

use cells_engine::Event;
use cells_syntax::Term;
use cells_syntax::builtins::{self, Builtin, Effect, Tier};

use crate::support::{load, output};

fn calls_something_unknown(goal: &str) -> bool {
    let outcome = output(&mut load(""), goal, 10_000);
    matches!(outcome, Err(Event::Error(error)) if error.to_string().contains("existence_error(procedure"))
}

#[test]
fn every_row_is_implemented() {
    let is_missing = |builtin: &&Builtin| {
        let goal = Term::build(|out| {
            out.callable(builtin.name, builtin.arity as usize);
            (0..builtin.arity).for_each(|number| out.var(number));
        });
        calls_something_unknown(&format!("({goal})"))
    };
    let rows = builtins::all().iter().filter(|builtin| builtin.tier == Tier::Iso);
    let missing: Vec<_> = rows.filter(is_missing).map(|builtin| (builtin.name, builtin.arity)).collect();
    assert_eq!(missing, []);
}

#[test]
fn the_librarys_helpers_are_hidden_from_programs() {
    for helper in ["member_of(_, _, _)", "'$skip_list'(_, [], _)", "'$put_attrs'(_, [a])"] {
        assert!(calls_something_unknown(helper), "{helper}");
    }
}

#[test]
fn a_programs_own_definition_leaves_the_library_alone() {
    let mut engine = load("append(mine, mine, mine). map(_, _, _) :- fail.");
    let goal = "append(A, _, _), append([[a], [b]], B), maplist(succ, [1], C), write(A-B-C)";
    assert_eq!(output(&mut engine, goal, 10_000).ok().as_deref(), Some("mine-[a,b]-[2]"));
}

/// `CELLS_UPDATE_DOCS=1` writes the page.
#[test]
fn the_manual_is_current() {
    const PAGE: &str = "../../docs/builtins.md";
    const MARK: &str = "<!-- The rest is generated from the table of builtins. -->\n";
    let page = fs::read_to_string(PAGE).expect("the page reads");
    let current = format!("{}{MARK}{}", page.split(MARK).next().unwrap_or_default(), manual());
    if std::env::var_os("CELLS_UPDATE_DOCS").is_some() {
        return fs::write(PAGE, current).expect("the page writes");
    }
    assert!(page == current, "docs/builtins.md is stale: run this test with CELLS_UPDATE_DOCS=1");
}

fn manual() -> String {
    let mut page = String::new();
    for section in builtins::sections() {
        let library = Some(section.library).filter(|library| *library != "system");
        let origin = library.map(|library| format!("`library({library})`\n\n")).unwrap_or_default();
        page +=
            &format!("\n## {}\n\n{origin}| Predicate | Meaning | Notes |\n|---|---|---|\n", section.title);
        for group in section.builtins.chunk_by(|a, b| a.doc == b.doc && notes(a) == notes(b)) {
            let heads: Vec<String> = group.iter().map(head).collect();
            let cells = [heads.join("<br>"), group[0].doc.into(), notes(&group[0])];
            page += &format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
        }
    }
    page
}

fn head(builtin: &Builtin) -> String {
    if builtin.arity == 0 {
        format!("`{}`", builtin.name)
    } else {
        format!("`{}({})`", builtin.name, builtin.modes)
    }
}

fn notes(builtin: &Builtin) -> String {
    let notes = [
        (builtin.protected, "fixed"),
        (builtin.tier == Tier::Full, "full tier"),
        (builtin.effect == Effect::Output, "output"),
        (builtin.effect == Effect::RequestState, "state"),
        (builtin.effect == Effect::WritesDatabase, "writes"),
        (builtin.effect == Effect::CallsTools, "calls tools"),
    ];
    notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note).collect::<Vec<_>>().join(", ")
}
