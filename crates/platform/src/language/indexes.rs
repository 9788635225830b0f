//! The indexes of the cells that were lately searched, and the embedding of what they lack.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use cells_gateway::{Cancel, Code, Error, Result};
use cells_semantic::{Embedding, Index, Question};
use cells_store::{Scope, Store, View};
use serde::Serialize;

use super::background::Backlog;
use super::embedder::{Embedder, Model};
use super::indexed::Indexed;
use super::lock;
use super::vectors::{IN_A_RECORD, Vectors};

const MOST_INDEXES: usize = 256;
const IDLE: Duration = Duration::from_secs(1800);
/// How long a search goes on embedding, where nothing else will.
const PATIENCE: Duration = Duration::from_secs(2);
/// The text that is embedded in one go, which bounds how long anyone waits for it.
const BATCH_BYTES: usize = 6000;

pub(crate) struct Indexes {
    pub(super) store: Store,
    pub(super) embedder: Embedder,
    pub(super) backlog: Backlog,
    open: Mutex<HashMap<Scope, (Instant, Arc<Open>)>>,
}

#[derive(Default)]
struct Open {
    indexed: Mutex<Indexed>,
    /// Held while the model works, so that no text is embedded twice and searches go on.
    embedding: Mutex<()>,
}

/// How far a search goes to rank by meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    None,
    Brief,
    Whole,
}

/// How a reply was ranked.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Ranking {
    /// `keywords`, `meaning`, or both.
    pub ranking: Vec<&'static str>,
    /// How many facts, entities and predicates still wait for their vectors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unembedded: Option<usize>,
    /// Why meaning was not used, or not for everything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A cell as it is now, and a text to seek in it.
pub(crate) struct Lookup<'a> {
    pub index: &'a Index,
    pub view: &'a View,
    pub question: Question<'a>,
    pub ranking: Ranking,
}

impl Indexes {
    pub(super) fn new(store: Store, embedder: Embedder) -> Self {
        Self { store, embedder, backlog: Backlog::default(), open: Mutex::default() }
    }

