//! Minting certificates. What is signed names no clause, goal or predicate: only their salted digests.

use std::collections::{BTreeMap, BTreeSet};

use cells_analysis::Findings;
use cells_store::{Batch, EntryId, random};
use cells_syntax::builtins::Tier;
use cells_syntax::{Syntax, Term, clause_parts};
use cells_worker::{End, Position, Write, confinement};
use serde::Serialize;

use super::keys::Signer;
use super::{ADMISSIONS, Kept, QUERIES, Replay, STATUSES, Status, Subject, digest, digest_answers};
use crate::inspect::one_line;
use crate::query::Proved;
use crate::threads::map_in_parallel;
use crate::{Cell, CertificateRef, Result, stored};

/// The most clauses, of those that a proof wrote, that its certificate lists.
const MOST_WRITTEN: usize = 1000;

/// The certificates of one commit are stored this many to a record. An id is the record's key and an index.
const BUNDLE: usize = 32;

/// A rule to certify.
pub struct Admission<'a> {
    pub term: &'a Term,
    pub names: &'a [Box<str>],
    pub findings: &'a Findings,
    /// None for a rule that was refused.
    pub position: Option<Position>,
    pub supersedes: Option<&'a str>,
}

#[derive(Serialize)]
struct Claims<'a, T> {
    jti: &'a str,
    iat: i64,
    revision: u64,
    #[serde(flatten)]
    own: T,
    engine: &'static str,
    confinement: Vec<&'static str>,
    digests: BTreeMap<&'a str, String>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "admission")]
struct AdmissionClaims<'a> {
    validated: bool,
    termination: &'static str,
    effects: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    supersedes: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "query")]
struct QueryClaims<'a> {
    /// In microseconds. The seed is text, since many JSON readers would round it.
    time: i64,
    seed: String,
    skipped: u64,
    answers: usize,
    complete: bool,
    what_if: bool,
    rules: BTreeSet<&'a String>,
    rules_basis: &'static str,
    /// The receipts of its tool calls, and the certificates of the queries that they ran in other cells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    receipts: Vec<&'a String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    certificates: Vec<&'a String>,
}

/// What is signed of one certificate, and what is kept beside it.
pub(super) struct Unsigned<'a, T> {
    pub id: &'a str,
    pub revision: u64,
    pub tier: Tier,
    pub claims: T,
    pub content: Vec<(String, String)>,
    pub answers: Option<&'a [Term]>,
    pub subject: Subject,
}

