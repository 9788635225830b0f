//! Running a certified query again, at its revision, time and seed. Nothing is written.

use serde::Serialize;

use super::{Replay, Subject, digest_answers};
use crate::query::{Calls, Proof};
use crate::{Caller, Cells, Code, Error, Result};

#[derive(Clone, Debug, Serialize)]
pub struct Replayed {
    /// Whether the answers are, byte for byte, those whose digest was signed.
    pub identical: bool,
    pub revision: u64,
    pub answers: usize,
}

impl Cells {
    pub fn replay(&self, caller: &Caller, id: &str) -> Result<Replayed> {
        let kept = self.kept(caller, id)?;
        let refuse = |why| Err(Error::new(Code::InvalidArgument, why));
        let Replay { plan, inputs, limits, calls } = match &kept.subject {
            Subject::Query { replay: Some(replay), .. } => replay,
            Subject::Query { .. } => {
                return refuse("the query saw earlier writes of its batch, which no revision holds");
            }
            Subject::Rule { .. } => return refuse("this certifies a rule, and only a query can be replayed"),
            Subject::Call { .. } => {
                return refuse("this is the receipt of a call, and only a query can be replayed");
            }
        };
        let cell = self.cell(caller, kept.text("namespace"))?;
        let mut draft = cell.view()?.at(inputs.revision)?.draft();
        let mut proof = Proof::new(inputs.clone(), *limits);
        proof.calls = Calls::replaying(calls);
        let done = proof.run(&mut cell.lease(true)?, &mut draft, plan)?;
        let identical = kept.claims()["digests"]["answers"] == digest_answers(&kept.salt, &done.rows);
        Ok(Replayed { identical, revision: inputs.revision, answers: done.rows.len() })
    }
}
