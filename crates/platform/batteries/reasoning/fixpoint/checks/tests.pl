% Bottom-up evaluation: tests of every export.

:- dynamic(absent/1).
edge(a, b).
edge(b, c).
edge(c, a).
edge(c, d).
edge(a, b).
node(a).
node(d).
node(e).
path(X, Y) :- path(X, Z), path(Z, Y).
path(X, Y) :- edge(X, Y).
island(X) :- node(X), \+ path(a, X).
mainland(X) :- node(X), \+ island(X).
fan(X, N) :- node(X), setof(Y, path(X, Y), Ys), length(Ys, N).
targets(Ys) :- setof(Y, X^path(X, Y), Ys).
even(0).
even(N) :- odd(M), M < 5, N is M + 1.
odd(N) :- even(M), N is M + 1.
walk(a).
walk(Y) :- edge(X, Y), ( Y == d -> fail ; walk(X) ).
win(X) :- edge(X, Y), \+ win(Y).
size(N) :- findall(M, size(M), Ms), length(Ms, N).
once_only(X) :- node(X), !.
big(X) :- X > 3.
big_odd(X) :- odd(X), big(X).
open_ended(_) :- node(a).
haunted(X) :- absent(X).

test('double recursion on a cycle ends, in order of rounds') :-
    all(Y, fixpoint_solve(path(a, Y)), [b, c, a, d]).

test('answers have no duplicates') :-
    fixpoint_answers(path(_, _), All),
    length(All, 12).

test('a goal with only facts gives them') :-
    fixpoint_answers(edge(a, _), [edge(a, b)]),
    fixpoint_answers(haunted(_), []).

test('negation is stratified') :-
    fixpoint_answers(island(_), [island(e)]),
    all(X, fixpoint_solve(mainland(X)), [a, d]).

test('aggregation sees a complete relation') :-
    fixpoint_answers(fan(_, _), [fan(a, 4)]),
    fixpoint_solve(targets([a, b, c, d])).

test('mutual recursion with arithmetic') :-
    all(N, fixpoint_solve(even(N)), [0, 2, 4]).

test('recursion in a branch') :-
    all(X, fixpoint_solve(walk(X)), [a, b, c]).

test('a conjunction is a goal') :-
    all(X, fixpoint_solve(( node(X), path(X, X) )), [a]).

test('what is not listed is called') :-
    all(X, fixpoint_solve(big_odd(X), [big_odd/1, odd/1, even/1]), [5]),
    fixpoint_answers(big(4), [], [big(4)]).

test('negation in a cycle is refused') :-
    throws(fixpoint_solve(win(_)), representation_error(fixpoint_negation_over_derived_unsupported)).

test('aggregation in a cycle is refused') :-
    throws(fixpoint_solve(size(_)), representation_error(fixpoint_aggregation_over_derived_unsupported)).

test('a cut is refused') :-
    throws(fixpoint_solve(once_only(_)), representation_error(fixpoint_cut_in_derived_unsupported)).

test('an open answer is refused') :-
    throws(fixpoint_solve(open_ended(_)), domain_error(ground_answer, _)).

test('a number is not a goal') :-
    throws(fixpoint_solve(3), type_error(callable, 3)).
