//! Tables of Datalog predicates, filled a set at a time and without the machine.
//!
//! Rules are lowered (`lower`), rewritten for each way in which they are called (`plan`), compiled to nested
//! loops (`steps`) and run to their fixpoint (`join`) over copies of the facts that they ask for (`facts`).
//! A plan keeps its relations, so a later call derives only what earlier ones did not.

mod facts;
mod join;
mod lower;
mod plan;
mod steps;

use cells_syntax::Indicator;

use self::join::Joins;
use self::lower::Derived;
use self::plan::{Called, Strategy, plan};
use super::reach::Reach;
use super::values::{Value, Values};
use crate::dispatch::Rule;
use crate::machine::{Machine, Stop};

pub enum Halt {
    Stop(Stop),
    /// The data or the call needs general tabling, which gives the answers or raises the error.
    NotDatalog,
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

struct Plan {
    strategy: Strategy,
    joins: Joins,
    called: Called,

    /// With tail calls: how many calls there have been, how much they visited, and how much they found.
    calls: usize,
    visits: usize,
    found: usize,
}

impl Plan {
    /// Tail calls share nothing between callers, which is waste once many visit much and find little.
    fn repeats_work(&self) -> bool {
        self.calls >= 8 && self.visits / 4 > self.found + self.calls
    }

    fn answers(&mut self, (bound, key): (&[bool], &[Value]), rows: &mut Vec<Value>) -> u32 {
        let Called { demands, answers } = self.called;
        if self.strategy != Strategy::TailCalls && !key.is_empty() {
            let index = self.joins.index(answers, (0..bound.len()).filter(|&column| bound[column]).collect());
            return self.joins.answers(answers, index, (bound, key), rows);
        }
        let count = self.joins.relations[answers].drain_into(rows);
        self.calls += 1;
        self.visits += self.joins.relations[demands].len() as usize;
        self.found += count as usize;
        self.joins.clear_transient();
        count
    }
}

pub struct Evaluator {
    program: Vec<Derived>,
    /// For each set of bound arguments that has been called, its plan if there is one.
    plans: Vec<(Vec<bool>, Option<Plan>)>,
}

/// How many answers a call has, and the rules behind them.
pub struct Solved {
    pub count: u32,
    pub rules: Vec<Rule>,
}

impl Evaluator {
    pub fn new(
        m: &mut Machine,
        values: &mut Values,
        reach: &mut Reach,
        predicate: &Indicator,
    ) -> Option<Self> {
        Some(Self { program: lower::lower(m, values, reach, predicate)?, plans: Vec::new() })
    }

    pub fn bytes(&self) -> usize {
        self.plans.iter().flat_map(|(_, plan)| plan).map(|plan| plan.joins.bytes()).sum()
    }

    /// Drops all that has been derived, as when a limit has cut a call short.
    pub fn forget(&mut self) {
        self.plans.clear();
    }

    fn plan(&self, bound: &[bool], strategies: &[Strategy]) -> Option<Plan> {
        plan(&self.program, bound, Strategy::AsWritten)?;
        strategies.iter().find_map(|&strategy| {
            let (joins, called) = plan(&self.program, bound, strategy)?;
            Some(Plan { strategy, joins, called, calls: 0, visits: 0, found: 0 })
        })
    }

    /// Does a slice of the work for a call whose `bound` arguments are `key`. After the last, which is the one
    /// that gives something, each answer's free arguments are in `rows`. A moded argument comes last.
    pub fn advance(
        &mut self,
        m: &mut Machine,
        values: &mut Values,
        (bound, key): (&[bool], &[Value]),
        rows: &mut Vec<Value>,
    ) -> Result<Option<Solved>, Halt> {
        const STRATEGIES: [Strategy; 3] = [Strategy::TailCalls, Strategy::Reordered, Strategy::AsWritten];
        let place = self.plans.iter().position(|(planned, _)| planned == bound).unwrap_or_else(|| {
            // With nothing free or nothing bound, sharing between calls is never worse than tail calls.
            let mixed = !key.is_empty() && key.len() < bound.len();
            self.plans.push((bound.to_vec(), self.plan(bound, &STRATEGIES[usize::from(!mixed)..])));
            self.plans.len() - 1
        });
        if self.plans[place].1.as_ref().is_some_and(Plan::repeats_work) {
            self.plans[place].1 = self.plan(bound, &STRATEGIES[1..]);
        }
        let plan = self.plans[place].1.as_mut().ok_or(Halt::NotDatalog)?;
        plan.joins.demand(plan.called.demands, key);
        match plan.joins.advance(m, values) {
            Ok(true) => {}
            Ok(false) => return Ok(None),
            Err(halt) => {
                self.plans[place].1 = None;
                return Err(halt);
            }
        }
        let count = plan.answers((bound, key), rows);
        let rules = plan.joins.used.clone();
        if key.is_empty() {
            // No other call has this plan.
            self.plans.swap_remove(place);
        }
        Ok(Some(Solved { count, rules }))
    }
}
