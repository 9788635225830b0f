//! Relations between the sizes of the arguments of answers, such as "the parts add up to the whole".
//!
//! A relation speaks only of arguments whose shape fixes their size. Without an occurs check that matters:
//! `X = f(X)` succeeds, although no finite size fits it.

use foldhash::HashMap;

use super::budget::{Budget, Spent};
use super::cone::{Cone, Polyhedron, Row, gcd, negated, unit};
use super::logic::{Clause, Goal, Logic};
use super::measure::{Measure, Space, dimensions};
use super::modes::{Calls, Modes, Pattern, Step};
use super::shape::Shape;
use crate::graph::components;

/// How many times a relation grows exactly before it is widened.
const EXACT_ROUNDS: usize = 3;
/// Relations between more sizes than this are not looked for.
const MAX_DIMENSIONS: usize = 12;

/// The relations of one program under some measures.
pub(super) struct Sizes<'a> {
    logic: &'a Logic,
    budget: &'a Budget,
    measures: Vec<Measure>,
    /// Forms that are at least zero in every answer; `None` where there is no answer.
    relations: HashMap<Pattern, Option<Vec<Row>>>,
}

/// A relation that is being found.
#[derive(Default)]
struct Growing {
    /// The clauses that can answer, with the shapes of their variables.
    clauses: Vec<(usize, Vec<Shape>)>,
    rounds: usize,
    /// The sizes that the clauses gave last.
    latest: Polyhedron,
    /// Forms that have held so far.
    guesses: Vec<Row>,
}

impl<'a> Sizes<'a> {
    pub fn new(logic: &'a Logic, measures: &[Measure], budget: &'a Budget) -> Self {
        Self { logic, budget, measures: measures.to_vec(), relations: HashMap::default() }
    }

    /// The sizes of a step's two calls, side by side. Without `relate`, what lies between them is ignored.
    pub fn step(
        &mut self,
        modes: &mut Modes,
        calls: &Calls,
        step: &Step,
        relate: bool,
    ) -> Result<Polyhedron, Spent> {
        let ((predicate, from), (_, to)) = (&calls.patterns[step.from], &calls.patterns[step.to]);
        let clause = &self.logic.predicates[*predicate].clauses[step.clause];
        let before = &clause.body[..if relate { step.place } else { 0 }];
        self.find(modes, self.patterns(modes, before, &step.state))?;
        let Some(mut space) = self.space(modes, before, &step.state) else {
            return Ok(Polyhedron::default());
        };
        let mut forms = space.sizes(&clause.head, &dimensions(&self.measures, from));
        forms.extend(space.sizes(&clause.body[step.place].args, &dimensions(&self.measures, to)));
        space.image(forms, self.budget)
    }

    /// The pattern whose relation a goal's answers satisfy, if that is worth finding.
    fn pattern(&self, modes: &Modes, goal: &Goal, state: &[Shape]) -> Option<Pattern> {
        let callee = goal.callee()?;
        let relevant = if self.measures.contains(&Measure::Value) { Shape::WHOLE } else { Shape::GROUND };
        let shapes: Vec<_> = goal.args.iter().map(|arg| modes.shapes.of(arg, state) & relevant).collect();
        (1..=MAX_DIMENSIONS).contains(&dimensions(&self.measures, &shapes).len()).then_some((callee, shapes))
    }

    fn patterns(&self, modes: &Modes, goals: &[Goal], state: &[Shape]) -> Vec<Pattern> {
        goals.iter().filter_map(|goal| self.pattern(modes, goal, state)).collect()
    }

