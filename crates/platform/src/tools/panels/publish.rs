//! Writing a panel and its fields as facts, in place of its last version, and removing it.

use std::collections::{HashMap, HashSet};

use cells_cell::{Assert, Forget, Operation, Outcome, Prolog, Selection};
use cells_gateway::arguments::nearest;
use cells_gateway::{About, Code, DEFAULT_NAMESPACE, Effect, Error, Result, Tool};
use cells_syntax::Term;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{FACTS, Source, list, panels};
use crate::json::to_term;
use crate::{Call, Services};

/// What the console draws and acts on.
const PANEL_KINDS: &str = "table list metric gauge bar_chart line_chart area_chart pie_chart scatter heatmap \
    timeline funnel markdown doc form dashboard";
const FIELD_KINDS: &str =
    "text_input textarea rich_text number_input date_input dropdown select radio checkbox file_upload button";
const TRIGGER_TYPES: &str = "once asap auto always repeat on_event";
const EVENTS: &str = "change focus submit manual";
const EMITS: &str = "replacement event trigger redirection";

/// Publish a panel, which the console then shows and keeps up to date. Publishing an id again replaces it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Publish {
    /// A name for it, such as "prices".
    pub id: String,
    /// table, list, metric, gauge, bar_chart, line_chart, area_chart, pie_chart, scatter, heatmap, timeline,
    /// funnel, markdown, form or dashboard.
    pub kind: String,
    /// The group that it is listed under, and the cell that its goals ask by default. Default: "default".
    pub namespace: Option<String>,
    /// Such as `title`, `description`, `columns`, `parent` (a dashboard's id) and `content` (Markdown).
    #[serde(default)]
    pub props: Map<String, Value>,
    /// The goal whose answers it shows, or that a form runs: {"namespace", "query"}.
    pub source: Option<Source>,
    /// Fixed rows, as lists or objects, shown when there is no source or it has no answers.
    pub rows: Option<Vec<Value>>,
    /// A form's fields, each {"id", "kind", "props", "source", "inputs", "trigger", "emit"}. The field
    /// `company_name` fills the goal's variable CompanyName. Kinds: text_input, textarea, number_input,
    /// date_input, dropdown, radio, checkbox, file_upload, button.
    #[serde(default)]
    #[schemars(with = "Vec<Map<String, Value>>")]
    pub fields: Vec<Field>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub id: String,
    pub kind: String,
    #[serde(default)]
    pub props: Map<String, Value>,
    pub source: Option<Source>,
    /// The fields on whose values its goal depends.
    #[serde(default)]
    pub inputs: Vec<String>,
    pub trigger: Option<Trigger>,
    pub emit: Option<String>,
}

