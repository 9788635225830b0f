//! From a real program to the pure one that stands for it: predicates, clauses and terms.

use std::rc::Rc;

use cells_syntax::{self as syntax, Indicator, TermRef, clause_parts};
use foldhash::HashMap;

use super::Source;
use super::budget::{Budget, Spent};
use super::logic::{Clause, Goal, Kind, Logic, MAX_CLAUSE_NODES, Need, Predicate, Symbol, Term, Vocabulary};
use super::models::{meaning, model};
use super::shape::Shape;
use super::unify::{distinct, matching, simplify};
use crate::builtin::calls_goals;
use crate::program::Facts;
use crate::walk::{Fresh, guard, walk};

/// Deeper parts of a term become variables, which only makes the program more general.
const MAX_TERM_DEPTH: usize = 40;
/// How many copies are made of predicates for the closures that they are given.
const MAX_CLOSURES: usize = 64;
/// How many earlier clauses' cuts a clause learns from.
const MAX_CUTS: usize = 6;

/// Whose definitions a goal means: the library's own calls ignore the program's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Program,
    Library,
}

/// The ways through a body so far.
pub(super) type Paths = Vec<Vec<Goal>>;

/// The clause that is being lowered.
pub(super) struct Site {
    pub origin: Rc<Indicator>,
    pub head: Vec<Term>,
    pub dead_ends: Vec<Clause>,
}

pub(super) struct Lowering<'a> {
    pub source: &'a dyn Source,
    pub budget: &'a Budget,
    pub fresh: Fresh,
    /// How deep within control constructs the present goal lies.
    pub depth: usize,
    pub vocabulary: Vocabulary,
    symbols: HashMap<(Box<[u8]>, usize), Symbol>,
    pub predicates: Vec<Predicate>,
    /// Each predicate's number, by its head with any closures filled in.
    numbers: HashMap<(Scope, syntax::Term), usize>,
    closures: usize,
    waiting: std::collections::VecDeque<(usize, Scope, syntax::Term)>,
    /// What has to hold of a term for it to be cut short.
    pub truncated: Vec<Goal>,
}

/// The program for `predicate`, or for just one `rule` of it.
pub(super) fn lower(
    source: &dyn Source,
    predicate: &Indicator,
    rule: Option<TermRef<'_>>,
    budget: &Budget,
) -> Result<Logic, Spent> {
    let mut lowering = Lowering {
        source,
        budget,
        fresh: Fresh(0),
        depth: 0,
        vocabulary: Vocabulary::default(),
        symbols: HashMap::default(),
        predicates: Vec::new(),
        numbers: HashMap::default(),
        closures: 0,
        waiting: std::collections::VecDeque::new(),
        truncated: Vec::new(),
    };
    let cell = syntax::Term::list([syntax::Term::var(0)]);
    lowering.vocabulary.list_cell = lowering.symbol(cell.as_ref());
    let general = syntax::Term::build(|builder| {
        builder.callable(&predicate.name, predicate.arity as usize);
        (0..predicate.arity).for_each(|number| builder.var(number));
    });
    let call = syntax::Term::compound(":-", [&general, &general]);
    let entry = lowering.define(Rc::new(predicate.clone()), predicate.arity as usize, true);
    lowering.clauses(entry, Scope::Program, general.as_ref(), &[rule.unwrap_or(call.as_ref())])?;
    while let Some((number, scope, head)) = lowering.waiting.pop_front() {
        lowering.fill(number, scope, head.as_ref())?;
    }
    Ok(Logic { vocabulary: Rc::new(lowering.vocabulary), predicates: lowering.predicates, ignored: None })
}

impl<'a> Lowering<'a> {
    pub fn symbol(&mut self, term: TermRef<'_>) -> Symbol {
        let key = match term.functor() {
            Some((name, arity)) if term.is_compound() => (name.as_bytes().into(), arity + 1),
            _ => (term.bytes().into(), 0),
        };
        *self.symbols.entry(key).or_insert_with(|| {
            self.vocabulary.symbols.push(meaning(term));
            self.vocabulary.symbols.len() - 1
        })
    }

