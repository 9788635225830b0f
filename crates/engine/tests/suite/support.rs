//! Running a goal of a program, on the engine and on SWI-Prolog.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use cells_engine::{Engine, Event, Limits, Request, Setting};
use cells_syntax::{Dialect, Item, Program, Term, parse};

/// An engine that holds `program`.
pub fn load(program: &str) -> Engine {
    load_as(Setting::Plain, program)
}

pub fn load_as(setting: Setting, program: &str) -> Engine {
    let mut engine = Engine::new(setting, Dialect::Swi);
    let mut reader = Program::new(program);
    while let Some(entry) = reader.next(engine.syntax_mut()) {
        match entry.unwrap_or_else(|error| panic!("{error}")).item {
            Item::Clause(clause) => engine.add(None, clause).unwrap_or_else(|error| panic!("{error}")),
            Item::Declare(name, properties) => engine.declare(&name, &properties),
            Item::Syntax(_) => {}
            other => panic!("a test program has a directive: {other:?}"),
        }
    }
    engine
}

/// What `goal` writes on the way to its first answer, or what came in place of an answer.
pub fn output(engine: &mut Engine, goal: &str, steps: u64) -> Result<String, Event> {
    engine
        .begin(Request { limits: Limits { steps, memory: 1 << 28, output: 1 << 20 }, ..Request::default() });
    let goal = parse(goal).expect("the goal reads");
    engine.solve(Term::compound("-", [Term::atom("answer"), goal]).as_ref());
    let event = loop {
        match engine.run() {
            Event::Paused => {}
            Event::Asks(question) if question == Term::atom("time") => engine.reply(Ok(Term::float(1e9))),
            event => break event,
        }
    };
    let written = engine.take_output();
    engine.finish();
    match event {
        Event::Answer { .. } => Ok(written),
        other => Err(other),
    }
}

/// What `goal` writes on SWI-Prolog, or none where that is not installed.
pub fn swipl_output(program: &str, goal: &str) -> Option<String> {
    let goal = format!("load_files(program, [stream(user_input)]), {goal}");
    let mut command = Command::new("swipl");
    command.args(["-q", "-f", "none", "-g", &goal, "-t", "halt"]).env("TZ", "UTC");
    let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            assert!(std::env::var_os("CELLS_TEST_REQUIRE_ALL").is_none(), "swipl is required");
            println!("skipped: swipl is not installed");
            return None;
        }
        started => started.expect("swipl starts"),
    };
    child.stdin.take()?.write_all(program.as_bytes()).expect("swipl reads the program");
    let finished = child.wait_with_output().expect("swipl ends");
    Some(String::from_utf8_lossy(&finished.stdout).into())
}
