//! The replies of tests and releases, as a person reads them.

use std::io::{self, Write};

use serde_json::Value;

use crate::diagnostic;
use crate::output::{count, items, plain};
use crate::table::Table;

/// The most flipped answers of each kind that are printed for a person.
const MOST_SHOWN: usize = 20;

fn counted(number: &Value, noun: &str) -> String {
    count(number.as_u64().unwrap_or(0), noun)
}

pub fn write_verdict(out: &mut dyn Write, verdict: &Value) -> io::Result<()> {
    if verdict["kind"] == "release" {
        let (release, cell) = (&verdict["release"], plain(&verdict["namespace"]));
        writeln!(out, "valid: release {release} of {cell}, at revision {}", verdict["revision"])?;
        return write_checks(out, &verdict["evidence"]);
    }
    let claims = &verdict["claims"];
    let answers =
        claims.get("answers").map(|it| format!(", with {}", counted(it, "answer"))).unwrap_or_default();
    writeln!(
        out,
        "valid: {} certificate at revision {}{answers}",
        plain(&claims["kind"]),
        claims["revision"]
    )?;
    let mut content = verdict["content"].as_object().into_iter().flatten();
    content.try_for_each(|(name, text)| writeln!(out, "  {name}: {}", plain(text)))
}

pub fn write_tests(out: &mut dyn Write, report: &Value) -> io::Result<()> {
    for (label, list) in [("FAILED", "failures"), ("skipped", "skips")] {
        items(&report[list])
            .try_for_each(|it| writeln!(out, "{label} {}: {}", plain(&it["test"]), plain(&it["message"])))?;
    }
    let coverage = &report["coverage"];
    items(&coverage["uncovered"]).try_for_each(|rule| writeln!(out, "not reached: {}", plain(rule)))?;
    if report["passed"] == 0 && report["failed"] == 0 {
        diagnostic::note(format_args!("note: no test was run. A test is a rule such as test(name) :- Goal."));
    }
    let (passed, failed, skipped) = (&report["passed"], &report["failed"], &report["skipped"]);
    let (covered, rules) = (&coverage["covered"], counted(&coverage["rules"], "rule"));
    writeln!(out, "{passed} passed, {failed} failed, {skipped} skipped; {covered} of {rules} reached")
}

fn write_diff(out: &mut dyn Write, diff: &Value) -> io::Result<()> {
    let kinds = [("-", "removed"), ("+", "added"), ("the order of clauses changes in", "reordered")];
    if kinds.iter().all(|(_, list)| items(&diff[list]).next().is_none()) {
        return writeln!(out, "no rule changes");
    }
    kinds.iter().try_for_each(|(mark, list)| {
        items(&diff[list]).try_for_each(|it| writeln!(out, "{mark} {}", plain(it)))
    })
}

fn write_checks(out: &mut dyn Write, evidence: &Value) -> io::Result<()> {
    for check in items(&evidence["checks"]) {
        let (verdict, detail) = (if check["passed"] == true { "ok" } else { "FAILED" }, &check["detail"]);
        write!(out, "{verdict:6} {}", plain(&check["name"]))?;
        if let coverage @ Value::Object(_) = &detail["coverage"] {
            let rules = counted(&coverage["rules"], "rule");
            write!(out, ": {} passed, {} of {rules} reached", detail["passed"], coverage["covered"])?;
        }
        writeln!(out)?;
        items(&check["faults"]).try_for_each(|fault| writeln!(out, "         {}", plain(fault)))?;
    }
    Ok(())
}

pub fn write_promotion(out: &mut dyn Write, reply: &Value) -> io::Result<()> {
    write_diff(out, &reply["diff"])?;
    for (predicate, facts) in reply["facts_left_behind"].as_object().into_iter().flatten() {
        writeln!(
            out,
            "left behind: {} of {predicate}, unless you declare released({predicate})",
            counted(facts, "fact")
        )?;
    }
    for flips in items(&reply["flips"]) {
        let [gained, lost] = ["gained", "lost"].map(|kind| items(&flips[kind]).count());
        writeln!(out, "\n{}: {gained} gained, {lost} lost", plain(&flips["goal"]))?;
        for (kind, all) in [("gained", gained), ("lost", lost)] {
            for row in items(&flips[kind]).take(MOST_SHOWN) {
                let values = row
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(name, it)| format!(" {name} = {}", plain(it)));
                writeln!(out, "  {kind}{}", values.collect::<Vec<_>>().join(","))?;
            }
            if all > MOST_SHOWN {
                writeln!(out, "  and {} more {kind}: --json lists them all", all - MOST_SHOWN)?;
            }
        }
    }
    writeln!(out)?;
    write_checks(out, &reply["evidence"])?;
    match (reply["release"].as_u64(), reply["digest"].as_str()) {
        (Some(release), _) => writeln!(out, "published release {release} (revision {})", reply["revision"]),
        (_, Some(digest)) => writeln!(out, "nothing was changed (digest {digest})"),
        _ => Ok(()),
    }
}

pub fn write_rollback(out: &mut dyn Write, reply: &Value) -> io::Result<()> {
    write_diff(out, &reply["diff"])?;
    items(&reply["revoked"])
        .try_for_each(|rule| writeln!(out, "stays out, being revoked: {}", plain(rule)))?;
    items(&reply["broken_contracts"])
        .try_for_each(|fault| writeln!(out, "no longer served: {}", plain(fault)))?;
    writeln!(out, "rolled back release {} (revision {})", reply["rolled_back"], reply["revision"])
}

pub fn write_protection(out: &mut dyn Write, reply: &Value) -> io::Result<()> {
    let classes: Vec<String> = items(&reply["termination"]).map(plain).collect();
    match reply["protected"] == true {
        true => writeln!(out, "rules change only by promotion, and must be {}", classes.join(" or ")),
        false => writeln!(out, "rules are not protected"),
    }
}

pub fn write_releases(out: &mut dyn Write, reply: &Value) -> io::Result<()> {
    let mut table = Table::new(&["release", "revision", "time", "from", "state"]);
    for entry in items(&reply["releases"]) {
        table.extend(&["release", "revision", "time", "from"].map(|name| plain(&entry[name])));
        let earlier = if entry["rolled_back"] == true { "rolled back" } else { "replaced" };
        table.extend(&[if entry["release"] == reply["current"] { "current" } else { earlier }]);
    }
    table.write(out).and_then(|()| write_protection(out, reply))
}
