% DONALD + GERALD = ROBERT, column by column.

main :- forall(between(2, 400, _), run(_)), run(R), write(R), nl.

run(All) :- findall(Digits, puzzle(Digits), All).

puzzle(Letters) :-
    Letters = [D,O,N,A,L,G,E,R,B,T],
    columns([D,L,A,N,O,D], [D,L,A,R,E,G], [T,R,E,B,O,R], 0, [0,1,2,3,4,5,6,7,8,9]),
    D > 0, G > 0.

columns([], [], [], 0, _).
columns([X|Xs], [Y|Ys], [Z|Zs], Carry, Free0) :-
    digit(X, Free0, Free1), digit(Y, Free1, Free2), digit(Z, Free2, Free),
    Sum is X + Y + Carry,
    Z =:= Sum mod 10,
    Next is Sum // 10,
    columns(Xs, Ys, Zs, Next, Free).

digit(D, Free, Free) :- nonvar(D), !.
digit(D, [D|Free], Free).
digit(D, [E|Free0], [E|Free]) :- digit(D, Free0, Free).
