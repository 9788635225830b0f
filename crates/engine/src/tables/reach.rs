//! What a predicate's rules can reach: their call graph, and all whose change makes a table stale.

use std::cell::RefCell;
use std::rc::Rc;

use cells_analysis::{Call, Program, Under, guard, hides_goals, join_rule, walk};
use cells_syntax::builtins::Effect;
use cells_syntax::{Indicator, Properties, Term, TermRef, clause_parts};
use foldhash::{HashMap, HashSet};

use crate::database::{Content, Predicate, PredicateId, Row, Scope};
use crate::dispatch::Rule;
use crate::host::Setting;
use crate::machine::{Machine, Stop};
use crate::number::Function;

/// Whether the facts are few enough to search for those with variables, which then count as rules.
pub fn lists_open_facts(predicate: &Predicate) -> bool {
    !predicate.deferred && predicate.rows.count() <= 256
}

/// What changes without notice: by backtracking, in place, or with no version to show it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    #[default]
    None,
    /// Global variables, of which most programs have none.
    Globals,
    /// Operators and flags.
    Settings,
}

/// What rules read besides the predicates that they name.
#[derive(Clone, Copy, Default)]
struct Unnamed {
    /// Predicates that are only known at run time.
    any_clause: bool,
    state: State,
    /// Anything that may be different in the next request: the clock, chance, a tool or another cell.
    passing: bool,
}

impl Unnamed {
    const ALL: Self = Self { any_clause: true, state: State::Globals, passing: true };

    fn add(&mut self, other: Self) {
        self.any_clause |= other.any_clause;
        self.state = self.state.max(other.state);
        self.passing |= other.passing;
    }
}

/// A known predicate, as it was at some version.
pub struct Definition {
    pub predicate: PredicateId,
    pub table: Option<Term>,
    /// The rules, and the facts with variables where those are listed.
    pub clauses: Vec<(Option<Rule>, Term)>,
    /// Whether there are other facts.
    pub has_rows: bool,
    version: u64,
    /// The predicates that the rules call or inspect, whoever defines them.
    named: Vec<PredicateId>,
    unnamed: Unnamed,
}

/// A mirror of the program's rules, as far as tables have needed them.
#[derive(Default)]
pub struct Reach {
    pub graph: Program,
    pub definitions: HashMap<Indicator, Rc<Definition>>,
    /// The predicates whose whole reach was mirrored at this version of the database.
    mirrored: (u64, HashSet<PredicateId>),
    /// One that waits for the host to supply a predicate. Starting again each time would be quadratic.
    pub suspended: Option<Traversal>,
}

/// What a traversal has the host supply.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wake {
    Rules,
    Facts,
}

pub struct Traversal {
    root: (PredicateId, Wake),
    reached: HashSet<PredicateId>,
    open: Vec<PredicateId>,
    unnamed: Unnamed,
}

/// What a family of tables depends on.
pub struct Reads {
    versions: Vec<(PredicateId, u64)>,
    /// The version of the whole database at which they last held.
    checked: Option<u64>,
    any_clause: bool,
    /// What has read state holds only within the evaluation that read it.
    state: State,
    evaluation: u64,
    /// Whether they hold for one request only.
    pub passing: bool,
}

impl Reads {
    #[inline]
    pub fn still_hold(&mut self, m: &Machine, evaluation: Option<u64>) -> bool {
        let unchanged = |&(predicate, version): &(PredicateId, u64)| m.database[predicate].version == version;
        self.checked = self.checked.and_then(|checked| {
            let holds =
                checked == m.database.version || !self.any_clause && self.versions.iter().all(unchanged);
            holds.then_some(m.database.version)
        });
        let has_read_state =
            self.state == State::Settings || self.state == State::Globals && !m.globals.is_empty();
        self.checked.is_some() && (!has_read_state || evaluation == Some(self.evaluation))
    }

    pub fn expire(&mut self) {
        self.checked = None;
    }
}

impl Reach {
    pub fn reads(&mut self, m: &mut Machine, root: PredicateId, evaluation: u64) -> Result<Reads, Stop> {
        let (reached, Unnamed { any_clause, state, passing }) =
            self.traverse(m, (root, Wake::Facts), &HashSet::default())?;
        let versions =
            reached.into_iter().map(|predicate| (predicate, m.database[predicate].version)).collect();
        Ok(Reads { versions, checked: Some(m.database.version), any_clause, state, evaluation, passing })
    }

