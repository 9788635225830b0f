//! Generated programs give the same output, answers, order and exceptions here and on SWI-Prolog.
//!
//! `CELLS_TEST_SEEDS=1000..9000` tries other programs.

use cells_engine::Event;

use crate::generate::{Generated, program};
use crate::support::{load, output, swipl_output};

const END: &str = "\nend\n";
const SHARED: &str = include_str!("differential.pl");

fn seeds() -> std::ops::Range<u64> {
    let chosen = std::env::var("CELLS_TEST_SEEDS").unwrap_or("0..300".into());
    let (start, end) = chosen.split_once("..").expect("the seeds are a range");
    start.parse().expect("a seed is a number")..end.parse().expect("a seed is a number")
}

/// What the engine writes, or none for a program that takes too long.
fn our_output(generated: &Generated, always_collect: bool) -> Option<String> {
    let mut engine = load(&format!("{SHARED}{}", generated.text));
    if always_collect {
        engine.always_collect();
    }
    match output(&mut engine, &generated.goal, 200_000) {
        Err(Event::Limit(_)) => None,
        ended => Some(ended.unwrap_or_else(|event| format!("{event:?}\n"))),
    }
}

/// The program and the first of its queries on which two outputs differ.
fn difference(generated: &Generated, ours: &str, theirs: &str) -> Option<String> {
    let queries = generated.text.lines().filter(|line| line.starts_with('q'));
    let ((ours, theirs), query) = ours.lines().zip(theirs.lines()).zip(queries).find(|((a, b), _)| a != b)?;
    let clauses: Vec<&str> = generated.text.lines().filter(|line| !line.starts_with('q')).collect();
    Some(format!("{}\n{query}\n  found:    {ours}\n  expected: {theirs}\n", clauses.join("\n")))
}

fn assert_none(differences: &[String]) {
    let first = &differences[..differences.len().min(20)];
    assert!(first.is_empty(), "{} programs differ:\n\n{}", differences.len(), first.join("\n"));
}

#[test]
fn generated_programs_behave_as_on_swi_prolog() {
    let run = |generated| our_output(&generated, false).map(|written| (generated, written));
    let ours: Vec<(Generated, String)> = seeds().map(program).filter_map(run).collect();
    assert!(ours.len() * 10 > seeds().count() * 9, "most programs end within the limit");

    let (mut rest, mut differences, mut crashes) = (&ours[..], Vec::new(), 0);
    while !rest.is_empty() {
        let batch = &rest[..rest.len().min(200)];
        let Some(theirs) = peer_outputs(batch) else { return };
        let pairs = batch.iter().zip(&theirs);
        differences
            .extend(pairs.filter_map(|((generated, ours), theirs)| difference(generated, ours, theirs)));
        // The odd program crashes SWI-Prolog, and has nothing to be compared with.
        let crashed = usize::from(theirs.len() < batch.len());
        (rest, crashes) = (&rest[theirs.len() + crashed..], crashes + crashed);
    }
    assert!(crashes * 20 <= ours.len(), "SWI-Prolog crashed on {crashes} programs");
    assert_none(&differences);
}

/// What SWI-Prolog writes for each program, as far as it gets.
fn peer_outputs(programs: &[(Generated, String)]) -> Option<Vec<String>> {
    // In SWI-Prolog 9.2.9 a last call sometimes loses a fresh variable that it passes twice.
    let mut text = format!(":- set_prolog_flag(last_call_optimisation, false).\n{SHARED}");
    text.extend(programs.iter().map(|(generated, _)| generated.text.as_str()));
    text.extend(programs.iter().map(|(generated, _)| format!("each({}).\n", generated.goal)));
    let written = swipl_output(&text, "forall(each(Goal), (Goal, flush_output))")?;
    Some(written.split_inclusive(END).filter(|output| output.ends_with(END)).map(String::from).collect())
}

#[test]
fn collecting_at_every_safe_point_changes_nothing() {
    let compare =
        |generated| difference(&generated, &our_output(&generated, true)?, &our_output(&generated, false)?);
    assert_none(&seeds().step_by(2).map(program).filter_map(compare).collect::<Vec<_>>());
}
