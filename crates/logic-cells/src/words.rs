//! The commands that take words: search, context, statements, rules and questions.

use std::process::ExitCode;

use cells_platform::language::{Kind, MODEL, Ranking, fetch_model};
use cells_platform::tools::logic::{self, By, ExpectedRevision, Namespace, Translated, Ttl};
use cells_platform::{Error, Result, home};
use clap::{Args, Subcommand};
use serde::de::DeserializeOwned;

use crate::args::{Format, LimitOptions, Write};
use crate::commands::{Session, print_added, print_answers};
use crate::table::Table;
use crate::{NO_ANSWER, diagnostic, output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Words {
    /// Find facts, rules, entities and predicates by keywords and by meaning
    Search(Search),
    /// Print the clauses that matter most to a question or a goal, within a budget of tokens
    Hydrate {
        /// The cell
        namespace: String,
        /// A question or a subject, in words
        #[arg(required_unless_present = "goal", conflicts_with = "goal")]
        question: Option<String>,
        /// A Prolog goal, in place of a question
        #[arg(long)]
        goal: Option<String>,
        /// The most tokens [default: 2000]
        #[arg(long, value_name = "N")]
        budget: Option<usize>,
        #[command(flatten)]
        format: Format,
    },
    /// Store what a sentence says, as a language model translates it
    Remember(Remember),
    /// Answer a question in words, as a language model translates it
    Ask {
        /// The cell
        namespace: String,
        question: String,
        #[command(flatten)]
        format: Format,
    },
    /// Fetch the model for search by meaning (91 MB)
    FetchModel,
}

#[derive(Args)]
pub struct Search {
    /// The cell
    namespace: String,
    /// Any words, or a question
    #[arg(required = true)]
    text: Vec<String>,
    /// The most results [default: 10]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Only one of fact, rule, entity and predicate
    #[arg(long, value_parser = named::<Kind>)]
    kind: Option<Kind>,
    /// Only one of keywords and meaning
    #[arg(long, value_parser = named::<By>)]
    ranking: Option<By>,
    /// First embed all that is new, however long that takes
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Remember {
    /// The cell
    namespace: String,
    statement: String,
    /// The sentence is a rule
    #[arg(long)]
    rule: bool,
    /// Where it comes from
    #[arg(long)]
    source: Option<String>,
    #[command(flatten)]
    write: Write,
}

fn named<T: DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}

impl Words {
    pub fn prints_json(&self) -> bool {
        match self {
            Self::Search(Search { format, .. })
            | Self::Hydrate { format, .. }
            | Self::Remember(Remember { write: Write { format, .. }, .. })
            | Self::Ask { format, .. } => format.json,
            Self::FetchModel => false,
        }
    }

    pub fn run(self) -> Result<ExitCode> {
        let prints_json = self.prints_json();
        let has_answer =
            self.answer().map_err(|error| if prints_json { error } else { with_details(error) })?;
        Ok(if has_answer { ExitCode::SUCCESS } else { NO_ANSWER.into() })
    }

    fn answer(self) -> Result<bool> {
        let session = || Session::open(LimitOptions::default());
        match self {
            Self::Search(search) => return search.run(&session()?),
            Self::Remember(remember) => remember.run(&session()?)?,
            Self::Hydrate { namespace, question, goal, budget, format } => {
                let hydrate =
                    logic::Hydrate { namespace: Namespace(namespace), prolog: goal, question, budget };
                let hydrated = session()?.run(hydrate)?;
                if format.json {
                    return output::json(&hydrated).map(|()| true);
                }
                output::print(|out| out.write_all(hydrated.context.as_bytes()))?;
                hydrated
                    .unproved
                    .iter()
                    .for_each(|why| diagnostic::note(format_args!("note: no proof: {why}")));
                note_ranking(&hydrated.ranking);
            }
            Self::Ask { namespace, question, format } => {
                let query = logic::Query {
                    namespace: Namespace(namespace),
                    question: Some(question),
                    ..Default::default()
                };
                let page = session()?.run(logic::Ask(query))?;
                if format.json {
                    output::json(&page)?;
                } else {
                    page.translated.iter().for_each(|it| diagnostic::note(format_args!("?- {}.", it.prolog)));
                    note_mapped(page.translated.as_ref());
                    print_answers(&page, |cursor| {
                        format!("give that goal to `cells query`, with --cursor {cursor}")
                    })?;
                }
                page.answers.calls.require_success("answer")?;
                return Ok(!page.answers.rows.is_empty());
            }
            Self::FetchModel => {
                let fetching = |name: &str, bytes: u64| {
                    diagnostic::note(format_args!("fetching {name} ({} kB)", bytes.div_ceil(1000)))
                };
                let folder = fetch_model(&home()?, fetching)?;
                output::line(format_args!("{MODEL} is in {}", folder.display()))?;
            }
        }
        Ok(true)
    }
}

impl Search {
    fn run(self, session: &Session) -> Result<bool> {
        let Self { namespace: name, text, limit, kind, ranking, wait, format } = self;
        let (namespace, text) = (Namespace(name.clone()), text.join(" "));
        let found = session.run(logic::Search { namespace, text, limit, kind, ranking, wait })?;
        if format.json {
            output::json(&found)?;
        } else {
            let mut table = Table::new(&["score", "kind", "text"]);
            for hit in &found.results {
                table.extend(&[
                    &format!("{:.2}", hit.score),
                    &format!("{:?}", hit.kind).to_lowercase(),
                    &hit.text,
                ]);
            }
            if found.results.is_empty() {
                diagnostic::note(format_args!("note: nothing in `{name}` matches"));
            } else {
                output::print(|out| table.write(out))?;
            }
            note_ranking(&found.ranking);
        }
        Ok(!found.results.is_empty())
    }
}

impl Remember {
    fn run(self, session: &Session) -> Result<()> {
        let Self { namespace, statement, rule, source, write } = self;
        let (namespace, expected_revision) =
            (Namespace(namespace), ExpectedRevision(write.expected_revision));
        let (translated, added) = if rule {
            let constrain = logic::Constrain {
                namespace,
                prolog: None,
                rule: Some(statement),
                source,
                expected_revision,
            };
            let constrained = session.run(constrain)?;
            if write.format.json {
                return output::json(&constrained);
            }
            (constrained.translated, constrained.added)
        } else {
            let remembered = session.run(logic::Remember {
                namespace,
                statement,
                source,
                ttl: Ttl(None),
                expected_revision,
            })?;
            if write.format.json {
                return output::json(&remembered);
            }
            (Some(remembered.translated), remembered.added)
        };
        note_mapped(translated.as_ref());
        translated.iter().try_for_each(|translated| output::line(&translated.prolog))?;
        print_added(&added, write.format)
    }
}

fn note_ranking(ranking: &Ranking) {
    let why = match (ranking.unembedded, &ranking.note) {
        (Some(count), _) => format!("; {count} texts are not yet embedded, which `cells search --wait` does"),
        (_, Some(note)) => format!("; {note}"),
        _ => String::new(),
    };
    diagnostic::note(format_args!("note: ranked by {}{why}", ranking.ranking.join(" and ")));
}

fn note_mapped(translated: Option<&Translated>) {
    for (said, known) in translated.into_iter().flat_map(|translated| &translated.mapped) {
        diagnostic::note(format_args!("note: {said} was taken for {known}"));
    }
}

/// Adds to a failed translation's hint what its JSON has beside it.
fn with_details(error: Error) -> Error {
    let detail = |name| error.details.get(name);
    let prolog =
        detail("prolog").and_then(|it| it.as_str()).map(|prolog| format!("the model wrote: {prolog}"));
    let names = detail("vocabulary").and_then(|it| it["predicates"].as_array()).into_iter().flatten();
    let names: Vec<_> = names.filter_map(|name| name["predicate"].as_str()).collect();
    let nearest = (!names.is_empty()).then(|| format!("vocabulary: {}", names.join(", ")));
    let lines: Vec<_> = error.hint.iter().cloned().chain(prolog).chain(nearest).collect();
    if lines.is_empty() { error } else { error.hint(lines.join("\n  ")) }
}
