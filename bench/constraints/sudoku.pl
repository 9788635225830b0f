% A sudoku of 17 clues. The answer is its first row.
:- use_module(library(clpfd)).

answer(First) :- clues(Rows), sudoku(Rows), Rows = [First|_], !.

sudoku(Rows) :-
    append(Rows, Squares), Squares ins 1..9,
    transpose(Rows, Columns), bands(Rows),
    maplist(all_distinct, Rows), maplist(all_distinct, Columns),
    labeling([ff], Squares).

bands([]).
bands([A,B,C|Rows]) :- boxes(A, B, C), bands(Rows).

boxes([], [], []).
boxes([A,B,C|Top], [D,E,F|Middle], [G,H,I|Bottom]) :- all_distinct([A,B,C,D,E,F,G,H,I]), boxes(Top, Middle, Bottom).

clues([[_,_,_,_,_,_,_,1,_], [4,_,_,_,_,_,_,_,_], [_,2,_,_,_,_,_,_,_],
       [_,_,_,_,5,_,4,_,7], [_,_,8,_,_,_,3,_,_], [_,_,1,_,9,_,_,_,_],
       [3,_,_,4,_,_,2,_,_], [_,5,_,1,_,_,_,_,_], [_,_,_,8,_,6,_,_,_]]).
