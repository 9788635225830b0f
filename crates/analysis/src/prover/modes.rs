//! Instantiation analysis: what each call is given, and what its answers are known to be.

use foldhash::HashMap;

use super::budget::{Budget, Spent};
use super::logic::{Clause, Goal, Kind, Logic, Meaning, Term};
use super::shape::{Shape, Shapes};

/// A predicate, and a shape for each of its arguments.
pub(super) type Pattern = (usize, Vec<Shape>);

/// Past this many patterns of one predicate, new ones are coarsened.
const MAX_PATTERNS: usize = 48;

/// What holds of every instance of an answer that fits a pattern. It does not matter whether the pattern
/// came from the call or from later goals, so asking again as more is learnt follows dependencies
/// between arguments, as in difference lists.
struct Answers {
    pattern: Pattern,
    /// `None` while no answer is known.
    shapes: Option<Vec<Shape>>,
    readers: Vec<usize>,
}

/// One call leading to another.
pub(super) struct Step {
    pub from: usize,
    pub to: usize,
    pub clause: usize,
    /// The call's place in the body.
    pub place: usize,
    /// The shapes of the clause's variables at the call.
    pub state: Vec<Shape>,
}

/// Every pattern of call that a query leads to.
#[derive(Default)]
pub(super) struct Calls {
    pub patterns: Vec<Pattern>,
    pub steps: Vec<Step>,
    /// The first need that is not met, and the predicate that has it.
    pub unmet: Option<(usize, usize)>,
}

pub(super) struct Modes<'a> {
    logic: &'a Logic,
    budget: &'a Budget,
    pub shapes: Shapes,
    /// The shape of the parts of stored facts.
    stored: Shape,
    answers: Vec<Answers>,
    numbers: Numbers,
    queue: Vec<usize>,
}

/// Numbers patterns, and bounds how many each predicate has.
#[derive(Default)]
struct Numbers {
    numbers: HashMap<Pattern, usize>,
    counts: HashMap<usize, usize>,
}

impl Numbers {
    /// The number of `pattern` or of a coarser one, and that pattern if it is new.
    fn number(&mut self, mut pattern: Pattern) -> (usize, Option<Pattern>) {
        let count = self.counts.entry(pattern.0).or_default();
        if *count > MAX_PATTERNS && !self.numbers.contains_key(&pattern) {
            let keep = |shape: &Shape| shape.has(Shape::GROUND) && *count < 2 * MAX_PATTERNS;
            pattern.1 = pattern.1.iter().map(|s| if keep(s) { Shape::GROUND } else { Shape::ANY }).collect();
        }
        if let Some(&number) = self.numbers.get(&pattern) {
            return (number, None);
        }
        *count += 1;
        self.numbers.insert(pattern.clone(), self.numbers.len());
        (self.numbers.len() - 1, Some(pattern))
    }
}

impl<'a> Modes<'a> {
    pub fn new(logic: &'a Logic, stored: Shape, budget: &'a Budget) -> Self {
        let shapes = Shapes::new(logic);
        Self {
            logic,
            budget,
            shapes,
            stored,
            answers: Vec::new(),
            numbers: Numbers::default(),
            queue: Vec::new(),
        }
    }

    /// The calls that follow from calling the first predicate with `given`.
    pub fn calls(&mut self, given: &[Shape]) -> Result<Calls, Spent> {
        let logic = self.logic;
        let (mut calls, mut numbers) = (Calls::default(), Numbers::default());
        calls
            .patterns
            .extend(numbers.number((0, given.iter().map(|&s| s & self.shapes.tracked).collect())).1);
        let mut from = 0;
        while let Some((predicate, given)) = calls.patterns.get(from).cloned() {
            for (index, clause) in logic.predicates[predicate].clauses.iter().enumerate() {
                let mut state = self.entering(clause, &given);
                for (place, goal) in clause.body.iter().enumerate().filter(|(_, goal)| goal.may_loop()) {
                    if !self.close(&clause.body[..place], &mut state, None)? {
                        break;
                    }
                    let shapes = self.shapes.of_all(&goal.args, &state);
                    if let Kind::Call(callee) = goal.kind {
                        let (to, new) = numbers.number((callee, shapes));
                        calls.patterns.extend(new);
                        calls.steps.push(Step { from, to, clause: index, place, state: state.clone() });
                    } else if let Kind::Needs(need) = goal.kind
                        && !logic.vocabulary.needs[need].modes.iter().any(|mode| covers(&shapes, mode))
                    {
                        calls.unmet = Some((need, predicate));
                        return Ok(calls);
                    }
                }
            }
            from += 1;
        }
        Ok(calls)
    }

    fn entering(&self, clause: &Clause, given: &[Shape]) -> Vec<Shape> {
        let mut state = vec![Shape::ANY; clause.variables];
        self.shapes.impose_all(&clause.head, given, &mut state);
        state
    }

