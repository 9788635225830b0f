% Lists. Where a helper takes the tail first, indexing on it leaves no choice point after the last item.

% member(?Item, ?List): Item is in List.
member(X, [Y|Ys]) :- member_of(Ys, Y, X).

member_of(_, X, X).
member_of([Y|Ys], _, X) :- member_of(Ys, Y, X).

% append(?Front, ?Back, ?List): List is Front and then Back.
append([], List, List).
append([X|Front], Back, [X|List]) :- append(Front, Back, List).

% append(+Lists, ?List): List is all of Lists, joined.
append(Lists, List) :- must_be_list(Lists), append_all(Lists, List).

append_all([], []).
append_all([Front|Lists], List) :- append(Front, Back, List), append_all(Lists, Back).

% prefix(?Front, ?List): List starts with Front.
prefix(Front, List) :- append(Front, _, List).

% select(?Item, ?List, ?Rest): Rest is List without one occurrence of Item.
select(X, [Y|Ys], Rest) :- select_from(Ys, Y, X, Rest).

select_from(Rest, X, X, Rest).
select_from([Z|Zs], Y, X, [Y|Rest]) :- select_from(Zs, Z, X, Rest).

% selectchk(?Item, +List, -Rest): the first solution of select/3.
selectchk(X, List, Rest) :- select(X, List, Rest0), !, Rest = Rest0.

% select(?Old, ?OldList, ?New, ?NewList): NewList is OldList with one Old replaced by New.
select(Old, [Old|Rest], New, [New|Rest]).
select(Old, [X|Olds], New, [X|News]) :- select(Old, Olds, New, News).

% selectchk(?Old, +OldList, ?New, -NewList): the first solution of select/4.
selectchk(Old, Olds, New, News) :- select(Old, Olds, New, News), !.

% nextto(?Left, ?Right, ?List): Right follows Left in List.
nextto(X, Y, [X,Y|_]).
nextto(X, Y, [_|List]) :- nextto(X, Y, List).

% delete(+List, @Item, -Rest): Rest is List without the items that unify with Item.
delete([], _, []).
delete([X|Xs], Item, Rest) :-
    (   X \= Item -> Rest = [X|More] ; Rest = More ),
    delete(Xs, Item, More).

% nth0(?Index, ?List, ?Item): Item is at Index, from 0.
nth0(Index, List, Item) :- nth(Index, 0, List, Item).

% nth1(?Index, ?List, ?Item): Item is at Index, from 1.
nth1(Index, List, Item) :- nth(Index, 1, List, Item).

nth(Index, Base, List, Item) :-
    (   integer(Index) -> Skip is Index-Base, '$drop'(Skip, List, Left, Tail), item_at(Left, Tail, Item)
    ;   var(Index) -> List = [X|Xs], numbered_item(Xs, X, Item, Base, Index)
    ;   type_error(integer, Index)
    ).

item_at(Skip, [X|Xs], Item) :-
    (   Skip =:= 0 -> Item = X
    ;   Skip > 0, Left is Skip-1, item_at(Left, Xs, Item)
    ).

numbered_item(_, X, X, Index, Index).
numbered_item([Y|Ys], _, X, Here, Index) :- Next is Here+1, numbered_item(Ys, Y, X, Next, Index).

% nth0(?Index, ?List, ?Item, ?Rest): as nth0/3 and nth1/3, where Rest is List without Item.
nth0(Index, List, Item, Rest) :- nth(Index, 0, List, Item, Rest).

% nth1(?Index, ?List, ?Item, ?Rest): as nth0/3 and nth1/3, where Rest is List without Item.
nth1(Index, List, Item, Rest) :- nth(Index, 1, List, Item, Rest).

nth(Index, Base, List, Item, Rest) :-
    (   var(Index) -> numbered_selection(List, Item, Rest, Base, Index)
    ;   (   integer(Index), Index >= Base -> true
        ;   Base =:= 0 -> type_error(nonneg, Index)
        ;   type_error(positive_integer, Index)
        ),
        Skip is Index-Base,
        selection_at(Skip, List, Item, Rest)
    ).

