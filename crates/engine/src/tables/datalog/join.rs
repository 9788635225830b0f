//! Runs a plan's passes to their fixpoint, semi-naively, in slices.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::Halt;
use super::facts::Facts;
use super::lower::{Arg, Operation};
use super::steps::{Atom, Pass, Register, Source, Step, Test};
use crate::dispatch::{Orders, Rule};
use crate::machine::Machine;
use crate::number::{Function, Number};
use crate::tables::relation::{Index, NO_ROW, Relation};
use crate::tables::values::{Numbering, Value, Values};

/// The rows that are read between two looks at the limits.
const SLICE: usize = 8192;

#[derive(Default)]
pub struct Joins {
    pub relations: Vec<Relation>,
    /// For each relation: how a better last column compares with a worse, and the passes that it drives.
    better: Vec<Option<Ordering>>,
    pub readers: Vec<Vec<usize>>,
    pub indexes: Vec<(usize, Index)>,
    pub transient: Vec<usize>,
    pub facts: Vec<Facts>,
    pub passes: Vec<Pass>,
    /// Rules that no demand has reached, each with its head's demand and the rows already tried.
    pub unused: Vec<(Rule, Atom, u32)>,
    pub used: Vec<Rule>,
    /// Passes that may have new rows, lowest level first: so a negated goal is complete when it is read.
    due: BinaryHeap<Reverse<(usize, usize)>>,
    /// The pass under way, and the step that it has come to.
    running: Option<(usize, usize)>,
    /// For each step of that pass, the next row and the end of its rows.
    cursors: Vec<(u32, u32)>,
    row: Vec<Value>,
}

impl Joins {
    pub fn relation(&mut self, width: usize, better: Option<Ordering>) -> usize {
        self.relations.push(Relation::keyed(width, width - usize::from(better.is_some())));
        self.better.push(better);
        self.readers.push(Vec::new());
        self.relations.len() - 1
    }

    pub fn bytes(&self) -> usize {
        let relations = self.relations.iter().map(Relation::bytes);
        let indexes = self.indexes.iter().map(|(_, index)| index.bytes());
        relations.chain(indexes).chain(self.facts.iter().map(Facts::bytes)).sum::<usize>()
            + self.passes.len() * 512
    }

    pub fn demand(&mut self, relation: usize, key: &[Value]) {
        self.relations[relation].add(key);
        self.wake_readers(relation);
    }

    /// Empties the relations that serve one call only.
    pub fn clear_transient(&mut self) {
        for &relation in &self.transient {
            self.relations[relation].clear();
            self.readers[relation].iter().for_each(|&pass| self.passes[pass].seen = 0);
            for (_, index) in self.indexes.iter_mut().filter(|(of, _)| *of == relation) {
                *index = Index::new(std::mem::take(&mut index.columns));
            }
            self.unused
                .iter_mut()
                .filter(|(_, demand, _)| demand.relation == relation)
                .for_each(|(.., tried)| *tried = 0);
        }
    }

    /// Adds to `rows` the free columns of a relation's rows that have `key`, and gives their number.
    pub fn answers(
        &mut self,
        relation: usize,
        index: usize,
        (bound, key): (&[bool], &[Value]),
        rows: &mut Vec<Value>,
    ) -> u32 {
        let (answers, index) = (&self.relations[relation], &mut self.indexes[index].1);
        index.catch_up(answers, answers.len(), &mut self.row);
        let (mut number, mut count) = (index.first(key), 0);
        while number != NO_ROW {
            if answers.is_current(number) {
                rows.extend(
                    answers
                        .row(number)
                        .iter()
                        .zip(bound)
                        .filter(|(_, bound)| !**bound)
                        .map(|(value, _)| value),
                );
                count += 1;
            }
            number = index.next(number);
        }
        count
    }

    fn wake_readers(&mut self, relation: usize) {
        for &pass in &self.readers[relation] {
            if !std::mem::replace(&mut self.passes[pass].is_due, true) {
                self.due.push(Reverse((self.passes[pass].level, pass)));
            }
        }
    }