/// When a field's goal runs.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "an event such as \"change\", or {\"type\", \"event\"}")]
pub enum Trigger {
    Event(String),
    Full { r#type: String, event: Option<String> },
}

/// Refuses a word that is not among those `known`.
fn one_of(parameter: &str, what: &str, word: &str, known: &str) -> Result<()> {
    if known.split(' ').any(|it| it == word) {
        return Ok(());
    }
    let near = nearest(word, known.split(' ')).map(|near| format!("did you mean `{near}`? "));
    Err(Error::bad_parameter(parameter, format!("the console has no {what} `{word}`")).hint(format!(
        "{}it has {}",
        near.unwrap_or_default(),
        known.replace(' ', ", ")
    )))
}

fn fact(name: &str, atoms: &[&str], last: Option<Term>) -> Prolog {
    Term::compound(name, atoms.iter().map(|it| Term::atom(it)).chain(last)).into()
}

/// The source that holds a panel's facts, and its fields'.
fn owner(id: &str) -> String {
    format!("panel:{id}")
}

/// Removes what was published under an id, and what was stored about it in any other way.
fn removal(id: &str) -> Vec<Operation> {
    let about = |&(name, arity): &(&str, usize)| {
        let arguments = [Term::atom(id)].into_iter().chain((0..arity as u32 - 1).map(Term::var));
        Selection::Pattern(Term::compound(name, arguments).into())
    };
    let selections = FACTS.iter().map(about).chain([Selection::Source(owner(id))]);
    selections.map(|selection| Operation::Forget(Forget { selection, dry_run: false })).collect()
}

impl Trigger {
    fn type_and_event(&self) -> [&str; 2] {
        match self {
            Self::Event(event) => ["on_event", event],
            Self::Full { r#type, event } => [r#type, event.as_deref().unwrap_or("manual")],
        }
    }
}

impl Field {
    fn check_words(&self) -> Result<()> {
        one_of("fields", "field of the kind", &self.kind, FIELD_KINDS)?;
        if let Some([r#type, event]) = self.trigger.as_ref().map(Trigger::type_and_event) {
            one_of("fields", "trigger of the type", r#type, TRIGGER_TYPES)?;
            one_of("fields", "trigger on the event", event, EVENTS)?;
        }
        self.emit.iter().try_for_each(|emit| one_of("fields", "emit", emit, EMITS))
    }

    /// `stored` gives the id under which a field of the same form is kept.
    fn facts<'a>(
        &'a self,
        home: &Source,
        group: &str,
        stored: impl Fn(&'a str) -> &'a str,
    ) -> Result<Vec<Prolog>> {
        let id = stored(&self.id);
        let mut facts = vec![fact("panel", &[id, &self.kind, group], None)];
        for (key, value) in &self.props {
            facts.push(fact("panel_prop", &[id, key], Some(to_term(value)?)));
        }
        if let Some(Source { namespace, query }) = &self.source {
            let namespace = namespace.as_deref().or(home.namespace.as_deref()).unwrap_or(group);
            facts.push(fact("panel_source", &[id, namespace, query], None));
        }
        facts.extend(self.inputs.iter().map(|input| fact("field_input", &[id, stored(input)], None)));
        let trigger = self.trigger.as_ref().map(Trigger::type_and_event);
        facts.extend(trigger.map(|[r#type, event]| fact("field_trigger", &[id, r#type, event], None)));
        facts.extend(self.emit.iter().map(|emit| fact("field_emit", &[id, emit], None)));
        Ok(facts)
    }
}

impl Publish {
    fn check_words(&self) -> Result<()> {
        // A field may be published on its own, into the form that it names.
        if !(self.props.contains_key("parent") && FIELD_KINDS.split(' ').any(|it| it == self.kind)) {
            one_of("kind", "panel of the kind", &self.kind, PANEL_KINDS)?;
        }
        self.fields.iter().try_for_each(Field::check_words)
    }

    fn check_ids(&self) -> Result<()> {
        if self.id.is_empty() {
            return Err(Error::bad_parameter("id", "a panel needs an id"));
        }
        let mut ids = HashSet::new();
        if let Some(field) = self.fields.iter().find(|field| field.id.is_empty() || !ids.insert(&field.id)) {
            return Err(Error::bad_parameter(
                "fields",
                format!("each field needs an id of its own, and `{}` is none", field.id),
            ));
        }
        match self.fields.iter().flat_map(|field| &field.inputs).find(|input| !ids.contains(input)) {
            Some(input) => Err(Error::bad_parameter(
                "fields",
                format!("the input `{input}` is not a field of this form"),
            )),
            None => Ok(()),
        }
    }
}

impl Tool<Services> for Publish {
    const ABOUT: About = About::new("smart_panel.publish", "Publish a panel", Effect::Changes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        self.check_ids()?;
        self.check_words()?;
        let Self { id, kind, namespace, mut props, source, rows, mut fields } = self;
        let group = namespace.unwrap_or_else(|| DEFAULT_NAMESPACE.into());
        let home = source.clone().unwrap_or(Source { namespace: None, query: String::new() });
        props.entry("published").or_insert(true.into());
        props.entry("created_by_agent").or_insert(call.caller.agent.clone().into());
        for field in &mut fields {
            field.props.insert("parent".into(), id.clone().into());
            field.props.insert("name".into(), field.id.clone().into());
        }
        let panel = Field { id: id.clone(), kind, props, source, ..Field::default() };
        loop {
            let (known, revision) = list::read(&panels(call)?)?;
            if let Some(other) = known.iter().find(|it| it.id == id && it.namespace != group) {
                let message = format!("`{id}` is the id of a panel in `{}`", other.namespace);
                return Err(
                    Error::bad_parameter("id", message).hint("choose another id, or remove that panel first")
                );
            }
            let stays_in = |form: &str| panel.props.get("parent").is_some_and(|parent| parent == form);
            if let Some(form) = known.iter().find(|it| it.field_ids.contains(&id) && !stays_in(&it.id)) {
                let message = format!("`{id}` is the id of a field of the form `{}`", form.id);
                return Err(Error::bad_parameter("id", message)
                    .hint("choose another id, or give that form as `parent`"));
            }
            // Props are keyed by id alone, so a field whose id is another panel's is kept under a longer one.
            let is_taken = |name: &str| {
                name == id || known.iter().any(|it| it.id == name && it.parent().as_ref() != Some(&id))
            };
            let longer: HashMap<&str, String> = fields
                .iter()
                .filter(|it| is_taken(&it.id))
                .map(|it| (&*it.id, format!("{id}.{}", it.id)))
                .collect();
            let mut clauses = panel.facts(&home, &group, |id| id)?;
            if let Some(rows) = &rows {
                clauses.push(fact("panel_data", &[&id], Some(to_term(&rows.clone().into())?)));
            }
            for field in &fields {
                clauses.extend(field.facts(&home, &group, |id| longer.get(id).map_or(id, String::as_str))?);
            }
            let mut operations = removal(&id);
            operations.push(Operation::Assert(Assert {
                clauses,
                source: Some(owner(&id)),
                ..Assert::default()
            }));
            match panels(call)?.expecting(Some(revision)).batch(&operations) {
                Err(error) if error.code == Code::Conflict => {}
                done => return Ok(json!({"id": id, "namespace": group, "revision": done?.revision})),
            }
        }
    }
}

/// Remove a panel, with the fields that it was published with. `removed` says whether there was one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remove {
    /// The panel's id.
    pub id: String,
}

impl Tool<Services> for Remove {
    const ABOUT: About = About::new("smart_panel.remove", "Remove a panel", Effect::Removes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let done = panels(call)?.batch(&removal(&self.id))?;
        let removed = done.outcome.iter().any(|it| matches!(it, Outcome::Forgotten(it) if it.retracted > 0));
        Ok(json!({"removed": removed, "revision": done.revision}))
    }
}
