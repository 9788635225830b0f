% Pairing heaps: heap(Tree, Size), where a tree is nil or t(Item, Priority, Subtrees).

% empty_heap(?Heap): Heap is empty.
empty_heap(heap(nil, 0)).

% singleton_heap(?Heap, ?Priority, ?Item): Heap holds one item.
singleton_heap(heap(t(Item, Priority, []), 1), Priority, Item).

% is_heap(@Term): Term is a heap.
is_heap(Term) :- nonvar(Term), Term = heap(Tree, Size), integer(Size), nonvar(Tree).

% add_to_heap(+Heap, +Priority, ?Item, -Larger): adds an item.
add_to_heap(Heap, Priority, Item, Larger) :- merge_heaps(Heap, heap(t(Item, Priority, []), 1), Larger).

% get_from_heap(+Heap, ?Priority, ?Item, -Rest): takes the item whose priority is least.
get_from_heap(heap(t(Item, Priority, Subtrees), Size), Priority, Item, heap(Tree, Smaller)) :-
    meld_all(Subtrees, Tree),
    Smaller is Size-1.

% delete_from_heap(+Heap, -Priority, +Item, -Rest): removes an item.
delete_from_heap(Heap, Priority, Item, Rest) :-
    get_from_heap(Heap, P, X, Others),
    (   P-X = Priority-Item -> Rest = Others
    ;   delete_from_heap(Others, Priority, Item, Fewer), add_to_heap(Fewer, P, X, Rest)
    ).

% min_of_heap(+Heap, ?Priority, ?Item): the item whose priority is least.
min_of_heap(heap(t(Item, Priority, _), _), Priority, Item).

% min_of_heap(+Heap, ?Priority1, ?Item1, ?Priority2, ?Item2): the two items whose priorities are least.
min_of_heap(Heap, Priority1, Item1, Priority2, Item2) :-
    get_from_heap(Heap, Priority1, Item1, Rest),
    min_of_heap(Rest, Priority2, Item2).

% heap_size(+Heap, -Size): the number of items.
heap_size(heap(_, Size), Size).

% merge_heaps(+A, +B, -Heap): the items of both.
merge_heaps(heap(A, SizeA), heap(B, SizeB), heap(Tree, Size)) :- meld(A, B, Tree), Size is SizeA+SizeB.

% list_to_heap(+Pairs, -Heap): the heap of Priority-Item pairs.
list_to_heap(Pairs, Heap) :- must_be_list(Pairs), add_all_to_heap(Pairs, heap(nil, 0), Heap).

add_all_to_heap([], Heap, Heap).
add_all_to_heap([Priority-Item|Pairs], Heap0, Heap) :-
    add_to_heap(Heap0, Priority, Item, Heap1),
    add_all_to_heap(Pairs, Heap1, Heap).

% heap_to_list(+Heap, -Pairs): the pairs, by rising priority.
heap_to_list(Heap, Pairs) :-
    (   get_from_heap(Heap, Priority, Item, Rest)
    ->  Pairs = [Priority-Item|More], heap_to_list(Rest, More)
    ;   Heap = heap(nil, 0), Pairs = []
    ).

meld(A, B, Tree) :-
    (   A = t(X, P, As), B = t(Y, Q, Bs)
    ->  (   P @< Q -> Tree = t(X, P, [B|As]) ; Tree = t(Y, Q, [A|Bs]) )
    ;   A == nil -> Tree = B
    ;   Tree = A
    ).

meld_all([], nil).
meld_all([A|Trees], Tree) :-
    (   Trees = [B|More] -> meld(A, B, Pair), meld_all(More, Rest), meld(Pair, Rest, Tree) ; Tree = A ).
