//! From stored rules to Datalog. Whatever does not fit gives `None`, and is left to general tabling.

use std::cmp::Ordering;

use cells_syntax::{Indicator, Term, TermRef, View, clause_parts};
use foldhash::HashMap;

use crate::database::PredicateId;
use crate::dispatch::{Orders, Rule};
use crate::machine::Machine;
use crate::number::Function;
use crate::tables::reach::Reach;
use crate::tables::values::{Numbering, Value, Values};

/// Bounds the depth of the recursion below.
const LARGEST_RULE: usize = 512;
/// Disjunctions are multiplied out, up to this many bodies for a rule.
const MOST_BODIES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    Variable(u32),
    Constant(Value),
}

/// Arithmetic, in postfix order.
#[derive(Clone, Copy)]
pub enum Operation<A> {
    Push(A),
    Apply(Function),
}

#[derive(Clone)]
pub enum Literal {
    /// A derived predicate, by its place in the program.
    Call(usize, Vec<Arg>),
    Not(usize, Vec<Arg>),
    Facts(PredicateId, Vec<Arg>),
    Unify(Arg, Arg),
    /// A test in the standard order of terms.
    Order(Orders, Arg, Arg),
    /// A test on the two numbers that the operations leave.
    Compare(Orders, Vec<Operation<Arg>>),
    Is(Arg, Vec<Operation<Arg>>),
}

pub struct Clause {
    pub head: Vec<Arg>,
    pub body: Vec<Literal>,

    pub origin: Option<Rule>,
}

pub struct Derived {
    pub clauses: Vec<Clause>,
    /// What it negates has a lower level, and what it calls has no higher one.
    pub level: usize,
    /// How a better value compares with a worse. The argument that holds it is moved to the end.
    pub better: Option<Ordering>,
    /// Whether it is recursive together with the first predicate, which is the one that was called.
    pub central: bool,
}

pub fn lower(
    m: &mut Machine,
    values: &mut Values,
    reach: &mut Reach,
    root: &Indicator,
) -> Option<Vec<Derived>> {
    let central = reach.graph.component(root)?.members;
    let mut lowering = Lowering {
        m,
        values,
        reach,
        central,
        program: Vec::new(),
        places: HashMap::default(),
        waiting: Vec::new(),
    };
    lowering.place(root)?;
    while let Some((place, name)) = lowering.waiting.pop() {
        lowering.program[place].clauses = lowering.predicate(place, &name)?;
    }
    let program = lowering.program;
    // What is derived from a best value so far would outlive it.
    let moded = program[0].better.is_some();
    program.iter().all(|derived| derived.better.is_some() == (moded && derived.central)).then_some(program)
}

struct Lowering<'a> {
    m: &'a mut Machine,
    values: &'a mut Values,
    reach: &'a mut Reach,
    central: Vec<Indicator>,
    program: Vec<Derived>,
    places: HashMap<Indicator, usize>,
    waiting: Vec<(usize, Indicator)>,
}

/// The rule that a goal stands in.
#[derive(Clone, Copy)]
struct Within<'t> {
    rule: TermRef<'t>,
    level: usize,
    /// Arithmetic could make a relation infinite, so it may only give the value of a `min` or a `max`.
    computes: bool,
}

