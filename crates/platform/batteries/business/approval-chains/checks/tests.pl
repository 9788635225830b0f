% Approval chains: tests of every export.

attribute(big, amount, 1000).
attribute(small, amount, 999).
attribute(s2, request, big).
attribute(s2, approver, cfo).
attribute(s2, step, 10).
attribute(s1, request, big).
attribute(s1, approver, boss).
attribute(s1, step, 2).
attribute(r1, threshold, 1000).
attribute(r1, approver, audit).
attribute(r2, threshold, 1000).
attribute(r2, approver, cfo).
relation(boss, delegated_to, deputy).
relation(deputy, delegated_to, intern).

test('steps come before thresholds, and nobody twice') :-
    all(R-W, approval_required(R, W), [big-boss, big-cfo, big-audit]).

test('a request that needs nobody is approved, an unknown one is not') :-
    all(R, fully_approved(R), [small]),
    \+ fully_approved(typo).

test('only the first in line is next') :-
    all(W, next_approver(big, W), [boss]),
    \+ next_approver(big, cfo),
    \+ next_approver(small, _).

test('a delegate signs for the approver') :-
    with([relation(big, approved_by, deputy)], ( approval_granted(big, boss), next_approver(big, cfo) )).

test('delegation is not passed on') :-
    with([relation(big, approved_by, intern)], \+ approval_granted(big, boss)).

test('all signatures approve') :-
    with([relation(big, approved_by, boss), relation(big, approved_by, cfo), relation(big, approved_by, audit)],
        fully_approved(big)).

test('each missing signature blocks') :-
    with([relation(big, approved_by, cfo)], all(W, approval_blocked(big, W), [awaiting(boss), awaiting(audit)])).

test('a rejection stops the chain') :-
    with([relation(big, rejected_by, cfo), attribute(big, rejection_reason, cost)],
        ( all(W, approval_blocked(big, W), [rejected(cfo, cost)]), \+ next_approver(big, _) )).

test('a rejection needs no reason') :-
    with([relation(small, rejected_by, cfo)], ( approval_blocked(small, rejected(cfo, unspecified)),
        \+ fully_approved(small) )).
