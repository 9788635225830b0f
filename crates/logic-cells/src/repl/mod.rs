//! `cells repl`: a prompt at which to ask and change a cell.

mod editor;

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use cells_platform::tools::logic::{Namespace, Query, Reflect, Reflected};
use cells_platform::tools::prompt;
use cells_platform::{Cancel, Code, Error, Result};
use editor::Editor;

use crate::commands::{Session, print_answers};
use crate::{args, diagnostic, output};

const PAGE: Option<NonZeroUsize> = NonZeroUsize::new(25);

/// Each command, its argument and what it does.
const COMMANDS: [(&str, &str, &str); 9] = [
    (":assert", "CLAUSES", "store facts or rules"),
    (":forget", "PATTERN", "remove the clauses that match"),
    (":load", "FILE", "load a Prolog file, or load it again"),
    (":more", "", "print the next answers of the last goal"),
    (":reflect", "", "list the cell's predicates"),
    (":export", "", "print the cell"),
    (":use", "CELL", "go to another cell"),
    (":help", "", "print this list"),
    (":quit", "", "leave, as Ctrl-D does. Ctrl-C stops a goal"),
];

struct Repl {
    session: Session,
    editor: Editor,
    namespace: String,
    /// The next page of the last goal.
    more: Option<Query>,
}

pub fn run(session: Session, namespace: String) -> Result<()> {
    let running = Arc::new(Mutex::new(Cancel::default()));
    let interrupted = Arc::clone(&running);
    ctrlc::set_handler(move || interrupted.lock().unwrap_or_else(PoisonError::into_inner).cancel())
        .map_err(|cause| Error::new(Code::Io, format!("cannot listen for Ctrl-C: {cause}")))?;
    let mut repl = Repl { session, editor: Editor::open()?, namespace: String::new(), more: None };
    repl.enter(&namespace)?;
    while let Some(line) = repl.editor.read(&repl.namespace, repl.predicates()?)? {
        let line = line.trim();
        if matches!(line, ":quit" | ":q" | "halt" | "halt.") {
            break;
        }
        running.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&repl.session.caller.cancel);
        if let Err(error) = repl.execute(line) {
            diagnostic::error(&error);
        }
        repl.session.caller.cancel = Cancel::default();
        if repl.editor.is_interactive && !line.is_empty() {
            repl.session.run(prompt::Record { namespace: &repl.namespace, line })?;
        }
    }
    Ok(())
}

impl Repl {
    fn enter(&mut self, namespace: &str) -> Result<()> {
        let earlier = std::mem::replace(&mut self.namespace, namespace.into());
        self.predicates().inspect_err(|_| self.namespace = earlier)?;
        self.editor.recall(self.session.run(prompt::History { namespace })?)
    }

    fn predicates(&self) -> Result<Vec<String>> {
        let reflect = Reflect {
            namespace: Namespace(self.namespace.clone()),
            samples: Some(0),
            full: true,
            ..Reflect::default()
        };
        let Reflected::Cell(cell) = self.session.run(reflect)? else { return Ok(Vec::new()) };
        Ok(cell.predicates.into_iter().map(|held| held.predicate).collect())
    }

    fn execute(&mut self, line: &str) -> Result<()> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (namespace, write) = (self.namespace.clone(), args::Write::default());
        match (word, rest.trim()) {
            ("", _) => Ok(()),
            (":assert", clauses) if !clauses.is_empty() => self.session.assert(args::Assert {
                namespace,
                clauses: vec![clauses.into()],
                write,
                ..Default::default()
            }),
            (":forget", pattern) if !pattern.is_empty() => self.session.forget(args::Forget {
                namespace,
                pattern: Some(pattern.into()),
                ..Default::default()
            }),
            (":load", file) if !file.is_empty() => {
                self.session.load(args::Load { namespace, files: vec![file.into()], ..Default::default() })
            }
            (":use", cell) if !cell.is_empty() => self.enter(cell),
            (":reflect", "") => self.session.reflect(args::Reflect { namespace, ..Default::default() }),
            (":export", "") => self.session.export(args::Export { namespace, plain: true, csv: None }),
            (":more", "") => match self.more.take() {
                Some(query) => self.ask(query),
                None => output::line("no more answers"),
            },
            (":help" | "help" | "help.", "") => output::print(|out| {
                writeln!(out, "{:17} print its answers. Tab completes a predicate", "GOAL")?;
                COMMANDS
                    .iter()
                    .try_for_each(|(name, argument, does)| writeln!(out, "{name:8} {argument:8} {does}"))
            }),
            _ if word.starts_with(':') => Err(misused(word)),
            _ => self.ask(Query {
                namespace: Namespace(namespace),
                prolog: Some(line.into()),
                limit: PAGE,
                ..Default::default()
            }),
        }
    }

    fn ask(&mut self, query: Query) -> Result<()> {
        self.more = None;
        let page = self.session.run(query.clone())?;
        self.more = page.cursor().map(|cursor| Query { cursor: Some(cursor), ..query });
        print_answers(&page, |_| "type :more".into())
    }
}

fn misused(word: &str) -> Error {
    match COMMANDS.iter().find(|(name, ..)| *name == word) {
        Some((name, argument, _)) => Error::new(Code::InvalidArgument, format!("usage: {name} {argument}")),
        None => {
            Error::new(Code::InvalidArgument, format!("there is no command {word}")).hint(":help lists them")
        }
    }
}
