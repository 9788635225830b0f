//! From Datalog to joins that derive only what a call needs: supplementary magic sets.
//!
//! Each way in which a predicate is called has two relations: the demands, which hold the values of its bound
//! arguments, and the answers. A rule is cut before each derived goal. What is known up to there goes into a
//! relation of its own, from which come that goal's demands, and which is then joined with its answers.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::join::Joins;
use super::lower::{Arg, Clause, Derived, Literal, Operation};
use super::steps::{Atom, Piece};

/// The most ways of calling that one plan may have.
const MOST_CALLS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Goals go from left to right, as in Prolog. Where this has a plan, any order gives the same answers.
    AsWritten,
    /// Goals with a bound variable go first, and a recursion that is needed whole takes no demands.
    Reordered,
    /// Also, a recursive last call that only passes its answers on gives them straight to the first caller.
    /// One call then costs the size of the graph that it reaches, and not of that graph's closure.
    /// The predicate's relations then serve one call, and its answers are only the free arguments.
    TailCalls,
}

/// The relations of one way of calling a predicate.
#[derive(Clone, Copy)]
pub struct Called {
    pub demands: usize,
    pub answers: usize,
}

/// The joins for calls of the program's first predicate with the `bound` arguments.
pub fn plan(program: &[Derived], bound: &[bool], strategy: Strategy) -> Option<(Joins, Called)> {
    let mut planner = Planner {
        program,
        strategy,
        joins: Joins::default(),
        calls: HashMap::default(),
        waiting: Vec::new(),
    };
    let root = planner.called(0, bound.to_vec())?;
    while let Some((predicate, bound, called)) = planner.waiting.pop() {
        for clause in &program[predicate].clauses {
            planner.clause(predicate, &bound, called, clause)?;
        }
    }
    Some((planner.joins, root))
}

struct Planner<'p> {
    program: &'p [Derived],
    strategy: Strategy,
    joins: Joins,
    calls: HashMap<(usize, Vec<bool>), Called>,
    waiting: Vec<(usize, Vec<bool>, Called)>,
}

/// The variables of a clause that have values so far.
#[derive(Clone)]
struct Known(Vec<Arg>);

impl Known {
    fn has(&self, arg: &Arg) -> bool {
        matches!(arg, Arg::Constant(_)) || self.0.contains(arg)
    }

    fn learn(&mut self, args: &[Arg]) {
        for arg in args {
            if !self.has(arg) {
                self.0.push(*arg);
            }
        }
    }
}

fn chosen(args: &[Arg], bound: &[bool], wanted: bool) -> Vec<Arg> {
    args.iter().zip(bound).filter(|(_, bound)| **bound == wanted).map(|(&arg, _)| arg).collect()
}

fn args_of(literal: &Literal) -> Vec<Arg> {
    let pushed = |operations: &[Operation<Arg>]| -> Vec<Arg> {
        operations
            .iter()
            .filter_map(|&step| if let Operation::Push(arg) = step { Some(arg) } else { None })
            .collect()
    };
    match literal {
        Literal::Call(_, args) | Literal::Not(_, args) | Literal::Facts(_, args) => args.clone(),
        Literal::Unify(left, right) | Literal::Order(_, left, right) => vec![*left, *right],
        Literal::Compare(_, operations) => pushed(operations),
        Literal::Is(result, operations) => [vec![*result], pushed(operations)].concat(),
    }
}

/// Whether the literal has the values that it needs to mean what it means in logic.
fn is_ready(literal: &Literal, known: &Known) -> bool {
    let args = args_of(literal);
    match literal {
        Literal::Call(..) | Literal::Facts(..) => true,
        Literal::Unify(..) => args.iter().any(|arg| known.has(arg)),
        Literal::Is(..) => args[1..].iter().all(|arg| known.has(arg)),
        _ => args.iter().all(|arg| known.has(arg)),
    }
}

/// Takes the next goal: the first that joins with what is known, and facts before rules. None moves past a test.
fn take_next(goals: &mut Vec<&Literal>, known: &Known, strategy: Strategy) -> Option<Literal> {
    let run = goals.iter().take_while(|goal| matches!(goal, Literal::Call(..) | Literal::Facts(..)));
    let joined = run.enumerate().filter(|(_, goal)| args_of(goal).iter().any(|arg| known.0.contains(arg)));
    let joined = joined.min_by_key(|(_, goal)| matches!(goal, Literal::Call(..))).map(|(place, _)| place);
    let place = joined.filter(|_| strategy != Strategy::AsWritten).unwrap_or(0);
    (place < goals.len()).then(|| goals.remove(place).clone())
}

