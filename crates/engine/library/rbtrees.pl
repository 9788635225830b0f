% The interface of red-black trees, over the AVL trees of assoc.pl: rb(Assoc).

% rb_new(-Tree): Tree is empty.
rb_new(rb(t)).

% rb_empty(?Tree): Tree is empty.
rb_empty(rb(t)).

% is_rbtree(@Term): Term is a map.
is_rbtree(Term) :- nonvar(Term), Term = rb(Tree), is_assoc(Tree).

% rb_lookup(+Key, -Value, +Tree): Key has Value.
rb_lookup(Key, Value, rb(Tree)) :- get_assoc(Key, Tree, Value).

% rb_in(?Key, ?Value, +Tree): each key with its value, in order.
rb_in(Key, Value, rb(Tree)) :- gen_assoc(Key, Tree, Value).

% rb_insert(+Tree, +Key, ?Value, -Changed): Changed is Tree where Key has Value.
rb_insert(rb(Tree), Key, Value, rb(Changed)) :- put_assoc(Key, Tree, Value, Changed).

% rb_insert_new(+Tree, +Key, ?Value, -Larger): as rb_insert/4, but fails if Key is there.
rb_insert_new(rb(Tree), Key, Value, rb(Larger)) :-
    \+ get_assoc(Key, Tree, _), put_assoc(Key, Tree, Value, Larger).

% rb_update(+Tree, +Key, ?New, -Changed): replaces the value of a key that is there.
rb_update(Tree, Key, New, Changed) :- rb_update(Tree, Key, _, New, Changed).

% rb_update(+Tree, +Key, -Old, ?New, -Changed): replaces the value of a key that is there.
rb_update(rb(Tree), Key, Old, New, rb(Changed)) :- get_assoc(Key, Tree, Old, Changed, New).

% rb_apply(+Tree, +Key, :Goal, -Changed): replaces Key's value by what Goal makes of it.
rb_apply(Tree, Key, Goal, Changed) :- rb_update(Tree, Key, Old, New, Changed), call(Goal, Old, New).

% rb_delete(+Tree, +Key, -Rest): Rest is Tree without Key.
rb_delete(Tree, Key, Rest) :- rb_delete(Tree, Key, _, Rest).

% rb_delete(+Tree, +Key, -Value, -Rest): Rest is Tree without Key.
rb_delete(rb(Tree), Key, Value, rb(Rest)) :- del_assoc(Key, Tree, Value, Rest).

% rb_min(+Tree, -Key, -Value): the least key.
rb_min(rb(Tree), Key, Value) :- min_assoc(Tree, Key, Value).

% rb_max(+Tree, -Key, -Value): the greatest key.
rb_max(rb(Tree), Key, Value) :- max_assoc(Tree, Key, Value).

% rb_del_min(+Tree, -Key, -Value, -Rest): Rest is Tree without its least key.
rb_del_min(rb(Tree), Key, Value, rb(Rest)) :- del_min_assoc(Tree, Key, Value, Rest).

% rb_del_max(+Tree, -Key, -Value, -Rest): Rest is Tree without its greatest key.
rb_del_max(rb(Tree), Key, Value, rb(Rest)) :- del_max_assoc(Tree, Key, Value, Rest).

% rb_next(+Tree, +Key, -Next, -Value): the key after Key.
rb_next(rb(Tree), Key, Next, Value) :- get_assoc(Key, Tree, _), nearest(Tree, >, Key, none, Next-Value).

% rb_previous(+Tree, +Key, -Previous, -Value): the key before Key.
rb_previous(rb(Tree), Key, Previous, Value) :-
    get_assoc(Key, Tree, _), nearest(Tree, <, Key, none, Previous-Value).

% The pair nearest to Key on one side of it.
nearest(t, _, _, Pair, Pair).
nearest(t(K, V, _, L, R), Side, Key, Best, Pair) :-
    (   Side == (>) -> Inward = L, Outward = R ; Inward = R, Outward = L ),
    (   compare(Side, K, Key) -> nearest(Inward, Side, Key, K-V, Pair)
    ;   nearest(Outward, Side, Key, Best, Pair)
    ).

% rb_visit(+Tree, -Pairs): the pairs, in order.
rb_visit(rb(Tree), Pairs) :- assoc_to_list(Tree, Pairs).

% rb_keys(+Tree, -Keys): the keys, in order.
rb_keys(rb(Tree), Keys) :- assoc_to_keys(Tree, Keys).

% rb_size(+Tree, -Size): the number of keys.
rb_size(Tree, Size) :- rb_visit(Tree, Pairs), length(Pairs, Size).

% rb_map(+Tree, :Goal): Goal holds for every value.
rb_map(rb(Tree), Goal) :- map_assoc(Goal, Tree).

% rb_map(+Tree, :Goal, -Mapped): Goal holds for every value.
rb_map(rb(Tree), Goal, rb(Mapped)) :- map_assoc(Goal, Tree, Mapped).

% rb_fold(:Goal, +Tree, +Start, -End): threads a value through the Key-Value pairs, in order.
rb_fold(Goal, Tree, Start, End) :- rb_visit(Tree, Pairs), fold(Pairs, Goal, Start, End).

% list_to_rbtree(+Pairs, -Tree): the map of pairs.
list_to_rbtree(Pairs, rb(Tree)) :- sort(Pairs, Sorted), sort(1, @<, Sorted, Unique), tree_of(Unique, Tree).

% ord_list_to_rbtree(+Pairs, -Tree): the map of pairs.
ord_list_to_rbtree(Pairs, rb(Tree)) :- tree_of(Pairs, Tree).

% rb_clone(+Tree, -Clone, -Pairs): Clone has the same keys and fresh values, and Pairs lists them.
rb_clone(Tree, Clone, Pairs) :-
    rb_keys(Tree, Keys), pairs_keys(Pairs, Keys), ord_list_to_rbtree(Pairs, Clone).
