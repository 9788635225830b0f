//! A program's rules and their call graph. What is derived from them is kept until a change reaches it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cells_syntax::{Indicator, Properties, Term, TermRef, clause_parts};
use foldhash::{HashMap, HashSet};

use crate::builtin::is_builtin;
use crate::graph::components;
use crate::scan::Scan;
use crate::structure::Summary;
use crate::verdict::Verdict;
use crate::walk::join_rule;

/// A clause's place in its predicate, ascending in clause order.
pub type Position = i64;

/// Beside rules, up to this many facts are worth adding one by one: proofs rest on base cases.
pub const BASE_CASES: u64 = 64;

/// The place of the rule that stands for what a table's modes call. It is no rule of the program's own.
pub const JOINS: Position = Position::MAX;

/// An index into `Program::nodes`.
pub(crate) type Id = usize;

/// What is known of the facts that a [`Program`] was not given one by one. From the tamest to the wildest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Facts {
    #[default]
    None,
    Ground,
    /// Some have a variable as an argument.
    Open,
    /// Some have a variable within an argument.
    Nested,
}

impl Facts {
    pub fn of(fact: TermRef<'_>) -> Self {
        let kind = |arg: TermRef<'_>| match arg.as_var() {
            Some(_) => Self::Open,
            None if arg.is_ground() => Self::Ground,
            None => Self::Nested,
        };
        fact.args().map(kind).max().unwrap_or(Self::Ground)
    }
}

pub(crate) struct Clause {
    pub term: Term,
    pub scan: Scan,
    /// The nodes of `scan.calls`.
    pub callees: Vec<Id>,
    pub verdict: Option<Arc<Verdict>>,
    /// Whether its findings may have changed since the last review.
    pub unreviewed: bool,
    /// A hash of its findings at the last review.
    pub reviewed: Option<u64>,
}

impl Clause {
    pub fn is_rule(&self) -> bool {
        clause_parts(self.term.as_ref()).1.is_some()
    }
}

/// A predicate that is defined or called.
pub(crate) struct Node {
    pub name: Arc<Indicator>,
    /// Whether the program defines it. If not, it is a builtin or undefined.
    pub known: bool,
    pub table: Option<Term>,
    /// Whether the search for a proof that it ends is kept short.
    pub brief: bool,
    pub facts: Facts,
    pub clauses: BTreeMap<Position, Clause>,
    /// The clauses that call it.
    callers: HashSet<(Id, Position)>,
    /// Where these are set, they are set for all that it reaches.
    pub summary: Option<Arc<Summary>>,
    pub verdict: Option<Arc<Verdict>>,
}

impl Node {
    pub fn callees(&self) -> impl Iterator<Item = Id> {
        self.clauses.values().flat_map(|clause| &clause.callees).copied()
    }
}

/// The rules of a cell or a file.
#[derive(Default)]
pub struct Program {
    pub(crate) nodes: Vec<Node>,
    ids: HashMap<Indicator, Id>,
    /// Predicates that have changed, whose callers have not been told.
    changed: BTreeSet<Id>,
    pub(crate) unreviewed: Vec<(Id, Position)>,
}

impl Program {
    /// Makes a predicate known, with these properties in place of any earlier ones.
    pub fn declare(&mut self, predicate: &Indicator, properties: &Properties) {
        let id = self.define(predicate);
        if self.nodes[id].table != properties.table {
            self.nodes[id].table.clone_from(&properties.table);
            self.take(id, JOINS);
            if let Some(rule) = properties.table.as_ref().and_then(|table| join_rule(table.as_ref())) {
                self.put(id, JOINS, rule, None);
            }
            self.changed.insert(id);
        }
    }

    /// For a packaged predicate: the search for a proof is short, and its failure is no warning to callers.
    pub fn set_brief(&mut self, predicate: &Indicator, brief: bool) {
        let id = self.define(predicate);
        if std::mem::replace(&mut self.nodes[id].brief, brief) != brief {
            self.changed.insert(id);
        }
    }

    /// Makes a predicate known, and says what facts it has besides the clauses that were added.
    pub fn set_facts(&mut self, predicate: &Indicator, facts: Facts) {
        let id = self.define(predicate);
        if std::mem::replace(&mut self.nodes[id].facts, facts) != facts {
            self.changed.insert(id);
        }
    }

    /// Adds a rule or a fact, in place of any at that position. A grammar rule must have been translated.
    pub fn add(&mut self, position: Position, clause: TermRef<'_>) {
        let Some(predicate) = clause_parts(clause).0.indicator() else { return };
        let id = self.define(&predicate);
        self.take(id, position);
        self.put(id, position, clause.to_term(), None);
    }

    pub fn remove(&mut self, predicate: &Indicator, position: Position) {
        if let Some(id) = self.id(predicate) {
            self.take(id, position);
        }
    }

    /// Makes a predicate unknown again.
    pub fn forget(&mut self, predicate: &Indicator) {
        let Some(id) = self.id(predicate) else { return };
        while let Some((&position, _)) = self.nodes[id].clauses.first_key_value() {
            self.take(id, position);
        }
        (self.nodes[id].table, self.nodes[id].facts) = (None, Facts::None);
        self.set_known(id, false);
    }

    pub fn defines(&self, predicate: &Indicator) -> bool {
        self.node(predicate).is_some_and(|node| node.known)
    }

    /// What one rule calls itself.
    pub fn calls(&self, predicate: &Indicator, position: Position) -> Vec<Indicator> {
        self.names(self.callees_at(predicate, position).iter().copied())
    }

