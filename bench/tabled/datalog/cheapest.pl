% The cheapest route between every two of 400 places.

:- dynamic road/3.
:- table route(_, _, min).

main :-
    forall((between(0, 399, From), between(1, 4, K)), build(From, K)),
    aggregate_all(sum(Cost), route(_, _, Cost), Sum), write(Sum), nl.

build(From, K) :- To is (From * K * 13 + K * K + From) mod 400, Cost is (From * 31 + K * 17) mod 50 + 1, assertz(road(From, To, Cost)).

route(X, Y, Cost) :- road(X, Y, Cost).
route(X, Y, Cost) :- route(X, Z, First), road(Z, Y, Last), Cost is First + Last.