selection_at(Skip, [X|Xs], Item, Rest) :-
    (   Skip =:= 0 -> Item = X, Rest = Xs
    ;   Left is Skip-1, Rest = [X|More], selection_at(Left, Xs, Item, More)
    ).

numbered_selection([X|Rest], X, Rest, Index, Index).
numbered_selection([Y|Ys], X, [Y|Rest], Here, Index) :-
    Next is Here+1,
    numbered_selection(Ys, X, Rest, Next, Index).

% last(?List, ?Last): List ends with Last.
last([X|Xs], Last) :- last_of(Xs, X, Last).

last_of([], Last, Last).
last_of([X|Xs], _, Last) :- last_of(Xs, X, Last).

% same_length(?A, ?B): the lists are equally long.
same_length([], []).
same_length([_|Xs], [_|Ys]) :- same_length(Xs, Ys).

% proper_length(@List, -Length): the length of a proper list; fails for anything else.
proper_length(List, Length) :- '$skip_list'(Count, List, Tail), Tail == [], Length = Count.

% reverse(?List, ?Reversed): the same items in the opposite order.
reverse(List, Reversed) :-
    (   is_list(List) -> true ; same_length(List, Reversed) ),
    reverse_onto(List, [], Reversed).

reverse_onto([], Reversed, Reversed).
reverse_onto([X|Xs], Done, Reversed) :- reverse_onto(Xs, [X|Done], Reversed).

% permutation(?List, ?Permuted): the same items in any order.
permutation(Xs, Ys) :-
    must_be(list_or_partial_list, Xs),
    must_be(list_or_partial_list, Ys),
    (   is_list(Xs) -> same_length(Xs, Ys) ; same_length(Ys, Xs) ),
    permuted(Xs, Ys).

permuted([], []).
permuted([X|Xs], [Y|Ys]) :- select_from(Xs, X, Y, Rest), permuted(Rest, Ys).

% flatten(+Nested, -Flat): the items of nested lists, as one list.
flatten(Nested, Flat) :- must_be(acyclic, Nested), flat(Nested, Items, []), Flat = Items.

flat(Term, Items, Tail) :-
    (   var(Term) -> Items = [Term|Tail]
    ;   Term = [X|Xs] -> flat(X, Items, Middle), flat(Xs, Middle, Tail)
    ;   Term == [] -> Items = Tail
    ;   Items = [Term|Tail]
    ).

% clumped(+Items, -Pairs): Item-Count for each run of identical items.
clumped([], []).
clumped([X|Xs], [X-Count|Pairs]) :- run_length(Xs, X, 1, Count, Rest), clumped(Rest, Pairs).

run_length(List, Item, Count0, Count, Rest) :-
    (   List = [X|Xs], X == Item
    ->  Count1 is Count0+1, run_length(Xs, Item, Count1, Count, Rest)
    ;   Count = Count0, Rest = List
    ).

% subseq(?List, ?Taken, ?Left): Taken and Left divide List between them, in order.
subseq([], [], []).
subseq([X|Xs], Taken, [X|Left]) :- subseq(Xs, Taken, Left).
subseq([X|Xs], [X|Taken], Left) :- subseq(Xs, Taken, Left).

% sum_list(+Numbers, -Sum): the sum of the numbers.
sum_list(Numbers, Sum) :- must_be_list(Numbers), sum_onto(Numbers, 0, Sum).

sum_onto([], Sum, Sum).
sum_onto([X|Xs], Sum0, Sum) :- Sum1 is Sum0+X, sum_onto(Xs, Sum1, Sum).

% sumlist(+Numbers, -Sum): the sum of the numbers.
sumlist(Numbers, Sum) :- sum_list(Numbers, Sum).

% max_list(+Numbers, -Max): the greatest number; fails for [].
max_list(Numbers, Max) :- must_be_list(Numbers), Numbers = [X|Xs], max_onto(Xs, X, Max).

