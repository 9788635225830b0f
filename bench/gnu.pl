% Linked into each GNU Prolog binary: its entry point, and the library predicates that it lacks.

:- initialization(main).

foldl(Goal, List, V0, V) :- fold_list(List, Goal, V0, V).

fold_list([], _, V, V).
fold_list([X|Xs], Goal, V0, V) :- call(Goal, X, V0, V1), fold_list(Xs, Goal, V1, V).

include(Goal, List, Included) :- include_list(List, Goal, Included).

include_list([], _, []).
include_list([X|Xs], Goal, Included) :-
    ( call(Goal, X) -> Included = [X|Rest] ; Included = Rest ),
    include_list(Xs, Goal, Rest).

aggregate_all(count, Goal, Count) :- findall(x, Goal, Xs), length(Xs, Count).
aggregate_all(sum(X), Goal, Sum) :- findall(X, Goal, Xs), sum_list(Xs, Sum).
aggregate_all(max(X), Goal, Max) :- findall(X, Goal, Xs), max_list(Xs, Max).
