//! Ranking by stemmed words, with BM25.

use foldhash::HashMap;

use crate::words::{content_words, each_word, is_numbered, stem};
use crate::{Id, keep_best};

const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;

#[derive(Default)]
pub struct Keywords {
    /// Words that were met before need no stemming.
    by_word: HashMap<Box<str>, u32>,
    by_stem: HashMap<Box<str>, u32>,
    stems: Vec<Stem>,
    documents: u64,
    words: u64,
}

#[derive(Default)]
struct Stem {
    /// In order of id. Those of removed documents stay.
    postings: Vec<Posting>,
    documents: u32,
}

struct Posting {
    id: Id,
    times: u16,
    length: u16,
}

impl Keywords {
    /// Ids must rise.
    pub fn add(&mut self, id: Id, text: &str) {
        let stems = self.stems_of(text);
        let small = |count: usize| count.try_into().unwrap_or(u16::MAX);
        for run in stems.chunk_by(PartialEq::eq) {
            let stem = &mut self.stems[run[0] as usize];
            stem.postings.push(Posting { id, times: small(run.len()), length: small(stems.len()) });
            stem.documents += 1;
        }
        (self.documents, self.words) = (self.documents + 1, self.words + stems.len() as u64);
    }

    /// Takes a text that was added out of the statistics. [`Self::best`] leaves it out by its filter.
    pub fn remove(&mut self, text: &str) {
        let stems = self.stems_of(text);
        stems.chunk_by(PartialEq::eq).for_each(|run| self.stems[run[0] as usize].documents -= 1);
        (self.documents, self.words) = (self.documents - 1, self.words - stems.len() as u64);
    }

    fn stems_of(&mut self, text: &str) -> Vec<u32> {
        let mut numbers = Vec::new();
        each_word(text, |word| numbers.push(self.stem_of(word)));
        numbers.sort_unstable();
        numbers
    }

    fn stem_of(&mut self, word: &str) -> u32 {
        // Ids and amounts are most of a large cell's words, and are their own stems.
        if is_numbered(word) {
            return self.number_of(word);
        }
        self.by_word.get(word).copied().unwrap_or_else(|| {
            let number = self.number_of(&stem(word));
            self.by_word.insert(word.into(), number);
            number
        })
    }

    fn number_of(&mut self, stem: &str) -> u32 {
        self.by_stem.get(stem).copied().unwrap_or_else(|| {
            let number = self.stems.len() as u32;
            self.stems.push(Stem::default());
            self.by_stem.insert(stem.into(), number);
            number
        })
    }

    /// The best documents for a text, best first.
    pub fn best(&self, text: &str, limit: usize, is_wanted: impl Fn(Id) -> bool) -> Vec<(Id, f32)> {
        let known = |word: &String| self.by_stem.get(&*stem(word)).copied();
        let mut numbers: Vec<u32> = content_words(text).iter().filter_map(known).collect();
        numbers.sort_unstable_by_key(|&number| (self.stems[number as usize].documents, number));
        numbers.dedup();
        let stems = || numbers.iter().map(|&number| &self.stems[number as usize]);
        let ceiling = |stem: &Stem| {
            let (all, holding) = (self.documents as f32, stem.documents as f32);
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
                    let found = stem.postings.binary_search_by_key(id, |posting| posting.id);
                    *sum += found.map_or(0.0, |at| score(&stem.postings[at]));
                }
            } else {
                let wanted = stem.postings.iter().filter(|posting| is_wanted(posting.id));
                scores =
                    merged(scores, wanted.map(|posting| (posting.id, score(posting))), stem.postings.len());
            }
            to_gain -= ceiling;
        }
        keep_best(&mut scores, limit);
        scores
    }
}

/// The sums of two lists that are in order of id.
fn merged(old: Vec<(Id, f32)>, new: impl Iterator<Item = (Id, f32)>, most_new: usize) -> Vec<(Id, f32)> {
    let mut sums = Vec::with_capacity(old.len() + most_new);
    let mut old = old.into_iter().peekable();
    for (id, score) in new {
        while let Some(earlier) = old.next_if(|(other, _)| *other < id) {
            sums.push(earlier);
        }
        sums.push((id, score + old.next_if(|(other, _)| *other == id).map_or(0.0, |(_, sum)| sum)));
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
                &format!("all w{} x{} y{} {}", id % 2, id % 17, id % 301, "pad ".repeat(id as usize % 5)),
            );
        }
        for text in ["all y7", "w1 x3 y20 pad", "x4 x5 all", "y1 y2 y3 w0"] {
            assert_eq!(keywords.best(text, 5, |_| true), keywords.best(text, usize::MAX, |_| true)[..5]);
        }
    }
}
