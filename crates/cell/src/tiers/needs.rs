//! What in a clause, a goal or a whole cell runs only on the full tier.

use std::collections::BTreeMap;

use cells_analysis::{Call, Program, Under, guard, walk};
use cells_store::{Change, Draft, Edit};
use cells_syntax::builtins::{self, Tier};
use cells_syntax::{Indicator, Parsed, Syntax, SyntaxError, TermRef, clause_parts, dicts, library_operators};

use crate::admission::Mirror;
use crate::query::{Plan, is_defined};
use crate::{Code, Error, Place, Result, stored};

/// Names that a program may well mean as its own, and define later. They count as a library's only where the
/// library is seen to be in use.
const EVERYDAY: &str = "in label labeling sum element chain circuit serialized cumulative automaton transpose \
    sat entailed inf sup minimize maximize undefined";

const WITH_OPERATORS: [&str; 2] = ["clpfd", "clpb"];

#[derive(Clone)]
pub struct Need {
    pub reason: String,
    pub place: Option<Place>,
}

impl Need {
    fn new(reason: String) -> Self {
        Self { reason, place: None }
    }
}

/// Reads a goal. One that has no other reading may use the operators of the constraint libraries.
pub fn read_goal(text: &str, syntax: &Syntax) -> Result<Parsed, SyntaxError> {
    syntax.read(text).or_else(|error| {
        let mut wider = syntax.clone();
        WITH_OPERATORS.into_iter().for_each(|library| wider.import_operators(library));
        let is_constraint = |term: TermRef<'_>| {
            term.functor().is_some_and(|(name, _)| {
                name.starts_with('#') || matches!(name, ".." | "sat" | "taut" | "sat_count")
            })
        };
        wider.read(text).ok().filter(|parsed| parsed.term.as_ref().subterms().any(is_constraint)).ok_or(error)
    })
}

#[inline]
pub fn of_fact(fact: TermRef<'_>) -> Option<Need> {
    let predicate = dicts::occur_in(fact).then(|| fact.indicator())??;
    Some(Need::new(format!("a fact of {predicate} holds a dict")))
}

/// Whether a rule uses the negation that may be part of a recursion.
pub fn negates(rule: TermRef<'_>) -> bool {
    rule.subterms().any(|term| term.functor() == Some(("tnot", 1)))
}

/// The error for a ball that has to do with the tiers.
pub fn explain_failure(ball: TermRef<'_>, unknown: Option<&Indicator>) -> Option<Error> {
    let formal = |name| ball.matches::<2>("error").and_then(|[formal, _]| formal.matches::<1>(name));
    if formal("representation_error").is_some_and(|[what]| what.as_atom() == Some("dict")) {
        let message = "a dict can leave a proof only if its tag is a variable or a name, and its integer keys \
            are under 2^48";
        return Some(Error::new(Code::Exception, message).hint("take it apart with dict_pairs/3"));
    }
    if let Some([what]) = formal("undefined_answer") {
        let answer = match what.matches("before") {
            Some([effect]) => format!("the {effect} follows an answer that"),
            None if what.functor() == Some(("/", 2)) => format!("an answer within {what}"),
            None => format!("the answer {what}"),
        };
        let error = Error::new(Code::Exception, format!("{answer} is neither true nor false"));
        return Some(
            error.hint("ask call_delays(Goal, Truth), which tells the undefined answers from the true"),
        );
    }
    let builtin =
        unknown.filter(|it| !is_everyday(&it.name)).and_then(|it| builtins::find(&it.name, it.arity))?;
    let message = format!("{} of library({}) runs only on the full tier", unknown?, builtin.library);
    let hint =
        "a goal that is built at run time cannot choose its tier: call it directly, or use logic.configure";
    (builtin.tier == Tier::Full).then(|| Error::new(Code::UnknownPredicate, message).hint(hint))
}

fn is_everyday(name: &str) -> bool {
    EVERYDAY.split(' ').any(|everyday| everyday == name)
}

/// `program` holds the rule.
pub fn of_rule(draft: &Draft, program: &mut Program, rule: TermRef<'_>) -> Result<Option<Need>> {
    let Some(predicate) = clause_parts(rule).0.indicator() else { return Ok(None) };
    let loops = negates(rule) && program.component(&predicate).is_some_and(|it| it.unstratified.is_some());
    let used = match loops {
        true => Some("recurs through tnot/1, which needs well-founded negation".into()),
        false => used(draft, rule, guard(rule).into_iter().chain(clause_parts(rule).1))?,
    };
    Ok(used.map(|used| Need::new(format!("a rule of {predicate} {used}"))))
}

