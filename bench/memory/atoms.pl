% A new atom at every step, which nothing keeps.

main(Steps) :- loop(Steps, 0, Count), write(Count), nl.

loop(0, Count, Count) :- !.
loop(N, Count0, Count) :-
    atom_concat(throw_away_, N, Atom),
    ( sub_atom(Atom, 0, _, _, throw) -> Count1 is Count0 + 1 ; Count1 = Count0 ),
    M is N - 1,
    loop(M, Count1, Count).