    /// The predicates that are recursive together with this one, if it is recursive and pure Datalog.
    pub fn datalog_recursion(
        &mut self,
        m: &mut Machine,
        predicate: PredicateId,
    ) -> Result<Option<Vec<Indicator>>, Stop> {
        // Most rules that are not Datalog show it themselves, and then nothing more need be woken.
        let name = m.indicator(m.database[predicate].functor);
        if self.suspended.as_ref().is_none_or(|it| it.root != (predicate, Wake::Rules))
            && !self.looks_like_datalog(m, predicate, &name)?
        {
            return Ok(None);
        }
        let (version, mut mirrored) = std::mem::take(&mut self.mirrored);
        if version != m.database.version {
            mirrored.clear();
        }
        mirrored.extend(self.traverse(m, (predicate, Wake::Rules), &mirrored)?.0);
        self.mirrored = (m.database.version, mirrored);
        Ok(self
            .graph
            .component(&name)
            .filter(|component| component.recursive && component.datalog)
            .map(|component| component.members))
    }

    fn looks_like_datalog(
        &mut self,
        m: &mut Machine,
        predicate: PredicateId,
        name: &Indicator,
    ) -> Result<bool, Stop> {
        let Some(definition) = self.mirror(m, predicate)? else { return Ok(false) };
        let mut own = Program::default();
        for &callee in definition.named.iter().filter(|&&callee| m.database[callee].known) {
            own.declare(&m.indicator(m.database[callee].functor), &Properties::default());
        }
        (0..).zip(&definition.clauses).for_each(|(position, (_, clause))| own.add(position, clause.as_ref()));
        Ok(own.component(name).is_some_and(|component| component.datalog))
    }

    /// Mirrors and gives what `root` reaches, short of the predicates that are `done`.
    fn traverse(
        &mut self,
        m: &mut Machine,
        root @ (first, wake): (PredicateId, Wake),
        done: &HashSet<PredicateId>,
    ) -> Result<(HashSet<PredicateId>, Unnamed), Stop> {
        let start = || Traversal {
            root,
            reached: HashSet::from_iter([first]),
            open: vec![first],
            unnamed: Unnamed::default(),
        };
        let Traversal { mut reached, mut open, mut unnamed, .. } =
            self.suspended.take().filter(|it| it.root == root).unwrap_or_else(start);
        while let Some(predicate) = open.pop() {
            let woken =
                if wake == Wake::Facts { m.require_clauses(predicate) } else { m.require_rules(predicate) };
            if let Err(stop) = woken {
                open.push(predicate);
                self.suspended = Some(Traversal { root, reached, open, unnamed });
                return Err(stop);
            }
            if let Some(definition) = self.mirror(m, predicate)? {
                unnamed.add(definition.unnamed);
                open.extend(
                    definition
                        .named
                        .iter()
                        .filter(|&callee| !done.contains(callee) && reached.insert(*callee)),
                );
            }
        }
        m.charge(reached.len());
        Ok((reached, unnamed))
    }

    fn mirror(&mut self, m: &mut Machine, predicate: PredicateId) -> Result<Option<Rc<Definition>>, Stop> {
        let name = m.indicator(m.database[predicate].functor);
        if !m.database[predicate].known {
            if self.definitions.remove(&name).is_some() {
                self.graph.forget(&name);
            }
            return Ok(None);
        }
        m.require_rules(predicate)?;
        let old = self.definitions.get(&name);
        if let Some(current) = old.filter(|old| old.version == m.database[predicate].version) {
            return Ok(Some(current.clone()));
        }
        let new = Rc::new(Definition::read(m, predicate)?);
        if old.is_none_or(|old| old.clauses != new.clauses || old.table != new.table) {
            self.graph.forget(&name);
            self.graph.declare(&name, &m.database[predicate].properties);
            (0..)
                .zip(&new.clauses)
                .for_each(|(position, (_, clause))| self.graph.add(position, clause.as_ref()));
        }
        self.definitions.insert(name, new.clone());
        Ok(Some(new))
    }
}

