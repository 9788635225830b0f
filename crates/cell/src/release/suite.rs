//! Tests in the style of plunit: the rules of `test/1` and `test/2`. Each is one proof, whose verdict the host reads.

use std::collections::BTreeSet;

use cells_store::Clause;
use cells_syntax::{Indicator, Syntax, Term, TermRef, WriteOptions, clause_parts, error_message};
use cells_worker::{End, Position};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::rulebook::FIXTURE;
use super::trial::{Side, Trial};
use crate::inspect::clause_text;
use crate::{Code, Error, Prolog, Query, Result, stored};

/// The most failed cases of one test that are described.
const MOST_FAULTS: usize = 20;

const NO_BODY: &str = "it has no body, so it would not run: end it with `:- true`";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TestReport {
    /// Counts of cases. A test with `forall` has one for each answer of its generator.
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
    pub failures: Vec<TestResult>,
    pub skips: Vec<TestResult>,
    pub coverage: Coverage,
    /// The cases that each test ran.
    #[serde(skip)]
    pub(super) ran: HashMap<Term, Vec<Term>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResult {
    pub test: String,
    pub message: String,
}

/// Of the rules that are not tests or their fixtures.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub rules: usize,
    pub covered: usize,
    pub uncovered: Vec<String>,
}

pub(super) fn is_test(clause: TermRef<'_>) -> bool {
    matches!(clause_parts(clause), (head, Some(_)) if matches!(head.functor(), Some(("test", 1 | 2))))
}

pub(super) fn test_name(clause: TermRef<'_>) -> String {
    let name = clause_parts(clause).0.args().next().unwrap_or(clause);
    name.as_atom().map_or_else(|| name.to_string(), String::from)
}

/// Follows `begin_tests` and `end_tests` through a text. What is defined between them is a fixture.
#[derive(Default)]
pub struct Units {
    is_open: bool,
    fixtures: BTreeSet<Indicator>,
}

impl Units {
    /// Says whether the directive is plunit's.
    pub fn take(&mut self, goal: TermRef<'_>) -> bool {
        match goal.functor() {
            Some(("begin_tests", 1 | 2)) => self.is_open = true,
            Some(("end_tests", 1)) => self.is_open = false,
            _ => return goal.to_string() == "use_module(library(plunit))",
        }
        true
    }

    /// Refuses a test that has no body, as plunit does.
    #[inline]
    pub fn check(&self, clause: TermRef<'_>) -> Result<()> {
        match self.is_open && matches!(clause.functor(), Some(("test", 1 | 2))) {
            true => {
                Err(Error::new(Code::InvalidClause, format!("the test {}: {NO_BODY}", test_name(clause))))
            }
            false => Ok(()),
        }
    }

    /// The declaration that goes with the first clause of a fixture.
    #[inline]
    pub fn declare(&mut self, clause: TermRef<'_>) -> Option<Term> {
        let predicate = self.is_open.then(|| clause_parts(clause).0.indicator())??;
        let is_new = *predicate.name != *"test" && self.fixtures.insert(predicate.clone());
        is_new.then(|| Term::compound(FIXTURE, [predicate.to_term()]))
    }
}

/// A test's options.
#[derive(Default)]
struct Options<'a> {
    forall: Option<TermRef<'a>>,
    condition: Option<TermRef<'a>>,
    setup: Option<TermRef<'a>>,
    cleanup: Option<TermRef<'a>>,
    blocked: Option<TermRef<'a>>,
    holds: Vec<TermRef<'a>>,
    fails: bool,
    throws: Option<Term>,
    /// The comparison of `all` or of `set`, and whether it is `set`.
    answers: Option<(TermRef<'a>, bool)>,
}

impl<'a> Options<'a> {
    /// `spare` is a variable that the test does not use.
    fn of(head: TermRef<'a>, spare: &Term) -> Result<Self> {
        let mut options = Self::default();
        let given = head.args().nth(1).map(|it| it.list_items().unwrap_or_else(|| vec![it]));
        for option in given.into_iter().flatten() {
            let first = option.args().next();
            match option.functor().unwrap_or_default() {
                ("forall", 1) => options.forall = first,
                ("condition", 1) => options.condition = first,
                ("setup", 1) => options.setup = first,
                ("cleanup", 1) => options.cleanup = first,
                ("blocked" | "fixme", 1) => options.blocked = first,
                ("true" | "nondet", 0) => {}
                ("true", 1) => options.holds.extend(first),
                ("=" | "==" | "=:=" | "=@=", 2) => options.holds.push(option),
                ("fail" | "false", 0) => options.fails = true,
                ("throws", 1) => options.throws = first.map(TermRef::to_term),
                ("error", 1) => {
                    options.throws = first.map(|it| Term::compound("error", [it, spare.as_ref()]))
                }
                ("error", 2) => options.throws = Some(option.to_term()),
                (name @ ("all" | "set"), 1) if first.is_some_and(|it| it.args().len() == 2) => {
                    options.answers = first.map(|it| (it, name == "set"));
                }
                _ => return Err(Error::new(Code::InvalidClause, format!("{option} is no option of a test"))),
            }
        }
        let Self { holds, fails, throws, answers, .. } = &options;
        let verdicts = [!holds.is_empty(), *fails, throws.is_some(), answers.is_some()];
        if verdicts.into_iter().filter(|&given| given).count() > 1 {
            let message = "a test takes only one of `true`, `fail`, `throws` and `all` or `set`";
            return Err(Error::new(Code::InvalidClause, message));
        }
        Ok(options)
    }
}

