//! Words as Prolog: `logic.remember`, and the translation that questions and rules in words share with it.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use cells_cell::batteries::owner;
use cells_cell::{Added, Cell, Committed, syntax_at};
use cells_gateway::{About, Code, Effect, Error, Result, Tool, to_json};
use cells_semantic::{Document, Kind, Task, Topic};
use cells_syntax::{Indicator, Syntax, clause_parts};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::search::check_words;
use super::write::Constrained;
use super::{Assert, Constrain, ExpectedRevision, Namespace, Page, Query, Ttl, exactly_one};
use crate::language::{Effort, Lookup, chat};
use crate::{Call, Services};

/// How many predicates and entities a prompt names.
const NEAREST: (usize, usize) = (24, 12);
/// The most characters of an example or a description in it.
const LONGEST: usize = 160;

/// Store what a sentence says. A language model that the operator has set turns it into facts on the cell's
/// own names, and the reply shows them. If you can write the facts yourself, use logic_assert.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remember {
    #[serde(default)]
    pub namespace: Namespace,
    /// Such as "Dana works at Acme and lives in Lyon."
    pub statement: String,
    /// Where it comes from. logic_forget can withdraw a whole source.
    pub source: Option<String>,
    #[serde(default)]
    pub ttl: Ttl,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

#[derive(Debug, Serialize)]
pub struct Remembered {
    pub facts: Vec<String>,
    #[serde(flatten)]
    pub translated: Translated,
    #[serde(flatten)]
    pub added: Committed<Added>,
}

/// What words became.
#[derive(Clone, Debug, Serialize)]
pub struct Translated {
    /// Exactly what was stored or run.
    pub prolog: String,
    /// The model's names, and the cell's that took their place.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub mapped: BTreeMap<String, String>,
    /// 2 if the first reply had to be repaired.
    pub model_calls: u8,
}

/// The names of a cell that are nearest to a text.
#[derive(Serialize)]
struct Vocabulary {
    predicates: Vec<Name>,
    entities: Vec<String>,
}

#[derive(Serialize)]
struct Name {
    predicate: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    arguments: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
}

impl Tool<Services> for Remember {
    const ABOUT: About = About::new("logic.remember", "Store what a sentence says", Effect::Adds).optional();
    type Output = Remembered;

    fn run(self, call: &Call) -> Result<Remembered> {
        call.check_part(Assert::ABOUT)?;
        let Self { namespace, statement, source, ttl, expected_revision } = self;
        let store = |facts: &[String], _: &str| {
            let (namespace, source, stored) =
                (namespace.clone(), source.clone(), facts.iter().cloned().map(Into::into));
            let assert = Assert {
                namespace,
                facts: stored.collect(),
                source,
                ttl,
                expected_revision,
                ..Assert::default()
            };
            Ok((facts.to_vec(), assert.run(call)?))
        };
        let ((facts, added), translated) = translate(call, &namespace, Task::Statement, &statement, store)?;
        Ok(Remembered { facts, translated, added })
    }
}

impl Query {
    pub(super) fn answer_words(self, call: &Call, tool: &str, question: &str) -> Result<Page> {
        if self.prolog.is_some() || self.patterns.is_some() {
            return Err(exactly_one(tool, "`prolog`, `patterns` and `question`"));
        } else if self.cursor.is_some() {
            return Err(Error::new(
                Code::InvalidCursor,
                "a cursor goes with a goal, and not with a question",
            )
            .hint("send the `prolog` of the last reply with it"));
        }
        let ask = |_: &[String], goal: &str| {
            Self { prolog: Some(goal.into()), read_only: true, ..self.clone() }.answer(call, tool)
        };
        let (mut page, translated) = translate(call, &self.namespace, Task::Question, question, ask)?;
        page.translated = Some(translated);
        Ok(page)
    }
}

impl Constrain {
    pub(super) fn run_words(self, call: &Call, rule: &str) -> Result<Constrained> {
        let admit = |rules: &[String], text: &str| {
            require_reading_only(&self.namespace.cell(call)?, rules)?;
            Self { prolog: Some(text.into()), ..self.clone() }.run(call)
        };
        let (constrained, translated) = translate(call, &self.namespace, Task::Rule, rule, admit)?;
        Ok(Constrained { translated: Some(translated), ..constrained })
    }
}

/// A model's rule runs in later queries that may write, so it must not reach an effect through stored rules either.
fn require_reading_only(cell: &Cell<'_>, rules: &[String]) -> Result<()> {
    let view = cell.head()?;
    let syntax = syntax_at(&view)?;
    for text in rules {
        let rule = syntax.read(text).map_err(|fault| Error::syntax(fault, None))?.term;
        let Some(body) = clause_parts(rule.as_ref()).1 else { continue };
        if cell.reach(&view, body)?.effects.may_act() {
            let message = format!(
                "`{text}` is not allowed: it calls a rule that can write, call a tool or run a goal that is built later"
            );
            return Err(Error::new(Code::Refused, message)
                .hint("a rule in words may only read what is known; give any other as `prolog`"));
        }
    }
    Ok(())
}

/// The refusal of words where no model can be waited for, as in a batch.
pub(super) fn untranslated(place: &str, parameter: &str) -> Error {
    Error::new(Code::InvalidArgument, format!("{place}: a `{parameter}` in words needs a call of its own"))
        .hint("give `prolog` here")
}

