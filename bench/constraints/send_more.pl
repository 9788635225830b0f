% SEND + MORE = MONEY, a hundred times.
:- use_module(library(clpfd)).

answer(Digits) :- forall(between(2, 100, _), solve(_)), solve(Digits).

solve([S,E,N,D,M,O,R,Y]) :-
    Digits = [S,E,N,D,M,O,R,Y], Digits ins 0..9, all_different(Digits),
    S*1000 + E*100 + N*10 + D + M*1000 + O*100 + R*10 + E #= M*10000 + O*1000 + N*100 + E*10 + Y,
    S #\= 0, M #\= 0,
    label(Digits), !.