    pub fn terms<'t>(&mut self, terms: impl IntoIterator<Item = TermRef<'t>>) -> Result<Vec<Term>, Spent> {
        let mut room = MAX_CLAUSE_NODES / 4;
        terms.into_iter().map(|term| self.term(term, 0, &mut room)).collect()
    }

    fn term(&mut self, term: TermRef<'_>, depth: usize, room: &mut usize) -> Result<Term, Spent> {
        self.budget.spend(60)?;
        if let Some(number) = term.as_var() {
            return Ok(Term::Var(number as usize));
        }
        if term.is_compound() && (depth == MAX_TERM_DEPTH || term.args().len() > *room) {
            self.budget.spend(term.bytes().len() / 8)?;
            let part = Term::Var(self.fresh.take() as usize);
            let list = if term.list_items().is_some() { Shape::SPINE } else { Shape::ANY };
            let shape = if term.is_ground() { Shape::KNOWN } else { list };
            self.truncated.push(Goal::new(Kind::Has(shape), [part.clone()]));
            return Ok(part);
        }
        *room -= term.args().len();
        let args = term.args().map(|arg| self.term(arg, depth + 1, room)).collect::<Result<_, _>>()?;
        Ok(Term::App(self.symbol(term), args))
    }

    /// A goal that ends only if its arguments fit one of `modes`.
    pub fn need(&mut self, predicate: Indicator, modes: Vec<Vec<Shape>>, args: Vec<Term>) -> Goal {
        self.vocabulary.needs.push(Need { predicate, modes });
        Goal::new(Kind::Needs(self.vocabulary.needs.len() - 1), args)
    }

    pub fn define(&mut self, origin: Rc<Indicator>, arity: usize, faithful: bool) -> usize {
        self.predicates.push(Predicate { origin, faithful, arity, clauses: Vec::new() });
        self.predicates.len() - 1
    }

    fn definition(&self, scope: Scope, name: &Indicator) -> (Vec<TermRef<'a>>, Facts) {
        match scope {
            Scope::Program => self.source.definition(name),
            Scope::Library => {
                (model(name).iter().flat_map(|m| &m.clauses).map(syntax::Term::as_ref).collect(), Facts::None)
            }
        }
    }

    /// The predicate that answers `goal`.
    pub fn predicate(&mut self, scope: Scope, goal: TermRef<'_>, name: &Indicator) -> usize {
        let closures = self.closure_places(scope, goal, name);
        let mut fresh = Fresh(if closures.is_empty() { 0 } else { goal.variable_bound() });
        let head = syntax::Term::build(|builder| {
            builder.node(goal);
            for (place, arg) in goal.args().enumerate() {
                if closures.contains(&place) { builder.term(arg) } else { builder.var(fresh.take()) }
            }
        });
        let key = (scope, head.as_ref().renumbered());
        if let Some(&number) = self.numbers.get(&key) {
            return number;
        }
        self.closures += usize::from(!closures.is_empty());
        let number = self.define(Rc::new(name.clone()), name.arity as usize, true);
        self.waiting.push_back((number, scope, key.1.clone()));
        self.numbers.insert(key, number);
        number
    }

    /// The arguments of `goal` that name something which its clauses go on to call.
    fn closure_places(&self, scope: Scope, goal: TermRef<'_>, name: &Indicator) -> Vec<usize> {
        let mut places = Vec::new();
        let higher_order =
            if scope == Scope::Library { calls_goals(name) } else { self.source.calls_unknown_goals(name) };
        if !higher_order || self.closures == MAX_CLOSURES {
            return places;
        }
        for clause in self.definition(scope, name).0 {
            let (head, Some(body)) = clause_parts(clause) else { continue };
            walk(body, &|name| self.source.defines(name), |call| {
                let mut args = head.args().zip(goal.args());
                let called = |own: TermRef<'_>| own == call.goal && own.as_var().is_some();
                places.extend(args.position(|(own, given)| called(own) && given.functor().is_some()));
            });
        }
        places
    }

    fn fill(&mut self, number: usize, scope: Scope, head: TermRef<'_>) -> Result<(), Spent> {
        let origin = self.predicates[number].origin.clone();
        let (clauses, facts) = self.definition(scope, &origin);
        let args: Vec<Term> = (0..origin.arity as usize).map(Term::Var).collect();
        self.predicates[number].clauses.extend(match facts {
            Facts::None => None,
            Facts::Ground => Some(Clause::new(&args, &[Goal::new(Kind::Stored, args.clone())], true)),
            Facts::Open | Facts::Nested => Some(Clause::new(&args, &[], true)),
        });
        self.clauses(number, scope, head, &clauses)
    }

    /// Lowers `clauses` as those of predicate `number`, with the closures that `pattern` has.
    fn clauses(
        &mut self,
        number: usize,
        scope: Scope,
        pattern: TermRef<'_>,
        clauses: &[TermRef<'_>],
    ) -> Result<(), Spent> {
        // The head of each earlier clause that cuts, and what holds where it did not.
        let mut cuts: Vec<(Vec<Term>, Paths)> = Vec::new();
        // A predicate that changes as the program runs may lose those clauses.
        let fixed = scope == Scope::Library || self.source.is_fixed(&self.predicates[number].origin);
        for &clause in clauses {
            self.budget.spend(500 + clause.bytes().len())?;
            let clause = with_closures(clause, pattern);
            let clause = clause.as_ref();
            self.fresh = Fresh(clause.variable_bound());
            let (written, body) = clause_parts(clause);
            let head = self.terms(written.args())?;
            let mut start = std::mem::take(&mut self.truncated);
            let exact = start.is_empty() && clause.matches::<2>("=>").is_none();
            if body.is_none() && written.is_ground() && written.args().any(TermRef::is_compound) {
                start.push(Goal::new(Kind::Has(Shape::KNOWN), head.clone()));
            }
            let mut paths = vec![start];
            for (earlier, passed) in &cuts {
                if let Some(passed) =
                    instantiate(earlier, &head, passed).filter(|p| p.len() * paths.len() <= 4)
                {
                    paths = paths
                        .iter()
                        .flat_map(|path| passed.iter().map(|more| [&path[..], more].concat()))
                        .collect();
                }
            }
            let goals: Vec<_> = guard(clause).into_iter().chain(body).collect();
            self.add_clauses(number, scope, head.clone(), paths, &goals)?;
            if let Some(tests) = body.and_then(before_cut).filter(|_| fixed && exact && cuts.len() < MAX_CUTS)
            {
                cuts.extend(self.failure_of_all(&tests)?.map(|passed| (head, passed)));
            }
        }
        let clauses = std::mem::take(&mut self.predicates[number].clauses);
        self.budget.spend(clauses.len() * clauses.len() * 4)?;
        self.predicates[number].clauses = distinct(clauses);
        Ok(())
    }

    /// Gives predicate `number` a clause for each way through `goals`.
    pub fn add_clauses(
        &mut self,
        number: usize,
        scope: Scope,
        head: Vec<Term>,
        mut paths: Paths,
        goals: &[TermRef<'_>],
    ) -> Result<(), Spent> {
        let mut site = Site { origin: self.predicates[number].origin.clone(), head, dead_ends: Vec::new() };
        for &goal in goals {
            paths = self.body(&mut site, scope, goal, paths)?;
        }
        for clause in paths.iter().map(|path| Clause::new(&site.head, path, true)).chain(site.dead_ends) {
            if clause.nodes() > MAX_CLAUSE_NODES {
                return Err(Spent);
            }
            simplify(clause, &mut self.predicates[number].clauses, self.budget)?;
        }
        Ok(())
    }
}

/// `clause`, with each head variable for which `pattern` has a closure replaced by it throughout.
fn with_closures(clause: TermRef<'_>, pattern: TermRef<'_>) -> syntax::Term {
    let pairs = clause_parts(clause).0.args().zip(pattern.args());
    let closures: Vec<_> = pairs
        .filter_map(|(own, given)| Some((own.as_var()?, given)).filter(|_| given.as_var().is_none()))
        .collect();
    if closures.is_empty() {
        return clause.to_term();
    }
    let apart = clause.variable_bound();
    clause.map_variables(|variable, builder| match closures.iter().find(|(own, _)| *own == variable) {
        Some((_, closure)) => builder.term(closure.map_variables(|inner, b| b.var(inner + apart)).as_ref()),
        None => builder.var(variable),
    })
}

/// The goals that come before a body's cut.
fn before_cut(mut body: TermRef<'_>) -> Option<Vec<TermRef<'_>>> {
    let mut tests = Vec::new();
    while let Some([first, rest]) = body.matches(",")
        && first.as_atom() != Some("!")
    {
        tests.push(first);
        body = rest;
    }
    (body.as_atom() == Some("!") || body.matches::<2>(",").is_some()).then_some(tests)
}

/// `paths`, which are about the head `general`, as they apply to its instance `specific`.
fn instantiate(general: &[Term], specific: &[Term], paths: &Paths) -> Option<Paths> {
    let values = matching(general, specific)?;
    let mut complete = true;
    let mut value = |variable| {
        complete &= values.contains_key(&variable);
        values.get(&variable).cloned().unwrap_or(Term::Var(variable))
    };
    let paths =
        paths.iter().map(|path| path.iter().map(|goal| goal.map_variables(&mut value)).collect()).collect();
    complete.then_some(paths)
}
