//! Consulting files as SWI-Prolog does: clauses and directives in order, then `initialization` goals.
//!
//! A directive that fails or raises is reported, and loading goes on. Text that cannot be read is different:
//! a program that lacks a clause gives wrong answers, so every such error is listed and nothing more is run.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use cells_platform::{Code, Error, TextFile, Warning};
use cells_syntax::{
    Entry, Indicator, Item, Program, Properties, Span, SyntaxError, TermRef, View, clause_parts,
    error_message,
};

use super::prover::{Prover, Stop};
use crate::{ERROR, NO_ANSWER, diagnostic};

const DEEPEST_INCLUDE: usize = 64;

pub struct Consulter<'a> {
    prover: &'a mut Prover,
    declared: HashMap<Indicator, Properties>,
    /// The file, by number, that defined each predicate.
    owners: HashMap<Indicator, usize>,
    /// The predicate of the latest clause, and its file.
    latest: Option<(Indicator, usize)>,
    consulted: HashSet<String>,
    depth: usize,
    unreadable: Vec<Error>,
    status: u8,
}

/// A sentence of a file.
#[derive(Clone, Copy)]
struct Site<'a>(&'a TextFile, Span);

impl Site<'_> {
    fn warn(self, code: &'static str, message: String) {
        let place = Error::syntax(
            SyntaxError::new(&self.0.text, self.1, code, String::new()),
            Some(self.0.name.clone()),
        )
        .place
        .clone();
        diagnostic::warning(&Warning { code: code.into(), message, place, hint: None });
    }
}

impl<'a> Consulter<'a> {
    pub fn new(prover: &'a mut Prover) -> Self {
        let (declared, owners, consulted, unreadable) = Default::default();
        Self { prover, declared, owners, latest: None, consulted, depth: 0, unreadable, status: 0 }
    }

    /// Consults a file, unless that has been done.
    pub fn consult(&mut self, path: &Path) -> Result<(), Stop> {
        let file = TextFile::read(path)?;
        if self.consulted.insert(file.path.clone().unwrap_or_else(|| file.name.clone())) {
            self.read(&file, self.consulted.len())?;
        }
        Ok(())
    }

    /// The exit status that the directives have earned, if all the text could be read.
    pub fn finish(mut self) -> Result<u8, Error> {
        let Some(last) = self.unreadable.pop() else { return Ok(self.status) };
        self.unreadable.iter().for_each(diagnostic::error);
        Err(last)
    }

    fn read(&mut self, file: &TextFile, owner: usize) -> Result<(), Stop> {
        let (mut program, mut once_loaded) = (Program::new(&file.text), Vec::new());
        while let Some(entry) = program.next(self.prover.engine.syntax_mut()) {
            let Entry { item, span, variables } = match entry {
                Ok(entry) => entry,
                Err(fault) => {
                    self.unreadable.push(Error::syntax(fault, Some(file.name.clone())));
                    continue;
                }
            };
            let site = Site(file, span);
            match item {
                Item::Clause(term) | Item::Goal(term) | Item::Initialization(term)
                    if cells_syntax::dicts::occur_in(term) =>
                {
                    let message = "dicts need the full tier: load the file into a cell".into();
                    let fault = SyntaxError::new(&file.text, span, "dict", message);
                    self.unreadable.push(Error::syntax(fault, Some(file.name.clone())));
                }
                Item::Clause(clause) => {
                    let singletons: Vec<_> = variables.singletons().collect();
                    if !singletons.is_empty() {
                        site.warn("singleton", format!("used only once: {}", singletons.join(", ")));
                    }
                    self.add(clause, site, owner);
                }
                Item::Declare(predicate, properties) => {
                    let all = self.declared.entry(predicate.clone()).or_default();
                    all.merge(&properties);
                    self.prover.engine.declare(&predicate, all);
                }
                Item::Syntax(_) => {}
                Item::Initialization(goal) => once_loaded.push((goal.to_term(), site)),
                Item::Goal(goal) => self.direct(goal, site, owner)?,
            }
        }
        once_loaded.iter().try_for_each(|(goal, site)| self.direct(goal.as_ref(), *site, owner))
    }

    fn add(&mut self, clause: TermRef<'_>, site: Site<'_>, owner: usize) {
        let (name, arity) = clause_parts(clause).0.functor().unwrap_or_default();
        let continues = |(last, file): &(Indicator, usize)| {
            (&*last.name, last.arity as usize, *file) == (name, arity, owner)
        };
        if !self.latest.as_ref().is_some_and(continues) {
            let predicate = Indicator::new(name, arity as u32);
            let earlier = self.owners.insert(predicate.clone(), owner);
            if earlier.is_some_and(|earlier| earlier != owner) && !self.declared.contains_key(&predicate) {
                site.warn("redefined", format!("{predicate} replaces the definition in an earlier file"));
                self.prover.engine.forget(&predicate);
            }
            self.latest = Some((predicate, owner));
        }
        if let Err(refusal) = self.prover.engine.add(None, clause) {
            site.warn("ignored_clause", error_message(refusal.as_ref()));
        }
    }

    fn direct(&mut self, goal: TermRef<'_>, site: Site<'_>, owner: usize) -> Result<(), Stop> {
        if !self.unreadable.is_empty() {
            return Ok(());
        }
        if let Some(paths) = named_files(goal, site.0) {
            if self.depth == DEEPEST_INCLUDE {
                let message =
                    format!("{} includes itself, or files nest over {DEEPEST_INCLUDE} deep", site.0.name);
                return Err(Error::new(Code::LimitExceeded, message).into());
            }
            self.depth += 1;
            for path in paths {
                match goal.matches::<1>("include") {
                    Some(_) => self.read(&TextFile::read(&path)?, owner)?,
                    None => self.consult(&path)?,
                }
            }
            self.depth -= 1;
            return Ok(());
        }
        let (status, message) = match self.prover.prove(goal)? {
            Ok(true) => return Ok(()),
            Ok(false) => (NO_ANSWER, "the directive failed".into()),
            Err(exception) => (ERROR, exception.to_string()),
        };
        self.status = self.status.max(status);
        site.warn("failed_directive", message);
        Ok(())
    }
}

/// The files that a directive asks to load, found beside the file that it stands in.
fn named_files(directive: TermRef<'_>, within: &TextFile) -> Option<Vec<PathBuf>> {
    let names = match directive.functor()? {
        ("include" | "consult" | "ensure_loaded", 1) | ("use_module", 1 | 2) => directive.args().next()?,
        ("[|]", 2) => directive,
        _ => return None,
    };
    let folder = Path::new(&within.name).parent()?;
    let find = |name: TermRef<'_>| {
        let (View::Atom(name) | View::String(name)) = name.view() else { return None };
        Some(folder.join(format!("{name}.pl"))).filter(|path| path.is_file()).or(Some(folder.join(name)))
    };
    names.list_items().unwrap_or(vec![names]).into_iter().map(find).collect()
}
