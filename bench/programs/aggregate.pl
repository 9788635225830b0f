% Reports over a table of sales: grouping, counting and sorting.

:- dynamic(sale/4).

main :- forall(between(1, 10000, I), record(I)), forall(between(2, 70, _), run(_)), run(R), write(R), nl.

record(I) :-
    Region is I mod 20, Product is I * 7 mod 311, Amount is I * 7919 mod 1009,
    assertz(sale(I, Region, Product, Amount)).

run([Best, Large, Total, Peak, Kinds]) :-
    findall(Sum-Region, (bagof(A, I^P^sale(I, Region, P, A), As), sum_list(As, Sum)), Sums),
    keysort(Sums, Ranked), last(Ranked, Best),
    aggregate_all(count, (sale(_, _, _, A), A > 900), Large),
    aggregate_all(sum(A), sale(_, _, _, A), Total),
    aggregate_all(max(A), sale(_, 3, _, A), Peak),
    setof(P, I^R^A^sale(I, R, P, A), Products), length(Products, Kinds).
