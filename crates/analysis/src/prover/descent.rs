//! Showing that no cycle of calls goes on for ever, by taking out the steps that can be taken only
//! finitely often until no cycle is left. Measures used in turn make a lexicographic order.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::budget::{Budget, Spent};
use super::cone::Polyhedron;
use super::logic::{Kind, Logic, Symbol, symbols};
use super::measure::{Measure, dimensions};
use super::modes::{Calls, Modes, Step};
use super::ranking::{Ranking, Transition, rank};
use super::shape::Shape;
use super::size_change::descends;
use super::sizes::Sizes;
use crate::graph::components;

/// How many of a cycle's symbols get measures of their own.
const MAX_SYMBOLS: usize = 8;

/// Why the recursion of a predicate ends.
pub(super) struct Reason {
    pub predicate: usize,
    pub measure: Measure,
    /// The arguments that are measured; none where they take turns.
    pub places: Vec<usize>,
}

pub(super) enum Outcome {
    Ends(Vec<Reason>),
    /// This need is not met, in this predicate.
    Unmet(usize, usize),
    /// No measure falls around a cycle of these predicates.
    Cycle(Vec<usize>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Method {
    /// A ranking that looks only at the two calls of each step.
    Structural,
    Ranking,
    /// A ranking in which a size may also rise towards a bound.
    Bounded,
    SizeChange,
}

/// The analysis of one program, which may be asked about several modes.
pub(super) struct Descent<'a> {
    logic: &'a Logic,
    budget: &'a Budget,
    modes: Modes<'a>,
    symbols: Vec<(Symbol, usize)>,
    sizes: HashMap<Vec<Measure>, Sizes<'a>>,
}

impl<'a> Descent<'a> {
    pub fn new(logic: &'a Logic, stored: Shape, budget: &'a Budget) -> Self {
        Self {
            logic,
            budget,
            modes: Modes::new(logic, stored, budget),
            symbols: symbols(logic.clauses()),
            sizes: HashMap::default(),
        }
    }

    /// Unless `thorough`, only the usual measures are tried.
    pub fn prove(&mut self, given: &[Shape], thorough: bool) -> Result<Outcome, Spent> {
        let calls = self.modes.calls(given)?;
        if let Some((need, predicate)) = calls.unmet {
            return Ok(Outcome::Unmet(need, predicate));
        }
        let (mut reasons, mut stuck) = (Vec::new(), BTreeSet::new());
        let mut open = cycles(&calls, &(0..calls.steps.len()).collect::<Vec<_>>());
        'cycles: while let Some(cycle) = open.pop() {
            let mut tried = HashSet::default();
            for (method, measures) in self.attempts(&calls, &cycle, thorough) {
                let signatures: Vec<_> =
                    measures.iter().map(|m| m.signature(&self.modes.shapes, &self.symbols)).collect();
                if !tried.insert((method, signatures)) {
                    continue;
                }
                if let Some(rests) = self.attempt(&calls, &cycle, method, &measures, &mut reasons)? {
                    open.extend(rests.iter().flat_map(|rest| cycles(&calls, rest)));
                    continue 'cycles;
                }
            }
            stuck.extend(cycle.iter().map(|&step| calls.patterns[calls.steps[step].from].0));
        }
        Ok(if stuck.is_empty() {
            Outcome::Ends(reasons)
        } else {
            Outcome::Cycle(stuck.into_iter().collect())
        })
    }

    /// What to try on a cycle, cheapest and likeliest first.
    fn attempts(&self, calls: &Calls, cycle: &[usize], thorough: bool) -> Vec<(Method, Vec<Measure>)> {
        use Measure::{
            Cells, Count, Edges, LeftHeavy, LeftLength, Length, Nesting, Nodes, RightHeavy, Skeleton,
        };
        use Method::{Bounded, Ranking, SizeChange, Structural};
        let mut attempts = Vec::new();
        let mut add =
            |method, measures: &[Measure]| attempts.extend(measures.iter().map(|&m| (method, vec![m])));
        add(Structural, &[Nodes, Length]);
        add(Ranking, &[Nodes, Length]);
        let compares = self.logic.has(|kind| matches!(kind, Kind::Less | Kind::AtMost));
        add(Bounded, if compares { &[Measure::Value] } else { &[] });
        add(Ranking, if self.modes.shapes.tracked.has(Shape::KNOWN) { &[Measure::Unseen] } else { &[] });
        add(Ranking, &[Skeleton, LeftHeavy, LeftLength]);
        if !thorough {
            return attempts;
        }
        let mut symbols = self.cycle_symbols(calls, cycle);
        symbols.truncate(MAX_SYMBOLS);
        add(Ranking, &[Edges, RightHeavy]);
        add(SizeChange, &[Nodes, Length]);
        symbols.iter().for_each(|&(symbol, _)| add(Ranking, &[Count(symbol), Nesting(symbol)]));
        add(Bounded, &[Nodes, Length]);
        for &(symbol, arity) in symbols.iter().filter(|(_, arity)| (1..4).contains(arity)) {
            let weighted = |place, weight| Measure::Weighted { symbol, place, weight };
            add(Ranking, &[weighted(None, 2)]);
            (0..arity).for_each(|place| add(Ranking, &[weighted(Some(place), 0), weighted(Some(place), 2)]));
        }
        attempts.push((Ranking, vec![Cells, Length]));
        attempts.extend(compares.then(|| (Bounded, vec![Measure::Value, Length])));
        attempts.extend(symbols.iter().map(|&(symbol, _)| (Ranking, vec![Count(symbol), Nodes])));
        attempts
    }

