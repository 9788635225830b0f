//! Dates in tables.

use serde_json::json;

use super::{clauses, facts, failure};
use crate::support::{Home, assert_contains};

#[test]
fn dates_become_iso_however_they_are_written() {
    for [first, second] in [
        ["2027-03-05", "2026-12-31"],
        ["05/03/2027", "31/12/2026"],
        ["3/5/2027", "12/31/2026"],
        ["5.3.2027", "31.12.2026"],
        ["2027/03/05", "2026/12/31"],
        ["5 Mar 2027", "31 DEC 2026"],
        ["05-Mar-2027", "31-Dec-2026"],
        ["March 5, 2027", "December 31, 2026"],
        ["Friday, March 5, 2027", "Thursday, December 31, 2026"],
        ["2027-03-05", "12/31/2026"],
    ] {
        let text = format!("n\td\n1\t{first}\n2\tnever\n3\t{second}\n");
        assert_eq!(
            facts("t.tsv", &text, &[]),
            "t(1, '2027-03-05').\nt(2, never).\nt(3, '2026-12-31').",
            "{text}"
        );
    }
    for moment in ["2026-12-31T00:30:00", "2026-12-31 00:30:00", "31.12.2026 0:30", "12/31/2026 12:30 AM"] {
        assert_eq!(facts("t.csv", format!("d\n{moment}\n"), &[]), "t('2026-12-31T00:30:00').", "{moment}");
    }
    let unclear = "d\n01/01/2027\n03/05/2027\n";
    let error = failure("t.csv", unclear);
    assert_eq!(error["line"], 3);
    assert_contains(error, &["`03/05/2027` in the column `d`", "dmy"]);
    assert_eq!(facts("t.csv", unclear, &["--dates", "dmy"]), "t('2027-01-01').\nt('2027-05-03').");
    assert_eq!(facts("t.csv", "d\n03.05.2027\n", &["--dates", "mdy"]), "t('2027-03-05').");
    assert_eq!(facts("t.csv", "shop,2027-03-05\na,1\n", &[]), "t(a, 1).");
    assert_eq!(facts("t.csv", unclear, &["--types", "d=text"]), "t('01/01/2027').\nt('03/05/2027').");
    let home = Home::new();
    home.call("logic.import", json!({"data": unclear, "format": "csv", "predicate": "t", "dates": "mdy"}));
    let load = |more: &[&str]| {
        home.cells(&[&["load", "other", home.file("t.csv", "d\n10-20-2000\n")], more].concat())
    };
    assert_contains(load(&[]).stderr, &["read as the date 2000-10-20", "d=text"]);
    assert_contains(load(&["--dates", "dmy"]).with_status(2).stderr, &["the other order"]);
    assert_eq!(clauses(&home), "t('2027-01-01').\nt('2027-03-05').");
}

#[test]
fn what_is_not_all_dates_stays_as_written() {
    for (values, warning) in [
        (["31/12/2026", "30/02/2027"], "`30/02/2027` on line 3 cannot be read"),
        (["31/12/2026", "12/31/2026"], "may not sort in order"),
        (["12.31.2026", "1.13.2027"], "may not sort in order"),
        (["31/12/55", "01/02/03"], "`31/12/55` on line 2 has no century"),
        (["31.12.26", "01.02.27"], "has no century"),
        (["31-Dec-26", "01-Feb-27"], "has no century"),
        (["1.2.10", "1.2.11"], ""),
        (["6.1.7601", "6.3.9600"], ""),
        (["2023.1.2", "2024.2.1"], ""),
        (["2027-03-05T10:00:00.500Z", "2027-03-06"], ""),
    ] {
        let home = Home::new();
        let run = home.cells(&["load", "default", home.file("t.csv", format!("d\n{}\n", values.join("\n")))]);
        assert_eq!(run.stderr.is_empty(), warning.is_empty(), "{}", run.stderr);
        assert_contains(run.stderr, &[warning]);
        assert_eq!(home.rows("t(D)"), json!(values.map(|value| json!({"D": value}))));
    }
}
