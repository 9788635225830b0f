//! A cell's rulebook: all that makes it a program, apart from its live facts.

use std::collections::{BTreeMap, BTreeSet};

use cells_store::{Clause, Draft, Row, Source, View};
use cells_syntax::{Indicator, Properties, Syntax, Term, TermRef};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::portable::Portable;
use super::suite::{is_test, test_name};
use crate::inspect::one_line;
use crate::{Code, Error, Result, batteries, fingerprint, stored};

/// `released(Name/Arity)` makes a predicate's facts part of the rulebook.
const RELEASED: &str = "released";
/// `test_fixture(Name/Arity)` does so for a predicate that only tests use.
pub const FIXTURE: &str = "test_fixture";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "Portable", try_from = "Portable")]
pub struct Rulebook {
    pub(super) syntax: Syntax,
    pub(super) predicates: BTreeMap<Indicator, Definition>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Definition {
    pub properties: Properties,
    /// Whether the predicate has no live facts.
    pub whole: bool,
    /// The battery that alone may define it.
    pub battery: Option<String>,
    pub clauses: Vec<Written>,
}

#[derive(Clone, Debug)]
pub(super) struct Written {
    pub term: Term,
    pub names: Vec<Box<str>>,
    pub sources: Vec<Source>,
}

/// What a release changes, as Prolog text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RuleDiff {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Predicates whose clauses are in another order.
    pub reordered: Vec<String>,
}

impl RuleDiff {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.reordered.is_empty()
    }
}

/// The predicates that a cell has declared to be part of its rulebook.
pub(super) struct Declared {
    released: BTreeSet<Indicator>,
    pub fixtures: BTreeSet<Indicator>,
}

impl Declared {
    pub fn of(view: &View) -> Result<Self> {
        let listed = |name| {
            let (list, mut found) = (Indicator::new(name, 1), BTreeSet::new());
            for page in view.predicate(&list).map(|_| view.pages(&list)).into_iter().flatten() {
                found.extend(page?.iter().filter_map(|row| declared_by(row.term)));
            }
            Ok::<_, Error>(found)
        };
        Ok(Self { released: listed(RELEASED)?, fixtures: listed(FIXTURE)? })
    }

    /// Whether reading them would cost a write more than a look-up does, as where `released/1` is a user's data.
    pub fn is_long(view: &View) -> bool {
        view.predicate(&Indicator::new(RELEASED, 1)).is_some_and(|held| held.facts > 256)
    }

    /// Whether all of a predicate's facts belong to the rulebook.
    pub fn covers(&self, predicate: &Indicator) -> bool {
        matches!((&*predicate.name, predicate.arity), (crate::memory::KEY, 1 | 2))
            || self.released.contains(predicate)
            || self.fixtures.contains(predicate)
    }

    /// Whether a fact belongs to it for what it declares. `released(album_7)` is somebody's data.
    pub fn is_declaration(fact: TermRef<'_>) -> bool {
        declared_by(fact).is_some()
    }

    fn may_declare(predicate: &Indicator) -> bool {
        matches!((&*predicate.name, predicate.arity), (RELEASED | FIXTURE, 1))
    }
}

fn declared_by(fact: TermRef<'_>) -> Option<Indicator> {
    let [name, arity] = fact.matches::<1>(RELEASED).or(fact.matches(FIXTURE))?[0].matches("/")?;
    Some(Indicator::new(name.as_atom()?, arity.as_int()?.try_into().ok()?))
}

/// The clauses that a cell's batteries hold, by predicate.
pub(super) type Shipped = BTreeMap<Indicator, Vec<Clause>>;

pub(super) fn shipped(draft: &mut Draft) -> Result<Shipped> {
    let mut shipped = Shipped::new();
    for battery in batteries::installed(draft)? {
        for (predicate, clause) in draft.held_by(&format!("{}{}", batteries::SOURCE, battery.id))? {
            shipped.entry(predicate).or_default().push(clause);
        }
    }
    shipped.values_mut().for_each(|clauses| clauses.sort_by_key(|clause| clause.position));
    Ok(shipped)
}

pub(super) fn is_battery(source: &Source) -> bool {
    source.name.starts_with(batteries::SOURCE)
}

