% AVL trees: t, or t(Key, Value, Tilt, Left, Right), where Tilt points to the deeper side or is -.

% empty_assoc(?Assoc): Assoc is empty.
empty_assoc(t).

% is_assoc(@Term): Term is an ordered, balanced tree.
is_assoc(Term) :-
    acyclic_term(Term),
    balanced_height(Term, _),
    assoc_to_keys(Term, Keys),
    ground(Keys),
    is_ordset(Keys).

balanced_height(Tree, Height) :-
    (   Tree == t -> Height = 0
    ;   nonvar(Tree), Tree = t(_, _, Tilt, Left, Right),
        balanced_height(Left, L), balanced_height(Right, R),
        abs(L-R) =< 1, tilt(L, R, Actual), Tilt == Actual,
        Height is max(L, R)+1
    ).

tilt(L, R, Tilt) :- ( L > R -> Tilt = (<) ; L < R -> Tilt = (>) ; Tilt = (-) ).

must_be_assoc(Tree) :-
    (   var(Tree) -> instantiation_error(Tree)
    ;   ( Tree = t(_, _, _, _, _) ; Tree = t ) -> true
    ;   type_error(assoc, Tree)
    ).

% get_assoc(+Key, +Assoc, ?Old, -Changed, ?New): Changed is Assoc with New in place of Key's Old.
get_assoc(Key, Tree, Old, Changed, New) :-
    must_be_assoc(Tree),
    Tree = t(K, V, T, L, R),
    compare(Order, Key, K),
    (   Order == (=) -> Old = V, Changed = t(K, New, T, L, R)
    ;   Order == (<) -> Changed = t(K, V, T, L1, R), get_assoc(Key, L, Old, L1, New)
    ;   Changed = t(K, V, T, L, R1), get_assoc(Key, R, Old, R1, New)
    ).

% put_assoc(+Key, +Assoc, +Value, -Changed): Changed is Assoc where Key has Value.
put_assoc(Key, Tree, Value, Changed) :-
    must_be_assoc(Tree), put(Tree, Key, Value, Result, _), Changed = Result.

% The last argument says whether the tree grew.
put(t, Key, Value, t(Key, Value, -, t, t), true).
put(t(K, V, T, L, R), Key, Value, Tree, Grew) :-
    compare(Order, Key, K),
    (   Order == (<)
    ->  put(L, Key, Value, L1, Deeper),
        (   Deeper == false -> Tree = t(K, V, T, L1, R), Grew = false
        ;   lean_left(T, K, V, L1, R, Tree), is_tilted(Tree, Grew)
        )
    ;   Order == (>)
    ->  put(R, Key, Value, R1, Deeper),
        (   Deeper == false -> Tree = t(K, V, T, L, R1), Grew = false
        ;   lean_right(T, K, V, L, R1, Tree), is_tilted(Tree, Grew)
        )
    ;   Tree = t(K, Value, T, L, R), Grew = false
    ).

is_tilted(t(_, _, Tilt, _, _), Tilted) :- ( Tilt == (-) -> Tilted = false ; Tilted = true ).

% The node, once its left side has gained a level on its right.
lean_left(>, K, V, L, R, t(K, V, -, L, R)).
lean_left(-, K, V, L, R, t(K, V, <, L, R)).
lean_left(<, K, V, t(LK, LV, LT, LL, LR), R, Tree) :-
    (   LT == (<) -> Tree = t(LK, LV, -, LL, t(K, V, -, LR, R))
    ;   LT == (-) -> Tree = t(LK, LV, >, LL, t(K, V, <, LR, R))
    ;   LR = t(MK, MV, MT, ML, MR), split_tilt(MT, T1, T2),
        Tree = t(MK, MV, -, t(LK, LV, T1, LL, ML), t(K, V, T2, MR, R))
    ).

lean_right(<, K, V, L, R, t(K, V, -, L, R)).
lean_right(-, K, V, L, R, t(K, V, >, L, R)).
lean_right(>, K, V, L, t(RK, RV, RT, RL, RR), Tree) :-
    (   RT == (>) -> Tree = t(RK, RV, -, t(K, V, -, L, RL), RR)
    ;   RT == (-) -> Tree = t(RK, RV, <, t(K, V, >, L, RL), RR)
    ;   RL = t(MK, MV, MT, ML, MR), split_tilt(MT, T1, T2),
        Tree = t(MK, MV, -, t(K, V, T1, L, ML), t(RK, RV, T2, MR, RR))
    ).

% The tilts of the two children of a node that a double rotation lifts.
split_tilt(<, -, >).
split_tilt(-, -, -).
split_tilt(>, <, -).

% del_assoc(+Key, +Assoc, ?Value, -Rest): Rest is Assoc without Key.
del_assoc(Key, Tree, Value, Rest) :- must_be_assoc(Tree), remove(Tree, Key, Value, Result, _), Rest = Result.

% The last argument says whether the tree kept its height.
remove(t(K, V, T, L, R), Key, Value, Tree, Kept) :-
    compare(Order, Key, K),
    (   Order == (<) -> remove(L, Key, Value, L1, Same), with_left(Same, t(K, V, T, L1, R), Tree, Kept)
    ;   Order == (>) -> remove(R, Key, Value, R1, Same), with_right(Same, t(K, V, T, L, R1), Tree, Kept)
    ;   Value = V,
        (   L == t -> Tree = R, Kept = false
        ;   R == t -> Tree = L, Kept = false
        ;   T == (>) -> remove_min(R, K1, V1, R1, Same), with_right(Same, t(K1, V1, T, L, R1), Tree, Kept)
        ;   remove_max(L, K1, V1, L1, Same), with_left(Same, t(K1, V1, T, L1, R), Tree, Kept)
        )
    ).

