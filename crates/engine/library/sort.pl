% Merge sort by a program's own comparison.

% predsort(:Compare, +List, -Sorted): sorts by call(Compare, Order, A, B), and drops items that compare =.
predsort(Compare, List, Sorted) :-
    must_be_list(List),
    length(List, Length),
    sort_front(Length, Compare, List, _, Result),
    !,
    Sorted = Result.

sort_front(Count, Compare, List, Rest, Sorted) :-
    (   Count > 1
    ->  Left is Count//2,
        Right is Count-Left,
        sort_front(Left, Compare, List, Middle, Xs),
        sort_front(Right, Compare, Middle, Rest, Ys),
        merge_by(Xs, Ys, Compare, Sorted)
    ;   Count =:= 1 -> List = [X|Rest], Sorted = [X]
    ;   Rest = List, Sorted = []
    ).

merge_by(Left, Right, Compare, Merged) :-
    (   Left = [X|Xs], Right = [Y|Ys]
    ->  call(Compare, Order, X, Y),
        (   Order = (<) -> !, Merged = [X|More], merge_by(Xs, Right, Compare, More)
        ;   Order = (>) -> !, Merged = [Y|More], merge_by(Left, Ys, Compare, More)
        ;   Order = (=) -> !, Merged = [X|More], merge_by(Xs, Ys, Compare, More)
        )
    ;   Left == [] -> Merged = Right
    ;   Merged = Left
    ).