    /// The constraints that the success of `goals` sets, or `None` if one has no answer.
    fn space<'s>(&self, modes: &'s Modes, goals: &'s [Goal], state: &'s [Shape]) -> Option<Space<'s>> {
        let mut space = Space::new(&modes.shapes, state, goals, self.logic.vocabulary.list_cell);
        for goal in goals {
            space.assume(goal, &self.measures);
            if let Some(pattern) = self.pattern(modes, goal, state) {
                let relation = self.relations[&pattern].as_ref()?;
                if !relation.is_empty() {
                    let sizes = space.sizes(&goal.args, &dimensions(&self.measures, &pattern.1));
                    space.relate(relation, &sizes);
                }
            }
        }
        Some(space)
    }

    fn clause(&self, pattern: &Pattern, index: usize) -> &'a Clause {
        &self.logic.predicates[pattern.0].clauses[index]
    }

    /// Finds the relations of `wanted`, and of all that they call.
    fn find(&mut self, modes: &mut Modes, wanted: Vec<Pattern>) -> Result<(), Spent> {
        let mut patterns: Vec<Pattern> = Vec::new();
        let number = |patterns: &mut Vec<Pattern>, pattern: Pattern| {
            (!self.relations.contains_key(&pattern)).then(|| {
                patterns.iter().position(|other| *other == pattern).unwrap_or_else(|| {
                    patterns.push(pattern);
                    patterns.len() - 1
                })
            })
        };
        for pattern in wanted {
            number(&mut patterns, pattern);
        }
        let (mut growing, mut edges) = (Vec::new(), Vec::new());
        while let Some((predicate, given)) = patterns.get(growing.len()).cloned() {
            let (mut clauses, mut callees) = (Vec::new(), Vec::new());
            for (index, clause) in self.logic.predicates[predicate].clauses.iter().enumerate() {
                self.budget.spend(patterns.len() * clause.body.len())?;
                if let Some(state) = modes.leaving(clause, &given, None)? {
                    let called = self.patterns(modes, &clause.body, &state);
                    callees.extend(called.into_iter().filter_map(|pattern| number(&mut patterns, pattern)));
                    clauses.push((index, state));
                }
            }
            growing.push(Growing { clauses, ..Growing::default() });
            edges.push(callees);
        }
        self.relations.extend(patterns.iter().map(|pattern| (pattern.clone(), None)));
        for members in components(&edges) {
            let recursive = members.len() > 1 || edges[members[0]].contains(&members[0]);
            let mut settled = false;
            while !settled {
                settled = true;
                for &member in members.iter().rev() {
                    growing[member].latest = self.evaluate(modes, &patterns[member], &growing[member])?;
                    if recursive && let Some(relation) = self.grow(&patterns[member], &mut growing[member])? {
                        self.relations.insert(patterns[member].clone(), Some(relation));
                        settled = false;
                    }
                }
            }
            // What the clauses give under relations that hold is itself one that holds, and is tighter.
            for &member in members.iter().filter(|&&member| !growing[member].latest.is_empty()) {
                let relation = self.describe(&patterns[member], &growing[member].latest)?;
                self.relations.insert(patterns[member].clone(), Some(relation));
            }
        }
        Ok(())
    }

    /// The sizes of the answers that the clauses give, under the relations as they stand.
    fn evaluate(&self, modes: &Modes, pattern: &Pattern, growing: &Growing) -> Result<Polyhedron, Spent> {
        let mut rays = Vec::new();
        for (index, state) in &growing.clauses {
            let clause = self.clause(pattern, *index);
            self.budget.spend(clause.nodes() * 30)?;
            if let Some(mut space) = self.space(modes, &clause.body, state) {
                let forms = space.sizes(&clause.head, &dimensions(&self.measures, &pattern.1));
                rays.extend(space.image(forms, self.budget)?.rays);
            }
        }
        Ok(Polyhedron::new(rays))
    }

    /// A wider relation, if the latest sizes do not fit the present one.
    fn grow(&self, pattern: &Pattern, growing: &mut Growing) -> Result<Option<Vec<Row>>, Spent> {
        let latest = &growing.latest;
        let fits = growing.rounds > 0 && growing.guesses.iter().all(|guess| latest.entails(guess));
        if fits || latest.is_empty() {
            return Ok(None);
        }
        growing.rounds += 1;
        if growing.rounds <= EXACT_ROUNDS {
            growing.guesses = latest.constraints(self.budget)?;
            return Ok(Some(self.tightened(pattern, growing.guesses.clone())));
        }
        // From here on guesses are only dropped, so the growing ends.
        let width = latest.rays[0].len();
        if growing.rounds == EXACT_ROUNDS + 1 {
            growing.guesses.extend(latest.constraints(self.budget)?);
            growing.guesses.extend(comparisons(width));
        }
        self.budget.spend(growing.guesses.len() * latest.rays.len() * 4)?;
        growing.guesses.retain(|guess| latest.entails(guess));
        let mut cone = Cone::new(&self.naturals(pattern));
        for guess in &growing.guesses {
            cone.restrict(guess, false, self.budget)?;
        }
        self.describe(pattern, &cone.image(&(1..width).map(|place| unit(width, place)).collect::<Vec<_>>()))
            .map(Some)
    }

    fn naturals(&self, pattern: &Pattern) -> Vec<bool> {
        let sizes = dimensions(&self.measures, &pattern.1);
        [true].into_iter().chain(sizes.iter().map(|&(_, measure)| measure != Measure::Value)).collect()
    }

    fn describe(&self, pattern: &Pattern, sizes: &Polyhedron) -> Result<Vec<Row>, Spent> {
        Ok(self.tightened(pattern, sizes.constraints(self.budget)?))
    }

    /// The forms that say something, each as tight as whole sizes allow.
    fn tightened(&self, pattern: &Pattern, mut forms: Vec<Row>) -> Vec<Row> {
        let naturals = self.naturals(pattern);
        forms.retain(|form| {
            form.iter().zip(&naturals).any(|(&entry, &natural)| entry < 0 || (entry > 0 && !natural))
        });
        for form in &mut forms {
            let divisor =
                form[1..].iter().fold(0, |divisor, &entry| gcd(divisor, entry.into())).max(1) as i64;
            form.iter_mut().for_each(|entry| *entry = entry.div_euclid(divisor));
        }
        forms
    }
}

/// The comparisons of one size with zero, with another, and with the sum of two others, give or take one.
fn comparisons(width: usize) -> Vec<Row> {
    let mut forms = Vec::new();
    for whole in 1..width {
        let others = || (0..width).filter(move |&part| part != whole);
        for (first, second) in others().flat_map(|a| others().map(move |b| (a, b))) {
            // Place 0 stands for no size at all.
            if first < second && (first == 0 || width < 9) || second + first == 0 {
                for constant in -1..=1 {
                    let mut form = unit(width, whole);
                    (form[first], form[second], form[0]) = (-1, -1, constant);
                    forms.extend([negated(&form), form]);
                }
            }
        }
    }
    forms
}