impl Definition {
    fn read(m: &mut Machine, predicate: PredicateId) -> Result<Self, Stop> {
        let stored = &m.database[predicate];
        let (rows, version, table) = (&stored.rows, stored.version, stored.properties.table.clone());
        let is_listed = |&row: &Row| match rows.content(row) {
            Content::Keys => false,
            Content::Fact(_) => lists_open_facts(stored),
            Content::Rule(_) => true,
        };
        let searched = if rows.rules() > 0 || lists_open_facts(stored) { rows.count() } else { 0 };
        let listed: Vec<Row> = rows.live().take(searched).filter(is_listed).collect();
        let mut this = Self {
            predicate,
            table,
            clauses: Vec::new(),
            has_rows: false,
            version,
            named: Vec::new(),
            unnamed: Unnamed::default(),
        };
        for row in listed {
            let clause =
                m.with_scratch_heap(|m| m.clause_in(predicate, row).and_then(|clause| m.export(clause)))?;
            let rows = &m.database[predicate].rows;
            let is_rule = matches!(rows.content(row), Content::Rule(_));
            let origin = (is_rule && m.setting == Setting::Cell)
                .then(|| Rule { predicate, position: rows.position(row) });
            if is_rule || !clause.as_ref().is_ground() {
                this.scan(m, clause.as_ref());
                this.clauses.push((origin, clause));
            }
        }
        if let Some(rule) = this.table.as_ref().and_then(|table| join_rule(table.as_ref())) {
            this.scan(m, rule.as_ref());
        }
        this.has_rows = m.database[predicate].rows.count() > this.clauses.len();
        this.named.sort_unstable();
        this.named.dedup();
        Ok(this)
    }

    fn scan(&mut self, m: &mut Machine, clause: TermRef<'_>) {
        let m = RefCell::new(m);
        let id = |name: &Indicator| {
            let m = &mut **m.borrow_mut();
            let functor = m.functor_of(name);
            m.predicate(Scope::Program, functor)
        };
        let defines = |name: &Indicator| {
            let predicate = id(name);
            m.borrow().database[predicate].known
        };
        for body in guard(clause).into_iter().chain(clause_parts(clause).1) {
            let is_whole = walk(body, &defines, |Call { goal, under }| match goal.indicator() {
                _ if under == Under::OtherCell => self.unnamed.passing = true,
                None => self.unnamed = Unnamed::ALL,
                Some(name) => {
                    let callee = id(&name);
                    let builtin =
                        Some(&m.borrow().database[callee]).filter(|p| !p.known).and_then(|p| p.documented);
                    self.named.push(callee);
                    let inspected = builtin.and_then(|builtin| self.unnamed.of_builtin(goal, builtin.effect));
                    self.named.extend(inspected.as_ref().map(id));
                }
            });
            if !is_whole {
                self.unnamed = Unnamed::ALL;
            }
            let mut functions = body
                .subterms()
                .filter_map(|term| term.functor().and_then(|(name, arity)| Function::named(name, arity)));
            self.unnamed.passing |= functions.any(|function| !function.is_constant());
        }
    }
}

impl Unnamed {
    /// Adds what a builtin reads, and gives the predicate that it inspects if the goal names one. What a
    /// builtin only updates, as `retract/1` and `flag/3` do, is not read: that happens once, when a table is filled.
    fn of_builtin(&mut self, goal: TermRef<'_>, effect: Effect) -> Option<Indicator> {
        let name = goal.functor()?.0;
        let inspected = goal.args().next().and_then(TermRef::indicator).filter(|head| &*head.name != ":");
        match (name, effect) {
            _ if hides_goals(goal) => self.add(Self::ALL),
            ("clause", _) if inspected.is_some() => return inspected,
            ("nb_getval" | "b_getval" | "nb_current" | "get_flag" | "recorded", _) => {
                self.add(Self { state: State::Globals, passing: true, any_clause: false });
            }
            ("current_op" | "current_prolog_flag", _) => {
                self.add(Self { state: State::Settings, passing: true, any_clause: false });
            }
            (_, Effect::ReadsDatabase) => {
                self.add(Self { any_clause: true, passing: true, state: State::None })
            }
            (_, Effect::RequestState | Effect::CallsTools) => self.passing = true,
            _ => {}
        }
        None
    }
}
