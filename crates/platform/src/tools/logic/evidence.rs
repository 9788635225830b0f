//! The tools that say what a belief rests on: its sources, or for a claim, whether anything supports it.

use std::collections::{BTreeMap, BTreeSet};

use cells_cell::{self as cell, Cell, Committed, Prolog};
use cells_gateway::{About, Code, Effect, Error, Result, Tool, to_json};
use cells_syntax::{Indicator, Syntax, Term, TermRef, WriteOptions};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::explain::{Explanation, Step};
use super::inspect::page;
use super::{Clauses, Explain, Namespace};
use crate::{Call, Services, typed};

const MOST_CLAIMS: usize = 200;

/// For so many sources at most, a conclusion is proved again without each.
const MOST_TRIED: usize = 32;

/// List the sources of a cell and what each holds. An assumption is a source. With prolog, list instead the
/// sources that a fact or a conclusion rests on. Changes nothing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sources {
    pub namespace: Namespace,
    /// Only the sources that fit, such as "guess-*".
    pub pattern: Option<String>,
    /// Clauses to show for each source. Default: 3.
    pub samples: Option<usize>,
    /// A goal. The sources of its first proof are listed, as `essential` if it has no proof without them.
    pub prolog: Option<String>,
    /// From the last reply, to get the next page.
    pub cursor: Option<String>,
}

impl Tool<Services> for Sources {
    const ABOUT: About =
        About::new("logic.sources", "List sources, or what a goal rests on", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let cell = self.namespace.cell(call)?;
        let Some(goal) = self.prolog else {
            let pattern = self.pattern.as_deref().unwrap_or("*");
            let Committed { outcome: mut sources, revision } =
                cell.sources(pattern, self.samples.unwrap_or(3))?;
            let cursor = page(call.budget, &mut sources, self.cursor, |entry| &entry.source)?;
            return Ok(
                json!({"sources": sources, "complete": cursor.is_none(), "cursor": cursor, "revision": revision}),
            );
        };
        let why =
            Explain { namespace: self.namespace, prolog: goal.clone(), ..Explain::default() }.whole(call)?;
        let mut sources = Vec::new();
        for (index, (source, clauses)) in support(&why).into_iter().enumerate() {
            let holds = (index < MOST_TRIED)
                .then(|| cell.holds_without(why.revision, source, &cell::Query::new(&*goal)));
            sources.push(json!({"source": source, "essential": holds.transpose()?.map(|holds| !holds), "clauses": clauses}));
        }
        Ok(
            json!({"holds": why.holds, "answer": why.answer, "sources": sources, "complete": why.complete, "revision": why.revision}),
        )
    }
}

/// The rules of a proof, in order of first use.
fn rules(why: &Explanation) -> Vec<(&str, &[String])> {
    let (mut rules, mut open): (Vec<_>, Vec<&Step>) = (Vec::new(), why.proof.iter().collect());
    while let Some(step) = open.pop() {
        let rule = step.origin.rule.as_deref().map(|rule| (rule, step.origin.sources.as_slice()));
        rules.extend(rule.filter(|rule| !rules.contains(rule)));
        open.extend(step.children.iter().rev());
    }
    rules
}

/// The clauses of a proof, by source.
fn support(why: &Explanation) -> BTreeMap<&str, Vec<&str>> {
    let facts = why.facts.iter().flatten().map(|fact| (&*fact.fact, fact.origin.sources.as_slice()));
    let mut support = BTreeMap::<_, Vec<_>>::new();
    for (clause, sources) in facts.chain(rules(why)) {
        sources.iter().for_each(|source| support.entry(source.as_str()).or_default().push(clause));
    }
    support
}

/// Check claims against a cell before you state them. Each is `grounded` if it is stored or can be derived,
/// `inverted` if only its reverse is, and otherwise `unsupported`. Changes nothing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ground {
    #[serde(default)]
    pub namespace: Namespace,
    /// Facts with no variables, as logic_assert takes them: "manages(ann, bob)", or {"subject": "ann",
    /// "relation": "manages", "object": "bob"}.
    #[schemars(with = "Clauses")]
    pub claims: Vec<Value>,
}

impl Tool<Services> for Ground {
    const ABOUT: About = About::new("logic.ground", "Check claims", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let cell = self.namespace.cell(call)?;
        let claims = typed::clauses("claims", self.claims)?;
        if claims.len() > MOST_CLAIMS {
            return Err(Error::new(
                Code::InvalidArgument,
                format!("give at most {MOST_CLAIMS} claims at once"),
            ));
        }
        let cell::Reflection { revision, predicates, syntax } = cell.reflect(0)?;
        let defined = predicates.into_iter().map(|it| it.indicator).chain(cell::typed_facts()).collect();
        let judge =
            Judge { call, namespace: &self.namespace, cell: &cell, revision, syntax: &syntax, defined };
        let mut reply = json!({"grounded": 0, "inverted": 0, "unsupported": 0, "revision": revision});
        let mut results = Vec::new();
        for (index, claim) in claims.into_iter().enumerate() {
            let (status, mut result) = judge.judge(judge.read(claim, index)?.as_ref())?;
            reply[status] = (reply[status].as_u64().unwrap_or(0) + 1).into();
            result["status"] = status.into();
            results.push(result);
        }
        reply["results"] = results.into();
        Ok(reply)
    }
}