    /// The shapes of a clause's variables in an answer whose arguments have the `given` shapes.
    pub fn leaving(
        &mut self,
        clause: &Clause,
        given: &[Shape],
        reader: Option<usize>,
    ) -> Result<Option<Vec<Shape>>, Spent> {
        let mut state = self.entering(clause, given);
        Ok((clause.answers && self.close(&clause.body, &mut state, reader)?).then_some(state))
    }

    /// Adds to `state` all that follows from the success of `goals`. False if they cannot succeed.
    fn close(&mut self, goals: &[Goal], state: &mut [Shape], reader: Option<usize>) -> Result<bool, Spent> {
        let mut learnt: Vec<Option<Vec<Shape>>> = vec![None; goals.len()];
        let mut settled = false;
        while !settled {
            settled = true;
            for (goal, learnt) in goals.iter().zip(&mut learnt) {
                self.budget.spend(60 + 40 * goal.args.len())?;
                let given = self.shapes.of_all(&goal.args, state);
                if learnt.as_ref().is_some_and(|learnt| covers(learnt, &given)) {
                    continue;
                }
                let Some(gives) = self.success(goal, &given, reader)? else { return Ok(false) };
                self.shapes.impose_all(&goal.args, &gives, state);
                *learnt = Some(gives.iter().zip(given).map(|(&a, b)| a | b).collect());
                settled = false;
            }
        }
        Ok(true)
    }

    fn success(
        &mut self,
        goal: &Goal,
        given: &[Shape],
        reader: Option<usize>,
    ) -> Result<Option<Vec<Shape>>, Spent> {
        let all = |shape| vec![shape; given.len()];
        Ok(Some(match goal.kind {
            Kind::Call(callee) | Kind::Trust(callee) => {
                return self.answers((callee, given.to_vec()), reader);
            }
            Kind::Needs(_) | Kind::Absent => all(Shape::ANY),
            Kind::Has(shape) => all(shape),
            Kind::Within => vec![Shape::ANY, given[0].of_parts()],
            Kind::Alike => all(if given.iter().any(|shape| shape.has(Shape::GROUND)) {
                Shape::GROUND
            } else {
                Shape::ANY
            }),
            Kind::Stored => all(self.stored),
            Kind::Less | Kind::AtMost => all(Shape::GROUND),
            Kind::Unify => given.iter().cycle().skip(given.len() / 2).take(given.len()).copied().collect(),
            Kind::Is => {
                let rounds = matches!(&goal.args[1], Term::App(symbol, _) if matches!(
                    self.shapes.meaning(*symbol),
                    Meaning::Rounding | Meaning::Divide | Meaning::DivideDown | Meaning::Halve | Meaning::Modulo | Meaning::Remainder
                ));
                let whole = rounds || given[1].has(Shape::WHOLE);
                vec![if whole { Shape::INTEGER } else { Shape::NUMBER }, Shape::GROUND]
            }
        }))
    }

    /// With a `reader`, gives what is known so far, and has the reader look again when that changes.
    fn answers(&mut self, pattern: Pattern, reader: Option<usize>) -> Result<Option<Vec<Shape>>, Spent> {
        let (number, new) = self.numbers.number(pattern);
        if let Some(pattern) = new {
            self.answers.push(Answers { pattern, shapes: None, readers: Vec::new() });
            self.queue.push(number);
        }
        match reader {
            Some(reader) if self.answers[number].readers.contains(&reader) => {}
            Some(reader) => self.answers[number].readers.push(reader),
            None => self.settle()?,
        }
        Ok(self.answers[number].shapes.clone())
    }

    fn settle(&mut self) -> Result<(), Spent> {
        let logic = self.logic;
        while let Some(number) = self.queue.pop() {
            let (predicate, given) = self.answers[number].pattern.clone();
            let mut shapes = self.answers[number].shapes.clone();
            for clause in &logic.predicates[predicate].clauses {
                self.budget.spend(100)?;
                if let Some(state) = self.leaving(clause, &given, Some(number))? {
                    let own = self.shapes.of_all(&clause.head, &state);
                    let others = shapes.as_ref().unwrap_or(&own);
                    shapes = Some(own.iter().zip(others).map(|(&a, &b)| a & b).collect());
                }
            }
            if shapes != self.answers[number].shapes {
                self.answers[number].shapes = shapes;
                for &reader in &self.answers[number].readers {
                    if !self.queue.contains(&reader) {
                        self.queue.insert(0, reader);
                    }
                }
            }
        }
        Ok(())
    }
}

fn covers(shapes: &[Shape], wanted: &[Shape]) -> bool {
    shapes.iter().zip(wanted).all(|(shape, &wanted)| shape.has(wanted))
}
