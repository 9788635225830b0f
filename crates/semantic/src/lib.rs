//! Words in, words out: search, context within a budget, and the reading of a model's translations.
//!
//! All three rest on one [`Index`] of a cell. Nothing here reaches a store or a network: a stored index is
//! blocks of bytes, which its owner keeps.

mod blocks;
mod context;
mod encoder;
mod index;
mod keywords;
mod names;
mod relevance;
mod topic;
mod translation;
mod vectors;
mod words;

pub use context::{Context, count_tokens};
pub use encoder::{Encoder, ModelError};
pub use index::{Description, Document, Index, Kind, Question};
pub use relevance::Relevance;
pub use topic::Topic;
pub use translation::{Task, Translation};
pub use vectors::Embedding;
pub use words::phrase;

/// A document's place in its index.
pub type Id = u32;

/// Leaves the highest scores, best first. Of two equal ones the earlier document wins.
fn keep_best(scores: &mut Vec<(Id, f32)>, limit: usize) {
    let order = |a: &(Id, f32), b: &(Id, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if scores.len() > limit {
        scores.select_nth_unstable_by(limit, order);
        scores.truncate(limit);
    }
    scores.sort_unstable_by(order);
}
