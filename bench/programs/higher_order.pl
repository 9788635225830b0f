% maplist, include and foldl with closures.

main :- findall(N, between(1, 1000, N), Ns), forall(between(2, 2500, _), run(Ns, _)), run(Ns, R), write(R), nl.

run(Ns, Sum) :-
    maplist(times(3), Ns, Triples), maplist(add, Ns, Triples, Sums),
    include(multiple_of(8), Sums, Kept), foldl(add, Kept, 0, Sum).

times(K, X, Y) :- Y is K * X.

add(X, Y, Z) :- Z is X + Y.

multiple_of(K, X) :- X mod K =:= 0.
