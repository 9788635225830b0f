% Probability: tests of every export.

near(P, Expected) :- ( abs(P - Expected) < 1.0e-12 -> true ; writeq(found(P)), nl, fail ).
chance(Goal, Expected) :- findall(P, probability(Goal, P), [Found]), near(Found, Expected).

prob_rule(a, 0.5).
prob_rule(b, 0.4).
prob_rule(seen, 0.65).
prob_rule(seen, 0.25).
prob_rule(twice, 0.5).
prob_rule(twice, 0.5).
prob_rule(chained, 0.5) :- a.
prob_rule(any_item, 0.5) :- item(_).
prob_rule(one_cause, 0.5) :- ( a ; b ).
prob_rule(heads(_), 1/4).
prob_rule(stocked(Item), P) :- item(Item), P is Item / 10.
prob_rule(edge(1, 2), 0.5).
prob_rule(edge(2, 1), 0.5).
prob_rule(edge(2, 3), 0.5).
prob_rule(edge(1, 3), 0.5).
prob_rule(mixed, 0.5).
prob_rule(too_sure, 1.5).
prob_rule(never, 0).
prob_rule(guarded, 0.3).
prob_rule(rare(_), 1.0e-100).

prob_choice([0.2-colour(red), 0.3-colour(green), 0.5-colour(blue)]).
prob_choice([0.5-side(Item, left), 0.25-side(Item, right)]) :- item(Item), a.
prob_choice([0.7-over(1), 0.7-over(2)]).

item(1).
item(2).

shared :- a, b.
shared :- a, chained.
mixed :- b.
guarded :- prob_plain_call(guarded).
path(X, Y) :- path(X, Z), edge(Z, Y).
path(X, Y) :- edge(X, Y).
joined(X, Y) :- joined(X, Z), joined(Z, Y).
joined(X, Y) :- edge(X, Y).
ring(N) :- ( N = 0, a ; N > 0, Before is N - 1, heads(N), ring(Before) ; N = 0, ring(8) ).
at_least(0, _).
at_least(K, N) :- K > 0, N >= K, M is N - 1, ( heads(N), J is K - 1, at_least(J, M) ; at_least(K, M) ).
liar :- a, \+ liar.
itself :- itself, a.
first(X) :- item(X), !, a.
first(other).
late_cut :- a, !.
holds(Goal) :- call(Goal).
all_heads(0).
all_heads(N) :- N > 0, heads(N), M is N - 1, all_heads(M).

test('a shared cause counts once') :-
    chance(( a, a ), 0.5),
    chance(shared, 0.35).

test('weights multiply along a chain') :-
    chance(chained, 0.25),
    chance(all_heads(3), 1 / 64).

test('each clause and each ground instance is its own cause') :-
    chance(twice, 0.75),
    chance(any_item, 0.75),
    chance(one_cause, 0.35).

test('certain goals are 1 or 0') :-
    all(P, ( member(G, [item(1), item(3), 1 < 2, never]), probability(G, P) ), [1.0, 0.0, 1.0, 0.0]).

test('plain and weighted clauses of one predicate add up') :-
    chance(mixed, 0.7).

test('a weighted head may bear the name of a builtin') :-
    chance(seen, 0.7375).

test('variables give each possible instance') :-
    all(I-P, probability(stocked(I), P), [1-0.1, 2-0.2]),
    \+ probability(edge(3, _), _).

test('an anonymous variable under negation stays unbound') :-
    probability(\+ edge(1, X), 0.25),
    var(X).

test('left recursion over a cycle ends') :-
    all(Y-P, probability(path(1, Y), P), [1-0.25, 2-0.5, 3-0.625]),
    chance(itself, 0).

test('recursion that is not linear gives the same chances') :-
    all(Y-P, probability(joined(1, Y), P), [1-0.25, 2-0.5, 3-0.625]),
    probability(joined(1, 3), \+ edge(1, 3), 0.25).

test('every atom of a cycle may be used outside it') :-
    chance(forall(core_between(0, 8, N), ring(N)), 0.5 / 65536).

