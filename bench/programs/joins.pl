% Business rules that join typed facts.

:- dynamic(attribute/3).
:- dynamic(relation/3).
:- dynamic(metric/3).

main :- fill, forall(between(2, 160, _), run(_)), run(R), write(R), nl.

run(Count-Sum) :- findall(Price, final_price(_, Price), Prices), length(Prices, Count), sum_list(Prices, Sum).

final_price(Order, Price) :-
    relation(Order, placed_by, Customer),
    \+ attribute(Customer, status, blocked),
    metric(Order, total, Total),
    discount(Customer, Total, Percent),
    Price is Total * (100 - Percent) // 100.

discount(Customer, Total, 20) :- attribute(Customer, tier, gold), Total > 500, !.
discount(Customer, _, 10) :- relation(Customer, referred_by, Other), attribute(Other, tier, gold), !.
discount(_, _, 0).

fill :- forall(between(0, 999, I), customer(I)), forall(between(1, 5000, I), order(I)).

customer(I) :-
    id(c, I, C),
    T is I mod 3 + 1, arg(T, tiers(gold, silver, bronze), Tier), assertz(attribute(C, tier, Tier)),
    ( I mod 17 =:= 0 -> assertz(attribute(C, status, blocked)) ; assertz(attribute(C, status, active)) ),
    J is (I * 7 + 1) mod 1000, id(c, J, Other), assertz(relation(C, referred_by, Other)).

order(I) :-
    id(o, I, O), J is I * 31 mod 1000, id(c, J, C), Total is I * 97 mod 1000,
    assertz(relation(O, placed_by, C)), assertz(metric(O, total, Total)).

id(Prefix, N, Id) :- number_codes(N, Codes), atom_codes(Suffix, Codes), atom_concat(Prefix, Suffix, Id).