/// A predicate's clauses in order, each with whether it belongs to the rulebook. Among facts alone, live ones are
/// left out, unless the `next` definition may have one of them.
pub(super) fn sort_out(
    draft: &mut Draft,
    predicate: &Indicator,
    whole: bool,
    next: Option<&Definition>,
    shipped: &mut Shipped,
) -> Result<Vec<(Clause, bool)>> {
    let Some(held) = draft.predicate(predicate).cloned() else { return Ok(Vec::new()) };
    let may_overlap = next.iter().flat_map(|it| &it.clauses).any(|it| !it.sources.iter().any(is_battery));
    if !whole && held.rules == 0 && !may_overlap && !Declared::may_declare(predicate) {
        return Ok(shipped.remove(predicate).into_iter().flatten().map(|clause| (clause, true)).collect());
    }
    let rules = draft.rules_of(predicate)?;
    let origins: HashSet<_> = rules.iter().flat_map(|rule| &rule.held.sources).map(origin).collect();
    let is_base_case = |row: Row<'_>| {
        let came_with_a_rule = row.held.sources.iter().any(|source| origins.contains(&origin(source)));
        held.rules > 0 && (!row.term.is_ground() || (came_with_a_rule && !held.properties.dynamic))
    };
    let belongs = |row: Row<'_>| {
        whole
            || row.is_rule()
            || is_base_case(row)
            || Declared::is_declaration(row.term)
            || row.held.sources.iter().any(is_battery)
    };
    let mut clauses = Vec::new();
    for page in draft.pages(predicate) {
        clauses.extend(page?.iter().map(|row| (row.to_clause(), belongs(row))));
    }
    Ok(clauses)
}

/// A named source, or one write under the default source, which holds everything else too.
fn origin(source: &Source) -> (&str, Option<i64>) {
    (&source.name, (source.name == source.author).then_some(source.time))
}

impl Rulebook {
    pub fn of(view: &View) -> Result<Self> {
        Self::displaced_by(view, &Self::default())
    }

    /// All that installing `next` would replace, which includes the facts that `next` is first to release.
    pub fn displaced_by(view: &View, next: &Self) -> Result<Self> {
        let (declared, mut draft) = (Declared::of(view)?, view.draft());
        let mut book = Self { syntax: stored::syntax(view.settings())?, ..Self::default() };
        let mut shipped = shipped(&mut draft)?;
        for (predicate, held) in view.predicates() {
            let coming = next.predicates.get(predicate);
            let whole = declared.covers(predicate) || coming.is_some_and(|it| it.whole);
            let (wanted, mut clauses): (HashSet<&Term>, _) =
                (next.terms_of(predicate).into_iter().collect(), Vec::new());
            let sorted = sort_out(&mut draft, predicate, whole, coming, &mut shipped)?.into_iter();
            for (clause, _) in sorted.filter(|(clause, belongs)| *belongs || wanted.contains(&clause.term)) {
                let names = stored::rule_note(&clause)?.map_or_else(Vec::new, |note| note.names);
                clauses.push(Written { names, sources: clause.held.sources.clone(), term: clause.term });
            }
            let definition = Definition {
                properties: held.properties.clone(),
                whole,
                battery: batteries::owner(held).map(String::from),
                clauses,
            };
            book.predicates.insert(predicate.clone(), definition);
        }
        // Of the other predicates, those that rules use must be known wherever the rules go.
        let used: HashSet<String> = book.clauses().flat_map(names_in).map(String::from).collect();
        book.predicates.retain(|predicate, it| it.is_program() || used.contains(&*predicate.name));
        Ok(book)
    }

