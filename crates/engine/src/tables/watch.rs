//! Makes a cell's Datalog recursion end. It runs as plain Prolog until a call meets itself among its ancestors.
//!
//! The outermost call into a recursive component is a root. It leaves a choice, and remembers its calls and the
//! answers that it gives. A call that meets itself cuts back to that choice, which then gives the rest of the
//! answers from a table, and the component keeps its tables until the request ends.

use cells_syntax::Indicator;
use foldhash::{HashMap, HashSet};

use super::values::{Numbering, Value, Values};
use super::{Tables, number};
use crate::atoms::Atom;
use crate::database::PredicateId;
use crate::machine::{Cell, Machine, Marks, Outcome, Stop};

struct Call {
    goal: Value,
    /// One more than the place of its parent, and of the last call of the same goal; or 0.
    parent: u32,
    earlier: u32,
}

struct Root {
    level: usize,
    component: PredicateId,
    has_looped: bool,
    values: Values,
    /// The calls of the current branch of the proof, finished or not, in order.
    calls: Vec<Call>,
    latest: HashMap<Value, u32>,
    given: HashSet<Value>,
    counted: usize,
}

/// Where the proof is. It is kept on the heap, so that backtracking restores it.
#[derive(Clone, Copy)]
struct Position {
    root: usize,
    /// The innermost call that has not exited, from 1, and how many calls the branch has.
    call: u32,
    calls: u32,
    /// Where the clauses of that call exit to. A last call exits there too, and so needs no frame.
    exit: Cell,
}

impl Position {
    fn of(term: Cell) -> Option<Self> {
        let [root, call, calls, exit] = term.matches(Atom::HIDDEN)?;
        Some(Self { root: number(root), call: number(call) as u32, calls: number(calls) as u32, exit })
    }

    fn term(self, m: &mut Machine) -> Cell {
        m.compound(
            Atom::HIDDEN,
            &[
                Cell::int(self.root as i64),
                Cell::int(self.call.into()),
                Cell::int(self.calls.into()),
                self.exit,
            ],
        )
    }

    /// The current position as a term, which is `[]` outside every root.
    fn current(m: &Machine) -> Cell {
        m.watched.args().next().unwrap_or(Cell::NIL)
    }

    fn go_to(m: &mut Machine, position: Cell) {
        if m.watched == Cell::NIL {
            m.watched = m.compound(Atom::HIDDEN, &[Cell::NIL]);
            m.freeze();
        }
        m.set_argument(m.watched, 0, position);
    }
}

#[derive(Default)]
pub struct Watch {
    roots: Vec<Root>,
    /// For each predicate, the first of its component if it is watched, as of a version of the database.
    components: (u64, HashMap<PredicateId, Option<PredicateId>>),
    tabled: HashSet<PredicateId>,
    reported: Vec<Indicator>,
    numbering: Numbering,
    pub bytes: usize,
}

impl Watch {
    pub fn mark(&self, marks: &mut Marks) {
        self.roots.iter().for_each(|root| root.values.mark(marks));
    }

    /// Ends the request, and gives the predicates that it tabled.
    pub fn finish(&mut self) -> Vec<Indicator> {
        let components = std::mem::take(&mut self.components);
        std::mem::replace(self, Self { components, ..Self::default() }).reported
    }

    /// Drops the roots whose choices are gone.
    fn drop_roots_above(&mut self, level: usize) {
        while let Some(root) = self.roots.pop_if(|root| root.level > level) {
            self.bytes -= root.counted;
        }
    }

    fn intern(&mut self, m: &mut Machine, root: usize, term: Cell) -> Result<Value, Stop> {
        let root = &mut self.roots[root];
        let bytes = root.values.bytes() + 32 * root.calls.len() + 8 * root.given.len() + size_of::<Root>();
        self.bytes = self.bytes + bytes - std::mem::replace(&mut root.counted, bytes);
        self.numbering.clear();
        root.values.intern(m, term, &mut self.numbering)
    }

    /// Notes that a root gives an answer, and says whether it has not done so before.
    pub fn give(&mut self, m: &mut Machine, root: usize, answer: Cell) -> Outcome {
        let answer = self.intern(m, root, answer)?;
        Ok(self.roots[root].given.insert(answer))
    }

    /// Whether a root did not give this answer before it looped.
    pub fn is_new(&mut self, m: &mut Machine, root: usize, answer: Cell) -> Outcome {
        Ok(self.roots[root].given.is_empty() || self.give(m, root, answer)?)
    }

    /// Starts the clauses of the call at `position`, which exit to the current continuation.
    pub fn enter(m: &mut Machine, goal: Cell, position: Cell) -> Outcome {
        let position =
            Position::of(position).map(|position| Position { exit: Cell::opaque(m.cp.0), ..position });
        let position = position.expect("the position is the watch's own").term(m);
        Position::go_to(m, position);
        Err(m.delegate("$untabled", &[goal]))
    }

    /// Exits from a call, to the position `outer`.
    pub fn leave(&mut self, m: &mut Machine, mut outer: Cell, answer: Cell) -> Outcome {
        let inner = Position::of(Position::current(m)).expect("a call was entered");
        match Position::of(outer).filter(|outer| outer.root == inner.root) {
            Some(position) => outer = Position { calls: inner.calls, ..position }.term(m),
            None if m.level() == self.roots[inner.root].level => {
                m.drop_choice();
                self.drop_roots_above(m.level());
            }
            None => _ = self.give(m, inner.root, answer)?,
        }
        Position::go_to(m, outer);
        Ok(true)
    }
}

