% Rostering: tests of every export.

attribute(duty_policy, min_rest, 10).
attribute(duty_policy, rolling_window, 100).
attribute(duty_policy, rolling_limit, 20).
attribute(cy, role, nurse).
attribute(bo, role, nurse).
attribute(al, role, nurse).
attribute(di, role, nurse).
attribute(di, role, doctor).
attribute(cy, seniority, 5).
attribute(one, seat, nurse).
attribute(two, seat, nurse).
attribute(two, count, 2).
attribute(s1, start, 0).
attribute(s1, end, 8).
relation(s1, needs, one).
relation(s1, assigned, al).
relation(s1, assigned, al).
attribute(s2, start, 12).
attribute(s2, end, 20).
relation(s2, needs, one).
relation(s2, needs, two).
attribute(s3, start, 40).
attribute(s3, end, 48).
relation(s3, needs, one).
attribute(s4, start, 70).
attribute(s4, end, 78).
relation(s4, needs, two).
assign_reject_pair(Slot1, Worker, Slot2, Worker) :-
    relation(Slot1, slot_of, A),
    relation(Slot2, slot_of, B),
    incompatible_shifts(Worker, A, B).

test('a worker assigned twice counts once') :-
    all(R-N, coverage(s1, R, N), [nurse-1]),
    coverage(s1, doctor, 0).

test('requirements for one role add up') :-
    all(S-R-N, coverage_gap(S, R, N), [s2-nurse-3, s3-nurse-1, s4-nurse-2]),
    all(S, understaffed(S), [s2, s3, s4]).

test('overstaffing') :-
    \+ overstaffed(_, _, _),
    with([relation(s1, assigned, bo)], all(S-R-N, overstaffed(S, R, N), [s1-nurse-1])).

test('shifts clash by the worker''s own rest') :-
    all(S, incompatible_shifts(al, s2, S), [s1]),
    with([attribute(al, min_rest, 4)], \+ incompatible_shifts(al, s1, s2)).

test('a clash is a violation of both shifts') :-
    with([relation(s2, assigned, al)], all(S-W-R, roster_violation(S, W, R), [s1-al-clash(s2), s2-al-clash(s1)])).

test('a role that is not needed') :-
    with([relation(s3, assigned, di)], all(R, roster_violation(s3, _, R), [role_not_needed(doctor)])).

test('shifts count towards the rolling limit') :-
    with([relation(s3, assigned, al), relation(s4, assigned, al)],
        all(R, roster_violation(s4, al, R), [rolling_limit_exceeded(24, 20)])).

test('a shift that is also a duty period is valid') :-
    with([relation(al, duty_period, s1)], roster_valid([s1])).

test('a gap or an unknown shift is not valid') :-
    roster_valid([s1]),
    \+ roster_valid([s1, s2]),
    throws(roster_valid([typo]), domain_error(_, typo)).

test('candidates are free, rested and in fact order') :-
    candidates(s1, nurse, [cy, bo]),
    candidates(s2, nurse, [cy, bo]),
    candidates(s3, nurse, [cy, bo, al]),
    candidates(s3, cook, []).

test('a shift is a task that can need a qualification') :-
    with([relation(s3, requires, icu), relation(bo, holds, card), attribute(card, kind, icu)],
        candidates(s3, nurse, [bo])).

test('a score has four parts') :-
    candidate_score(s3, cy, k(1, -20, 0, -5)),
    with([relation(al, avoids, s3), relation(al, duty_period, s2)], candidate_score(s3, al, k(2, -12, 1, 0))).

test('preference outranks load and seniority') :-
    rank_candidates(s3, nurse, [cy, bo, al]),
    with([relation(al, prefers, s3)], rank_candidates(s3, nurse, [al, cy, bo])).

test('filling takes only the open seats') :-
    fill_shift(s3, nurse, [cy]),
    fill_shift(s2, nurse, [cy, bo]),
    fill_shift(s1, nurse, []).

test('a proposal goes by start time and says what stays open') :-
    all(P-U, propose_roster([s4, s3, s2, s1, s2], P, U), [[s2-cy, s2-bo, s3-cy, s4-al, s4-bo]-[s2-nurse-1]]),
    propose_roster([], []).

test('shifts with the same hours get different workers, by their wishes') :-
    with([attribute(s5, start, 40), attribute(s5, end, 48), relation(s5, needs, two), relation(cy, avoids, s3),
        relation(al, prefers, s5)], propose_roster([s3, s5], [s3-bo, s5-al, s5-cy], [])).

test('one who lacks a qualification for one shift still gets another') :-
    with([attribute(s5, start, 40), attribute(s5, end, 48), relation(s5, needs, one), relation(s3, requires, icu)],
        propose_roster([s3, s5], [s5-cy], [s3-nurse-1])).

test('a proposal breaks no rule') :-
    propose_roster([s2, s3, s4], P),
    findall(relation(S, assigned, W), member(S-W, P), Facts),
    with(Facts, \+ roster_violation(_, _, _)).

test('replacements come best first') :-
    all(C, replacement_for(s1, al, C), [cy, bo]),
    \+ replacement_for(s1, bo, _).

test('a swap frees the shift given up') :-
    with([relation(s2, assigned, bo)], swap_valid(al, s1, bo, s2)),
    \+ swap_valid(al, s1, bo, s2),
    with([relation(s2, assigned, di)], \+ swap_valid(al, s1, di, s2)).

test('a swap into a clash is refused') :-
    with([relation(s3, assigned, bo), relation(s2, assigned, bo)], \+ swap_valid(al, s1, bo, s3)).

test('load is clipped') :-
    assigned_load(al, 3, 100, 5),
    assigned_load(bo, 0, 100, 0),
    load_imbalance(nurse, 0, 100, 8, 0),
    \+ load_imbalance(cook, 0, 100, _, _).

test('a model has four facts for an open seat') :-
    roster_model([s1, s3], [attribute(s3_nurse_1, domain, [al, bo, cy]), relation(s3_nurse_1, slot_of, s3),
        attribute(s3_nurse_1, seat, nurse), relation(s3, distinct, s3_nurse_1)]).

test('assign solves a model') :-
    roster_model([s4], Facts),
    with(Facts, assign_solve([s4_nurse_1, s4_nurse_2], solution([_-al, _-bo], _))).
