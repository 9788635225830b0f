% Assignment search: tests of every export.

attribute(x, domain, [9]).
attribute(x, domain, [1, 2, 3, 2]).
attribute(y, domain, [1, 2]).
attribute(z, domain, [1, 2]).
attribute(w, domain, [1, 2]).
attribute(void, domain, []).
relation(g, distinct, x).
relation(g, distinct, y).
relation(g, distinct, z).
relation(g, distinct, w).
attribute(p, domain, [a, b]).
attribute(q, domain, [a, b]).
relation(h, distinct, p).
relation(h, distinct, q).
attribute(r, domain, [a, b, c]).
assign_reject(r, c).
assign_reject_pair(r, X, p, X).
assign_cost(p, a, 1).
assign_cost(p, b, 2).
assign_cost(q, a, -10).
assign_cost(q, b, 0).

test('a domain is the newest, without repeats or rejects') :-
    all(D, assign_domain(x, D), [[1, 2, 3]]),
    assign_domain(r, [a, b]).

test('the smallest domain goes first and the order is the caller''s') :-
    all(R, assign_solve([x, z, y], R), [solution([x-3, z-2, y-1], 3)]).

test('no variables have the empty solution') :-
    assign_solve([], solution([], 0)).

test('three pigeons do not fit two holes') :-
    assign_solve([y, z, w], unsat(4)),
    assign_best([y, z, w], 100, unsat(4)).

test('an empty or missing domain is named') :-
    assign_solve([x, void], unsat(empty_domain(void))),
    assign_best([typo], 9, unsat(empty_domain(typo))).

test('a spent budget is not a no') :-
    assign_solve([y, z, w], 3, budget_exhausted(3)),
    assign_solve([y, z, w], 4, unsat(4)),
    assign_best([x], 0, budget_exhausted(0)).

test('a pair rule works both ways round') :-
    assign_solve([p, r], solution([p-a, r-b], 2)).

test('a negative cost is not pruned away') :-
    assign_best([p, q], 100, best([p-b, q-a], -8, _, complete)).

test('the best so far says that it is so far') :-
    assign_best([p, q], 2, best([p-a, q-b], 1, 2, budget_exhausted)).

test('violations come by kind') :-
    assign_violations([y-1, z-1, p-c, r-c], [rejected(p, c), rejected(r, c), pair(p, c, r, c), distinct(g, y, z)]),
    assign_violations([y-1, z-2], []).