test('counting takes time by the count, and not by the worlds') :-
    chance(at_least(2, 60), 1 - 0.75 ** 60 - 15 * 0.75 ** 59).

test('an instance that the evidence rules out has no chance') :-
    all(C-P, probability(colour(C), colour(red), P), [blue-0.0, green-0.0, red-1.0]).

test('negation is exact') :-
    chance(( a, \+ a ), 0),
    chance(( a, \+ chained ), 0.25),
    chance(\+ path(1, 3), 0.375).

test('negation in a cycle is refused') :-
    throws(probability(liar, _), domain_error(negation_outside_cycles, \+ liar)).

test('alternatives exclude each other') :-
    chance(( colour(red), colour(green) ), 0),
    chance(( colour(red) ; colour(blue) ), 0.7),
    chance(( side(1, left), side(2, right) ), 0.0625),
    \+ probability(( \+ colour(_), item(_) ), _).

test('evidence conditions') :-
    probability(a, chained, 1.0),
    probability(a, [\+ chained], P), near(P, 1 / 3),
    probability(a, [], 0.5),
    probability(edge(1, 2), edge(1, _), Q), near(Q, 2 / 3).

test('impossible or vanishing evidence is an error') :-
    throws(probability(b, [a, \+ a], _), domain_error(possible_evidence, _)),
    throws(probability(b, [rare(1), rare(2), rare(3)], _), evaluation_error(underflow)).

test('control works over uncertain goals') :-
    chance(( a -> chained ; b ), 0.45),
    chance(forall(item(I), stocked(I)), 0.02).

test('a goal may be passed as an argument') :-
    chance(holds(shared), 0.35),
    chance(call(edge, 1, 2), 0.5).

test('library predicates run as plain Prolog') :-
    all(X-P, probability(( findall(I, item(I), Is), member(X, Is), stocked(X) ), P), [1-0.1, 2-0.2]).

test('a cut may follow certain goals only') :-
    all(X-P, probability(first(X), P), [1-0.5]),
    throws(probability(late_cut, _), domain_error(certain_goal_under(!), _)).

test('what cannot be exact is refused') :-
    throws(probability(findall(x, mixed, _), _), domain_error(certain_goal_under(findall/3), mixed)),
    throws(probability(maplist(heads, [1]), _), domain_error(certain_goal_under(maplist/2), _)),
    throws(probability(once(edge(1, _)), _), domain_error(ground_condition, _)),
    throws(probability(heads(_), _), domain_error(ground_weighted_head, _)).

test('bad input is named') :-
    throws(probability(too_sure, _), domain_error(probability, 1.5)),
    throws(psuccess(too_sure, _), domain_error(probability, 1.5)),
    throws(probability(over(1), _), domain_error(probabilities_that_sum_to_one_at_most, _)),
    throws(probability(misspelt, _), existence_error(procedure, _)),
    throws(probability(_, _), instantiation_error),
    throws(probability(a, _, _), instantiation_error),
    with([prob_rule(_, 0.125)], throws(probability(a, _), domain_error(named_weighted_head, _))),
    with([prob_choice([heads])], throws(probability(a, _), type_error(list_of_weight_head_pairs, _))).

test('a guarded predicate refuses a plain call') :-
    throws(guarded, permission_error(call, weighted_predicate, guarded)),
    chance(guarded, 0.3).

test('noisy-or pools the weights') :-
    psuccess(seen, P), near(P, 0.7375),
    pmax(seen, 0.65),
    pnot(seen, Q), near(Q, 0.2625),
    expected(seen, 100, E), near(E / 100, 0.7375),
    pand([a, b], 0.2),
    prob_or([0.4, 0.65], R), near(R, 0.79).

test('noisy-or leaves its goal unbound') :-
    psuccess(stocked(I), P), near(P, 0.28),
    var(I).

test('noisy-or of nothing') :-
    psuccess(item(1), 0.0), pmax(none, 0.0), pnot(none, 1.0), pand([], 1.0), expected(none, 5, 0.0), prob_or([], 0.0).