    /// Does a slice of work, and says whether the fixpoint has been reached.
    pub fn advance(&mut self, m: &mut Machine, values: &mut Values) -> Result<bool, Halt> {
        let mut fuel = SLICE;
        while fuel > 0 {
            let Some((pass, depth)) = self.running.take().or_else(|| self.start_pass()) else { break };
            let target = self.passes[pass].target;
            let before = self.relations[target].len();
            self.running = self.join(m, values, pass, depth, &mut fuel)?.map(|depth| (pass, depth));
            if self.relations[target].len() > before {
                self.wake_readers(target);
            }
        }
        m.charge(SLICE - fuel);
        if fuel > 0 {
            self.note_rules();
        }
        Ok(fuel > 0)
    }

    fn note_rules(&mut self) {
        self.unused.retain_mut(|(rule, demand, tried)| {
            let relation = &self.relations[demand.relation];
            let fits =
                |(arg, &value): (&Arg, &Value)| !matches!(*arg, Arg::Constant(other) if other != value);
            let mut rows = std::mem::replace(tried, relation.len())..relation.len();
            let reached = rows.any(|row| demand.args.iter().zip(relation.row(row)).all(fits));
            self.used.extend(reached.then_some(*rule));
            !reached
        });
    }

    fn start_pass(&mut self) -> Option<(usize, usize)> {
        loop {
            let Reverse((_, number)) = self.due.pop()?;
            let limit = self.passes[number].partner.map(|partner| self.passes[partner].seen);
            let pass = &mut self.passes[number];
            let end = self.relations[pass.driver].len();
            let start = std::mem::replace(&mut pass.seen, end);
            pass.is_due = false;
            if start == end || limit == Some(0) {
                continue;
            }
            self.cursors.clear();
            self.cursors.resize(pass.steps.len(), (start, end));
            if let Some(Step::Scan(scan)) = pass.steps.get(1)
                && let Source::Indexed { relation, index } = scan.source
            {
                let relation = &self.relations[relation];
                self.cursors[1].1 = limit.unwrap_or(relation.len());
                self.indexes[index].1.catch_up(relation, self.cursors[1].1, &mut self.row);
            }
            return Some((number, 0));
        }
    }

    /// Goes on with the scan at `depth`. If the fuel ends before the pass does, gives the scan to go on with.
    #[inline(never)]
    fn join(
        &mut self,
        m: &mut Machine,
        values: &mut Values,
        pass: usize,
        mut depth: usize,
        fuel: &mut usize,
    ) -> Result<Option<usize>, Halt> {
        let Self { relations, indexes, facts, cursors, row, .. } = self;
        let Pass { driver, ref steps, target, ref head, ref mut registers, .. } = self.passes[pass];
        let (registers, better) = (&mut registers[..], self.better[target]);
        let gather = |row: &mut Vec<Value>, places: &[Register], registers: &[Value]| {
            row.clear();
            row.extend(places.iter().map(|&place| registers[place]));
        };
        'scan: loop {
            let (Step::Scan(scan), (next, end)) = (&steps[depth], &mut cursors[depth]) else {
                depth -= 1;
                continue;
            };
            let number = *next;
            if number >= *end {
                let Some(outer) = depth.checked_sub(1) else { return Ok(None) };
                depth = outer;
                continue;
            }
            let Some(left) = fuel.checked_sub(1) else { return Ok(Some(depth)) };
            (*fuel, *next) = (left, number + 1);
            let found = match scan.source {
                Source::Facts(place) => facts[place].row(number),
                Source::New if relations[driver].is_current(number) => relations[driver].row(number),
                Source::New => continue,
                Source::Indexed { relation, index } => {
                    *next = indexes[index].1.next(number);
                    if !relations[relation].is_current(number) {
                        continue;
                    }
                    relations[relation].row(number)
                }
            };
            scan.take.iter().for_each(|&(column, register)| registers[register] = found[column]);
            if scan.check.iter().any(|&(column, register)| registers[register] != found[column]) {
                continue;
            }
            for (inner, step) in steps.iter().enumerate().skip(depth + 1) {
                match step {
                    Step::Scan(scan) => {
                        gather(row, &scan.key, registers);
                        match scan.source {
                            Source::Facts(place) => cursors[inner] = facts[place].rows(m, values, row)?,
                            Source::Indexed { index, .. } => cursors[inner].0 = indexes[index].1.first(row),
                            Source::New => unreachable!("only the first step reads new rows"),
                        }
                        depth = inner;
                        continue 'scan;
                    }
                    Step::Test(test) if holds(m, values, relations, test, registers, row)? => {}
                    Step::Test(_) => continue 'scan,
                }
            }
            gather(row, head, registers);
            let target = &mut relations[target];
            let Some(better) = better else {
                target.add(row);
                continue;
            };
            if let Err(known) = target.insert(row) {
                let last = row.len() - 1;
                if values.compare(m, row[last], target.row(known)[last]) == better {
                    target.replace(known, row);
                }
            }
        }
    }
}

