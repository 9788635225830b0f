//! From a query as the caller wrote it to the goals that a worker runs.

use cells_syntax::{
    Builder, Parsed, Syntax, Term, TermRef, View, WriteOptions, clause_parts, prepare_clause,
};
use cells_worker::{Job, Request};
use serde::{Deserialize, Serialize};

use crate::batteries::weights::read_clause;
use crate::{Code, Error, Limits, Prolog, Query, Result};

/// What a proof takes from outside its cell.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    pub revision: u64,
    pub time: i64,
    pub seed: u64,
    /// The revision of each other cell that it read.
    pub consulted: Vec<(String, u64)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    /// `row(Variables…)-Goal`.
    pub goal: Term,
    /// The what-if: goals that hide and add clauses. Their writes are never committed.
    pub setup: Vec<Term>,
    pub skip: u64,
    pub take: u64,
    /// The name of each variable of the goal, by number.
    names: Vec<Box<str>>,
}

impl Plan {
    pub fn new(query: &Query, syntax: &Syntax, limits: &Limits, skip: u64) -> Result<Self> {
        let Parsed { term, names } = read(&query.goal, syntax, None)?;
        let term = term.as_ref().matches("?-").map_or(term.as_ref(), |[goal]| goal);
        if term.matches::<2>(":-").is_some() || term.matches::<1>(":-").is_some() {
            let error =
                Error::new(Code::InvalidArgument, "this is a rule or a directive, and a query is a goal");
            return Err(error.hint("store a rule with logic.constrain, or pass it in `given`"));
        }
        let goal = bind(term, &names, &query.bindings)?;
        let is_shown = |(_, name): &(u32, &str)| {
            !name.starts_with('_') && query.bindings.iter().all(|(bound, _)| bound != name)
        };
        let shown: Vec<Term> = (0..)
            .zip(names.iter().map(AsRef::as_ref))
            .filter(is_shown)
            .map(|(number, _)| Term::var(number))
            .collect();

        let mut setup = Vec::new();
        for (index, pattern) in query.without.iter().enumerate() {
            let pattern = read_clause(pattern, syntax, Some(format!("without[{index}]")))?;
            let all = Term::compound(",", [removal(pattern.as_ref())?, Term::atom("fail")]);
            setup.push(Term::compound("-", [Term::atom("row"), all]));
        }
        let lent: Vec<Prolog> = query.lent.iter().cloned().map(Prolog::from).collect();
        for (index, clause) in query.given.iter().chain(&lent).enumerate() {
            let clause = read_clause(clause, syntax, Some(format!("given[{index}]")))?;
            let clause =
                prepare_clause(clause.as_ref()).map_err(|error| Error::invalid_clause(error.as_ref()))?;
            setup.push(Term::compound("-", [Term::atom("row"), Term::compound("assertz", [clause])]));
        }
        let take = query.limit.unwrap_or(usize::MAX).min(limits.answers) as u64;
        Ok(Self { setup, skip, take, names, ..Self::all(&shown, goal.as_ref()) })
    }

    /// Every answer of a goal, as a row of `values`.
    pub fn all(values: &[Term], goal: TermRef<'_>) -> Self {
        let goal = Term::build(|out| {
            out.compound("-", 2);
            out.callable("row", values.len());
            values.iter().for_each(|value| out.term(value.as_ref()));
            out.term(goal);
        });
        Self { goal, setup: Vec::new(), skip: 0, take: u64::MAX, names: Vec::new() }
    }

    /// The template of a row, and the goal.
    pub fn parts(&self) -> [TermRef<'_>; 2] {
        self.goal.as_ref().matches("-").expect("a plan's goal is a pair")
    }

    pub fn variables(&self) -> Vec<String> {
        self.parts()[0].variables().map(|number| self.names[number as usize].to_string()).collect()
    }

    /// The goal as text, after its what-if.
    pub fn text(&self, syntax: &Syntax) -> String {
        let setup = self.setup.iter().filter_map(|pair| pair.as_ref().args().nth(1));
        let setup = setup.map(|goal| format!("ignore(({})), ", syntax.write(goal, &WriteOptions::QUOTED)));
        let options = WriteOptions { names: &self.names, spacing: true, ..WriteOptions::QUOTED };
        setup.chain([syntax.write(self.parts()[1], &options)]).collect()
    }

    pub fn job(&self, inputs: &Inputs, limits: &Limits) -> Job {
        let Limits { steps, memory, output, time, .. } = *limits;
        let limits = cells_worker::Limits { steps, memory, output };
        Job {
            request: Request { time: inputs.time, seed: inputs.seed, limits },
            time,
            setup: self.setup.clone(),
            goal: self.goal.clone(),
            skip: self.skip,
            take: self.take,
        }
    }
}

pub fn read(prolog: &Prolog, syntax: &Syntax, name: Option<String>) -> Result<Parsed> {
    match prolog {
        Prolog::Text(text) => {
            crate::tiers::read_goal(text, syntax).map_err(|error| Error::syntax(error, name))
        }
        Prolog::Term(term, names) => Ok(Parsed { term: term.clone(), names: names.clone() }),
    }
}

/// The clause that a pattern stands for: `Name/Arity` is any clause of that predicate.
pub fn pattern_clause(pattern: TermRef<'_>) -> Result<Term> {
    if let Some([name, arity]) = pattern.matches("/")
        && let (Some(name), Some(arity @ 0..=0xffff)) = (name.as_atom(), arity.as_int())
    {
        return Ok(Term::build(|out| {
            out.compound(":-", 2);
            out.callable(name, arity as usize);
            (0..=arity as u32).for_each(|number| out.var(number));
        }));
    }
    match clause_parts(pattern).0.view() {
        View::Atom(_) | View::Compound(..) => {
            prepare_clause(pattern).map_err(|error| Error::invalid_clause(error.as_ref()))
        }
        _ => Err(Error::new(Code::InvalidArgument, format!("{pattern} names no predicate"))
            .hint("a pattern is a fact such as likes(ann, _), a rule such as (p(_) :- _), or Name/Arity")),
    }
}

fn removal(pattern: TermRef<'_>) -> Result<Term> {
    Ok(Term::compound("retract", [pattern_clause(pattern)?]))
}

/// Puts values in place of variables. A value is a term already, so nothing in it is read as Prolog.
fn bind(goal: TermRef<'_>, names: &[Box<str>], bindings: &[(String, Term)]) -> Result<Term> {
    let mut values = foldhash::HashMap::default();
    let mut free = goal.variable_bound();
    let named =
        names.iter().map(AsRef::as_ref).zip(0..).filter(|&(name, _)| name != "_" && !bindings.is_empty());
    let numbers: foldhash::HashMap<&str, u32> = named.collect();
    for (name, value) in bindings {
        let Some(&number) = numbers.get(name.as_str()) else {
            let known: Vec<&str> = names.iter().map(AsRef::as_ref).filter(|&name| name != "_").collect();
            return Err(Error::new(
                Code::InvalidArgument,
                format!("the goal has no variable {name} to bind"),
            )
            .hint(format!("its variables are: {}", known.join(", "))));
        };
        values.insert(number, value.as_ref().map_variables(|own, out| out.var(free + own)));
        free += value.as_ref().variable_bound();
    }
    let place = |number, out: &mut Builder| match values.get(&number) {
        Some(value) => out.term(value.as_ref()),
        None => out.var(number),
    };
    Ok(if values.is_empty() { goal.to_term() } else { goal.map_variables(place) })
}
