% Duty and rest: tests of every export.

attribute(duty_policy, max_duty, 12).
attribute(duty_policy, min_rest, 8).
attribute(pilot, min_rest, 10).
attribute(pilot, rolling_window, 100).
attribute(pilot, rolling_limit, 25).
attribute(ana, role, pilot).
attribute(ana, max_duty, 20).
attribute(ana, max_duty, 9).
attribute(ben, role, pilot).
attribute(ben, role, crew).
relation(ana, duty_period, d1).
attribute(d1, start, 100).
attribute(d1, end, 110).
relation(ana, duty_period, d2).
attribute(d2, start, 130).
attribute(d2, end, 140).
relation(ana, unavailable_during, leave).
attribute(leave, start, 300).
attribute(leave, end, 310).
relation(ana, holds, licence).
attribute(licence, kind, jet).
attribute(licence, expires, 500).
attribute(flight, needs_role, pilot).
relation(flight, requires, jet).

test('touching duties do not conflict') :-
    all(W, duty_conflict(W, 105, 135), [ana]),
    \+ duty_conflict(ana, 110, 130).

test('absence excludes its end') :-
    unavailable(ana, 309, 320),
    \+ unavailable(ana, 310, 320).

test('a limit is the worker''s, the role''s or the policy''s') :-
    all(V, duty_limit(ana, max_duty, V), [9]),
    duty_limit(ana, min_rest, 10),
    duty_limit(ben, min_rest, 8),
    \+ duty_limit(ana, max_duty, 12).

test('an unset limit is a gap and is not enforced') :-
    all(W-K, policy_gap(W, K), [ben-rolling_window, ben-rolling_limit]),
    rolling_limit_ok(ben, 0, 999),
    \+ duty_headroom(ben, 0, _).

test('a duty may be exactly the longest') :-
    duty_length_ok(ana, 0, 9),
    \+ duty_length_ok(ana, 0, 10).

test('rest runs from the last end') :-
    rest_before(ana, 145, 5),
    rest_before(ana, 120, 10),
    \+ rest_before(ana, 100, _).

test('nobody is rested during a duty') :-
    rest_before(ana, 135, 0),
    \+ rest_satisfied(ana, 135).

test('rest may be exactly the least') :-
    rest_satisfied(ana, 150),
    \+ rest_satisfied(ana, 149),
    rest_satisfied(ben, 0).

test('duty time is clipped') :-
    cumulative_duty(ana, 105, 132, 7),
    cumulative_duty(ben, 0, 999, 0).

test('overlapping periods count once') :-
    with([relation(ana, duty_period, d3), attribute(d3, start, 105), attribute(d3, end, 112)],
        cumulative_duty(ana, 0, 200, 22)).

test('the rolling limit includes the proposed duty') :-
    rolling_limit_ok(ana, 160, 165),
    \+ rolling_limit_ok(ana, 160, 166),
    rolling_limit_ok(ana, 201, 210).

test('an earlier duty may not overfill a later window') :-
    \+ rolling_limit_ok(ana, 60, 66),
    rolling_limit_ok(ana, 30, 39).

test('headroom') :-
    duty_headroom(ana, 140, 5),
    duty_headroom(ana, 205, 10).

test('a qualification lapses at its expiry') :-
    qualified_for(ana, flight, 499),
    \+ qualified_for(ana, flight, 500),
    all(W-K, missing_qualification(W, flight, 0, K), [ben-jet]).

test('the newest role counts') :-
    role_matches(ana, flight),
    \+ role_matches(ben, flight),
    role_matches(ben, chores).

test('a fit worker') :-
    fit_for_duty(ana, flight, 400, 409),
    all(W, available_staff(flight, 400, 409, W), [ana]),
    all(W, available_staff(chores, 400, 409, W), [ana, ben]).

test('rest after the duty counts too') :-
    all(R, unfit_reason(ana, flight, 93, 95, R), [insufficient_rest(5, 10)]),
    \+ fit_for_duty(ana, flight, 93, 95).

test('reasons come in order') :-
    with([attribute(job, needs_role, crew), relation(job, requires, aid)],
        all(R, unfit_reason(ana, job, 115, 301, R), [role_mismatch(crew), duty_conflict(d2), unavailable(leave),
        duty_too_long(186, 9), insufficient_rest(5, 10), rolling_limit_exceeded(100, 25),
        missing_qualification(aid)])).

test('a period with no times is an error') :-
    with([relation(ben, duty_period, typo)], throws(fit_for_duty(ben, chores, 0, 1), domain_error(_, typo))).

test('a backward interval is an error') :-
    throws(fit_for_duty(ben, chores, 5, 1), domain_error(interval, _)).