#[inline]
fn holds(
    m: &mut Machine,
    values: &mut Values,
    relations: &[Relation],
    test: &Test,
    registers: &mut [Value],
    row: &mut Vec<Value>,
) -> Result<bool, Halt> {
    match *test {
        Test::Absent(relation, ref key) => {
            row.clear();
            row.extend(key.iter().map(|&place| registers[place]));
            return Ok(!relations[relation].contains(row));
        }
        Test::Order(Orders::EQUAL, left, right) => return Ok(registers[left] == registers[right]),
        Test::Order(Orders::UNEQUAL, left, right) => return Ok(registers[left] != registers[right]),
        Test::Order(holds, left, right) => {
            return Ok(holds.contains(values.compare(m, registers[left], registers[right])));
        }
        Test::Compare(holds, ref operations) => {
            let order = match small(operations, registers) {
                Some([right, left, ..]) => Some(left.cmp(&right)),
                None => general(m, values, operations, registers)
                    .map(|pair| pair[0].compare_promoted(&pair[1]))?,
            };
            return Ok(order.map_or(holds == Orders::UNEQUAL, |order| holds.contains(order)));
        }
        Test::Copy { to, from } => registers[to] = registers[from],
        Test::Evaluate(to, ref operations) => {
            registers[to] = match small(operations, registers).and_then(|[result, ..]| Value::small(result)) {
                Some(result) => result,
                None => {
                    let result = general(m, values, operations, registers)?;
                    m.with_scratch_heap(|m| {
                        m.number(&result[0]).and_then(|n| values.intern(m, n, &mut Numbering::default()))
                    })?
                }
            }
        }
    }
    Ok(true)
}

/// The stack, top first, after sums and differences of small integers: all that most costs need.
#[inline(always)]
fn small(operations: &[Operation<Register>], registers: &[Value]) -> Option<[i64; 3]> {
    let (mut stack, mut depth) = ([0; 3], 0);
    for &operation in operations {
        let [top, second, third] = stack;
        (stack, depth) = match operation {
            Operation::Push(register) if depth < 3 => {
                ([registers[register].as_small()?, top, second], depth + 1)
            }
            Operation::Apply(Function::Add) => ([second + top, third, 0], depth - 1),
            Operation::Apply(Function::Subtract) => ([second - top, third, 0], depth - 1),
            _ => return None,
        };
    }
    Some(stack)
}

/// The stack after any arithmetic. General tabling raises the errors, where Prolog would.
fn general(
    m: &mut Machine,
    values: &mut Values,
    operations: &[Operation<Register>],
    registers: &[Value],
) -> Result<Vec<Number>, Halt> {
    let mut stack = Vec::new();
    for &operation in operations {
        let number = match operation {
            Operation::Push(register) => m.with_scratch_heap(|m| {
                values.build(m, registers[register], &mut Vec::new()).map(|term| term.as_number())
            })?,
            Operation::Apply(function) => {
                let from = stack.len() - function.arity();
                let result = function.apply(&stack[from..], &mut m.arithmetic);
                stack.truncate(from);
                result.ok().filter(|result| !matches!(result, Number::Big(_) | Number::Rational(_)))
            }
        };
        stack.push(number.ok_or(Halt::NotDatalog)?);
    }
    Ok(stack)
}
