//! Tables: each call of a tabled predicate is answered once, and its answers are kept until they are stale.
//!
//! A predicate's tables are a `family`. `calls` finds a call's table and gives its answers. A new table is
//! filled by `datalog` where the rules allow, and otherwise by the machine, under `completion`. In a cell,
//! `watch` gives a table to Datalog recursion that would not end without one.

pub mod builtins;
mod calls;
mod completion;
mod datalog;
mod family;
mod modes;
mod reach;
mod relation;
mod values;
mod watch;

use cells_syntax::Indicator;
use foldhash::HashMap;

use self::completion::Completion;
use self::family::Family;
use self::reach::Reach;
use self::values::{Numbering, Value};
use self::watch::Watch;
use crate::database::PredicateId;
use crate::machine::{Cell, Machine, Marks, Stop};

/// The most bytes of tables that outlive a request.
const MOST_KEPT: usize = 128 << 20;

/// A machine's tables. They are lent out while a builtin works on them, and do not exist before that.
#[derive(Default)]
pub struct Shelf {
    tables: Option<Box<Tables>>,
    pub bytes: usize,
}

#[derive(Default)]
struct Tables {
    /// Those that are not current are kept while a choice may give more of their answers.
    families: Vec<Option<Family>>,
    vacant: Vec<usize>,
    current: HashMap<PredicateId, usize>,
    retired: Vec<usize>,
    retired_bytes: usize,
    family_bytes: usize,
    /// The family whose Datalog evaluation has paused.
    paused: Option<usize>,
    completion: Completion,
    reach: Reach,
    watch: Watch,
    scratch: Scratch,
}

/// The row in hand, as values and as terms, and its variables.
#[derive(Default)]
struct Scratch {
    row: Vec<Value>,
    terms: Vec<Cell>,
    numbering: Numbering,
    variables: Vec<Cell>,
}

/// A family's number as a cell that is unlikely to be any other word of a choice.
fn ticket(family: usize) -> Cell {
    Cell::int(0x7ab1e << 40 | family as i64)
}

fn ticketed(cell: Cell) -> usize {
    number(cell) as u32 as usize
}

fn number(cell: Cell) -> usize {
    cell.as_int().expect("the tables' own predicates pass on their integers") as usize
}

impl Tables {
    /// The predicate's family, which is new if anything that the last one read has changed.
    fn family(&mut self, m: &mut Machine, predicate: PredicateId) -> Result<usize, Stop> {
        if let Some(&id) = self.current.get(&predicate) {
            let family = self.families[id].as_mut().expect("a current family exists");
            if family.open > 0 || family.reads.still_hold(m, self.completion.evaluation()) {
                return Ok(id);
            }
            self.retire(m, predicate);
        }
        let family = Family::new(m, &mut self.reach, predicate, self.completion.evaluation_or_next())?;
        let id = self.vacant.pop().unwrap_or(self.families.len());
        self.families.resize_with(self.families.len().max(id + 1), || None);
        self.families[id] = Some(family);
        self.current.insert(predicate, id);
        Ok(id)
    }

    fn retire(&mut self, m: &Machine, predicate: PredicateId) {
        let Some(id) = self.current.remove(&predicate) else { return };
        self.retired.push(id);
        self.retired_bytes +=
            self.families[id].as_ref().map_or(0, |family| family.counted) + size_of::<Family>();
        if self.retired_bytes >= size_of_val(m.choice_words()) {
            self.drop_retired(m.choice_words());
        }
    }

    fn drop_retired(&mut self, choices: &[Cell]) {
        let read: foldhash::HashSet<Cell> =
            choices.iter().copied().filter(|word| word.0 >> 43 == ticket(0).0 >> 43).collect();
        for id in self.retired.extract_if(.., |&mut id| !read.contains(&ticket(id))) {
            self.family_bytes -= self.families[id].take().map_or(0, |family| family.counted);
            self.vacant.push(id);
        }
        self.retired_bytes = 0;
    }

    /// Drops the families that `doomed` picks, or marks those that are being filled to be dropped afterwards.
    fn abolish(&mut self, m: &Machine, doomed: impl Fn(PredicateId, &Family) -> bool) {
        for (predicate, id) in self.current.clone() {
            match self.families[id].as_mut().filter(|family| doomed(predicate, family)) {
                Some(family) if family.open > 0 => family.reads.expire(),
                Some(_) => self.retire(m, predicate),
                None => {}
            }
        }
    }

    fn recount(&mut self, id: usize) {
        if let Some(family) = &mut self.families[id] {
            let bytes = family.bytes();
            self.family_bytes = self.family_bytes + bytes - std::mem::replace(&mut family.counted, bytes);
        }
    }

    fn bytes(&self) -> usize {
        self.family_bytes + self.completion.bytes + self.watch.bytes
    }
}

impl Shelf {
    pub fn mark(&self, marks: &mut Marks) {
        if let Some(tables) = &self.tables {
            tables.families.iter().flatten().for_each(|family| family.values.mark(marks));
            tables.completion.captured().for_each(|record| marks.scan(record.cells()));
            tables.watch.mark(marks);
        }
    }

    /// The words among which are the addresses of code that waiting continuations will run.
    pub fn waiting_words(&self) -> impl Iterator<Item = &Cell> {
        self.tables.iter().flat_map(|tables| tables.completion.captured()).flat_map(|record| record.cells())
    }

    /// Drops what was being filled under choices from `level` up, which an exception or a limit has removed.
    #[inline]
    pub fn unwind(&mut self, level: usize) {
        let Some(tables) = &mut self.tables else { return };
        tables.abandon(level);
        tables.reach.suspended = None;
        if let Some(id) = tables.paused.take() {
            tables.families[id]
                .iter_mut()
                .flat_map(|family| &mut family.datalog)
                .for_each(datalog::Evaluator::forget);
            tables.recount(id);
        }
        self.bytes = tables.bytes();
    }
}

impl Machine {
    #[inline(always)]
    fn with_tables<T>(&mut self, job: impl FnOnce(&mut Tables, &mut Self) -> T) -> T {
        let mut tables = self.tables.tables.take().unwrap_or_default();
        let result = job(&mut tables, self);
        self.tables = Shelf { bytes: tables.bytes(), tables: Some(tables) };
        result
    }

    /// Whether calls of a cell's predicate must be watched, in case its recursion does not end.
    pub(crate) fn needs_watching(&mut self, predicate: PredicateId) -> Result<bool, Stop> {
        Ok(self.with_tables(|tables, m| tables.watched_component(m, predicate))?.is_some())
    }

    /// Drops the tables that last for one request, and gives the predicates that it tabled to make them end.
    pub(crate) fn finish_tables(&mut self) -> Vec<Indicator> {
        if self.tables.tables.is_none() {
            return Vec::new();
        }
        self.with_tables(|tables, m| {
            let crowded = tables.family_bytes > MOST_KEPT;
            tables.abolish(m, |_, family| crowded || family.reads.passing);
            tables.drop_retired(&[]);
            tables.completion = tables.completion.emptied();
            tables.watch.finish()
        })
    }
}
