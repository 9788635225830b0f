//! A cell's vectors in the store: records that are sealed under its key, and end with it.

use std::collections::HashMap;

use cells_gateway::Result;
use cells_semantic::{Document, Embedding, Id, Index};
use cells_store::{Batch, EntryId, Error, Shelf, Store, View};
use serde::{Deserialize, Serialize};

pub(super) const IN_A_RECORD: usize = 64;
/// Records that are less than half full are joined once there are more than this.
const MOST_SMALL: usize = 16;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Entry<'a> {
    phrase: &'a str,
    /// The clause that the phrase came from. Erasure removes the records that quote what it erases.
    clause: &'a str,
    vector: &'a [u8],
}

pub(super) struct Vectors<'a> {
    pub store: &'a Store,
    pub view: &'a View,
    /// The model's identity, with which its records' keys start.
    pub model: &'a str,
}

impl Vectors<'_> {
    fn shelf(&self) -> Shelf {
        Shelf::new(&self.view.scope().user, &self.view.scope().gateway, "vectors")
    }

    fn write(&self, entries: &[Entry<'_>], obsolete: &[&str]) -> Result<()> {
        let (mut batch, shelf) = (Batch::default(), self.shelf());
        batch.about(Some(self.view));
        for entries in entries.chunks(IN_A_RECORD) {
            let record = postcard::to_stdvec(entries).expect("a slice knows its length");
            batch.put(&shelf, &format!("{}{}", self.model, EntryId::new()), record, None);
        }
        obsolete.iter().for_each(|key| batch.delete(&shelf, key));
        if batch.is_empty() {
            return Ok(());
        }
        batch.require_unerased(self.view);
        match self.store.apply(batch) {
            // They can be made again, and a store that cannot be written can still be searched.
            Err(Error::Full | Error::ReadOnly(_) | Error::Conflict | Error::Dropped) => Ok(()),
            outcome => Ok(outcome?),
        }
    }

    pub fn save(&self, index: &Index, new: &[(Id, &str, Embedding)]) -> Result<()> {
        let clause = |id| match index.document(id) {
            Document::Entity { .. } => index.clause(index.ids_of(id).next()?),
            _ => index.clause(id),
        };
        // The space keeps the clause's first word apart from the bytes before it.
        let quote = |id| clause(id).map(|clause| format!(" {clause}")).unwrap_or_default();
        let owned: Vec<(_, Vec<u8>)> =
            new.iter().map(|(id, _, it)| (quote(*id), it.bytes().collect())).collect();
        let entries =
            new.iter().zip(&owned).map(|((_, phrase, _), (clause, vector))| Entry { phrase, clause, vector });
        self.write(&entries.collect::<Vec<_>>(), &[])
    }

    /// Gives the index the vectors that are stored, and drops those that it has no use for.
    pub fn load(&self, index: &mut Index) -> Result<()> {
        let records = self.store.list(&self.shelf(), Some(self.view))?;
        let ours = records.iter().map(|record| record.key.starts_with(self.model).then_some(&record.value));
        let read: Vec<Vec<Entry<'_>>> =
            ours.map(|it| it.and_then(|it| postcard::from_bytes(it).ok()).unwrap_or_default()).collect();
        let mut stored: HashMap<&str, (usize, Entry<'_>, bool)> = HashMap::new();
        for (record, entries) in read.iter().enumerate() {
            stored.extend(entries.iter().map(|entry| (entry.phrase, (record, *entry, false))));
        }
        let mut used = vec![Vec::new(); records.len()];
        for id in index.without_vectors().collect::<Vec<_>>() {
            if let Some((record, entry, is_used)) = stored.get_mut(index.phrase(id).as_str())
                && index.set_vector(id, &Embedding::from_bytes(entry.vector))
                && !std::mem::replace(is_used, true)
            {
                used[*record].push(*entry);
            }
        }
        let is_small = |record: usize| read[record].len() < IN_A_RECORD / 2;
        let joins = (0..records.len()).filter(|&record| is_small(record)).count() > MOST_SMALL;
        let is_obsolete =
            |&record: &usize| used[record].len() < read[record].len().max(1) || (joins && is_small(record));
        let obsolete: Vec<usize> = (0..records.len()).filter(is_obsolete).collect();
        let kept: Vec<_> = obsolete.iter().flat_map(|&record| used[record].iter().copied()).collect();
        self.write(&kept, &obsolete.iter().map(|&record| records[record].key.as_str()).collect::<Vec<_>>())
    }
}