    /// The caller has checked the right to read the cell. `read` holds the cell's index, so it must not wait.
    /// It may be called again, and only its last result counts.
    pub fn look_up<T>(
        &self,
        scope: &Scope,
        (text, effort): (&str, Effort),
        cancel: &Cancel,
        read: impl Fn(Lookup<'_>) -> Result<T>,
    ) -> Result<T> {
        let open = self.open(scope);
        let meaning =
            (effort != Effort::None).then(|| self.meaning(&open, scope, text, effort, cancel)).transpose();
        let (meaning, failure) = match meaning {
            Ok(meaning) => (meaning, None),
            Err(error) if effort == Effort::Whole => return Err(error),
            Err(error) => (None, Some(error.message.clone())),
        };
        lock(&open.indexed).read(&self.store, scope, |index, view| {
            let mut ranking = Ranking { ranking: vec!["keywords"], unembedded: None, note: failure.clone() };
            if meaning.is_some() {
                ranking.ranking.push("meaning");
                ranking.unembedded = Some(index.unembedded()).filter(|&count| count > 0);
                ranking.note =
                    ranking.unembedded.map(|_| "what is not yet embedded is found only by keywords".into());
            }
            let question = Question { keywords: Some(text), meaning: meaning.as_ref() };
            read(Lookup { index, view, question, ranking })
        })
    }

    fn meaning(
        &self,
        open: &Open,
        scope: &Scope,
        text: &str,
        effort: Effort,
        cancel: &Cancel,
    ) -> Result<Embedding> {
        let (model, began) = (self.embedder.model()?, Instant::now());
        let waiting = (effort == Effort::Whole).then_some(cancel);
        let meaning = model.embed(&[text], waiting)?.swap_remove(0);
        let mut left = self.with_vectors(open, scope, &model)?.0.index.unembedded();
        let is_left_to_background = left > IN_A_RECORD && self.backlog.want(scope);
        let goes_on = || effort == Effort::Whole || (!is_left_to_background && began.elapsed() < PATIENCE);
        while left > 0 && goes_on() {
            if cancel.is_cancelled() {
                return Err(Error::new(Code::Cancelled, "the request was cancelled"));
            }
            left = self.embed_batch(open, scope, &model, waiting)?;
        }
        if lock(&open.indexed).index.is_comparable(&meaning) { Ok(meaning) } else { Err(other_width()) }
    }

    /// Embeds some of what a cell lacks, and says how much is left.
    pub(super) fn embed_some(&self, scope: &Scope) -> Result<usize> {
        self.embed_batch(&self.open(scope), scope, &*self.embedder.model()?, None)
    }

    fn embed_batch(
        &self,
        open: &Open,
        scope: &Scope,
        model: &Model,
        waiting: Option<&Cancel>,
    ) -> Result<usize> {
        let _turn = lock(&open.embedding);
        let (build, batch) = {
            let (indexed, mut bytes) = (self.with_vectors(open, scope, model)?.0, 0);
            let lacking =
                indexed.index.without_vectors().take(IN_A_RECORD).map(|id| (id, indexed.index.phrase(id)));
            let fits = |(_, phrase): &(_, String)| {
                let before = bytes;
                bytes += phrase.len();
                before < BATCH_BYTES
            };
            (indexed.build, lacking.take_while(fits).collect::<Vec<_>>())
        };
        if batch.is_empty() {
            return Ok(0);
        }
        let vectors =
            model.embed(&batch.iter().map(|(_, phrase)| phrase.as_str()).collect::<Vec<_>>(), waiting)?;
        let (mut indexed, view) = self.with_vectors(open, scope, model)?;
        if indexed.build == build {
            let new = batch.iter().zip(vectors).map(|((id, phrase), vector)| (*id, phrase.as_str(), vector));
            // What was forgotten meanwhile must not be stored.
            let new: Vec<_> = new.filter(|(id, ..)| indexed.index.lacks_vector(*id)).collect();
            if !new.iter().all(|(id, _, vector)| indexed.index.set_vector(*id, vector)) {
                return Err(other_width());
            }
            Vectors { store: &self.store, view: &view, model: &model.identity() }
                .save(&indexed.index, &new)?;
        }
        Ok(indexed.index.unembedded())
    }

    fn with_vectors<'a>(
        &self,
        open: &'a Open,
        scope: &Scope,
        model: &Model,
    ) -> Result<(MutexGuard<'a, Indexed>, View)> {
        let mut indexed = lock(&open.indexed);
        // Vectors go by the documents' ids, so their index must never have to be opened anew.
        let view = indexed.read(&self.store, scope, |index, view| {
            index.read_all();
            Ok(view.clone())
        })?;
        if !indexed.has_stored_vectors && view.id().is_some() {
            Vectors { store: &self.store, view: &view, model: &model.identity() }.load(&mut indexed.index)?;
            indexed.has_stored_vectors = true;
        }
        Ok((indexed, view))
    }

    fn open(&self, scope: &Scope) -> Arc<Open> {
        let mut all = lock(&self.open);
        if all.len() >= MOST_INDEXES && !all.contains_key(scope) {
            let oldest = all.values().map(|(used, _)| *used).min();
            all.retain(|_, (used, _)| Some(*used) != oldest);
        }
        let (used, open) = all.entry(scope.clone()).or_insert_with(|| (Instant::now(), Arc::default()));
        *used = Instant::now();
        open.clone()
    }

    pub(super) fn drop_idle(&self) {
        lock(&self.open).retain(|_, (used, _)| used.elapsed() < IDLE);
    }

    /// Hears that a cell may be about to change.
    pub fn touch(&self, scope: impl FnOnce() -> Scope) {
        self.backlog.touch(scope);
    }
}

fn other_width() -> Error {
    Error::new(Code::ToolFailed, "the embedding model gives vectors of another width than it did")
        .hint("if it is another model, change its name in cells.toml")
}
