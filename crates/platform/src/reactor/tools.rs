//! `reactor.*`.

use std::rc::Rc;
use std::sync::Arc;

use cells_cell::{Answers, Cell, Query, Text, Vet};
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use cells_store::{Batch, Scope, View};
use cells_syntax::Indicator;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::contract::{Contract, FACTS};
use super::{Exposure, Opening, Ration, no_endpoint, public, shelf};
use crate::owner::Owner;
use crate::tools::logic::Namespace;
use crate::{Call, Services, definition};

const LONGEST_SLUG: usize = 100;
const MOST_RESULTS: usize = 1000;

/// Serve a rule as an HTTP endpoint of `cells serve`, at the `path` that this gives.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expose {
    #[serde(default)]
    pub namespace: Namespace,
    /// The predicate's name, such as "quote".
    pub rule: String,
    /// For each argument, +name:type for an input or -name:type for an output, such as "+item:atom,
    /// -total:number". The types are atom, string, integer, number, boolean, list, object and any.
    pub modes: String,
    /// The end of the path. Default: the rule's name.
    pub slug: Option<String>,
    /// The predicates of which a request may carry facts for itself alone, such as ["cart/2"].
    #[serde(default)]
    pub facts: Vec<String>,
    /// Also serve callers with no key, at your cost. The cell must be pinned.
    #[serde(default)]
    pub public: bool,
    /// How many public requests are served. Default: {"requests": 600, "seconds": 60}.
    pub ration: Option<Ration>,
}

impl Tool<Services> for Expose {
    const ABOUT: About = About::new("reactor.expose", "Serve a rule over HTTP", Effect::Changes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let contract = Contract::new(&self.rule, &self.modes, &self.facts)?;
        let slug = self.slug.unwrap_or_else(|| contract.name.clone());
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        if !(1..=LONGEST_SLUG).contains(&slug.len()) || !slug.chars().all(is_plain) {
            return Err(Error::bad_parameter(
                "slug",
                format!("a slug is 1 to {LONGEST_SLUG} letters, digits, _ and -"),
            ));
        } else if self.ration.is_some() && !self.public {
            return Err(Error::bad_parameter("ration", "only a `public` endpoint has a `ration`"));
        }
        let (cell, view) = definition::open(call, &self.namespace)?;
        require_rule(&view, &contract.rule())?;
        if self.public && !cell.posture()?.pinned {
            let message = format!("`{}` must be pinned before it is served to the public", self.namespace.0);
            return Err(Error::new(Code::Refused, message).hint("pin it with logic.pin"));
        }
        let (store, caller) = (call.state.cells.store(), call.caller);
        let (old, version) = Exposure::stored(store, &caller.user, &caller.gateway, &slug)?.unzip();
        if old.as_ref().is_some_and(|old| old.namespace != self.namespace.0) {
            let error = Error::new(Code::Conflict, format!("the slug `{slug}` serves another cell"));
            return Err(error.hint("choose another, or free it with reactor.remove"));
        }
        declare(&cell, &view, &contract.facts)?;

        let (mut batch, mut opening) = (Batch::default(), None);
        let old_token = old.and_then(|old| old.public).map(|opening| opening.token);
        batch.about(Some(&view)).put(&super::openings(&view), &self.namespace.0, [], None);
        if self.public {
            let token = public::open(&mut batch, caller, old_token);
            opening =
                Some(Opening { token, owner: Owner::of(caller), ration: self.ration.unwrap_or_default() });
        } else if let Some(token) = old_token {
            public::close(&mut batch, &token);
        }
        let exposure = Exposure { slug, namespace: self.namespace.0, contract, public: opening };
        let shelf = shelf(&caller.user, &caller.gateway);
        batch.put_if(&shelf, &exposure.slug, definition::encode(&exposure), None, version);
        call.commit(batch)?;
        Ok(exposure.describe(exposure.reach(&cell, &cell.head()?)?.as_ref()))
    }
}

fn require_rule(view: &View, rule: &Indicator) -> Result<()> {
    if view.predicate(rule).is_some() {
        return Ok(());
    }
    let error =
        Error::new(Code::UnknownPredicate, format!("{rule} is not defined in `{}`", view.scope().namespace));
    Err(match view.predicates().iter().find(|(other, _)| other.name == rule.name) {
        Some((other, _)) => error.hint(format!("{other} is, and needs one mode for each argument")),
        None => error.hint("store it with logic.constrain"),
    })
}

/// Makes predicates known, so that a request which carries no fact of one finds it empty.
fn declare(cell: &Cell<'_>, view: &View, predicates: &[Indicator]) -> Result<()> {
    let is_new = |it: &&Indicator| {
        view.predicate(it).is_none() && cells_cell::typed_facts().all(|typed| typed != **it)
    };
    let text: String =
        predicates.iter().filter(is_new).map(|it| format!(":- dynamic({}).\n", it.to_term())).collect();
    if text.is_empty() {
        return Ok(());
    }
    cell.load(&[Text { text, file: Some(FACTS.into()), ..Text::default() }], &|_| ()).map(drop)
}

/// List the rules that are served, with their contracts and paths.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct List {
    /// Only those of this cell.
    pub namespace: Option<String>,
}

