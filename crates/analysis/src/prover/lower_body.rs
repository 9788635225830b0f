//! From a real body to pure goals. Each branch becomes a path of its own, and a goal whose bindings are
//! undone, as under negation, becomes a dead end.

use cells_syntax::{self as syntax, Indicator, TermRef, clause_parts, parse};

use super::Ending;
use super::budget::Spent;
use super::logic::{Clause, Goal, Kind};
use super::lower::{Lowering, Paths, Scope, Site};
use super::models::{model, shape};
use super::shape::Shape;
use crate::builtin::is_builtin;
use crate::walk::{Wrapped, arguments, unquantified, unwrap};

/// Goals nested deeper than this are not analysed.
const MAX_DEPTH: usize = 80;
/// Past this many paths, a disjunction becomes a predicate of its own.
const MAX_PATHS: usize = 6;

fn extended(mut paths: Paths, goals: &[Goal]) -> Paths {
    paths.iter_mut().for_each(|path| path.extend_from_slice(goals));
    paths
}

fn product(paths: &Paths, cases: &Paths) -> Paths {
    cases.iter().flat_map(|case| extended(paths.clone(), case)).collect()
}

impl Site {
    fn abandon(&mut self, paths: &Paths) {
        self.dead_ends.extend(paths.iter().filter_map(|path| Clause::dead_end(&self.head, path)));
    }
}