/// Has the model translate a text, and gives `apply` the clauses or the goal, apart and as one text.
/// A reply that cannot be read or applied is sent back once, with its fault.
fn translate<T>(
    call: &Call,
    namespace: &Namespace,
    task: Task,
    text: &str,
    apply: impl Fn(&[String], &str) -> Result<T>,
) -> Result<(T, Translated)> {
    check_words(task.name(), text)?;
    let syntax = namespace.cell(call)?.syntax()?;
    let vocabulary = namespace.look_up(call, text, Effort::Brief, |lookup| lookup.vocabulary(&syntax))?;
    if call.state.language.chat.is_none() {
        let message = format!("no language model is set, so the {} was not translated", task.name());
        return Err(Error::new(Code::NoModel, message)
            .hint("write the Prolog yourself with the names in `vocabulary`, or set [language] in cells.toml")
            .with("vocabulary", to_json(&vocabulary)));
    }
    let (mut messages, mut model_calls) = (task.messages(&vocabulary.prompt(), text), 0);
    loop {
        model_calls += 1;
        let reply = chat::complete(call, &messages, &task.schema())?;
        let read = namespace
            .look_up(call, text, Effort::None, |lookup| Ok(task.read(text, &reply, &syntax, lookup.index)))?;
        let error = match read {
            Err(fault) => {
                Error::new(Code::ToolFailed, format!("the model's translation cannot be used: {fault}"))
                    .with("model_reply", abridged(reply.clone(), 10 * LONGEST))
            }
            Ok(translation) => {
                let prolog = match task {
                    Task::Question => translation.prolog.concat(),
                    _ => translation.prolog.iter().map(|clause| ended(clause)).collect::<Vec<_>>().join("\n"),
                };
                match apply(&translation.prolog, &prolog) {
                    Ok(outcome) => {
                        return Ok((outcome, Translated { prolog, mapped: translation.mapped, model_calls }));
                    }
                    Err(error) if is_mendable(&error) => error.with("prolog", prolog),
                    Err(error) => return Err(error.with("prolog", prolog)),
                }
            }
        };
        if model_calls == 2 {
            return Err(error.with("vocabulary", to_json(&vocabulary)));
        }
        let fault =
            format!("{}. {} Translate it again.", error.message, error.hint.as_deref().unwrap_or_default());
        messages.push(json!({"role": "assistant", "content": abridged(reply, 100 * LONGEST)}));
        messages.push(json!({"role": "user", "content": abridged(fault, 10 * LONGEST)}));
    }
}

/// A dot straight after a symbol would join it.
fn ended(clause: &str) -> String {
    format!("{clause}{}.", if clause.ends_with(cells_syntax::chars::is_symbol) { " " } else { "" })
}

/// A broken constraint is not among these: the model must not reword a fact until the cell takes it.
fn is_mendable(error: &Error) -> bool {
    matches!(
        error.code,
        Code::SyntaxError | Code::InvalidClause | Code::Refused | Code::UnknownPredicate | Code::Exception
    )
}

fn abridged(mut text: String, characters: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(characters) {
        text.replace_range(end.., "...");
    }
    text
}

impl Lookup<'_> {
    /// The predicates that match, those of the facts that match, and then the largest, the user's first.
    fn vocabulary(&self, syntax: &Syntax) -> Result<Vocabulary> {
        let index = self.index;
        let best = |kind, most| index.search(self.question, &[kind], most).into_iter().map(|(id, _)| id);
        let of_facts = best(Kind::Fact, 20).filter_map(|fact| index.topic_of(fact));
        let is_a_batterys = |topic: &Topic| {
            self.view.predicate(&Indicator::new(topic.name(), topic.arity() as u32)).and_then(owner).is_some()
        };
        let rank = |(topic, id)| (is_a_batterys(topic), std::cmp::Reverse(index.size_of(id)), id);
        let mut largest: Vec<_> = index.topics().map(rank).collect();
        largest.sort_unstable();
        let mut seen = std::collections::HashSet::new();
        let topics = best(Kind::Predicate, NEAREST.0 * 2 / 3)
            .chain(of_facts)
            .chain(largest.into_iter().map(|(.., id)| id))
            .filter(|&id| seen.insert(id));
        let mut predicates = Vec::new();
        for id in topics.take(NEAREST.0) {
            let Document::Topic { topic, .. } = index.document(id) else { continue };
            let example = index.ids_of(id).next().map(|clause| self.text(clause, syntax)).transpose()?;
            let described = index.description(topic).cloned().unwrap_or_default();
            predicates.push(Name {
                predicate: topic.to_string(),
                example: example.map(|example| abridged(example, LONGEST)),
                arguments: described.arguments,
                description: abridged(described.text, LONGEST),
            });
        }
        let entities =
            best(Kind::Entity, NEAREST.1).map(|id| self.text(id, syntax)).collect::<Result<_>>()?;
        Ok(Vocabulary { predicates, entities })
    }
}

impl Vocabulary {
    fn prompt(&self) -> String {
        let mut text = String::from(if self.predicates.is_empty() { "" } else { "Known predicates:\n" });
        for Name { predicate, example, arguments, description } in &self.predicates {
            let example = example.iter().map(|example| format!("as in {example}"));
            let arguments =
                (!arguments.is_empty()).then(|| format!("with the arguments {}", arguments.join(", ")));
            let description = Some(description.replace('\n', " ")).filter(|it| !it.is_empty());
            let parts: Vec<_> =
                [predicate.clone()].into_iter().chain(example).chain(arguments).chain(description).collect();
            _ = writeln!(text, "{}", parts.join(", "));
        }
        if !self.entities.is_empty() {
            _ = writeln!(text, "Known names: {}", self.entities.join(", "));
        }
        text
    }
}
