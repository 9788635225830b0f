//! Rewriting a program into one that ends only if it does, and shows more of why.

use foldhash::HashMap;

use super::budget::{Budget, Spent};
use super::logic::{Clause, Goal, Kind, Logic, MAX_CLAUSE_NODES, Predicate, Term};
use super::unify::{distinct, resolve, simplify};

/// How many clauses one clause may unfold into.
const MAX_UNFOLDED: usize = 14;
/// A predicate with more clauses than this is not unfolded further.
const MAX_CLAUSES: usize = 60;
/// How many copies of one predicate are made for calls of different forms.
const MAX_COPIES: usize = 10;
const MAX_PATTERN_VARIABLES: usize = 10;

/// Replaces calls by the bodies that answer them: all calls in the predicates that are `stuck`, and
/// elsewhere those that add no case or do not recur.
pub(super) fn unfold(logic: &Logic, stuck: &[usize], budget: &Budget) -> Result<Logic, Spent> {
    let cycles = logic.cycles();
    let mut unfolded = logic.clone();
    for (index, predicate) in unfolded.predicates.iter_mut().enumerate() {
        if predicate.clauses.len() > MAX_CLAUSES {
            continue;
        }
        let wanted =
            |callee: usize, cases: usize| stuck.contains(&index) || cases < 2 || cycles[callee].is_none();
        let mut clauses = Vec::new();
        for clause in &predicate.clauses {
            unfold_clause(logic, clause, wanted, &mut clauses, budget)?;
        }
        predicate.clauses = distinct(clauses);
    }
    Ok(unfolded)
}

fn unfold_clause(
    logic: &Logic,
    clause: &Clause,
    wanted: impl Fn(usize, usize) -> bool,
    out: &mut Vec<Clause>,
    budget: &Budget,
) -> Result<(), Spent> {
    let mut count = 1;
    let mut open = std::collections::VecDeque::from([(clause.clone(), 0)]);
    while let Some((clause, place)) = open.pop_front() {
        let callee = match clause.body.get(place).map(|goal| goal.kind) {
            None => {
                simplify(clause, out, budget)?;
                continue;
            }
            Some(Kind::Call(callee)) => callee,
            Some(_) => {
                open.push_front((clause, place + 1));
                continue;
            }
        };
        let (mut cases, mut dead_ends) = (Vec::new(), Vec::new());
        for answer in &logic.predicates[callee].clauses {
            let resolved = resolve(inline(&clause, place, answer), place, &mut dead_ends, budget)?;
            cases.extend(resolved.map(|(case, next)| (case, next + answer.body.len())));
        }
        let small = cases.iter().all(|(case, _)| case.nodes() < MAX_CLAUSE_NODES / 4);
        if small && count + cases.len() <= MAX_UNFOLDED && wanted(callee, cases.len()) {
            if cases.is_empty() {
                dead_ends.extend(Clause::dead_end(&clause.head, &clause.body[..place]));
            }
            count = count + cases.len() - 1;
            out.append(&mut dead_ends);
            open.extend(cases);
        } else {
            open.push_front((clause, place + 1));
        }
    }
    Ok(())
}

/// `clause`, with the call at `place` replaced by unification with the head of `callee`, and its body.
fn inline(clause: &Clause, place: usize, callee: &Clause) -> Clause {
    let apart = &mut |variable| Term::Var(variable + clause.variables);
    let mut body = clause.body[..=place].to_vec();
    body[place].kind = Kind::Unify;
    body[place].args.extend(callee.head.iter().map(|arg| arg.map_variables(apart)));
    body.extend(callee.body.iter().map(|goal| goal.map_variables(apart)));
    if callee.answers {
        body.extend_from_slice(&clause.body[place + 1..]);
    }
    Clause::new(&clause.head, &body, clause.answers && callee.answers)
}

/// Gives each form of call its own copy of the callee, with just the clauses that match it and an argument
/// for each of its parts: `p(f(X), [Y|Z])` calls `p1(X, Y, Z)`. Forms are told apart down to `depth`.
pub(super) fn specialise(logic: &Logic, depth: usize, budget: &Budget) -> Result<Logic, Spent> {
    let mut copies = Copies { counts: vec![0; logic.predicates.len()], ..Copies::default() };
    copies.call(0, &(0..logic.predicates[0].arity).map(Term::Var).collect::<Vec<_>>(), 0);
    let mut predicates = Vec::new();
    while let Some((source, pattern, arity)) = copies.wanted.get(predicates.len()).cloned() {
        let original = &logic.predicates[source];
        let head: Vec<Term> = (0..arity).map(Term::Var).collect();
        let faithful = original.faithful && head == pattern;
        let caller = Clause::new(&head, &[Goal::new(Kind::Call(source), pattern)], true);
        let mut clauses = Vec::new();
        for clause in &original.clauses {
            simplify(inline(&caller, 0, clause), &mut clauses, budget)?;
        }
        let mut clauses = distinct(clauses);
        for clause in &mut clauses {
            for goal in &mut clause.body {
                if let Kind::Call(callee) | Kind::Trust(callee) = &mut goal.kind {
                    (*callee, goal.args) = copies.call(*callee, &goal.args, depth);
                }
            }
        }
        predicates.push(Predicate { origin: original.origin.clone(), faithful, arity, clauses });
    }
    Ok(Logic { vocabulary: logic.vocabulary.clone(), predicates, ignored: None })
}

#[derive(Default)]
struct Copies {
    /// Each copy's source, pattern and arity.
    wanted: Vec<(usize, Vec<Term>, usize)>,
    numbers: HashMap<(usize, Vec<Term>), usize>,
    counts: Vec<usize>,
}

impl Copies {
    /// The copy that answers this call, and its arguments.
    fn call(&mut self, callee: usize, args: &[Term], depth: usize) -> (usize, Vec<Term>) {
        let mut parts = Vec::new();
        let pattern: Vec<Term> = if depth == 0 {
            parts = args.to_vec();
            (0..args.len()).map(Term::Var).collect()
        } else {
            args.iter().map(|arg| outline(arg, depth - 1, &mut parts)).collect()
        };
        let key = (callee, pattern);
        if let Some(&number) = self.numbers.get(&key) {
            return (number, parts);
        }
        if depth > 0 && (self.counts[callee] >= MAX_COPIES || parts.len() > MAX_PATTERN_VARIABLES) {
            return self.call(callee, args, depth - 1);
        }
        self.counts[callee] += 1;
        self.wanted.push((callee, key.1.clone(), parts.len()));
        self.numbers.insert(key, self.wanted.len() - 1);
        (self.wanted.len() - 1, parts)
    }
}

/// The top `depth` levels of `term` and the constants just below, with a variable for each other part.
fn outline(term: &Term, depth: usize, parts: &mut Vec<Term>) -> Term {
    match term {
        Term::App(symbol, args) if depth > 0 || args.is_empty() => {
            Term::App(*symbol, args.iter().map(|arg| outline(arg, depth - 1, parts)).collect())
        }
        _ => Term::Var(parts.iter().position(|part| part == term).unwrap_or_else(|| {
            parts.push(term.clone());
            parts.len() - 1
        })),
    }
}
