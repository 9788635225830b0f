//! Doing a clause's unifications ahead of time.

use super::budget::{Budget, Spent};
use super::logic::{Clause, Goal, Kind, MAX_CLAUSE_NODES, Term};

/// Why a unification has no finite, small result.
enum Obstacle {
    Clash,
    /// It builds a cyclic term, which the engine allows, or a very large one.
    Unwieldy,
}

struct Bindings {
    values: Vec<Option<Term>>,
    /// Nodes that may still be visited. A cyclic term uses them all up.
    fuel: usize,
}

/// Deeper terms are left to run time, which also bounds the native recursion here.
const MAX_DEPTH: usize = 120;

impl Bindings {
    fn step(&mut self, term: &Term, depth: usize) -> Result<Term, Obstacle> {
        self.fuel = self.fuel.checked_sub(1).filter(|_| depth < MAX_DEPTH).ok_or(Obstacle::Unwieldy)?;
        let mut term = term;
        while let Term::Var(variable) = term
            && let Some(value) = &self.values[*variable]
        {
            term = value;
        }
        Ok(term.clone())
    }

    fn unify(&mut self, left: &Term, right: &Term, depth: usize) -> Result<(), Obstacle> {
        match (self.step(left, depth)?, self.step(right, depth)?) {
            (Term::Var(a), Term::Var(b)) if a == b => {}
            (Term::Var(variable), value) | (value, Term::Var(variable)) => {
                self.values[variable] = Some(value)
            }
            (Term::App(f, xs), Term::App(g, ys)) if f == g => {
                xs.iter().zip(ys.iter()).try_for_each(|(x, y)| self.unify(x, y, depth + 1))?;
            }
            _ => return Err(Obstacle::Clash),
        }
        Ok(())
    }

    fn apply<T: FromIterator<Term>>(&mut self, terms: &[Term], depth: usize) -> Result<T, Obstacle> {
        let apply = |term| match self.step(term, depth)? {
            Term::App(symbol, args) if !args.is_empty() => {
                Ok(Term::App(symbol, self.apply(&args, depth + 1)?))
            }
            leaf => Ok(leaf),
        };
        terms.iter().map(apply).collect()
    }
}

/// The clause without its unification at `place`.
fn solve(clause: &Clause, place: usize) -> Result<Clause, Obstacle> {
    let mut bindings = Bindings { values: vec![None; clause.variables], fuel: MAX_CLAUSE_NODES };
    let args = &clause.body[place].args;
    let (lefts, rights) = args.split_at(args.len() / 2);
    lefts.iter().zip(rights).try_for_each(|(left, right)| bindings.unify(left, right, 0))?;
    let others = clause.body.iter().enumerate().filter(|&(index, _)| index != place);
    let body = others.map(|(_, goal)| Ok(Goal { kind: goal.kind, args: bindings.apply(&goal.args, 0)? }));
    let body: Vec<Goal> = body.collect::<Result<_, _>>()?;
    Ok(Clause::new(&bindings.apply::<Vec<_>>(&clause.head, 0)?, &body, clause.answers))
}

/// Does the unification at `place`. Gives what remains of the clause, and where the next goal now is.
///
/// The goals before it really run without its bindings, so they are kept as they were, as a dead end.
pub(super) fn resolve(
    clause: Clause,
    place: usize,
    dead_ends: &mut Vec<Clause>,
    budget: &Budget,
) -> Result<Option<(Clause, usize)>, Spent> {
    budget.spend(clause.nodes() * 40)?;
    let solved = match solve(&clause, place) {
        Err(Obstacle::Unwieldy) => return Ok(Some((clause, place + 1))),
        solved => solved.ok(),
    };
    let before = &clause.body[..place];
    if solved.as_ref().is_none_or(|new| new.head != clause.head || new.body[..place] != *before) {
        dead_ends.extend(Clause::dead_end(&clause.head, before));
    }
    Ok(solved.map(|solved| (solved, place)))
}

/// Adds to `out` the clauses that do what `clause` does, with every unification done that can be.
pub(super) fn simplify(mut clause: Clause, out: &mut Vec<Clause>, budget: &Budget) -> Result<(), Spent> {
    let mut from = 0;
    while let Some(offset) = clause.body[from..].iter().position(|goal| goal.kind == Kind::Unify) {
        let Some(rest) = resolve(clause, from + offset, out, budget)? else { return Ok(()) };
        (clause, from) = rest;
    }
    out.extend(if clause.answers { Some(clause) } else { Clause::dead_end(&clause.head, &clause.body) });
    Ok(())
}

/// The clauses without repeats, and without dead ends with which another clause begins.
pub(super) fn distinct(clauses: Vec<Clause>) -> Vec<Clause> {
    let covers =
        |a: &Clause, b: &Clause| a == b || (!b.answers && a.head == b.head && a.body.starts_with(&b.body));
    let mut kept: Vec<Clause> = Vec::new();
    for clause in clauses {
        if !kept.iter().any(|other| covers(other, &clause)) {
            kept.retain(|other| !covers(&clause, other));
            kept.push(clause);
        }
    }
    kept
}

/// What the variables of `general` must be for it to equal `specific`.
pub(super) fn matching(general: &[Term], specific: &[Term]) -> Option<foldhash::HashMap<usize, Term>> {
    let mut values = foldhash::HashMap::default();
    let mut pairs: Vec<_> = general.iter().zip(specific).collect();
    while let Some(pair) = pairs.pop() {
        match pair {
            (Term::Var(variable), term)
                if values.entry(*variable).or_insert_with(|| term.clone()) == term => {}
            (Term::App(f, xs), Term::App(g, ys)) if f == g => pairs.extend(xs.iter().zip(ys.iter())),
            _ => return None,
        }
    }
    Some(values)
}