impl Lowering<'_> {
    fn place(&mut self, name: &Indicator) -> Option<usize> {
        if let Some(&place) = self.places.get(name) {
            return Some(place);
        }
        let component =
            self.reach.graph.component(name).filter(|component| component.unstratified.is_none())?;
        let (place, central) = (self.program.len(), self.central.binary_search(name).is_ok());
        // Between two strata lie the negated goals of the upper one, each below the goal that holds it.
        let level = (component.stratum + 1) * LARGEST_RULE;
        let better = self.mode(name)?.map(|(_, better)| better);
        self.program.push(Derived { clauses: Vec::new(), level, better, central });
        self.places.insert(name.clone(), place);
        self.waiting.push((place, name.clone()));
        Some(place)
    }

    /// The predicate's one `min` or `max` argument, if it has one.
    fn mode(&self, name: &Indicator) -> Option<Option<(usize, Ordering)>> {
        let head = self.reach.definitions.get(name)?.table.as_ref().map(Term::as_ref);
        let mut modes =
            head.into_iter().flat_map(TermRef::args).enumerate().filter(|(_, mode)| mode.as_var().is_none());
        match (modes.next().map(|(column, mode)| (column, mode.as_atom())), modes.next()) {
            (None, _) => Some(None),
            (Some((column, Some("min"))), None) => Some(Some((column, Ordering::Less))),
            (Some((column, Some("max"))), None) => Some(Some((column, Ordering::Greater))),
            _ => None,
        }
    }

    fn predicate(&mut self, place: usize, name: &Indicator) -> Option<Vec<Clause>> {
        let definition = self.reach.definitions.get(name)?.clone();
        let mut clauses = Vec::new();
        if definition.has_rows {
            let args: Vec<Arg> = (0..name.arity).map(Arg::Variable).collect();
            let (head, body) =
                (self.moded_last(name, args.clone())?, vec![Literal::Facts(definition.predicate, args)]);
            clauses.push(Clause { head, body, origin: None });
        }
        for (origin, rule) in &definition.clauses {
            let rule = rule.as_ref();
            if rule.subterms().nth(LARGEST_RULE).is_some() || rule.matches::<2>("=>").is_some() {
                return None;
            }
            let (head, body) = clause_parts(rule);
            let Derived { level, better, .. } = self.program[place];
            let head = self.args(head).and_then(|args| self.moded_last(name, args))?;
            let within = Within { rule, level, computes: better.is_some() };
            for body in body.map_or(Some(vec![Vec::new()]), |body| self.bodies(body, within))? {
                if better.is_some() && computes_keys(&head, &body) {
                    return None;
                }
                clauses.push(Clause { head: head.clone(), body, origin: *origin });
            }
        }
        Some(clauses)
    }

    fn moded_last(&self, name: &Indicator, mut args: Vec<Arg>) -> Option<Vec<Arg>> {
        if let Some((column, _)) = self.mode(name)? {
            args[column..].rotate_left(1);
        }
        Some(args)
    }

    /// The conjunctions of which `goal` is the disjunction.
    fn bodies(&mut self, goal: TermRef<'_>, within: Within<'_>) -> Option<Vec<Vec<Literal>>> {
        let name = goal.indicator()?;
        let args: Vec<TermRef<'_>> = goal.args().collect();
        let literal = match (&*name.name, &args[..]) {
            _ if self.reach.definitions.contains_key(&name) => self.call(goal, &name)?,
            ("true", []) => return Some(vec![Vec::new()]),
            ("fail" | "false", []) => return Some(Vec::new()),
            (operator @ ("," | ";"), &[left, right]) => {
                let (left, right) = (self.bodies(left, within)?, self.bodies(right, within)?);
                let joined =
                    left.iter().flat_map(|left| right.iter().map(move |right| [&left[..], right].concat()));
                let bodies: Vec<_> = if operator == "," { joined.collect() } else { [left, right].concat() };
                return (bodies.len() <= MOST_BODIES).then_some(bodies);
            }
            ("\\+" | "not" | "tnot", &[negated]) => self.negation(negated, within)?,
            ("=", &[left, right]) => Literal::Unify(self.arg(left)?, self.arg(right)?),
            ("is", &[result, value]) if within.computes => {
                Literal::Is(self.arg(result)?, self.arithmetic(&[value])?)
            }
            (test, &[left, right]) => match orders(test)? {
                (holds, true) => Literal::Compare(holds, self.arithmetic(&args)?),
                (holds, false) => Literal::Order(holds, self.arg(left)?, self.arg(right)?),
            },
            _ => return None,
        };
        Some(vec![vec![literal]])
    }

    fn call(&mut self, goal: TermRef<'_>, name: &Indicator) -> Option<Literal> {
        let args = self.args(goal)?;
        let definition = &self.reach.definitions[name];
        if definition.clauses.is_empty() && definition.table.is_none() {
            return Some(Literal::Facts(definition.predicate, args));
        }
        Some(Literal::Call(self.place(name)?, self.moded_last(name, args)?))
    }

    /// A negated goal becomes a predicate of the variables that it shares with the rest of the rule.
    fn negation(&mut self, goal: TermRef<'_>, within: Within<'_>) -> Option<Literal> {
        let count = |term: TermRef<'_>, variable| term.variables().filter(|&other| other == variable).count();
        let mut shared: Vec<u32> =
            goal.variables().filter(|&v| count(within.rule, v) > count(goal, v)).collect();
        shared.sort_unstable();
        shared.dedup();
        let head: Vec<Arg> = shared.into_iter().map(Arg::Variable).collect();
        let level = within.level - 1;
        let bodies = self.bodies(goal, Within { level, computes: false, ..within })?;
        let clauses = bodies.into_iter().map(|body| Clause { head: head.clone(), body, origin: None });
        self.program.push(Derived { clauses: clauses.collect(), level, better: None, central: false });
        Some(Literal::Not(self.program.len() - 1, head))
    }

    fn arithmetic(&mut self, expressions: &[TermRef<'_>]) -> Option<Vec<Operation<Arg>>> {
        let mut operations = Vec::new();
        for &expression in expressions {
            if let View::Compound(name, _) | View::Atom(name) = expression.view() {
                let args: Vec<TermRef<'_>> = expression.args().collect();
                operations.extend(self.arithmetic(&args)?);
                operations
                    .push(Operation::Apply(Function::named(name, args.len()).filter(|f| f.is_constant())?));
            } else {
                operations.push(Operation::Push(self.arg(expression)?));
            }
        }
        Some(operations)
    }

    fn args(&mut self, goal: TermRef<'_>) -> Option<Vec<Arg>> {
        goal.args().map(|arg| self.arg(arg)).collect()
    }

    fn arg(&mut self, term: TermRef<'_>) -> Option<Arg> {
        match term.as_var() {
            Some(variable) => Some(Arg::Variable(variable)),
            None if term.is_ground() => self.m.with_scratch_heap(|m| {
                let term = m.import(term).ok()?;
                self.values.intern(m, term, &mut Numbering::default()).ok().map(Arg::Constant)
            }),
            None => None,
        }
    }
}

/// When a test holds, and whether it is arithmetic. On ground terms `\=` is `\==`.
fn orders(test: &str) -> Option<(Orders, bool)> {
    let holds = match test.strip_prefix('@').unwrap_or(test) {
        "<" => Orders::LESS,
        ">" => Orders::GREATER,
        "=<" => Orders::AT_MOST,
        ">=" => Orders::AT_LEAST,
        _ if matches!(test, "=:=" | "==") => Orders::EQUAL,
        _ if matches!(test, "=\\=" | "\\==" | "\\=") => Orders::UNEQUAL,
        _ => return None,
    };
    Some((holds, matches!(test, "<" | ">" | "=<" | ">=" | "=:=" | "=\\=")))
}

/// Whether a computed number goes anywhere but into arithmetic, tests and the head's last argument.
fn computes_keys(head: &[Arg], body: &[Literal]) -> bool {
    let passed = |result: &Arg| {
        head[..head.len() - 1].contains(result)
            || body.iter().any(|literal| match literal {
                Literal::Call(_, args) => args.contains(result),
                Literal::Unify(left, right) => left == result || right == result,
                _ => false,
            })
    };
    body.iter().any(|literal| matches!(literal, Literal::Is(result, _) if passed(result)))
}
