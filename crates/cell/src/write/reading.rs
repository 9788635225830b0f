//! Reading what is to be stored. All of it is read, and every error listed, before any is stored.

use cells_analysis::Facts;
use cells_syntax::{
    Entry, Indicator, Item, Program, Properties, Syntax, SyntaxError, Term, TermRef, clause_parts,
    prepare_clause,
};
use foldhash::HashMap;

use crate::batteries::weights::Notation;
use crate::batteries::{required_by, system};
use crate::memory::{Holders, is_archive};
use crate::{Assert, Cell, Code, Error, Merge, Place, Progress, Prolog, Result, Supersede, Text, Warning};

/// The most errors, and the most warnings of reading, that are kept. The rest are counted.
const MOST_LISTED: usize = 1000;

/// No engine can call a wider predicate.
const MOST_ARGUMENTS: u32 = 1024;
/// Every page of its clauses holds a source's name. This has room for any path.
const LONGEST_SOURCE: usize = 4096;

/// Clauses between two reports of progress.
const STRIDE: usize = 1 << 14;

#[derive(Default)]
pub struct Reading {
    /// The syntax after the last directive.
    pub syntax: Syntax,
    pub parts: Vec<Part>,
    /// The predicates that are written to, in order of first mention.
    pub heads: Vec<Head>,
    pub rules: Vec<Rule>,
    /// Directives that are not declarations. They are checked, and not run.
    pub directives: Vec<(Term, Option<Place>)>,
    pub warnings: Vec<Warning>,
    pub supersede: Supersede,
    /// Those that `require/1` directives name.
    pub batteries: Vec<String>,
    /// Whether any clause was written with `::`.
    pub is_weighted: bool,
    /// The first fact that needs the full tier.
    pub need: Option<crate::tiers::Need>,
    units: crate::release::Units,
    head_numbers: HashMap<Indicator, usize>,
    /// The head of the latest clause, which is nearly always that of the next.
    latest: usize,
    errors: Vec<Error>,
    unlisted_errors: usize,
}

/// The clauses and declarations of one source.
#[derive(Default)]
pub struct Part {
    pub source: Option<String>,
    pub merge: Merge,
    pub declarations: Vec<(Indicator, Properties)>,
    pub ttl: Option<std::time::Duration>,
    /// The sources that an export names, in place of `source`.
    pub holders: Holders,
    pub descriptions: Vec<Term>,
    /// The guards that its weighted clauses have brought.
    guards: std::collections::BTreeSet<Vec<u8>>,
    /// Terms laid end to end.
    clauses: Vec<u8>,
}

pub struct Head {
    pub predicate: Indicator,
    pub facts: Facts,
    pub place: Option<Place>,
}

pub struct Rule {
    /// With its variables numbered as the store numbers them, and `names` to match.
    pub term: Term,
    pub names: Vec<Box<str>>,
    pub place: Option<Place>,
}

impl Part {
    pub fn clauses(&self) -> impl Iterator<Item = TermRef<'_>> {
        let mut rest = self.clauses.as_slice();
        std::iter::from_fn(move || {
            let clause;
            (clause, rest) = (!rest.is_empty()).then(|| TermRef::split_first(rest))?;
            Some(clause)
        })
    }
}

impl Reading {
    pub fn new(syntax: Syntax) -> Self {
        Self { syntax, ..Self::default() }
    }

    pub fn of_texts(
        cell: &Cell<'_>,
        texts: &[Text],
        syntax: Syntax,
        progress: &dyn Fn(Progress),
    ) -> Result<Self> {
        let mut reading = Self::new(syntax);
        let (mut before, total) = (0, texts.iter().map(|text| text.text.len() as u64).sum());
        for Text { text, file, source, merge, ttl, facts, descriptions } in texts {
            let mut part = Part {
                source: source.clone(),
                merge: *merge,
                ttl: *ttl,
                descriptions: descriptions.clone(),
                ..Part::default()
            };
            reading.read(text, file.as_deref(), &mut part, &|done| {
                progress(Progress::Reading { done: before + done as u64, total });
                cell.check_cancelled()
            })?;
            let ready = Part { clauses: facts.clone(), ..Part::default() };
            ready.clauses().for_each(|fact| reading.note_clause(fact, Vec::new, || None));
            part.clauses.extend(ready.clauses);
            reading.parts.push(part);
            before += text.len() as u64;
        }
        reading.finish()
    }