    /// The symbols of a cycle's clauses, and then of what they call.
    fn cycle_symbols(&self, calls: &Calls, cycle: &[usize]) -> Vec<(Symbol, usize)> {
        let predicates = &self.logic.predicates;
        let steps = cycle.iter().map(|&step| &calls.steps[step]);
        let own: Vec<_> =
            steps.map(|step| &predicates[calls.patterns[step.from].0].clauses[step.clause]).collect();
        let callees: BTreeSet<_> =
            own.iter().flat_map(|c| &c.body).filter_map(|goal| goal.callee()).collect();
        symbols(own.into_iter().chain(callees.iter().flat_map(|&callee| &predicates[callee].clauses)))
    }

    /// Smaller sets of steps, such that an endless run through `cycle` ends up within one of them.
    fn attempt(
        &mut self,
        calls: &Calls,
        cycle: &[usize],
        method: Method,
        measures: &[Measure],
        reasons: &mut Vec<Reason>,
    ) -> Result<Option<Vec<Vec<usize>>>, Spent> {
        let steps = || cycle.iter().map(|&step| &calls.steps[step]);
        let patterns: Vec<usize> =
            steps().map(|step| step.from).collect::<BTreeSet<_>>().into_iter().collect();
        let sized: Vec<_> =
            patterns.iter().map(|&pattern| dimensions(measures, &calls.patterns[pattern].1)).collect();
        let widths: Vec<usize> = sized.iter().map(Vec::len).collect();
        // Nothing can fall where a call of which nothing is fixed leads straight to itself.
        let blind = |step: &Step| {
            step.from == step.to
                && step.place == 0
                && widths[patterns.partition_point(|&p| p < step.from)] == 0
        };
        if steps().all(blind) {
            return Ok(None);
        }
        let (logic, budget) = (self.logic, self.budget);
        let sizes =
            self.sizes.entry(measures.to_vec()).or_insert_with(|| Sizes::new(logic, measures, budget));
        let polyhedra =
            steps().map(|step| sizes.step(&mut self.modes, calls, step, method != Method::Structural));
        let polyhedra: Vec<Polyhedron> = polyhedra.collect::<Result<_, _>>()?;
        let without =
            |gone: &dyn Fn(usize) -> bool| (0..cycle.len()).filter(|&i| !gone(i)).map(|i| cycle[i]).collect();
        if polyhedra.iter().any(Polyhedron::is_empty) {
            return Ok(Some(vec![without(&|index| polyhedra[index].is_empty())]));
        }
        let local = |pattern| patterns.partition_point(|&other| other < pattern);
        let transitions: Vec<_> = steps()
            .zip(&polyhedra)
            .map(|(s, sizes)| Transition { from: local(s.from), to: local(s.to), sizes })
            .collect();
        let mut explain = |ranking: Option<&Ranking>| {
            for (index, &pattern) in patterns.iter().enumerate() {
                let weights = ranking.map_or(&[][..], |ranking| &ranking.weights[index][1..]);
                let weighed = sized[index].iter().zip(weights).filter(|(_, weight)| **weight != 0);
                let mut places: Vec<usize> = weighed.map(|(&(place, _), _)| place).collect();
                places.dedup();
                reasons.push(Reason { predicate: calls.patterns[pattern].0, measure: measures[0], places });
            }
        };
        let floors: Vec<Option<usize>> = match method {
            _ if widths.iter().all(|&width| width == 0) => Vec::new(),
            Method::SizeChange => {
                let ends = descends(&widths, &transitions, budget)?;
                return Ok(ends.then(|| explain(None)).map(|()| Vec::new()));
            }
            Method::Bounded => (0..cycle.len()).map(Some).collect(),
            Method::Structural | Method::Ranking => vec![None],
        };
        let mut split = None;
        for floor in floors {
            let Some(ranking) = rank(&widths, &transitions, floor, budget)? else { continue };
            if floor.is_none_or(|floor| ranking.falls[floor]) {
                explain(Some(&ranking));
                return Ok(Some(vec![without(&|i| {
                    ranking.falls[i] && floor.is_none_or(|floor| floor == i)
                })]));
            }
            split = split.or(floor.map(|floor| (floor, ranking)));
        }
        // No run can both lower the function for ever, and keep coming back to where it has a floor.
        Ok(split.map(|(floor, ranking)| {
            explain(Some(&ranking));
            vec![without(&|index| index == floor), without(&|index| ranking.falls[index])]
        }))
    }
}

/// The steps that lie on a cycle, by component.
fn cycles(calls: &Calls, steps: &[usize]) -> Vec<Vec<usize>> {
    let mut edges = vec![Vec::new(); calls.patterns.len()];
    steps.iter().for_each(|&step| edges[calls.steps[step].from].push(calls.steps[step].to));
    let found = components(&edges);
    let mut owner = vec![0; edges.len()];
    found
        .iter()
        .enumerate()
        .for_each(|(number, members)| members.iter().for_each(|&member| owner[member] = number));
    let mut cycles = vec![Vec::new(); found.len()];
    for &step in steps.iter().filter(|&&step| owner[calls.steps[step].from] == owner[calls.steps[step].to]) {
        cycles[owner[calls.steps[step].from]].push(step);
    }
    cycles.retain(|cycle| !cycle.is_empty());
    cycles
}
