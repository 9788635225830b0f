% The zebra puzzle: unification and backtracking.

main :- forall(between(2, 230, _), run(_)), run(R), write(R), nl.

run(Owners) :- findall(Who, (street(Houses), among(house(_, Who, zebra, _, _), Houses)), Owners).

street(Hs) :-
    Hs = [_, _, _, _, _],
    among(house(red, english, _, _, _), Hs),
    among(house(_, spanish, dog, _, _), Hs),
    among(house(green, _, _, coffee, _), Hs),
    among(house(_, ukrainian, _, tea, _), Hs),
    left_of(house(ivory, _, _, _, _), house(green, _, _, _, _), Hs),
    among(house(_, _, snails, _, chess), Hs),
    among(house(yellow, _, _, _, tennis), Hs),
    Hs = [_, _, house(_, _, _, milk, _), _, _],
    Hs = [house(_, norwegian, _, _, _)|_],
    beside(house(_, _, _, _, golf), house(_, _, fox, _, _), Hs),
    beside(house(_, _, _, _, tennis), house(_, _, horse, _, _), Hs),
    among(house(_, _, _, juice, rowing), Hs),
    among(house(_, japanese, _, _, judo), Hs),
    beside(house(_, norwegian, _, _, _), house(blue, _, _, _, _), Hs).

among(X, [X|_]).
among(X, [_|Xs]) :- among(X, Xs).

left_of(A, B, [A, B|_]).
left_of(A, B, [_|Xs]) :- left_of(A, B, Xs).

beside(A, B, Hs) :- left_of(A, B, Hs).
beside(A, B, Hs) :- left_of(B, A, Hs).
