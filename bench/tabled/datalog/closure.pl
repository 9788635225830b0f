% The transitive closure of a graph with cycles: a million answers.

:- dynamic edge/2.
:- table path/2.

main :- forall(between(0, 999, I), link(I)), aggregate_all(count, path(_, _), Count), write(Count), nl.

link(I) :- J is (I + 1) mod 1000, K is (I * 7 + 3) mod 1000, assertz(edge(I, J)), assertz(edge(I, K)).

path(X, Y) :- edge(X, Y).
path(X, Y) :- path(X, Z), edge(Z, Y).