    pub fn of_assertion(assert: &Assert, syntax: Syntax) -> Result<Self> {
        let mut reading = Self::new(syntax);
        reading.supersede = assert.supersede.clone();
        let mut part = Part { source: assert.source.clone(), ttl: assert.ttl, ..Part::default() };
        for (index, clause) in assert.clauses.iter().enumerate() {
            match clause {
                Prolog::Text(text) => {
                    reading.read(text, Some(&format!("facts[{index}]")), &mut part, &|_| Ok(()))?
                }
                Prolog::Term(term, names) => match prepare_clause(term.as_ref()) {
                    Ok(clause) => {
                        reading.note_clause(clause.as_ref(), || names.clone(), || None);
                        part.clauses.extend_from_slice(clause.bytes());
                    }
                    Err(error) => reading.fail(Error::invalid_clause(error.as_ref()).with("index", index)),
                },
            }
        }
        reading.parts.push(part);
        reading.finish()
    }

    fn read(
        &mut self,
        text: &str,
        file: Option<&str>,
        part: &mut Part,
        progress: &dyn Fn(usize) -> Result<()>,
    ) -> Result<()> {
        // A file that stops short of its last dot may have been cut off, so only other text may leave it out.
        let mut program = Program::new(text).needs_last_dot(part.merge != Merge::Distinct);
        let (mut count, notation) = (0, Notation::open(&mut self.syntax, text));
        self.units = Default::default();
        let mut archive_read_to = is_archive(text).then_some(0);
        while let Some(entry) = program.next(&mut self.syntax) {
            match entry {
                Err(error) => self.fail(Error::syntax(error, file.map(String::from))),
                Ok(entry) => {
                    count += 1;
                    if count % STRIDE == 0 {
                        progress(entry.span.start)?;
                    }
                    let span = entry.span;
                    let place = || {
                        Some(Place::of(
                            SyntaxError::new(text, span, "", String::new()),
                            file.map(String::from),
                        ))
                    };
                    if let Some(end) = &mut archive_read_to {
                        let comments =
                            text.get(std::mem::replace(end, span.end)..span.start).unwrap_or_default();
                        if let Err(error) = part.holders.read(comments, part.clauses.len()) {
                            self.fail(error.at(place()));
                        }
                    }
                    self.take(entry, notation, &place, part);
                }
            }
        }
        notation.close(&mut self.syntax);
        Ok(())
    }

    fn take(
        &mut self,
        entry: Entry<'_>,
        notation: Notation,
        place: &dyn Fn() -> Option<Place>,
        part: &mut Part,
    ) {
        match entry.item {
            Item::Clause(clause) if system::holds(clause) => {}
            Item::Clause(clause) => {
                match self.units.check(clause).and_then(|()| notation.rewrite(clause, &mut part.guards)) {
                    Ok(None) => {
                        part.clauses.extend_from_slice(clause.bytes());
                        self.note_clause(clause, || entry.variables.names(), place);
                        if let Some(declaration) = self.units.declare(clause) {
                            part.clauses.extend_from_slice(declaration.bytes());
                            self.note_clause(declaration.as_ref(), Vec::new, place);
                        }
                    }
                    Ok(Some(clauses)) => {
                        self.is_weighted = true;
                        let mut names = entry.variables.names();
                        for clause in clauses {
                            part.clauses.extend_from_slice(clause.bytes());
                            let own = std::mem::take(&mut names);
                            self.note_clause(clause.as_ref(), || own, place);
                        }
                    }
                    Err(error) => self.fail(error.at(place())),
                }
                let singletons: Vec<&str> = entry.variables.singletons().collect();
                if !singletons.is_empty() && self.warnings.len() < MOST_LISTED {
                    self.warnings.push(singleton_warning(&singletons, place()));
                }
            }
            Item::Declare(predicate, properties) => {
                self.note_head(predicate.clone(), place);
                part.declarations.push((predicate, properties));
            }
            Item::Syntax(_) => (),
            Item::Goal(goal) if self.units.take(goal) => (),
            Item::Goal(goal)
                if let Some(ids) = required_by(goal).filter(|_| goal.matches::<1>("consult").is_none()) =>
            {
                self.batteries.extend(ids);
            }
            Item::Initialization(goal) | Item::Goal(goal) => self.directives.push((goal.to_term(), place())),
        }
    }