impl Planner<'_> {
    fn called(&mut self, predicate: usize, bound: Vec<bool>) -> Option<Called> {
        if let Some(&called) = self.calls.get(&(predicate, bound.clone())) {
            return Some(called);
        }
        let keys = bound.iter().filter(|&&bound| bound).count();
        let width = bound.len() - if self.has_tail_calls(predicate) { keys } else { 0 };
        let answers = self.relation(predicate, width, self.program[predicate].better);
        let called = Called { demands: self.relation(predicate, keys, None), answers };
        self.calls.insert((predicate, bound.clone()), called);
        self.waiting.push((predicate, bound, called));
        (self.calls.len() <= MOST_CALLS).then_some(called)
    }

    fn relation(&mut self, predicate: usize, width: usize, better: Option<Ordering>) -> usize {
        let relation = self.joins.relation(width, better);
        if self.has_tail_calls(predicate) {
            self.joins.transient.push(relation);
        }
        relation
    }

    fn has_tail_calls(&self, predicate: usize) -> bool {
        self.strategy == Strategy::TailCalls && predicate == 0
    }

    /// Which arguments of a call go into its demand.
    fn demanded(&self, caller: (usize, &[bool]), callee: usize, args: &[Arg], known: &Known) -> Vec<bool> {
        let recursive = caller.0 == callee || self.program[caller.0].central && self.program[callee].central;
        let whole = self.strategy != Strategy::AsWritten && recursive && !caller.1.contains(&true);
        let keys = args.len() - usize::from(self.program[callee].better.is_some());
        args.iter().enumerate().map(|(column, arg)| !whole && column < keys && known.has(arg)).collect()
    }

    fn clause(&mut self, predicate: usize, bound: &[bool], own: Called, clause: &Clause) -> Option<()> {
        let level = self.program[predicate].level;
        let demand = chosen(&clause.head, bound, true);
        let head = if self.has_tail_calls(predicate) {
            chosen(&clause.head, bound, false)
        } else {
            clause.head.clone()
        };
        let mut known = Known(Vec::new());
        known.learn(&demand);
        let demand = Atom { relation: own.demands, args: demand };
        self.joins.unused.extend(clause.origin.map(|rule| (rule, demand.clone(), 0)));
        let mut piece = Piece::starting(demand.clone(), level);
        let mut goals: Vec<&Literal> = clause.body.iter().collect();
        while let Some(goal) = take_next(&mut goals, &known, self.strategy) {
            is_ready(&goal, &known).then_some(())?;
            let args = args_of(&goal);
            if let Literal::Call(callee, _) | Literal::Not(callee, _) = goal {
                let wanted = self.demanded((predicate, bound), callee, &args, &known);
                if self.strategy == Strategy::TailCalls && self.program[callee].central {
                    let free = chosen(&args, bound, false);
                    let distinct = free.iter().enumerate().all(|(index, arg)| !free[..index].contains(arg));
                    let passes_on = wanted == bound && distinct && free == head;
                    let next = chosen(&args, bound, true);
                    return (callee == 0 && goals.is_empty() && passes_on)
                        .then(|| self.joins.add(piece, Atom { relation: own.demands, args: next }));
                }
                let needed =
                    goals.iter().flat_map(|goal| args_of(goal)).chain(head.clone()).chain(args.clone());
                piece = self.cut(predicate, piece, &known, &needed.collect::<Vec<_>>());
                let called = self.called(callee, wanted.clone())?;
                let asked = Atom { relation: called.demands, args: chosen(&args, &wanted, true) };
                let answers = Atom { relation: called.answers, args: args.clone() };
                let callee_level = self.program[callee].level;
                if piece.first == demand && asked == demand {
                    // Left recursion: each of these answers was demanded already.
                    piece = Piece::starting(answers, level);
                } else {
                    if asked != demand {
                        self.joins.add(Piece::starting(piece.first.clone(), callee_level), asked);
                    }
                    match goal {
                        Literal::Not(..) => piece.absent = Some(answers),
                        _ => piece.second = Some((answers, callee_level < level)),
                    }
                }
            } else {
                piece.rest.push(goal);
            }
            known.learn(&args);
        }
        head.iter()
            .all(|arg| known.has(arg))
            .then(|| self.joins.add(piece, Atom { relation: own.answers, args: head }))
    }

    /// Ends a piece in a relation of the variables still needed, and starts the next from that.
    fn cut(&mut self, predicate: usize, piece: Piece, known: &Known, needed: &[Arg]) -> Piece {
        if piece.second.is_none() && piece.absent.is_none() && piece.rest.is_empty() {
            return piece;
        }
        let args: Vec<Arg> = known.0.iter().copied().filter(|arg| needed.contains(arg)).collect();
        let (so_far, level) =
            (Atom { relation: self.relation(predicate, args.len(), None), args }, piece.level);
        self.joins.add(piece, so_far.clone());
        Piece::starting(so_far, level)
    }
}
