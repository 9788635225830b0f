//! Receipts: the certificates of the calls that proofs make.

use cells_store::{Batch, EntryId, View};
use cells_syntax::TermRef;
use serde::Serialize;

use super::mint::Unsigned;
use super::{Kept, RECEIPTS, Subject};
use crate::query::Made;
use crate::{Cell, Code, Result, stored};

#[derive(Serialize)]
#[serde(tag = "kind", rename = "call")]
struct CallClaims<'a> {
    credits: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Code>,
    /// That of the query that the call ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    certificate: Option<&'a str>,
}

impl Cell<'_> {
    /// Gives the receipt's id, and the record to store.
    pub(crate) fn certify_call(
        &self,
        view: &View,
        made: &Made,
        result: TermRef<'_>,
        credits: u64,
        error: Option<Code>,
    ) -> Result<(String, Batch)> {
        let entry = EntryId::new();
        let id = format!("call_{entry}");
        let unsigned = Unsigned {
            id: &id,
            revision: view.revision(),
            tier: self.tier(&stored::posture(view.settings())?),
            claims: CallClaims { credits, error, certificate: made.certificate.as_deref() },
            content: vec![
                ("call".into(), made.exchange.0.to_string()),
                ("result".into(), result.to_string()),
            ],
            answers: None,
            subject: Subject::Call { rules: made.rules.clone(), agent: self.caller.agent.clone() },
        };
        let (signer, mut batch) = (self.cells.keys.current(&self.cells.store)?, Batch::default());
        batch.about(Some(view)).log(
            &self.shelf(RECEIPTS),
            entry,
            stored::encode(&self.seal(unsigned, &signer)?),
        );
        Ok((id, batch))
    }

    /// The certificates of the rules that a certified query exercised. An id that names no query has none.
    pub(crate) fn rules_behind(&self, id: &str) -> Vec<String> {
        match self.cells.kept(self.caller, id) {
            Ok(kept @ Kept { subject: Subject::Query { .. }, .. }) => kept.rules(&kept.claims()),
            _ => Vec::new(),
        }
    }
}

impl Kept {
    /// All that a query's certificate or a receipt quotes, the calls recorded for replay included.
    pub(super) fn quotes(&self) -> String {
        let calls = match &self.subject {
            Subject::Query { replay: Some(replay), .. } => replay.calls.as_slice(),
            _ => &[],
        };
        let texts = ["goal", "wrote", "call", "result"].map(|name| self.text(name).to_owned());
        let calls = calls.iter().map(|(question, answer)| format!("{question}\n{answer}"));
        texts.into_iter().chain(calls).collect::<Vec<_>>().join("\n")
    }
}
