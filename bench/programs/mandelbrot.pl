% Floating point: how many points of a grid lie in the Mandelbrot set.

main :- findall(x, inside(400), Points), length(Points, Count), write(Count), nl.

inside(Size) :-
    between(1, Size, I), between(1, Size, J),
    X is 3.0 * I / Size - 2.0, Y is 2.0 * J / Size - 1.0,
    bounded(60, X, Y, 0.0, 0.0).

bounded(0, _, _, _, _) :- !.
bounded(N, X, Y, Re, Im) :-
    Re * Re + Im * Im =< 4.0,
    Re1 is Re * Re - Im * Im + X, Im1 is 2.0 * Re * Im + Y,
    M is N - 1,
    bounded(M, X, Y, Re1, Im1).