with_left(true, Tree, Tree, true).
with_left(false, t(K, V, T, L, R), Tree, Kept) :- lean_right(T, K, V, L, R, Tree), is_tilted(Tree, Kept).

with_right(true, Tree, Tree, true).
with_right(false, t(K, V, T, L, R), Tree, Kept) :- lean_left(T, K, V, L, R, Tree), is_tilted(Tree, Kept).

% del_min_assoc(+Assoc, ?Key, ?Value, -Rest): Rest is Assoc without its least key.
del_min_assoc(Tree, Key, Value, Rest) :- remove_min(Tree, Key, Value, Result, _), Rest = Result.

remove_min(t(K, V, T, L, R), Key, Value, Tree, Kept) :-
    (   L == t -> Key = K, Value = V, Tree = R, Kept = false
    ;   remove_min(L, Key, Value, L1, Same), with_left(Same, t(K, V, T, L1, R), Tree, Kept)
    ).

% del_max_assoc(+Assoc, ?Key, ?Value, -Rest): Rest is Assoc without its greatest key.
del_max_assoc(Tree, Key, Value, Rest) :- remove_max(Tree, Key, Value, Result, _), Rest = Result.

remove_max(t(K, V, T, L, R), Key, Value, Tree, Kept) :-
    (   R == t -> Key = K, Value = V, Tree = L, Kept = false
    ;   remove_max(R, Key, Value, R1, Same), with_right(Same, t(K, V, T, L, R1), Tree, Kept)
    ).

% gen_assoc(?Key, +Assoc, ?Value): each key with its value, in order.
gen_assoc(Key, Tree, Value) :-
    must_be_assoc(Tree),
    (   ground(Key) -> get_assoc(Key, Tree, Value) ; in_order(Tree, Key, Value) ).

in_order(t(K, V, _, L, R), Key, Value) :-
    (   in_order(L, Key, Value) ; Key = K, Value = V ; in_order(R, Key, Value) ).

% min_assoc(+Assoc, -Key, -Value): the least key.
min_assoc(t(K, V, _, L, _), Key, Value) :- ( L == t -> Key = K, Value = V ; min_assoc(L, Key, Value) ).

% max_assoc(+Assoc, -Key, -Value): the greatest key.
max_assoc(t(K, V, _, _, R), Key, Value) :- ( R == t -> Key = K, Value = V ; max_assoc(R, Key, Value) ).

% list_to_assoc(+Pairs, -Assoc): the tree of pairs with distinct keys.
list_to_assoc(Pairs, Tree) :-
    keysort(Pairs, Sorted),
    (   rising_keys(Sorted) -> tree_of(Sorted, Tree) ; domain_error(unique_key_pairs, Pairs) ).

% ord_list_to_assoc(+Pairs, -Assoc): the tree of pairs with rising keys.
ord_list_to_assoc(Pairs, Tree) :-
    must_be_list(Pairs),
    (   rising_keys(Pairs) -> tree_of(Pairs, Tree) ; domain_error(key_ordered_pairs, Pairs) ).

rising_keys(Pairs) :- pairs_keys(Pairs, Keys), is_ordset(Keys).

tree_of(Pairs, Tree) :- length(Pairs, Count), tree_of_front(Count, Pairs, [], _, Tree).

tree_of_front(Count, Pairs, Rest, Height, Tree) :-
    (   Count =:= 0 -> Rest = Pairs, Height = 0, Tree = t
    ;   Before is Count//2,
        After is Count-1-Before,
        tree_of_front(Before, Pairs, [K-V|Later], LeftHeight, L),
        tree_of_front(After, Later, Rest, RightHeight, R),
        tilt(LeftHeight, RightHeight, Tilt),
        Height is LeftHeight+1,
        Tree = t(K, V, Tilt, L, R)
    ).

% assoc_to_list(+Assoc, -Pairs): the pairs, in order.
assoc_to_list(Tree, Pairs) :- must_be_assoc(Tree), tree_pairs(Tree, Pairs, []).

tree_pairs(t, Tail, Tail).
tree_pairs(t(K, V, _, L, R), Pairs, Tail) :- tree_pairs(L, Pairs, [K-V|Later]), tree_pairs(R, Later, Tail).

% assoc_to_keys(+Assoc, -Keys): the keys, in order.
assoc_to_keys(Tree, Keys) :- assoc_to_list(Tree, Pairs), pairs_keys(Pairs, Keys).

% assoc_to_values(+Assoc, -Values): the values, in the order of their keys.
assoc_to_values(Tree, Values) :- assoc_to_list(Tree, Pairs), pairs_values(Pairs, Values).

% map_assoc(:Goal, +Assoc): Goal holds for every value.
map_assoc(Goal, Tree) :- assoc_to_values(Tree, Values), map(Values, Goal).

% map_assoc(:Goal, +Assoc, -Mapped): Goal holds for every value.
map_assoc(Goal, Tree, Mapped) :- must_be_assoc(Tree), map_tree(Tree, Goal, Mapped).

map_tree(t, _, t).
map_tree(t(K, V, T, L, R), Goal, t(K, V1, T, L1, R1)) :-
    map_tree(L, Goal, L1),
    call(Goal, V, V1),
    map_tree(R, Goal, R1).
