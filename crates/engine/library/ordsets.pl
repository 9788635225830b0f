% Sets as lists in strictly rising standard order.

% is_ordset(@Term): Term is a list in strictly rising standard order.
is_ordset(Term) :- is_list(Term), sort(Term, Sorted), Sorted == Term.

% list_to_ord_set(+List, -Set): the set of a list's items.
list_to_ord_set(List, Set) :- sort(List, Set).

% ord_empty(?Set): Set is empty.
ord_empty([]).

% ord_memberchk(+Item, +Set): Item is in Set.
ord_memberchk(Item, [X|Xs]) :- ( Item @> X -> ord_memberchk(Item, Xs) ; Item == X ).

% ord_add_element(+Set, +Item, -Larger): Larger is Set with Item.
ord_add_element(Set, Item, Larger) :- ord_union(Set, [Item], Larger).

% ord_del_element(+Set, +Item, -Smaller): Smaller is Set without Item.
ord_del_element(Set, Item, Smaller) :- ord_subtract(Set, [Item], Smaller).

% ord_selectchk(+Item, ?Set, ?Rest): Item is in Set, and Rest holds the others.
ord_selectchk(Item, Set, Rest) :-
    (   is_list(Set) -> ord_memberchk(Item, Set), ord_del_element(Set, Item, Rest)
    ;   \+ ord_memberchk(Item, Rest), ord_add_element(Rest, Item, Set)
    ).

% ord_union(+Sets, -Union): the union of sets.
ord_union(Sets, Union) :- append(Sets, Items), sort(Items, Union).

% ord_union(+A, +B, -Union): the union of sets.
ord_union(A, B, Union) :-
    (   A = [X|Xs], B = [Y|Ys]
    ->  compare(Order, X, Y),
        (   Order == (<) -> Union = [X|More], ord_union(Xs, B, More)
        ;   Order == (>) -> Union = [Y|More], ord_union(A, Ys, More)
        ;   Union = [X|More], ord_union(Xs, Ys, More)
        )
    ;   A = [] -> Union = B
    ;   B = [], Union = A
    ).

% ord_union(+A, +B, -Union, -New): as ord_union/3, where New is what only B has.
ord_union(A, B, Union, New) :- ord_union(A, B, Union), ord_subtract(B, A, New).

% ord_intersection(+Sets, -Common): the intersection of sets.
ord_intersection([], []).
ord_intersection([Set|Sets], Common) :- common_to_all(Sets, Set, Common).

common_to_all([], Common, Common).
common_to_all([Set|Sets], Common0, Common) :-
    ord_intersection(Common0, Set, Common1),
    common_to_all(Sets, Common1, Common).

% ord_intersection(+A, +B, -Common): the intersection of sets.
ord_intersection(A, B, Common) :-
    (   A = [X|Xs], B = [Y|Ys]
    ->  compare(Order, X, Y),
        (   Order == (<) -> ord_intersection(Xs, B, Common)
        ;   Order == (>) -> ord_intersection(A, Ys, Common)
        ;   Common = [X|More], ord_intersection(Xs, Ys, More)
        )
    ;   Common = []
    ).

% ord_intersect(+A, +B, -Common): the intersection of sets.
ord_intersect(A, B, Common) :- ord_intersection(A, B, Common).

% ord_intersection(+A, +B, -Common, -New): as ord_intersection/3, where New is what only B has.
ord_intersection(A, B, Common, New) :- ord_intersection(A, B, Common), ord_subtract(B, A, New).

% ord_intersect(+A, +B): the sets have an item in common.
ord_intersect(A, B) :- \+ ord_intersection(A, B, []).

% ord_disjoint(+A, +B): the sets have no item in common.
ord_disjoint(A, B) :- ord_intersection(A, B, []).

% ord_subtract(+A, +B, -Rest): what only A has.
ord_subtract(A, B, Rest) :-
    (   A = [X|Xs], B = [Y|Ys]
    ->  compare(Order, X, Y),
        (   Order == (<) -> Rest = [X|More], ord_subtract(Xs, B, More)
        ;   Order == (>) -> ord_subtract(A, Ys, Rest)
        ;   ord_subtract(Xs, Ys, Rest)
        )
    ;   Rest = A
    ).

% ord_symdiff(+A, +B, -Difference): what only one of the sets has.
ord_symdiff(A, B, Difference) :-
    ord_subtract(A, B, OnlyA),
    ord_subtract(B, A, OnlyB),
    ord_union(OnlyA, OnlyB, Difference).

% ord_subset(+Part, +Whole): every item of Part is in Whole.
ord_subset(Part, Whole) :- ord_subtract(Part, Whole, []).

% ord_seteq(+A, +B): the sets are the same.
ord_seteq(A, B) :- A == B.