    /// Records what admission needs to know of a clause.
    pub fn note_clause(
        &mut self,
        clause: TermRef<'_>,
        names: impl FnOnce() -> Vec<Box<str>>,
        place: impl Fn() -> Option<Place>,
    ) {
        let (head, body) = clause_parts(clause);
        let Some((name, arity)) = head.functor() else { return };
        let is_latest =
            |latest: &Head| *latest.predicate.name == *name && latest.predicate.arity as usize == arity;
        if !self.heads.get(self.latest).is_some_and(is_latest) {
            self.note_head(Indicator::new(name, arity as u32), &place);
        }
        if body.is_none() {
            let facts = &mut self.heads[self.latest].facts;
            *facts = Facts::of(clause).max(*facts);
            if let Some(need) = crate::tiers::of_fact(clause).filter(|_| self.need.is_none()) {
                self.need = Some(crate::tiers::Need { place: place(), ..need });
            }
            return;
        }
        let (names, mut seen) = (names(), foldhash::HashSet::default());
        let in_order = clause.variables().filter(|&number| seen.insert(number));
        let names = in_order
            .map(|number| names.get(number as usize).cloned().unwrap_or_else(|| "_".into()))
            .collect();
        self.rules.push(Rule { term: clause.renumbered(), names, place: place() });
    }

    pub fn note_head(&mut self, predicate: Indicator, place: impl FnOnce() -> Option<Place>) {
        self.latest = *self.head_numbers.entry(predicate).or_insert_with_key(|predicate| {
            self.heads.push(Head { predicate: predicate.clone(), facts: Facts::None, place: place() });
            self.heads.len() - 1
        });
    }

    fn fail(&mut self, error: Error) {
        match self.errors.len() {
            MOST_LISTED => self.unlisted_errors += 1,
            _ => self.errors.push(error),
        }
    }

    fn check_sizes(&self) -> Result<()> {
        if let Some(wide) = self.heads.iter().find(|head| head.predicate.arity > MOST_ARGUMENTS) {
            let message =
                format!("a predicate has at most {MOST_ARGUMENTS} arguments, unlike {}", wide.predicate);
            let hint = "put them in a list, or load a table by its `entity` column";
            return Err(Error::new(Code::InvalidArgument, message).at(wide.place.clone()).hint(hint));
        }
        if self.parts.iter().flat_map(|part| &part.source).any(|name| name.len() > LONGEST_SOURCE) {
            let message = format!("a source's name has at most {LONGEST_SOURCE} bytes");
            return Err(Error::bad_parameter("source", message));
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Self> {
        self.check_sizes().unwrap_or_else(|error| self.fail(error));
        match Error::all(std::mem::take(&mut self.errors)) {
            None => Ok(self),
            Some(error) if self.unlisted_errors > 0 => {
                Err(error.with("unlisted_errors", self.unlisted_errors))
            }
            Some(error) => Err(error),
        }
    }
}

pub fn singleton_warning(names: &[&str], place: Option<Place>) -> Warning {
    let first = names[0];
    Warning {
        code: "singleton".into(),
        message: format!(
            "singleton variable{}: {}",
            if names.len() > 1 { "s" } else { "" },
            names.join(", ")
        ),
        place,
        hint: Some(format!(
            "{first} matches anything: write _{first} if you mean that, or '{first}' for a name"
        )),
    }
}