    pub(super) fn clauses(&self) -> impl Iterator<Item = TermRef<'_>> {
        self.predicates.values().flat_map(|it| &it.clauses).map(|clause| clause.term.as_ref())
    }

    pub(super) fn tests(&self) -> impl Iterator<Item = &Written> {
        self.predicates.values().flat_map(|it| &it.clauses).filter(|clause| is_test(clause.term.as_ref()))
    }

    pub(super) fn fixtures(&self) -> BTreeSet<Indicator> {
        let list = self.predicates.get(&Indicator::new(FIXTURE, 1));
        list.iter().flat_map(|it| &it.clauses).filter_map(|it| declared_by(it.term.as_ref())).collect()
    }

    pub(super) fn terms_of(&self, predicate: &Indicator) -> Vec<&Term> {
        self.predicates.get(predicate).iter().flat_map(|it| &it.clauses).map(|it| &it.term).collect()
    }

    /// The same for two rulebooks that mean the same, whoever wrote them and whatever facts are live.
    pub fn digest(&self) -> String {
        let program = self.predicates.iter().filter(|(_, it)| it.is_program());
        let program = program.map(|(predicate, it)| (predicate, &it.properties, self.terms_of(predicate)));
        fingerprint(&stored::encode(&(self.syntax.changes(), program.collect::<Vec<_>>())))
    }

    /// Gives every clause one source, in place of those that it had where it was written. A battery keeps its own.
    pub fn held_by(mut self, source: &Source) -> Self {
        let clauses = self.predicates.values_mut().flat_map(|it| &mut it.clauses);
        for clause in clauses {
            let name = clause.sources.iter().find(|it| is_battery(it)).unwrap_or(source).name.clone();
            clause.sources = vec![Source { name, ..source.clone() }];
        }
        self
    }

    /// Adds the tests of `live` that this lacks, with their fixtures. Only retiring a test removes it.
    pub fn keeping_tests(mut self, live: &Self, retire: &[String]) -> Result<Self> {
        let name = |test: &Written| test_name(test.term.as_ref());
        if let Some(unknown) = retire.iter().find(|&it| live.tests().all(|test| name(test) != *it)) {
            return Err(Error::new(Code::NotFound, format!("the target has no test `{unknown}` to retire")));
        }
        let own: HashSet<Term> = self.tests().map(|test| test.term.clone()).collect();
        let kept: Vec<_> =
            live.tests().filter(|test| !own.contains(&test.term) && !retire.contains(&name(test))).collect();
        kept.iter().for_each(|&test| self.push(test.clone()));
        let declarations = live.predicates.get(&Indicator::new(FIXTURE, 1)).filter(|_| !kept.is_empty());
        for declaration in declarations.iter().flat_map(|it| &it.clauses) {
            if let Some(fixture) = declared_by(declaration.term.as_ref())
                && let Some(definition) = live.predicates.get(&fixture)
                && self.terms_of(&fixture).is_empty()
            {
                self.predicates.insert(fixture, definition.clone());
                self.push(declaration.clone());
            }
        }
        Ok(self)
    }

    /// The same, with the fixtures of `live` in the place of its own, so that none of those tests is weakened.
    pub fn keeping_suite(self, live: &Self) -> Result<Self> {
        let mut book = self.keeping_tests(live, &[])?;
        let declared = book.fixtures();
        for declaration in live.predicates.get(&Indicator::new(FIXTURE, 1)).iter().flat_map(|it| &it.clauses)
        {
            let Some(fixture) = declared_by(declaration.term.as_ref()) else { continue };
            book.predicates.extend(live.predicates.get(&fixture).map(|it| (fixture.clone(), it.clone())));
            if !declared.contains(&fixture) {
                book.push(declaration.clone());
            }
        }
        Ok(book)
    }

    fn push(&mut self, clause: Written) {
        if let Some(predicate) = cells_syntax::clause_parts(clause.term.as_ref()).0.indicator() {
            self.predicates.entry(predicate).or_default().clauses.push(clause);
        }
    }

    /// What changes on the way from this to `next`.
    pub fn diff(&self, next: &Self) -> RuleDiff {
        let mut diff =
            RuleDiff { added: next.beyond(self), removed: self.beyond(next), reordered: Vec::new() };
        for predicate in self.predicates.keys() {
            let (old, new) = (self.terms_of(predicate), next.terms_of(predicate));
            let shared = |these: &[&Term], those: &[&Term]| {
                let mut those: HashSet<&Term> = those.iter().copied().collect();
                these.iter().filter(|&&it| those.remove(it)).map(|&it| it.clone()).collect::<Vec<_>>()
            };
            diff.reordered.extend((shared(&old, &new) != shared(&new, &old)).then(|| predicate.to_string()));
        }
        diff
    }

    /// The directives and clauses that `other` lacks.
    fn beyond(&self, other: &Self) -> Vec<String> {
        let mut theirs = foldhash::HashMap::<Term, usize>::default();
        other.sentences().for_each(|(term, _)| *theirs.entry(term).or_default() += 1);
        let is_extra = |(term, _): &(Term, _)| {
            theirs.get_mut(term).filter(|copies| **copies > 0).map(|copies| *copies -= 1).is_none()
        };
        self.sentences().filter(is_extra).map(|(term, names)| one_line(&term, names, &self.syntax)).collect()
    }

    fn sentences(&self) -> impl Iterator<Item = (Term, &[Box<str>])> {
        let directive = |goal: Term| (Term::compound(":-", [goal]), &[][..]);
        let definitions = self.predicates.iter().filter(|(_, it)| it.is_program());
        self.syntax.changes().into_iter().map(directive).chain(definitions.flat_map(
            move |(predicate, it)| {
                let declarations = crate::inspect::declarations(predicate, &it.properties, false);
                declarations.map(directive).chain(it.clauses.iter().map(|it| (it.term.clone(), &*it.names)))
            },
        ))
    }
}

impl Definition {
    fn is_program(&self) -> bool {
        !self.clauses.is_empty() || self.properties.table.is_some() || self.properties.volatile
    }
}

/// Every name by which a term could call something: a closure has fewer arguments than its predicate.
pub(super) fn names_in(term: TermRef<'_>) -> impl Iterator<Item = &str> {
    term.subterms().filter_map(|it| Some(it.functor()?.0))
}