max_onto([], Max, Max).
max_onto([X|Xs], Max0, Max) :- Max1 is max(Max0, X), max_onto(Xs, Max1, Max).

% min_list(+Numbers, -Min): the least number; fails for [].
min_list(Numbers, Min) :- must_be_list(Numbers), Numbers = [X|Xs], min_onto(Xs, X, Min).

min_onto([], Min, Min).
min_onto([X|Xs], Min0, Min) :- Min1 is min(Min0, X), min_onto(Xs, Min1, Min).

% max_member(-Max, +List): the last item in the standard order.
max_member(Max, List) :- must_be_list(List), List = [X|Xs], furthest(Xs, >, X, Max).

% min_member(-Min, +List): the first item in the standard order.
min_member(Min, List) :- must_be_list(List), List = [X|Xs], furthest(Xs, <, X, Min).

furthest([], _, Best, Best).
furthest([X|Xs], Order, Best0, Best) :-
    (   compare(Order, X, Best0) -> furthest(Xs, Order, X, Best) ; furthest(Xs, Order, Best0, Best) ).

% max_member(:AtMost, -Max, +List): the greatest item, where call(AtMost, A, B) orders items.
max_member(AtMost, Max, [X|Xs]) :- furthest_by(Xs, AtMost, max, X, Max).

% min_member(:AtMost, -Min, +List): the least item, where call(AtMost, A, B) orders items.
min_member(AtMost, Min, [X|Xs]) :- furthest_by(Xs, AtMost, min, X, Min).

furthest_by([], _, _, Best, Best).
furthest_by([X|Xs], AtMost, End, Best0, Best) :-
    (   ( End == max -> call(AtMost, X, Best0) ; call(AtMost, Best0, X) ) -> Best1 = Best0 ; Best1 = X ),
    furthest_by(Xs, AtMost, End, Best1, Best).

% numlist(+Low, +High, -List): the integers from Low to High.
numlist(Low, High, List) :-
    must_be(integer, Low),
    must_be(integer, High),
    Low =< High,
    count_up(Low, High, List).

count_up(Low, High, [Low|List]) :-
    (   Low < High -> Next is Low+1, count_up(Next, High, List) ; List = [] ).

% is_set(@List): List is a proper list with no two identical items.
is_set(List) :- proper_length(List, Length), sort(List, Set), length(Set, Length).

% list_to_set(+List, -Set): the first of each group of identical items, in order.
list_to_set(List, Set) :-
    must_be_list(List),
    with_places(List, 0, Placed),
    sort(1, @<, Placed, Firsts),
    sort(2, @<, Firsts, InOrder),
    pairs_keys(InOrder, Set).

with_places([], _, []).
with_places([X|Xs], Place, [X-Place|Placed]) :- Next is Place+1, with_places(Xs, Next, Placed).

% intersection(+A, +B, -Both): the items of A that are in B.
intersection(A, B, Both) :- must_be_list(A), those_in(A, B, Both).

those_in([], _, []).
those_in([X|Xs], List, Both) :-
    (   memberchk(X, List) -> Both = [X|More] ; Both = More ),
    those_in(Xs, List, More).

% union(+A, +B, -Either): the items of A that are not in B, and then B.
union(A, B, Either) :- must_be_list(A), those_not_in(A, B, Either, B).

% subtract(+A, +B, -Rest): the items of A that are not in B.
subtract(A, B, Rest) :- must_be_list(A), those_not_in(A, B, Rest, []).

those_not_in([], _, Tail, Tail).
those_not_in([X|Xs], List, Rest, Tail) :-
    (   memberchk(X, List) -> Rest = More ; Rest = [X|More] ),
    those_not_in(Xs, List, More, Tail).

% subset(+Part, +Whole): every item of Part is in Whole.
subset(Part, Whole) :- must_be_list(Part), those_not_in(Part, Whole, [], []).

% What memberchk/2 hands over: an open list, or a binding that wakes a goal.
'$memberchk'(X, List) :- member(X, List), !.