/// The goal whose answers are the test's cases and their outcomes. It uses only what no program can redefine.
fn harness(test: TermRef<'_>) -> Result<Prolog> {
    let (head, body) = clause_parts(test);
    let bound = test.variable_bound();
    let [case, outcome, key, ball, found, got, wanted, spare] =
        std::array::from_fn(|n| Term::var(bound + n as u32));
    let options = Options::of(head, &spare)?;
    let of = |name: &str, parts: &[&Term]| Term::compound(name, parts.iter().map(|it| it.as_ref()));
    let or_true = |goal: Option<TermRef<'_>>| goal.map_or_else(|| Term::atom("true"), TermRef::to_term);
    let and = |goals: &[&Term]| goals.iter().rfold(Term::atom("true"), |rest, goal| of(",", &[goal, &rest]));
    let branch = |test: &Term, then: &Term, or: &Term| of(";", &[&of("->", &[test, then]), or]);
    let ends = |how: Term| of("=", &[&outcome, &how]);
    let says = |how: &str| ends(Term::atom(how));
    let require = |test: &Term, then: &Term| branch(test, then, &ends(of("wrong", &[test])));

    let (body, threw) = (or_true(body), ends(of("threw", &[&ball])));
    let run =
        match options.answers.and_then(|(it, is_set)| Some((it.functor()?.0, it.args().collect(), is_set))) {
            _ if options.throws.is_some() => branch(&body, &says("did not throw"), &says("failed")),
            _ if options.fails => branch(&body, &says("succeeded, and should fail"), &says("ok")),
            Some((compare, sides, is_set)) => {
                let (sides, order): (Vec<TermRef<'_>>, _) = (sides, if is_set { "sort" } else { "=" });
                let all = of("findall", &[&sides[0].to_term(), &body, &found]);
                let ordered = [of(order, &[&found, &got]), of(order, &[&sides[1].to_term(), &wanted])];
                and(&[&all, &ordered[0], &ordered[1], &require(&of(compare, &[&got, &wanted]), &says("ok"))])
            }
            None => {
                let verdict =
                    options.holds.iter().rfold(says("ok"), |then, test| require(&test.to_term(), &then));
                branch(&body, &verdict, &says("failed"))
            }
        };
    let caught = match &options.throws {
        Some(expected) => branch(&of("subsumes_term", &[expected, &ball]), &says("ok"), &threw),
        None => threw,
    };
    let cleanup = branch(&or_true(options.cleanup), &Term::atom("true"), &Term::atom("true"));
    let tried = and(&[&of("catch", &[&run, &ball, &caught]), &cleanup]);
    let prepared = branch(&or_true(options.setup), &tried, &says("its setup failed"));
    let generator = or_true(options.forall);
    let each = branch(&or_true(options.condition), &prepared, &says("skipped"));
    // A case is known by the values that the generator hands to the rest of the test.
    let uses = |term: TermRef<'_>, variable| term.variables().filter(|&it| it == variable).count();
    let is_handed = |&it: &u32| (1..uses(test, it)).contains(&uses(generator.as_ref(), it));
    let handed = Term::list((0..bound).filter(is_handed).map(Term::var));
    let goal = and(&[&generator, &of("=", &[&case, &generator]), &of("copy_term", &[&handed, &key]), &each]);
    let names = (0..bound).map(|_| "_").chain(["Case", "Outcome", "Key"]).map(Box::from).collect();
    Ok(Prolog::Term(goal, names))
}

/// How one test went.
#[derive(Default)]
pub(super) struct Cases {
    pub passed: u64,
    failed: u64,
    pub faults: Vec<String>,
    /// Why no case was run, if none was.
    pub skipped: Option<String>,
    /// Each case that was run, as a list of values.
    pub ran: Vec<Term>,
    rules: Vec<(Indicator, Position)>,
}

impl Trial<'_> {
    pub(super) fn run_test(&mut self, side: Side, test: TermRef<'_>) -> Result<Cases> {
        let blocked = Options::of(clause_parts(test).0, &Term::var(0)).ok().and_then(|it| it.blocked);
        if let Some(reason) = blocked {
            return Ok(Cases { skipped: Some(format!("blocked: {reason}")), ..Cases::default() });
        }
        let syntax = stored::syntax(self.after.settings())?;
        let done = match harness(test).and_then(|goal| self.prove(side, Query::new(goal), &syntax)) {
            Ok((_, done)) => done,
            Err(error) if matches!(error.code, Code::Cancelled | Code::StoreFailed) => return Err(error),
            Err(error) => {
                return Ok(Cases { failed: 1, faults: vec![error.message.clone()], ..Cases::default() });
            }
        };
        let mut cases = Cases { rules: done.report.rules, ..Cases::default() };
        for [case, outcome, key] in done.rows.iter().filter_map(|row| row.as_ref().matches("row")) {
            match outcome.as_atom() {
                Some("ok") => cases.passed += 1,
                Some("skipped") => continue,
                _ => {
                    cases.failed += 1;
                    cases
                        .faults
                        .extend((cases.faults.len() < MOST_FAULTS).then(|| describe(case, outcome, &syntax)));
                }
            }
            cases.ran.push(key.renumbered());
        }
        if done.end != End::Exhausted {
            cases.failed += 1;
            cases.faults.push("it has more cases than a query may have answers".into());
        }
        cases.skipped = (cases.passed + cases.failed == 0).then(|| "it has no case that applies".into());
        Ok(cases)
    }

    /// Runs the tests that the cell would hold.
    pub fn test(&mut self) -> Result<TestReport> {
        let (mut report, mut exercised) = (TestReport::default(), BTreeSet::new());
        let (tests, rules): (Vec<_>, Vec<_>) =
            self.rules()?.into_iter().partition(|(_, rule)| is_test(rule.term.as_ref()));
        for (_, test) in &tests {
            let cases = self.run_test(Side::After, test.term.as_ref())?;
            let result = |message| TestResult { test: test_name(test.term.as_ref()), message };
            (report.passed, report.failed) = (report.passed + cases.passed, report.failed + cases.failed);
            report.failures.extend(cases.faults.into_iter().map(result));
            report.skips.extend(cases.skipped.map(result));
            exercised.extend(cases.rules);
            report.ran.insert(test.term.clone(), cases.ran);
        }
        for test in self.bodiless()? {
            report.failed += 1;
            report.failures.push(TestResult { test, message: NO_BODY.into() });
        }
        report.skipped = report.skips.len() as u64;
        let syntax = stored::syntax(self.after.settings())?;
        for (predicate, rule) in rules {
            if self.is_fixture(&predicate)? {
                continue;
            }
            report.coverage.rules += 1;
            match exercised.contains(&(predicate, rule.position)) {
                true => report.coverage.covered += 1,
                false => report.coverage.uncovered.push(clause_text(&rule, &syntax)?),
            }
        }
        Ok(report)
    }

    /// The facts of `test/2` that were meant as tests. `test(algebra, fail)` alone is somebody's data.
    fn bodiless(&mut self) -> Result<Vec<String>> {
        let (predicate, mut names) = (Indicator::new("test", 2), Vec::new());
        let Some(has_tests) = self.after.predicate(&predicate).map(|held| held.rules > 0) else {
            return Ok(names);
        };
        let is_telling = |options: TermRef<'_>| {
            options.is_compound() && !matches!(options.functor(), Some(("error", 1 | 2)))
        };
        let is_meant = |fact: &TermRef<'_>| {
            fact.matches("test").is_some_and(|[_, options]| has_tests || is_telling(options))
                && Options::of(*fact, &Term::var(0)).is_ok()
        };
        for page in self.after.pages(&predicate) {
            names.extend(page?.iter().map(|row| row.term).filter(is_meant).map(test_name).take(MOST_FAULTS));
        }
        Ok(names)
    }

    /// Every rule that the cell would hold.
    pub(super) fn rules(&mut self) -> Result<Vec<(Indicator, Clause)>> {
        let with_rules = self.after.predicates().into_iter().filter(|(_, held)| held.rules > 0);
        let (predicates, mut rules): (Vec<_>, _) = (with_rules.map(|it| it.0.clone()).collect(), Vec::new());
        for predicate in predicates {
            rules.extend(self.after.rules_of(&predicate)?.into_iter().map(|rule| (predicate.clone(), rule)));
        }
        Ok(rules)
    }

    pub(super) fn is_fixture(&mut self, predicate: &Indicator) -> Result<bool> {
        Ok(!self.after.find(Term::compound(FIXTURE, [predicate.to_term()]).as_ref())?.is_empty())
    }
}

fn describe(case: TermRef<'_>, outcome: TermRef<'_>, syntax: &Syntax) -> String {
    let show = |term| syntax.write(term, &WriteOptions { limit: 400, spacing: true, ..WriteOptions::QUOTED });
    let what = match (outcome.functor().unwrap_or_default().0, outcome.args().next()) {
        ("wrong", Some(comparison)) => format!("{} does not hold", show(comparison)),
        (_, Some(ball)) => error_message(ball),
        (how, None) => how.into(),
    };
    if case.as_atom() == Some("true") { what } else { format!("for {}: {what}", show(case)) }
}