impl Root {
    /// Adds a call under `position`, and gives its number. Fails if it is among its own ancestors.
    fn add(&mut self, goal: Value, position: Position) -> Option<u32> {
        for undone in self.calls.drain(position.calls as usize..).rev() {
            self.latest.insert(undone.goal, undone.earlier);
        }
        // Had a still earlier call of the goal not exited, the latest one would have met it.
        let latest = self.latest.entry(goal).or_default();
        let mut ancestor = position.call;
        while *latest != 0 && ancestor > *latest {
            ancestor = self.calls[ancestor as usize - 1].parent;
        }
        (*latest == 0 || ancestor != *latest).then(|| {
            let earlier = std::mem::replace(latest, self.calls.len() as u32 + 1);
            self.calls.push(Call { goal, parent: position.call, earlier });
            *latest
        })
    }
}

impl Tables {
    /// The first predicate of this one's component, if that is recursive and pure Datalog.
    pub(super) fn watched_component(
        &mut self,
        m: &mut Machine,
        predicate: PredicateId,
    ) -> Result<Option<PredicateId>, Stop> {
        let (version, components) = &mut self.watch.components;
        if std::mem::replace(version, m.database.version) != m.database.version {
            components.clear();
        }
        if let Some(&known) = components.get(&predicate) {
            return Ok(known);
        }
        let first = self
            .reach
            .datalog_recursion(m, predicate)?
            .map(|members| self.reach.definitions[&members[0]].predicate);
        components.insert(predicate, first);
        Ok(first)
    }

    /// A call of a predicate that is not declared tabled.
    pub(super) fn call_watched(&mut self, m: &mut Machine, predicate: PredicateId, goal: Cell) -> Outcome {
        let Some(component) = self.watched_component(m, predicate)? else {
            return Err(m.delegate("$untabled", &[goal]));
        };
        // Within a declared table's recursion order does not matter, and a root could not be resumed.
        let running = self
            .completion
            .running_family()
            .and_then(|id| self.families[id].as_ref())
            .map(|family| family.predicate);
        if running.map(|p| self.watched_component(m, p)).transpose()? == Some(Some(component)) {
            return self.call(m, predicate, goal);
        }
        let (watch, outer) = (&mut self.watch, Position::current(m));
        let Some(position) =
            Position::of(outer).filter(|position| watch.roots[position.root].component == component)
        else {
            return if watch.tabled.contains(&component) {
                self.call(m, predicate, goal)
            } else {
                watch.start_root(m, component, goal, outer)
            };
        };
        let value = watch.intern(m, position.root, goal)?;
        let root = &mut watch.roots[position.root];
        // Once another root has looped, this one goes on from a table too.
        let Some(call) = root.add(value, position).filter(|_| !watch.tabled.contains(&component)) else {
            root.has_looped = true;
            m.cut_to(root.level);
            if watch.tabled.insert(component) {
                watch.reported.extend(self.reach.datalog_recursion(m, predicate)?.into_iter().flatten());
            }
            return Ok(false);
        };
        let inner = Position { call, calls: call, ..position }.term(m);
        if Cell::opaque(m.cp.0) == position.exit {
            Position::go_to(m, inner);
            return Err(m.delegate("$untabled", &[goal]));
        }
        Err(m.delegate("$watch", &[goal, inner, outer, Cell::NIL]))
    }
}

impl Watch {
    fn start_root(&mut self, m: &mut Machine, component: PredicateId, goal: Cell, outer: Cell) -> Outcome {
        self.drop_roots_above(m.level());
        let mut values = Values::default();
        self.numbering.clear();
        let value = values.intern(m, goal, &mut self.numbering)?;
        if self.numbering.attributed.is_some() {
            let copy = m.duplicate_without_attributes(goal)?;
            return Err(m.delegate("$watch_apart", &[copy, goal]));
        }
        let (root, answer) = (self.roots.len(), m.callable(Atom::HIDDEN, &self.numbering.variables));
        m.push_retry(retry_root, &[goal, Cell::int(root as i64), answer]);
        let (calls, latest) =
            (vec![Call { goal: value, parent: 0, earlier: 0 }], HashMap::from_iter([(value, 1)]));
        let (level, given) = (m.level(), HashSet::default());
        self.roots.push(Root {
            level,
            component,
            has_looped: false,
            values,
            calls,
            latest,
            given,
            counted: 0,
        });
        let inner = Position { root, call: 1, calls: 1, exit: Cell::NIL }.term(m);
        Err(m.delegate("$watch", &[goal, inner, outer, answer]))
    }
}

fn retry_root(m: &mut Machine, state: &[Cell]) -> Outcome {
    if !m.with_tables(|tables, _| std::mem::take(&mut tables.watch.roots[number(state[1])].has_looped)) {
        return Ok(false);
    }
    // The root lives as long as its choice does.
    m.push_retry(retry_root, state);
    Err(m.delegate("$watch_rest", state))
}
