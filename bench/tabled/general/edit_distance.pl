% Edit distance, memoised on the two lists.

:- table distance/3.

main :- word(200, 7, As), word(200, 11, Bs), distance(As, Bs, D), write(D), nl.

word(Length, Step, Letters) :- findall(C, (between(1, Length, I), C is 0'a + I * I * Step mod 23), Letters).

distance([], Bs, D) :- length(Bs, D).
distance([A|As], [], D) :- length([A|As], D).
distance([A|As], [B|Bs], D) :-
    distance(As, [B|Bs], Delete), distance([A|As], Bs, Insert), distance(As, Bs, Keep),
    ( A == B -> Change = 0 ; Change = 1 ),
    D is min(min(Delete, Insert) + 1, Keep + Change).
