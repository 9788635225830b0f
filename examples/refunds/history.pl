% Made-up past requests, the same each time: cells run history.pl -g 'history(10000)'

history(Count) :- forall(between(1, Count, N), ( request(N, Request), portray_clause(Request) )).

request(N, order(Id, Tier, Region, Category, Reason, State, Days, Quantity, Price)) :-
    atom_concat(past, N, Id),
    pick(N, 1, [guest, member, member, member, gold, business], Tier),
    pick(N, 2, [us, us, eu, overseas], Region),
    pick(N, 3, [books, clothes, clothes, cosmetics, electronics, engraved, flowers, furniture, gift_card, tools], Category),
    pick(N, 4, [unwanted, wrong_size, found_cheaper, defective, wrong_item, damaged_in_transit], Reason),
    pick(N, 5, [sealed, sealed, opened, used], State),
    pick(N, 6, [4.5, 19.99, 35.0, 120.0, 649.0], Price),
    pick(N, 7, [1, 1, 1, 2, 3], Quantity),
    scatter(N, 8, 70, Days).

pick(N, Column, Choices, Choice) :- length(Choices, Count), scatter(N, Column, Count, Index), nth0(Index, Choices, Choice).

scatter(N, Column, Range, Value) :- Value is ((N * 7919 + Column * 104729) ^ 3 mod 1000003) mod Range.
