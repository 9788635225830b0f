//! Ranking by meaning: the cosine of embeddings, which are kept at a byte for each number.

use crate::{Id, keep_best};

/// So many vectors are compared in full. Of more, those are chosen whose signs agree best with the question's.
const COMPARED: usize = 4000;

/// The direction of a vector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Embedding(Box<[i8]>);

impl Embedding {
    pub fn new(vector: &[f32]) -> Self {
        let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
        Self(vector.iter().map(|x| (x / largest * 127.0).round() as i8).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    pub fn bytes(&self) -> impl ExactSizeIterator<Item = u8> {
        self.0.iter().map(|x| x.cast_unsigned())
    }

    fn signs(&self) -> impl Iterator<Item = u64> {
        self.0.chunks(64).map(|chunk| chunk.iter().fold(0, |signs, &x| signs << 1 | u64::from(x > 0)))
    }

    fn length(&self) -> f32 {
        dot(&self.0, &self.0).sqrt().max(1.0)
    }
}

fn dot(a: &[i8], b: &[i8]) -> f32 {
    a.iter().zip(b).fold(0_i32, |sum, (&a, &b)| sum.wrapping_add(i32::from(a) * i32::from(b))) as f32
}

/// Embeddings of one width, end to end.
#[derive(Default)]
pub struct Vectors {
    width: usize,
    numbers: Vec<i8>,
    signs: Vec<u64>,
    lengths: Vec<f32>,
    owners: Vec<Id>,
}

impl Vectors {
    pub fn fits(&self, embedding: &Embedding) -> bool {
        !embedding.0.is_empty() && (self.owners.is_empty() || embedding.0.len() == self.width)
    }

    /// Gives its place, unless it has another width than those before it.
    pub fn add(&mut self, id: Id, embedding: &Embedding) -> Option<u32> {
        self.fits(embedding).then(|| {
            self.width = embedding.0.len();
            self.numbers.extend(&embedding.0);
            self.signs.extend(embedding.signs());
            self.lengths.push(embedding.length());
            self.owners.push(id);
            self.owners.len() as u32 - 1
        })
    }

    /// The cosine of the question and the vector at a place.
    pub fn likeness<'a>(&'a self, question: &'a Embedding) -> impl Fn(u32) -> f32 + 'a {
        let length = question.length();
        move |place| {
            let numbers = &self.numbers[place as usize * self.width..][..self.width];
            dot(numbers, &question.0) / (length * self.lengths[place as usize])
        }
    }

    /// The nearest, best first.
    pub fn best(&self, question: &Embedding, limit: usize, is_wanted: impl Fn(Id) -> bool) -> Vec<(Id, f32)> {
        if !self.fits(question) {
            return Vec::new();
        }
        let near = nearest_signs(self, &Vec::from_iter(question.signs()), COMPARED.max(limit), is_wanted);
        let likeness = self.likeness(question);
        let mut scores =
            near.into_iter().map(|place| (self.owners[place as usize], likeness(place))).collect();
        keep_best(&mut scores, limit);
        scores
    }
}

/// The places of the `count` wanted vectors whose signs differ least from these, and of those that tie with them.
#[multiversion::multiversion(targets("x86_64+popcnt"))]
fn nearest_signs(vectors: &Vectors, signs: &[u64], count: usize, is_wanted: impl Fn(Id) -> bool) -> Vec<u32> {
    let (mut near, mut counts) = (Vec::new(), vec![0; vectors.width + 1]);
    let (mut furthest, mut within) = (vectors.width, 0);
    for (place, theirs) in vectors.signs.chunks_exact(signs.len()).enumerate() {
        let distance: usize = theirs.iter().zip(signs).map(|(a, b)| (a ^ b).count_ones() as usize).sum();
        if distance <= furthest && is_wanted(vectors.owners[place]) {
            near.push((place as u32, distance));
            (counts[distance], within) = (counts[distance] + 1, within + 1);
            while within - counts[furthest] >= count {
                (within, furthest) = (within - counts[furthest], furthest - 1);
            }
        }
    }
    near.into_iter().filter(|&(_, distance)| distance <= furthest).map(|(place, _)| place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_vector_is_found_among_more_than_are_compared_in_full() {
        let mut state = 7_u64;
        let mut noise = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 40) as f32 / (1 << 24) as f32 - 0.5
        };
        let all: Vec<Vec<f32>> = (0..5 * COMPARED).map(|_| (0..384).map(|_| noise()).collect()).collect();
        let mut vectors = Vectors::default();
        for (id, vector) in (0..).zip(&all) {
            vectors.add(id, &Embedding::new(vector));
        }
        for id in (0..all.len()).step_by(997) {
            let blurred: Vec<f32> = all[id].iter().map(|x| x + 2.0 * noise()).collect();
            assert_eq!(vectors.best(&Embedding::new(&blurred), 1, |_| true)[0].0, id as Id);
        }
    }
}