impl Tool<Services> for List {
    const ABOUT: About = About::new("reactor.list", "List served rules", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let (cells, caller, mut exposures) = (&call.state.cells, call.caller, Vec::new());
        for record in cells.store().list(&shelf(&caller.user, &caller.gateway), None)? {
            let exposure: Exposure = definition::decode(&record.value)?;
            let is_wanted = self.namespace.as_ref().is_none_or(|name| *name == exposure.namespace);
            if is_wanted && caller.may_read(&exposure.namespace)? {
                let cell = cells.cell(caller, &exposure.namespace)?;
                exposures.push(exposure.describe(exposure.reach(&cell, &cell.head()?)?.as_ref()));
            }
        }
        Ok(json!({"exposures": exposures}))
    }
}

/// Stop serving a rule. `removed` says whether it was served.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remove {
    /// The end of its path.
    pub slug: String,
    /// Only if it is served from this cell.
    pub namespace: Option<String>,
}

impl Tool<Services> for Remove {
    const ABOUT: About = About::new("reactor.remove", "Stop serving a rule", Effect::Removes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let Some((exposure, version)) = find(call, &self.slug, self.namespace.as_ref())? else {
            return Ok(json!({"removed": false}));
        };
        call.state.cells.cell(call.caller, &exposure.namespace)?.require_rules()?;
        let mut batch = Batch::default();
        batch.delete_if(&shelf(&call.caller.user, &call.caller.gateway), &self.slug, version);
        exposure.public.iter().for_each(|opening| public::close(&mut batch, &opening.token));
        call.commit(batch).map(|()| json!({"removed": true}))
    }
}

fn find(call: &Call, slug: &str, namespace: Option<&String>) -> Result<Option<(Exposure, i64)>> {
    let found = Exposure::find(call.state.cells.store(), call.caller, slug)?;
    Ok(found.filter(|(exposure, _)| namespace.is_none_or(|name| *name == exposure.namespace)))
}

/// Call a served rule, as a request to its endpoint does. `results` has a row of outputs for each solution.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Invoke {
    /// The end of its path.
    pub slug: String,
    /// Only if it is served from this cell.
    pub namespace: Option<String>,
    /// A value for each input, by name, and under "facts" any that the request carries.
    #[serde(default)]
    pub inputs: Map<String, Value>,
    /// Read each input that is a string as its type, as for a form: "3" is then the integer 3.
    #[serde(default)]
    pub form: bool,
    /// Refuse a rule that can reach an effect, as GET does.
    #[serde(default)]
    pub read_only: bool,
}

impl Tool<Services> for Invoke {
    const ABOUT: About = About::new("reactor.call", "Call a served rule", Effect::Depends).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let (cell, served) = self.find(call, None)?;
        served.reply(&cell.query(&self.into_query(&served)?)?)
    }
}

/// A served rule, as its cell was at one moment.
pub(crate) struct Served {
    exposure: Exposure,
    view: View,
    may_act: bool,
}

impl Invoke {
    /// The rule and its cell. A rule that is `known` must have been found since this call arrived.
    pub(crate) fn find<'a>(
        &self,
        call: &Call<'a>,
        known: Option<&Rc<Served>>,
    ) -> Result<(Cell<'a>, Rc<Served>)> {
        let (cells, caller) = (&call.state.cells, call.caller);
        if let Some(known) = known
            && let Scope { user, gateway, namespace } = known.view.scope()
            && (user, gateway, &known.exposure.slug) == (&caller.user, &caller.gateway, &self.slug)
            && self.namespace.as_ref().is_none_or(|wanted| wanted == namespace)
            && caller.may_read(namespace)?
        {
            return Ok((cells.cell(caller, namespace)?, known.clone()));
        }
        let (exposure, _) = find(call, &self.slug, self.namespace.as_ref())?.ok_or_else(no_endpoint)?;
        let cell = cells.cell(caller, &exposure.namespace)?;
        let view = cell.head()?;
        let gone =
            || Error::new(Code::ContractBroken, format!("{} is no longer defined", exposure.contract.rule()));
        let may_act = exposure.reach(&cell, &view)?.ok_or_else(gone)?.effects.may_act();
        Ok((cell, Rc::new(Served { exposure, view, may_act })))
    }

    pub(crate) fn into_query(self, Served { exposure, view, may_act }: &Served) -> Result<Query> {
        if *may_act && self.read_only {
            return Err(Error::new(
                Code::MethodNotAllowed,
                "this rule can reach an effect, so it needs POST",
            ));
        }
        let (goal, lent) =
            exposure.contract.request(view, self.inputs, super::Sent::new(self.form, self.read_only))?;
        let kept_to = may_act.then(|| exposure.contract.clone());
        let vet = kept_to.map(|it| Vet(Arc::new(move |row, syntax| it.row(row, syntax).map(drop))));
        Ok(Query { lent, vet, read_only: !may_act, limit: Some(MOST_RESULTS), ..Query::new(goal) })
    }
}

impl Served {
    pub(crate) fn reply(&self, answers: &Answers) -> Result<Value> {
        let results = answers.rows.iter().map(|row| self.exposure.contract.row(row, &answers.syntax));
        let mut reply = json!({
            "results": null, "complete": answers.complete,
            "revision": answers.revision, "certificate": answers.certificate,
        });
        // `json!` would copy the rows.
        reply["results"] = results.collect::<Result<_>>()?;
        Ok(reply)
    }
}
