//! The tools, one module for each family.

pub mod certs;
pub mod logic;
pub mod prompt;
pub mod store;

use cells_gateway::Entry;

use crate::Services;

/// Every tool, in the order in which clients list them.
pub fn table() -> Vec<Entry<Services>> {
    vec![
        Entry::of::<logic::Reflect>(),
        Entry::of::<logic::Ask>(),
        Entry::of::<logic::Query>(),
        Entry::of::<logic::Explain>(),
        Entry::of::<logic::Assert>(),
        Entry::of::<logic::Constrain>(),
        Entry::of::<logic::Forget>(),
        Entry::of::<logic::Batch>(),
        Entry::of::<logic::Worlds>(),
        Entry::of::<logic::Import>(),
        Entry::of::<logic::Export>(),
        Entry::of::<logic::Clear>(),
        Entry::of::<logic::Destroy>(),
        Entry::of::<logic::Update>(),
        Entry::of::<logic::Declare>(),
        Entry::of::<logic::Check>(),
        Entry::of::<logic::Sources>(),
        Entry::of::<logic::Ground>(),
        Entry::of::<logic::Tabulate>(),
        Entry::of::<logic::Changes>(),
        Entry::of::<logic::Diff>(),
        Entry::of::<logic::Snapshot>(),
        Entry::of::<logic::Restore>(),
        Entry::of::<logic::References>(),
        Entry::of::<logic::Rename>(),
        Entry::of::<certs::Get>(),
        Entry::of::<certs::Verify>(),
        Entry::of::<certs::Replay>(),
        Entry::of::<certs::Revoke>(),
        Entry::of::<certs::Keys>(),
        Entry::of::<store::Put>(),
        Entry::of::<store::Get>(),
        Entry::of::<store::List>(),
        Entry::of::<store::Delete>(),
    ]
}
