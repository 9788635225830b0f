//! Ranking an index's documents by keywords and by meaning.

use foldhash::HashMap;

use super::{Index, Kind};
use crate::vectors::Vectors;
use crate::{Embedding, Id, keep_best};

/// How many documents each ranking puts forward, at least, when the two are joined.
const CANDIDATES: usize = 100;
const KEYWORD_SHARE: f32 = 0.4;
/// Texts whose cosine is below this have nothing to do with each other.
const UNRELATED: f32 = 0.15;

/// What is sought, and by which rankings.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub keywords: Option<&'a str>,
    pub meaning: Option<&'a Embedding>,
}

/// The vectors that an index was given. They are not stored with it.
#[derive(Default)]
pub(super) struct Meanings {
    vectors: Vectors,
    /// Where each document's vector is.
    places: Vec<Option<u32>>,
    count: usize,
    /// No document before this one lacks a vector.
    complete_below: Id,
}

impl Meanings {
    fn place(&self, id: Id) -> Option<u32> {
        *self.places.get(id as usize)?
    }

    pub fn remove(&mut self, id: Id) {
        self.count -= usize::from(self.places.get_mut(id as usize).and_then(Option::take).is_some());
    }
}

impl Index {
    pub fn lacks_vector(&self, id: Id) -> bool {
        self.kind(id).is_some() && self.meanings.place(id).is_none()
    }

    /// How many documents can be found only by keywords, so far.
    pub fn unembedded(&self) -> usize {
        self.keywords.documents() - self.meanings.count
    }

    /// Those documents, oldest first.
    pub fn without_vectors(&self) -> impl Iterator<Item = Id> {
        (self.meanings.complete_below..self.documents.len()).filter(|&id| self.lacks_vector(id))
    }

    /// Says whether the vector was taken: all must have one width.
    pub fn set_vector(&mut self, id: Id, embedding: &Embedding) -> bool {
        let place = self.lacks_vector(id).then(|| self.meanings.vectors.add(id, embedding)).flatten();
        if place.is_some() {
            self.meanings.places.resize(self.documents.len() as usize, None);
            (self.meanings.places[id as usize], self.meanings.count) = (place, self.meanings.count + 1);
            let first = self.without_vectors().next();
            self.meanings.complete_below = first.unwrap_or(self.documents.len());
        }
        place.is_some()
    }

    /// Whether the vectors that it has could have come from the same model.
    pub fn is_comparable(&self, embedding: &Embedding) -> bool {
        self.meanings.vectors.fits(embedding)
    }

    /// The best documents of these kinds, best first, with scores of at most 1.
    pub fn search(&self, question: Question<'_>, kinds: &[Kind], limit: usize) -> Vec<(Id, f32)> {
        let is_wanted = |id| self.kind(id).is_some_and(|kind| kinds.contains(&kind));
        let meaning = question.meaning.filter(|embedding| self.meanings.vectors.fits(embedding));
        let depth =
            if meaning.is_some() && question.keywords.is_some() { limit.max(CANDIDATES) } else { limit };
        let mut by_words = question
            .keywords
            .map_or_else(Vec::new, |text| self.keywords.best(text, kinds, depth, |id| self.is_there(id)));
        let top = by_words.first().map_or(1.0, |best| best.1);
        by_words.iter_mut().for_each(|(_, score)| *score /= top);
        let Some(meaning) = meaning else { return by_words };
        let mut by_meaning = self.meanings.vectors.best(meaning, depth, is_wanted);
        by_meaning.retain(|&(_, cosine)| cosine >= UNRELATED);
        if question.keywords.is_none() {
            return by_meaning;
        }
        let (top, likeness) =
            (by_meaning.first().map_or(1.0, |best| best.1), self.meanings.vectors.likeness(meaning));
        let candidates: HashMap<Id, f32> =
            by_meaning.iter().map(|&(id, _)| (id, 0.0)).chain(by_words).collect();
        let joined = |(id, by_words): (Id, f32)| {
            // One that waits for its vector is judged by its words alone.
            let by_meaning = self.meanings.place(id).map_or(by_words, |place| likeness(place) / top);
            (id, KEYWORD_SHARE * by_words + (1.0 - KEYWORD_SHARE) * by_meaning.clamp(0.0, 1.0))
        };
        let mut scores = candidates.into_iter().map(joined).collect();
        keep_best(&mut scores, limit);
        scores
    }
}