struct Judge<'a> {
    call: &'a Call<'a>,
    namespace: &'a Namespace,
    cell: &'a Cell<'a>,
    revision: u64,
    syntax: &'a Syntax,
    defined: BTreeSet<Indicator>,
}

impl Judge<'_> {
    fn read(&self, claim: Prolog, index: usize) -> Result<Term> {
        let place = format!("claims[{index}]");
        let term = match claim {
            Prolog::Term(term, _) => term,
            Prolog::Text(text) => {
                self.syntax.read(&text).map_err(|error| Error::syntax(error, Some(place.clone())))?.term
            }
        };
        if !term.as_ref().is_ground()
            || matches!(term.as_ref().functor(), None | Some(("," | ";" | ":-" | "\\+", _)))
        {
            return Err(Error::new(
                Code::InvalidArgument,
                format!("{place}: a claim is one fact, with no variable"),
            )
            .hint("quote a name that starts with a capital, as in 'Dana'"));
        }
        Ok(term)
    }

    fn text(&self, term: TermRef<'_>) -> String {
        self.syntax.write(term, &WriteOptions { spacing: true, ..WriteOptions::QUOTED })
    }

    fn judge(&self, claim: TermRef<'_>) -> Result<(&'static str, Value)> {
        let arguments: Vec<TermRef<'_>> = claim.args().collect();
        let relation = match (claim.functor().map(|(name, _)| name), arguments.as_slice()) {
            (Some("relation"), &[subject, name, object]) => {
                name.as_atom().map(|name| (subject, name, object))
            }
            (Some(name), &[subject, object]) if name != "tag" => Some((subject, name, object)),
            _ => None,
        };
        let forms = |subject: TermRef<'_>, name, object: TermRef<'_>| {
            [
                Term::compound("relation", [subject, Term::atom(name).as_ref(), object]),
                Term::compound(name, [subject, object]),
            ]
        };
        let mut readings = Vec::new();
        match relation {
            Some((subject, name, object)) => {
                readings.extend(forms(subject, name, object).map(|goal| ("grounded", goal)));
                readings.extend(forms(object, name, subject).map(|goal| ("inverted", goal)));
            }
            None => readings.push(("grounded", claim.to_term())),
        }
        let mut result = json!({"claim": self.text(claim), "status": null, "evidence": []});
        for (status, goal) in readings {
            if !self.instances(&goal, 1)?.is_empty() {
                let (namespace, prolog) = (self.namespace.clone(), self.text(goal.as_ref()));
                let why =
                    Explain { namespace, prolog, as_of: Some(self.revision.into()), ..Explain::default() }
                        .whole(self.call)?;
                result["evidence"] = to_json(&why.facts.as_deref().unwrap_or_default());
                result["rules"] = rules(&why).into_iter().map(|(rule, _)| rule).collect();
                return Ok((status, result));
            }
        }
        // What is known in its stead: the same with any last argument.
        let any = Term::var(0);
        let others = match (relation, claim.functor()) {
            (Some((subject, name, _)), _) => forms(subject, name, any.as_ref()).into(),
            (None, Some((name, arity @ 2..))) => {
                vec![Term::compound(name, arguments[..arity - 1].iter().copied().chain([any.as_ref()]))]
            }
            _ => Vec::new(),
        };
        let known = others.iter().map(|goal| self.instances(goal, 3).unwrap_or_default());
        result["known"] = known.flatten().collect();
        Ok(("unsupported", result))
    }

    /// The first instances of a goal. Only the cell's own predicates have any, so a claim runs no builtin.
    fn instances(&self, goal: &Term, limit: usize) -> Result<Vec<String>> {
        if goal.as_ref().indicator().is_none_or(|predicate| !self.defined.contains(&predicate)) {
            return Ok(Vec::new());
        }
        let names = goal.as_ref().variables().map(|_| "X".into()).collect();
        let query = cell::Query::new(Prolog::Term(goal.clone(), names));
        let answers =
            self.cell.query(&cell::Query { limit: Some(limit), as_of: Some(self.revision), ..query })?;
        answers.calls.require_success("verdict")?;
        let instance = |row: &Term| {
            goal.as_ref().map_variables(|_, out| row.as_ref().args().for_each(|it| out.term(it)))
        };
        Ok(answers.rows.iter().map(|row| self.text(instance(row).as_ref())).collect())
    }
}