impl Lowering<'_> {
    /// `paths`, each continued by every way in which `body` succeeds.
    pub fn body(
        &mut self,
        site: &mut Site,
        scope: Scope,
        mut body: TermRef<'_>,
        mut paths: Paths,
    ) -> Result<Paths, Spent> {
        if self.depth == MAX_DEPTH {
            return Err(Spent);
        }
        self.depth += 1;
        while let Some([first, rest]) = body.matches(",") {
            paths = self.body(site, scope, first, paths)?;
            body = rest;
        }
        self.budget.spend(200 + paths.iter().map(|path| 20 * path.len()).sum::<usize>())?;
        if !paths.is_empty() {
            paths = self.goal(site, scope, body, paths)?;
        }
        self.depth -= 1;
        Ok(paths)
    }

    /// Runs `goal` for its own sake, and keeps none of its bindings.
    fn aside(
        &mut self,
        site: &mut Site,
        scope: Scope,
        goals: &[TermRef<'_>],
        paths: &Paths,
    ) -> Result<(), Spent> {
        let tried =
            goals.iter().try_fold(paths.clone(), |paths, &goal| self.body(site, scope, goal, paths))?;
        site.abandon(&tried);
        Ok(())
    }

    /// `paths` continued by one pure goal.
    fn step<'t>(
        &mut self,
        paths: Paths,
        kind: Kind,
        args: impl IntoIterator<Item = TermRef<'t>>,
    ) -> Result<Paths, Spent> {
        let goal = Goal::new(kind, self.terms(args)?);
        let mut goals = std::mem::take(&mut self.truncated);
        goals.push(goal);
        Ok(extended(paths, &goals))
    }

    fn never_proved(&mut self, name: Indicator, paths: Paths) -> Paths {
        extended(paths, &[self.need(name, Vec::new(), Vec::new())])
    }

    fn goal(
        &mut self,
        site: &mut Site,
        scope: Scope,
        goal: TermRef<'_>,
        paths: Paths,
    ) -> Result<Paths, Spent> {
        let Some(name) = goal.indicator() else {
            return Ok(self.never_proved(Indicator::new("call", 1), paths));
        };
        if scope == Scope::Program
            && let Some(ending) = self.source.ending(&name, self.predicates.len())
        {
            return self.defined(goal, name, ending, paths);
        }
        match unwrap(goal, &mut self.fresh) {
            Some(Wrapped::Goal(inner)) => return self.body(site, Scope::Program, inner.as_ref(), paths),
            Some(Wrapped::Lambda(parameters, args, body)) => {
                // A lambda is copied before each call, so its other variables are its own.
                let number = self.auxiliary(site, Scope::Program, &parameters, body.as_ref())?;
                return self.step(paths, Kind::Call(number), args);
            }
            Some(Wrapped::Unknown(_)) => return Ok(self.never_proved(Indicator::new("call", 1), paths)),
            None => {}
        }
        if let Some(cases) = self.comparison(goal, true)? {
            let cases = if paths.len() * cases.len() > 2 * MAX_PATHS && cases.len() > 1 {
                vec![Vec::new()]
            } else {
                cases
            };
            return Ok(product(&paths, &cases));
        }
        let args: Vec<TermRef<'_>> = goal.args().collect();
        match (&*name.name, &args[..]) {
            (";" | "|", _) | ("catch", _) if paths.len() > MAX_PATHS => {
                let variables = variables(goal);
                let number = self.auxiliary(site, scope, &variables, goal)?;
                self.step(paths, Kind::Call(number), variables.iter().map(syntax::Term::as_ref))
            }
            (";" | "|", &[either, or]) => {
                let condition =
                    either.matches("->").or(either.matches("*->")).map(|[condition, _]| condition);
                let otherwise = self.after_failure(condition, &paths)?;
                Ok([self.body(site, scope, either, paths)?, self.body(site, scope, or, otherwise)?].concat())
            }
            ("catch", &[tried, _, recovery]) => {
                Ok([self.body(site, scope, tried, paths.clone())?, self.body(site, scope, recovery, paths)?]
                    .concat())
            }
            ("->" | "*->", &[_, _]) | ("once", &[_]) => {
                args.iter().try_fold(paths, |paths, &inner| self.body(site, scope, inner, paths))
            }
            ("\\+" | "not", &[inner]) => {
                self.aside(site, scope, &args, &paths)?;
                self.after_failure(Some(inner), &paths)
            }
            ("forall", &[_, _]) => self.aside(site, scope, &args, &paths).map(|()| paths),
            ("fail" | "false" | "halt", []) | ("throw" | "halt", [_]) => {
                site.abandon(&paths);
                Ok(Vec::new())
            }
            ("=", &[_, _]) => self.step(paths, Kind::Unify, args),
            ("=..", &[_, _]) => {
                let paths = self.step(paths, Kind::Has(Shape::SPINE), [args[1]])?;
                self.step(paths, Kind::Alike, args)
            }
            ("arg", &[place, whole, part]) => {
                let paths = self.step(paths, Kind::Has(Shape::INTEGER), [place])?;
                self.step(paths, Kind::Within, [whole, part])
            }
            ("is", &[_, _]) => self.step(paths, Kind::Is, args),
            ("findall" | "bagof" | "setof", &[item, inner, list]) => {
                self.collect(site, item, inner, list, paths)
            }
            ("aggregate_all", &[kind, inner, result]) => {
                if let Some([item]) = kind.matches("bag").or(kind.matches("set")) {
                    return self.collect(site, item, inner, result, paths);
                }
                self.aside(site, scope, &[unquantified(inner)], &paths)?;
                let shape = match kind.functor() {
                    Some(("count", _)) => Shape::INTEGER,
                    Some(("sum", 1)) => Shape::NUMBER,
                    _ => Shape::ANY,
                };
                self.step(paths, Kind::Has(shape), [result])
            }
            ("$has", &[letter, term]) if scope == Scope::Library => {
                self.step(paths, Kind::Has(shape(letter)), [term])
            }
            ("$needs", &[modes]) if scope == Scope::Library => {
                let modes = modes.list_items().unwrap_or_default();
                let modes = modes.iter().map(|mode| mode.args().map(shape).collect()).collect();
                Ok(extended(paths, &[self.need((*site.origin).clone(), modes, site.head.clone())]))
            }
            ("$trust", &[inner]) if scope == Scope::Library => {
                let mut paths = self.body(site, scope, inner, paths)?;
                for goal in paths.iter_mut().filter_map(|path| path.last_mut()) {
                    goal.kind = goal.callee().map_or(goal.kind, Kind::Trust);
                }
                Ok(paths)
            }
            _ => self.builtin(site, scope, goal, name, paths),
        }
    }

    /// A call of one of the program's own predicates.
    fn defined(
        &mut self,
        goal: TermRef<'_>,
        name: Indicator,
        ending: Ending<'_>,
        paths: Paths,
    ) -> Result<Paths, Spent> {
        let kind = match ending {
            Ending::Open => Kind::Call(self.predicate(Scope::Program, goal, &name)),
            Ending::Trusted => Kind::Trust(self.predicate(Scope::Program, goal, &name)),
            Ending::Given { modes, integers } => {
                let input = if integers { Shape::WHOLE } else { Shape::GROUND };
                let shapes =
                    |mode: &Vec<bool>| mode.iter().map(|&i| if i { input } else { Shape::ANY }).collect();
                self.need(name, modes.iter().map(shapes).collect(), Vec::new()).kind
            }
        };
        self.step(paths, kind, goal.args())
    }

    fn builtin(
        &mut self,
        site: &mut Site,
        scope: Scope,
        goal: TermRef<'_>,
        name: Indicator,
        mut paths: Paths,
    ) -> Result<Paths, Spent> {
        let real = is_builtin(&name);
        let Some(model) = model(&name).filter(|_| real || scope == Scope::Library) else {
            if real {
                return Ok(self.never_proved(name, paths));
            }
            // Calling what does not exist is an error.
            site.abandon(&paths);
            return Ok(Vec::new());
        };
        if self.source.is_unforeseen(goal) {
            return Ok(self.never_proved(name, paths));
        }
        let Some((needs, leaves)) = &model.ends else {
            let number = self.predicate(Scope::Library, goal, &name);
            return self.step(paths, Kind::Call(number), goal.args());
        };
        if needs.iter().any(|&need| need != Shape::ANY) {
            let need = self.need(name.clone(), vec![needs.clone()], Vec::new());
            paths = self.step(paths, need.kind, goal.args())?;
        }
        for (inner, _) in arguments(goal, &mut self.fresh) {
            self.aside(site, Scope::Program, &[inner.as_ref()], &paths)?;
        }
        for (arg, &shape) in goal.args().zip(leaves).filter(|(_, shape)| **shape != Shape::ANY) {
            paths = self.step(paths, Kind::Has(shape), [arg])?;
        }
        if model.clauses.is_empty() {
            return Ok(paths);
        }
        let number = self.predicate(Scope::Library, goal, &name);
        self.step(paths, Kind::Trust(number), goal.args())
    }

    /// A new predicate with these parameters and this body.
    fn auxiliary(
        &mut self,
        site: &Site,
        scope: Scope,
        parameters: &[syntax::Term],
        body: TermRef<'_>,
    ) -> Result<usize, Spent> {
        let number = self.define(site.origin.clone(), parameters.len(), false);
        let head = self.terms(parameters.iter().map(syntax::Term::as_ref))?;
        let start = vec![std::mem::take(&mut self.truncated)];
        self.add_clauses(number, scope, head, start, &[body]).map(|()| number)
    }

    /// Runs `goal` to its end, and gives `list` as any list of instances of `item` in its answers.
    fn collect(
        &mut self,
        site: &mut Site,
        item: TermRef<'_>,
        goal: TermRef<'_>,
        list: TermRef<'_>,
        paths: Paths,
    ) -> Result<Paths, Spent> {
        let goal = unquantified(goal);
        let variables = variables(goal);
        let solve = self.auxiliary(site, Scope::Program, &variables, goal)?;
        let variables = || variables.iter().map(syntax::Term::as_ref);
        site.abandon(&self.step(paths.clone(), Kind::Call(solve), variables())?);

        let items = self.define(site.origin.clone(), 1, false);
        let rest = syntax::Term::var(self.fresh.take());
        let longer = syntax::Term::compound("[|]", [item, rest.as_ref()]);
        let empty = syntax::Term::list::<syntax::Term>([]);
        let head = self.terms([empty.as_ref()])?;
        self.add_clauses(items, Scope::Program, head, vec![Vec::new()], &[])?;
        let head = self.terms([longer.as_ref()])?;
        let body = self.step(vec![Vec::new()], Kind::Trust(solve), variables())?;
        let body = self.step(body, Kind::Trust(items), [rest.as_ref()])?;
        self.add_clauses(items, Scope::Program, head, body, &[])?;
        self.step(paths, Kind::Trust(items), [list])
    }

    /// The cases in which an arithmetic comparison `holds`, or does not.
    fn comparison(&mut self, goal: TermRef<'_>, holds: bool) -> Result<Option<Paths>, Spent> {
        let Some((name @ ("<" | ">" | "=<" | ">=" | "=:=" | "=\\="), 2)) = goal.functor() else {
            return Ok(None);
        };
        if self.source.defines(&Indicator::new(name, 2)) {
            return Ok(None);
        }
        let sides = self.terms(goal.args())?;
        self.truncated.clear();
        let test = |kind, left: usize| Goal::new(kind, [sides[left].clone(), sides[1 - left].clone()]);
        Ok(Some(match (name, holds) {
            ("<", true) | (">=", false) => vec![vec![test(Kind::Less, 0)]],
            (">", true) | ("=<", false) => vec![vec![test(Kind::Less, 1)]],
            ("=<", true) | (">", false) => vec![vec![test(Kind::AtMost, 0)]],
            (">=", true) | ("<", false) => vec![vec![test(Kind::AtMost, 1)]],
            ("=:=", true) | ("=\\=", false) => vec![vec![test(Kind::AtMost, 0), test(Kind::AtMost, 1)]],
            _ => vec![vec![test(Kind::Less, 0)], vec![test(Kind::Less, 1)]],
        }))
    }

    /// `paths`, each continued by what the failure of `condition` says.
    fn after_failure(&mut self, mut condition: Option<TermRef<'_>>, paths: &Paths) -> Result<Paths, Spent> {
        let mut tests = Vec::new();
        while let Some(goal) = condition {
            let [first, rest] = goal.matches(",").map_or([Some(goal), None], |both| both.map(Some));
            tests.extend(first);
            condition = rest;
        }
        let cases = if tests.is_empty() { None } else { self.failure_of_all(&tests)? };
        let cases = cases.filter(|cases| cases.len() == 1 || cases.len() * paths.len() <= MAX_PATHS);
        Ok(cases.map_or_else(|| paths.clone(), |cases| product(paths, &cases)))
    }

    /// The cases in which a conjunction fails, if anything is known of them.
    pub fn failure_of_all(&mut self, tests: &[TermRef<'_>]) -> Result<Option<Paths>, Spent> {
        if let &[test] = tests
            && self.is_membership(test)
        {
            return self.step(vec![Vec::new()], Kind::Absent, test.args()).map(Some);
        }
        let cases =
            tests.iter().map(|&test| self.comparison(test, false)).collect::<Result<Option<Vec<_>>, _>>()?;
        Ok(cases.map(|cases| cases.concat()))
    }

    /// Whether `goal` succeeds wherever its first argument is a member of its second.
    fn is_membership(&self, goal: TermRef<'_>) -> bool {
        let Some((name, 2)) = goal.functor() else { return false };
        let predicate = Indicator::new(name, 2);
        let Some(ending) = self.source.ending(&predicate, 0) else {
            return matches!(name, "member" | "memberchk");
        };
        let (clauses, _) = self.source.definition(&predicate);
        // With the name left out, the clauses are the usual two.
        let outline = |clause: TermRef<'_>| {
            let (head, body) = clause_parts(clause);
            let again = body.filter(|body| body.as_atom() != Some("!"));
            let parts = head.args().chain(again.into_iter().flat_map(TermRef::args));
            again
                .is_none_or(|call| call.functor() == head.functor())
                .then(|| syntax::Term::list(parts).as_ref().renumbered())
        };
        let usual = ["[X, [X|_]]", "[X, [_|T], X, T]"].map(|text| parse(text).ok());
        let plain = matches!(ending, Ending::Open)
            && self.source.is_fixed(&predicate)
            && clauses.iter().all(|c| c.matches::<2>("=>").is_none());
        plain
            && clauses.len() == 2
            && usual.iter().all(|form| clauses.iter().any(|&clause| outline(clause) == *form))
    }
}

fn variables(term: TermRef<'_>) -> Vec<syntax::Term> {
    term.variables().collect::<std::collections::BTreeSet<_>>().into_iter().map(syntax::Term::var).collect()
}
