% Quicksort of pseudo-random numbers, with a difference list.

main :- numbers(2000, 7, Xs), forall(between(2, 250, _), qsort(Xs, _, [])), qsort(Xs, [A,B,C|_], []), write([A,B,C]), nl.

qsort([], Rest, Rest).
qsort([X|Xs], Sorted, Rest) :- split(Xs, X, Small, Large), qsort(Small, Sorted, [X|Middle]), qsort(Large, Middle, Rest).

split([], _, [], []).
split([X|Xs], Pivot, [X|Small], Large) :- X =< Pivot, !, split(Xs, Pivot, Small, Large).
split([X|Xs], Pivot, Small, [X|Large]) :- split(Xs, Pivot, Small, Large).

numbers(0, _, []) :- !.
numbers(N, Seed, [X|Xs]) :- X is Seed * 48271 mod 2147483647, M is N - 1, numbers(M, X, Xs).
