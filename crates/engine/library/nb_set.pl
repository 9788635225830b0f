% Sets that survive backtracking: nb_set(Size, Buckets), a hash table that doubles when it is full.

% empty_nb_set(?Set): Set is empty.
empty_nb_set(Set) :-
    (   var(Set) -> duplicate_term(nb_set(0, buckets(_, _, _, _, _, _, _, _)), Set) ; Set = nb_set(0, _) ).

% add_nb_set(+Item, +Set): adds a copy of Item, unless a variant is there.
add_nb_set(Item, Set) :- add_nb_set(Item, Set, _).

% add_nb_set(+Item, +Set, ?New): as add_nb_set/2, where New is true if Item was not there, and otherwise
% false.
add_nb_set(Item, Set, New) :-
    Set = nb_set(Size, Buckets),
    bucket_of(Item, Buckets, Index, Bucket),
    (   member(Old, Bucket), Old =@= Item
    ->  New = false
    ;   New = true,
        nb_setarg(Index, Buckets, [Item|Bucket]),
        Larger is Size+1,
        nb_setarg(1, Set, Larger),
        (   functor(Buckets, _, Size) -> grow_nb_set(Set) ; true )
    ).

bucket_of(Item, Buckets, Index, Bucket) :-
    '$variant_hash'(Item, Hash),
    functor(Buckets, _, Count),
    Index is Hash mod Count + 1,
    arg(Index, Buckets, Slot),
    (   var(Slot) -> Bucket = [] ; Bucket = Slot ).

grow_nb_set(Set) :-
    Set = nb_set(Size, _),
    nb_set_items(Set, Items),
    Count is 2*Size,
    functor(Buckets, buckets, Count),
    fill_buckets(Items, Buckets),
    nb_setarg(2, Set, Buckets).

fill_buckets([], _).
fill_buckets([Item|Items], Buckets) :-
    bucket_of(Item, Buckets, Index, Bucket),
    setarg(Index, Buckets, [Item|Bucket]),
    fill_buckets(Items, Buckets).

nb_set_items(nb_set(_, Buckets), Items) :-
    findall(Item, ( arg(_, Buckets, Bucket), nonvar(Bucket), member(Item, Bucket) ), Items).

% gen_nb_set(+Set, -Item): each item, in the standard order.
gen_nb_set(Set, Item) :- nb_set_to_list(Set, Items), member(Item, Items).

% size_nb_set(+Set, -Size): the number of items.
size_nb_set(nb_set(Size, _), Size).

% nb_set_to_list(+Set, -List): the items, in the standard order.
nb_set_to_list(Set, List) :- nb_set_items(Set, Items), sort(Items, List).