pub fn of_plan(draft: &Draft, plan: &Plan) -> Result<Vec<Need>> {
    let goal = plan.parts()[1];
    let mut needs = Vec::from_iter(used(draft, goal, [goal])?.map(|used| format!("the goal {used}")));
    let given = plan.setup.iter().filter_map(|pair| pair.as_ref().args().nth(1)?.matches("assertz"));
    for [clause] in given {
        needs.extend(
            used(draft, clause, clause_parts(clause).1)?.map(|used| format!("a given clause {used}")),
        );
    }
    Ok(needs.into_iter().map(Need::new).collect())
}

/// What the stored rules have come to need because the draft imports a library, whose names they call.
pub fn of_import(draft: &mut Draft) -> Result<Vec<Need>> {
    if draft.view().revision() == 0 || draft.settings() == draft.view().settings() {
        return Ok(Vec::new());
    }
    let (before, after) = (stored::syntax(draft.view().settings())?, stored::syntax(draft.settings())?);
    let is_new = |library: &&str| is_imported(library, &after) && !is_imported(library, &before);
    if WITH_OPERATORS.iter().any(is_new) { of_cell(draft) } else { Ok(Vec::new()) }
}

/// At most one need for each predicate.
pub fn of_cell(draft: &mut Draft) -> Result<Vec<Need>> {
    of_rules_and(draft, |draft, predicate| {
        let first =
            |page: cells_store::Rows| page.iter().filter(|it| !it.is_rule()).find_map(|it| of_fact(it.term));
        Ok(draft.pages(predicate).find_map(|page| page.map(first).transpose()).transpose()?)
    })
}

/// As [`of_cell`], but of the facts it reads only those that the draft adds.
pub fn of_draft(draft: &mut Draft) -> Result<Vec<Need>> {
    let first = |change: &Change| {
        change.edits().find_map(|edit| match edit {
            Edit::Added(row) if !row.is_rule() => of_fact(row.term),
            _ => None,
        })
    };
    let mut found: BTreeMap<_, _> =
        draft.changes().iter().map(|it| (it.indicator.clone(), first(it))).collect();
    of_rules_and(draft, |_, predicate| Ok(found.remove(predicate).flatten()))
}

fn of_rules_and(
    draft: &mut Draft,
    mut of_facts: impl FnMut(&Draft, &Indicator) -> Result<Option<Need>>,
) -> Result<Vec<Need>> {
    let predicates: Vec<Indicator> = draft.predicates().into_iter().map(|(it, _)| it.clone()).collect();
    let mut mirror = Mirror::at(None, draft.view())?;
    let changed = draft.changes().into_iter().map(|change| change.indicator).collect();
    mirror.follow(draft, changed)?;
    let mut needs = Vec::new();
    for predicate in predicates {
        let rules = draft.rules_of(&predicate)?;
        let of_rules =
            rules.iter().find_map(|it| of_rule(draft, &mut mirror.program, it.term.as_ref()).transpose());
        needs.extend(of_rules.or_else(|| of_facts(draft, &predicate).transpose()).transpose()?);
    }
    Ok(needs)
}

/// What the goals of `whole` use of the full tier.
fn used<'t>(
    draft: &Draft,
    whole: TermRef<'t>,
    goals: impl IntoIterator<Item = TermRef<'t>>,
) -> Result<Option<String>> {
    if dicts::occur_in(whole) {
        return Ok(Some("uses a dict".into()));
    }
    let is_full = |term: TermRef<'_>| {
        let (name, arity) = term.functor()?;
        builtins::find(name, arity as u32).filter(|builtin| builtin.tier == Tier::Full)
    };
    let (defines, mut called) = (|predicate: &Indicator| is_defined(draft, predicate), Vec::new());
    for goal in goals {
        walk(goal, &defines, |Call { goal, under }| {
            let is_own = || goal.indicator().is_some_and(|predicate| defines(&predicate));
            called.extend(is_full(goal).filter(|_| under != Under::OtherCell && !is_own()));
        });
    }
    for builtin in called {
        if !is_everyday(builtin.name) || is_in_use(builtin.library, whole, &stored::syntax(draft.settings())?)
        {
            return Ok(Some(format!(
                "calls {} of library({})",
                Indicator::new(builtin.name, builtin.arity),
                builtin.library
            )));
        }
    }
    Ok(None)
}

/// Whether the cell has imported a library's operators, or the term names the library or one of them.
fn is_in_use(library: &str, term: TermRef<'_>, syntax: &Syntax) -> bool {
    let named = |name: &str| name == library || signs(library).any(|sign| sign == name);
    is_imported(library, syntax) || term.subterms().filter_map(TermRef::functor).any(|(name, _)| named(name))
}

fn is_imported(library: &str, syntax: &Syntax) -> bool {
    signs(library).next().is_some()
        && signs(library).all(|sign| syntax.operators_named(sign).next().is_some())
}

/// The operators of a library that are not everyday words.
fn signs(library: &str) -> impl Iterator<Item = &'static str> {
    library_operators(library).map(|(name, _)| name).filter(|name| !name.starts_with("in"))
}
