% Tabled recursion and modes. SWI-Prolog's tables have no order, so answers are sorted here.

sorted(Template, Goal, List) :- findall(Template, Goal, Found), msort(Found, List).

edge(a, b). edge(b, c). edge(c, a). edge(c, d).

:- table left/2, right/2, double/2, even/1, odd/1, same/2.
left(X, Y) :- left(X, Z), edge(Z, Y).
left(X, Y) :- edge(X, Y).
right(X, Y) :- edge(X, Y) ; edge(X, Z), right(Z, Y).
double(X, Y) :- double(X, Z), double(Z, Y).
double(X, Y) :- edge(X, Y).
even(0).
even(N) :- odd(M), M < 6, N is M+1.
odd(N) :- even(M), N is M+1.
same(X, X).
same(X, Y) :- edge(X, Z), same(Z, Y).

det(sorted(Y, left(a, Y), L), L, [a, b, c, d]).
det(sorted(X, left(X, d), L), L, [a, b, c]).
det(sorted(X, right(X, X), L), L, [a, b, c]).
det(sorted(Y, double(c, Y), L), L, [a, b, c, d]).
det(sorted(N, odd(N), L), L, [1, 3, 5, 7]).
det(sorted(Y, same(d, Y), L), L, [d]).
det(aggregate_all(count, same(_, _), N), N, 13).
fails(right(d, _)).
holds(double(a, a)).

% Terms of every kind, with variables and without.
:- table kind/1, pair/2, fib/2, sum//1.
kind(X) :- member(X, [1.5, "s", f([1], a), 12345678901234567890, 4000000000, -7, 1r3, [], 1.5, "s"]).
pair(X, f(X, _)).
pair(Y, f(Y, _)).
fib(N, F) :- ( N < 2 -> F = N ; A is N-1, B is N-2, fib(A, FA), fib(B, FB), F is FA+FB ).
sum(V) --> sum(A), [+], [B], { V is A+B }.
sum(V) --> sum(A), [-], [B], { V is A-B }.
sum(V) --> [V].

det(aggregate_all(count, kind(_), N), N, 8).
holds((kind(X), X == 12345678901234567890, kind("s"), kind(f([1], a)), \+ kind("t"))).
gives(pair(A, B), A-B, [X-f(X, _)]).
det(fib(100, F), F, 354224848179261915075).
gives(phrase(sum(V), [9, -, 2, +, 4, -, 1]), V, [10]).

% Modes.
road(a, b, 4). road(a, c, 1). road(c, b, 1.5). road(b, a, 2). road(b, d, 5).
:- table cheap(_, _, min), most(max, _), total(_, sum), earliest(_, first), latest(_, last).
:- table via(_, _, lattice(shorter/3)), high(_, po('>='/2)), span(_, min, max).
cheap(X, Y, C) :- road(X, Y, C).
cheap(X, Y, C) :- road(X, Z, A), cheap(Z, Y, B), C is A+B.
most(C, X) :- road(X, _, C).
total(X, C) :- road(X, _, C).
earliest(X, Y) :- road(X, Y, _).
latest(X, Y) :- road(X, Y, _).
via(X, Y, [Y]) :- road(X, Y, _).
via(X, Y, [Y|P]) :- via(X, Z, P), road(Z, Y, _).
shorter(A, B, C) :- length(A, M), length(B, N), ( M =< N -> C = A ; C = B ).
high(X, C) :- road(X, _, C).
span(X, C, C) :- road(X, _, C).

det(sorted(Y-C, cheap(a, Y, C), L), L, [a-4.5, b-2.5, c-1, d-7.5]).
det(sorted(C-X, most(C, X), L), L, [1.5-c, 4-a, 5-b]).
det(sorted(X-C, total(X, C), L), L, [a-5, b-7, c-1.5]).
gives((earliest(a, X), latest(a, Y)), X-Y, [b-c]).
gives(via(a, d, P), P, [[d, b]]).
gives(high(b, C), C, [5]).
gives(span(a, Low, High), Low-High, [1-4]).

% Negation and aggregation over complete tables, also within one predicate.
:- table apart/2, wins/1, ways/2.
apart(X, Y) :- edge(X, _), edge(_, Y), tnot(left(Y, X)).
wins(N) :- member(Take, [1, 3]), Left is N-Take, Left >= 0, tnot(wins(Left)).
ways(0, 1).
ways(N, W) :- N > 0, aggregate_all(sum(V), (between(1, 2, D), M is N-D, M >= 0, ways(M, V)), W).

det(sorted(X-Y, apart(X, Y), L), L, [a-d, b-d, c-d]).
det(findall(N, (between(0, 6, N), wins(N)), L), L, [1, 3, 5]).
gives(ways(30, W), W, [1346269]).

% Control around a call that has to wait.
:- table caught/1, called/1, mapped/1, broken/1, measured/1, leads/1.
caught(0).
caught(N) :- catch((caught(M), M < 3, ( M =:= 1 -> throw(skip) ; N is M+1 )), skip, N = 10).
called(0).
called(N) :- G = (called(M), ( M < 2 ; M =:= 2 )), call(G), N is M+1.
mapped(1).
mapped(N) :- maplist(mapped, [A, B]), N is A+B, N < 5.
broken(0).
broken(N) :- broken(M), ( M < 3 -> N is M+1 ; throw(stop) ).
leads(X) :- edge(X, Y), once(leads(Y)), ( leads(Y) -> true ).
leads(d).
measured(X) :- edge(X, Y), Y > 1.

det(sorted(N, caught(N), L), L, [0, 1, 10]).
det(sorted(N, called(N), L), L, [0, 1, 2, 3]).
det(sorted(N, mapped(N), L), L, [1, 2, 3, 4]).
throws((catch(broken(_), stop, true), broken(_)), stop).
holds((leads(a), leads(b), \+ leads(e))).
throws(measured(_), type_error(evaluable, b/0)).
det((sorted(X, left(a, X), _), abolish_all_tables, sorted(Y, left(b, Y), L)), L, [a, b, c, d]).
