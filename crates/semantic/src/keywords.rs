//! Ranking by stemmed words, with BM25.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::blocks::{List, Listed, Map, Part, Runs};
use crate::words::{content_words, each_word, is_numbered, stem};
use crate::{Id, Kind, keep_best};

const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;

#[derive(Default, Serialize, Deserialize)]
pub struct Keywords {
    /// Words that were met before need no stemming.
    #[serde(skip)]
    by_word: HashMap<Box<str>, Box<str>>,
    by_stem: Map<List<Posting>>,
    runs: Runs<Posting>,
    documents: usize,
    words: usize,
}

#[derive(Serialize, Deserialize)]
struct Posting {
    id: Id,
    kind: Kind,
    times: u8,
    length: u16,
}

impl Listed for Posting {
    fn id(&self) -> Id {
        self.id
    }
}

impl Keywords {
    pub fn documents(&self) -> usize {
        self.documents
    }

    pub fn parts(&mut self) -> [&mut dyn Part; 2] {
        [&mut self.by_stem.blocks, &mut self.runs]
    }

    /// Ids must rise.
    pub fn add(&mut self, id: Id, kind: Kind, text: &str) {
        let stemmed = self.stemmed(text);
        let stems = sorted(&stemmed);
        let length = stems.len().try_into().unwrap_or(u16::MAX);
        for run in stems.chunk_by(PartialEq::eq) {
            let posting = Posting { id, kind, times: run.len().try_into().unwrap_or(u8::MAX), length };
            self.by_stem.update(run[0].as_bytes(), |postings| postings.push(posting, &mut self.runs));
        }
        (self.documents, self.words) = (self.documents + 1, self.words + stems.len());
    }

    /// Takes a text that was added out of the statistics. [`Self::best`] leaves it out by its filter.
    pub fn remove(&mut self, text: &str) {
        let stemmed = self.stemmed(text);
        let stems = sorted(&stemmed);
        stems.chunk_by(PartialEq::eq).for_each(|run| self.by_stem.retain(run[0].as_bytes(), List::count_out));
        (self.documents, self.words) = (self.documents - 1, self.words.saturating_sub(stems.len()));
    }

    /// A text's stems, each followed by a space.
    fn stemmed(&mut self, text: &str) -> String {
        let mut stems = String::with_capacity(text.len() + 1);
        each_word(text, |word| {
            // Ids and amounts are most of a large cell's words, and are their own stems.
            if is_numbered(word) {
                stems += word;
            } else if let Some(known) = self.by_word.get(word) {
                stems += known;
            } else {
                stems += self.by_word.entry(word.into()).or_insert(stem(word).into());
            }
            stems.push(' ');
        });
        stems
    }

    /// The best documents of these kinds for a text, best first.
    pub fn best(
        &self,
        text: &str,
        kinds: &[Kind],
        limit: usize,
        is_there: impl Fn(Id) -> bool,
    ) -> Vec<(Id, f32)> {
        let words = content_words(text);
        let known = |word| Some(stem(word)).and_then(|it| Some((self.by_stem.get(it.as_bytes())?, it)));
        let mut found: Vec<_> = words.iter().map(String::as_str).filter_map(known).collect();
        found.sort_unstable_by(|a, b| (a.0.len(), &a.1).cmp(&(b.0.len(), &b.1)));
        found.dedup_by(|a, b| a.1 == b.1);
        let stems = || found.iter().map(|(postings, _)| *postings);
        let wanted = kinds.iter().fold(0_u8, |set, &kind| set | 1 << kind as u8);
        let ceiling = |stem: &List<Posting>| {
            let (all, holding) = (self.documents as f32, stem.len() as f32);
            (1.0 + (all - holding + 0.5) / (holding + 0.5)).ln() * (SATURATION + 1.0)
        };
        let usual_length = self.words as f32 / self.documents as f32;
        let mut scores: Vec<(Id, f32)> = Vec::new();
        let mut to_gain: f32 = stems().map(ceiling).sum();
        for stem in stems() {
            let ceiling = ceiling(stem);
            let score = |posting: &Posting| {
                let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * f32::from(posting.length) / usual_length;
                ceiling * f32::from(posting.times) / (f32::from(posting.times) + SATURATION * length)
            };
            // The rarest words come first. Once enough documents are out of reach, the common ones add none.
            if scores.iter().filter(|(_, score)| *score > to_gain).count() >= limit {
                for (id, sum) in &mut scores {
                    *sum += stem.find(*id, &self.runs).map_or(0.0, score);
                }
            } else {
                let has_gaps = stem.has_gaps();
                let is_wanted =
                    |it: &&Posting| wanted & 1 << it.kind as u8 != 0 && (!has_gaps || is_there(it.id));
                let runs = stem.runs(&self.runs);
                let new = runs.map(|run| run.iter().filter(is_wanted).map(|it| (it.id, score(it))));
                scores = merged(scores, new, stem.len());
            }
            to_gain -= ceiling;
        }
        keep_best(&mut scores, limit);
        scores
    }
}

fn sorted(stemmed: &str) -> Vec<&str> {
    let mut stems: Vec<_> = stemmed.split_ascii_whitespace().collect();
    stems.sort_unstable();
    stems
}

/// The sums of two lists that are in order of id. The second comes in runs, so that the inner loop is tight.
fn merged(
    old: Vec<(Id, f32)>,
    new: impl Iterator<Item = impl Iterator<Item = (Id, f32)>>,
    most_new: usize,
) -> Vec<(Id, f32)> {
    let mut sums = Vec::with_capacity(old.len() + most_new);
    let mut old = old.into_iter().peekable();
    for run in new {
        for (id, score) in run {
            while let Some(earlier) = old.next_if(|(other, _)| *other < id) {
                sums.push(earlier);
            }
            sums.push((id, score + old.next_if(|(other, _)| *other == id).map_or(0.0, |(_, sum)| sum)));
        }
    }
    sums.extend(old);
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skipping_common_words_changes_no_result() {
        let mut keywords = Keywords::default();
        for id in 0..3000 {
            keywords.add(
                id,
                Kind::Fact,
                &format!("all w{} x{} y{} {}", id % 2, id % 17, id % 301, "pad ".repeat(id as usize % 5)),
            );
        }
        for text in ["all y7", "w1 x3 y20 pad", "x4 x5 all", "y1 y2 y3 w0"] {
            let best = |limit| keywords.best(text, &[Kind::Fact], limit, |_| true);
            assert_eq!(best(5), best(usize::MAX)[..5]);
        }
    }
}