impl Cell<'_> {
    /// Puts a certificate for each rule in `batch`, and gives their ids.
    pub(crate) fn certify_rules(
        &self,
        rules: &[Admission<'_>],
        syntax: &Syntax,
        state: (u64, Tier),
        batch: &mut Batch,
    ) -> Result<Vec<String>> {
        if rules.is_empty() {
            return Ok(Vec::new());
        }
        let signer = self.cells.keys.current(&self.cells.store)?;
        let bundle = |rules: &&[Admission<'_>]| {
            let key = format!("rule_{}", EntryId::new());
            let ids: Vec<String> = (0..rules.len()).map(|index| format!("{key}_{index}")).collect();
            let mint = |(rule, id): (_, &String)| self.mint_admission(id, rule, syntax, state, &signer);
            let kept = rules.iter().zip(&ids).map(mint).collect::<Result<Vec<Kept>>>()?;
            Ok((key, ids, stored::encode(&kept)))
        };
        // Signing is the largest cost of loading many rules.
        let bundles: Vec<Result<_>> = map_in_parallel(&rules.chunks(BUNDLE).collect::<Vec<_>>(), bundle);
        let (admissions, statuses, mut all) = (self.shelf(ADMISSIONS), self.shelf(STATUSES), Vec::new());
        for bundle in bundles {
            let (key, ids, kept) = bundle?;
            batch.put(&admissions, &key, kept, None);
            all.extend(ids);
        }
        for (older, id) in rules.iter().zip(&all).filter_map(|(rule, id)| Some((rule.supersedes?, id))) {
            batch.put(&statuses, older, stored::encode(&(Status::Superseded, Some(id))), None);
        }
        Ok(all)
    }

    fn mint_admission(
        &self,
        id: &str,
        rule: &Admission<'_>,
        syntax: &Syntax,
        (revision, tier): (u64, Tier),
        signer: &Signer,
    ) -> Result<Kept> {
        let Admission { term, names, findings, position, supersedes } = *rule;
        let predicate = clause_parts(term.as_ref()).0.indicator();
        let unsigned = Unsigned {
            id,
            revision,
            tier,
            claims: AdmissionClaims {
                validated: findings.violations.is_empty(),
                termination: findings.termination.class.name(),
                effects: findings.effects.names(),
                supersedes,
            },
            content: vec![
                ("rule".into(), one_line(term, names, syntax)),
                ("findings".into(), to_json(&Found::of(predicate.as_ref(), findings))),
            ],
            answers: None,
            subject: Subject::Rule {
                place: predicate.zip(position),
                supersedes: supersedes.map(String::from),
            },
        };
        self.seal(unsigned, signer)
    }

    pub(crate) fn certify_query(
        &self,
        proved: &Proved,
        repeatable: bool,
        batch: &mut Batch,
    ) -> Result<CertificateRef> {
        let Proved { plan, proof, done, syntax, .. } = proved;
        let (entry, inputs) = (EntryId::new(), proof.inputs());
        let id = format!("query_{entry}");
        let calls = &proof.calls.made;
        let rules: BTreeSet<_> =
            proof.rules.iter().chain(calls.iter().flat_map(|call| &call.rules)).collect();
        let mut content = vec![("goal".into(), plan.text(syntax))];
        let added = done.report.writes.iter().filter_map(|write| match write {
            Write::Append(clause) | Write::Prepend(clause) => Some(clause),
            Write::Declare(_) | Write::Remove(..) => None,
        });
        let count = added.clone().count();
        if count > 0 {
            let clauses = added.take(MOST_WRITTEN).map(|clause| one_line(clause, &[], syntax)).collect();
            content.push(("wrote".into(), to_json(&super::Wrote { clauses, count })));
        }
        if !inputs.consulted.is_empty() {
            content.push((
                "consulted".into(),
                to_json(&inputs.consulted.iter().cloned().collect::<BTreeMap<_, _>>()),
            ));
        }
        let unsigned = Unsigned {
            id: &id,
            revision: inputs.revision,
            tier: proof.tier,
            claims: QueryClaims {
                time: inputs.time,
                seed: inputs.seed.to_string(),
                skipped: plan.skip,
                answers: done.rows.len(),
                complete: done.end == End::Exhausted && proof.calls.summary().failed.is_empty(),
                what_if: !plan.setup.is_empty(),
                rules,
                rules_basis: "runtime",
                receipts: calls.iter().flat_map(|call| &call.receipt).collect(),
                certificates: calls.iter().flat_map(|call| &call.certificate).collect(),
            },
            content,
            answers: Some(&done.rows),
            subject: Subject::Query {
                replay: repeatable.then(|| Replay {
                    plan: plan.clone(),
                    inputs,
                    limits: *proof.limits(),
                    calls: calls.iter().map(|call| call.exchange.clone()).collect(),
                }),
            },
        };
        let signer = self.cells.keys.current(&self.cells.store)?;
        batch.log(&self.shelf(QUERIES), entry, stored::encode(&self.seal(unsigned, &signer)?));
        Ok(self.cells.reference(&id))
    }

    pub(super) fn seal(&self, unsigned: Unsigned<'_, impl Serialize>, signer: &Signer) -> Result<Kept> {
        let Unsigned { id, revision, tier, claims, mut content, answers, subject } = unsigned;
        let salt = random();
        content.push(("namespace".into(), self.scope.namespace.clone()));
        let digests = content.iter().map(|(name, text)| (name.as_str(), digest(&salt, text)));
        let digests = digests.chain(answers.map(|rows| ("answers", digest_answers(&salt, rows)))).collect();
        let iat = cells_store::now() / 1_000_000;
        let (engine, confinement) = (crate::tier_name(tier), confinement(tier));
        let claims = Claims { jti: id, iat, revision, own: claims, engine, confinement, digests };
        let jws = signer.sign(to_json(&claims));
        Ok(Kept { jws, salt, content, subject })
    }
}

/// A rule's findings, as its certificate states them.
#[derive(Serialize)]
struct Found<'a> {
    defines: Option<String>,
    reaches: Vec<String>,
    reaches_complete: bool,
    undefined: Vec<String>,
    termination: &'a cells_analysis::Termination,
    warnings: &'a [cells_analysis::Warning],
    reasons: Vec<&'a str>,
}

impl<'a> Found<'a> {
    fn of(predicate: Option<&cells_syntax::Indicator>, findings: &'a Findings) -> Self {
        Self {
            defines: predicate.map(ToString::to_string),
            reaches: findings.reaches.iter().map(ToString::to_string).collect(),
            reaches_complete: findings.reaches_complete,
            undefined: findings.undefined.iter().map(ToString::to_string).collect(),
            termination: &findings.termination,
            warnings: &findings.warnings,
            reasons: findings.violations.iter().map(|violation| violation.reason.as_str()).collect(),
        }
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data is JSON without fail")
}