    fn callees_at(&self, predicate: &Indicator, position: Position) -> &[Id] {
        self.node(predicate)
            .and_then(|node| node.clauses.get(&position))
            .map_or(&[], |clause| &clause.callees)
    }

    /// All that one rule can reach, however much that is.
    pub fn reaches(&self, predicate: &Indicator, position: Position) -> Vec<Indicator> {
        self.names(self.pending(self.callees_at(predicate, position), |_| false).into_iter().flatten())
    }

    pub(crate) fn names(&self, ids: impl Iterator<Item = Id>) -> Vec<Indicator> {
        ids.map(|id| &*self.nodes[id].name).collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    pub(crate) fn id(&self, predicate: &Indicator) -> Option<Id> {
        self.ids.get(predicate).copied()
    }

    pub(crate) fn node(&self, predicate: &Indicator) -> Option<&Node> {
        self.id(predicate).map(|id| &self.nodes[id])
    }

    fn intern(&mut self, predicate: &Indicator) -> Id {
        self.id(predicate).unwrap_or_else(|| {
            self.ids.insert(predicate.clone(), self.nodes.len());
            self.nodes.push(Node {
                name: Arc::new(predicate.clone()),
                known: false,
                table: None,
                brief: false,
                facts: Facts::None,
                clauses: BTreeMap::new(),
                callers: HashSet::default(),
                summary: None,
                verdict: None,
            });
            self.nodes.len() - 1
        })
    }

    fn define(&mut self, predicate: &Indicator) -> Id {
        let id = self.intern(predicate);
        self.set_known(id, true);
        id
    }

    fn set_known(&mut self, id: Id, known: bool) {
        if std::mem::replace(&mut self.nodes[id].known, known) == known {
            return;
        }
        self.changed.insert(id);
        // Which arguments are goals depends on whether the program or the library defines the callee.
        if is_builtin(&self.nodes[id].name) {
            let every = self
                .nodes
                .iter()
                .enumerate()
                .flat_map(|(id, node)| node.clauses.iter().map(move |c| (id, c)));
            let name = &*self.nodes[id].name.name;
            let mentions = |clause: &Clause| {
                clause.term.as_ref().subterms().any(|t| t.functor().is_some_and(|f| f.0 == name))
            };
            let callers: Vec<_> =
                every.filter(|(_, (_, clause))| mentions(clause)).map(|(id, (&at, _))| (id, at)).collect();
            for (caller, position) in callers {
                if let Some(clause) = self.take(caller, position) {
                    self.put(caller, position, clause.term, clause.reviewed);
                }
            }
        }
    }

    fn put(&mut self, id: Id, position: Position, term: Term, reviewed: Option<u64>) {
        let scan = Scan::of_clause(term.as_ref(), &|name| self.defines(name));
        let callees: Vec<Id> = scan.calls.iter().map(|(name, _)| self.intern(name)).collect();
        for &callee in &callees {
            self.nodes[callee].callers.insert((id, position));
        }
        let clause = Clause { term, scan, callees, verdict: None, unreviewed: true, reviewed };
        self.nodes[id].clauses.insert(position, clause);
        self.unreviewed.push((id, position));
        self.changed.insert(id);
    }

    fn take(&mut self, id: Id, position: Position) -> Option<Clause> {
        let clause = self.nodes[id].clauses.remove(&position)?;
        for &callee in &clause.callees {
            self.nodes[callee].callers.remove(&(id, position));
        }
        if self.unreviewed.last() == Some(&(id, position)) {
            self.unreviewed.pop();
        }
        self.changed.insert(id);
        Some(clause)
    }

    /// Drops what was derived from the predicates that have changed.
    pub(crate) fn catch_up(&mut self) {
        let mut open: Vec<Id> = std::mem::take(&mut self.changed).into_iter().collect();
        let mut seen: HashSet<Id> = open.iter().copied().collect();
        while let Some(id) = open.pop() {
            (self.nodes[id].summary, self.nodes[id].verdict) = (None, None);
            let callers = std::mem::take(&mut self.nodes[id].callers);
            for &(caller, position) in &callers {
                if let Some(clause) = self.nodes[caller].clauses.get_mut(&position) {
                    clause.verdict = None;
                    if !std::mem::replace(&mut clause.unreviewed, true) {
                        self.unreviewed.push((caller, position));
                    }
                }
                open.extend(seen.insert(caller).then_some(caller));
            }
            self.nodes[id].callers = callers;
        }
    }

    /// The components that `roots` reach without passing a node that is `done`, each after its callees.
    pub(crate) fn pending(&self, roots: &[Id], done: impl Fn(&Node) -> bool) -> Vec<Vec<Id>> {
        let (mut ids, mut places, mut edges) = (Vec::new(), HashMap::default(), Vec::new());
        let mut place = |ids: &mut Vec<Id>, id: Id| {
            (!done(&self.nodes[id])).then(|| {
                *places.entry(id).or_insert_with(|| {
                    ids.push(id);
                    ids.len() - 1
                })
            })
        };
        for &root in roots {
            place(&mut ids, root);
        }
        while let Some(&id) = ids.get(edges.len()) {
            edges.push(self.nodes[id].callees().filter_map(|callee| place(&mut ids, callee)).collect());
        }
        components(&edges)
            .into_iter()
            .map(|members| members.into_iter().map(|place| ids[place]).collect())
            .collect()
    }
}
