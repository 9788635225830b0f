//! BERT's tokenizer: words, cut into the longest pieces that the vocabulary has.

use foldhash::HashMap;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::ModelError;
use crate::words::{is_ideograph, unaccented};

/// A longer word is unknown, as it was in training.
const LONGEST_WORD: usize = 100;

pub struct WordPiece {
    ids: HashMap<Box<str>, u32>,
    is_uncased: bool,
    start: u32,
    end: u32,
    unknown: u32,
}

impl WordPiece {
    pub fn new(vocabulary: &str, is_uncased: bool) -> Result<Self, ModelError> {
        let ids: HashMap<Box<str>, u32> = vocabulary.lines().map(Into::into).zip(0..).collect();
        let id = |piece: &str| {
            ids.get(piece).copied().ok_or_else(|| ModelError(format!("vocab.txt has no {piece}")))
        };
        Ok(Self { start: id("[CLS]")?, end: id("[SEP]")?, unknown: id("[UNK]")?, ids, is_uncased })
    }

    /// The first `most` pieces of a text, with the marks of its start and end.
    pub fn pieces(&self, text: &str, most: usize) -> Vec<u32> {
        let text = if self.is_uncased { unaccented(text).to_lowercase() } else { text.into() };
        let mut spaced = String::with_capacity(text.len());
        for c in text.chars() {
            match c.general_category_group() {
                _ if c.is_whitespace() => spaced.push(' '),
                GeneralCategoryGroup::Other => {}
                GeneralCategoryGroup::Punctuation => spaced.extend([' ', c, ' ']),
                _ if c.is_ascii_punctuation() || is_ideograph(c) => spaced.extend([' ', c, ' ']),
                _ => spaced.push(c),
            }
        }
        let pieces = spaced.split_whitespace().flat_map(|word| self.cut(word).unwrap_or(vec![self.unknown]));
        [self.start].into_iter().chain(pieces.take(most.saturating_sub(2))).chain([self.end]).collect()
    }

    fn cut(&self, mut word: &str) -> Option<Vec<u32>> {
        if word.chars().nth(LONGEST_WORD).is_some() {
            return None;
        }
        let mut pieces = Vec::new();
        while !word.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let marked = format!("{mark}{word}");
            let known = |end: usize| Some((end, *self.ids.get(marked.get(..mark.len() + end)?)?));
            let (end, id) = (1..=word.len()).rev().find_map(known)?;
            pieces.push(id);
            word = &word[end..];
        }
        Some(pieces)
    }
}
