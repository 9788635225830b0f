% Chance, from the request's generator.

% random(-Float): a float between 0 and 1.
random(Float) :- Float is random_float.

% random(+Low, +High, -Number): a number from Low up to, but without, High.
random(Low, High, Number) :-
    (   integer(Low), integer(High) -> Low < High, Number is Low+random(High-Low)
    ;   must_be(number, Low), must_be(number, High), Number is Low+(High-Low)*random_float
    ).

% random_between(+Low, +High, -Integer): an integer from Low to High.
random_between(Low, High, Integer) :-
    (   integer(Low), integer(High) -> Low =< High ; must_be(list(integer), [Low, High]) ),
    Integer is Low+random(High-Low+1).

% random_member(-Item, +List): an item of List.
random_member(Item, List) :- random_index(List, Index), nth0(Index, List, Item).

random_index(List, Index) :- must_be_list(List), length(List, Length), Length > 0, Index is random(Length).

% random_select(?Item, ?List, ?Rest): an item of List, with the others.
random_select(Item, List, Rest) :-
    (   is_list(List) -> random_index(List, Index) ; random_index([_|Rest], Index) ),
    selection_at(Index, List, Item, Rest).

% random_permutation(?List, ?Permuted): the items in some order.
random_permutation(List, Permuted) :-
    (   is_list(List) -> shuffled(List, Permuted) ; must_be_list(Permuted), shuffled(Permuted, List) ).

shuffled(List, Shuffled) :-
    randomly_keyed(List, Pairs), keysort(Pairs, Sorted), pairs_values(Sorted, Shuffled).

randomly_keyed([], []).
randomly_keyed([X|Xs], [Key-X|Pairs]) :- Key is random_float, randomly_keyed(Xs, Pairs).

% random_subseq(+List, -Taken, -Left): divides List by the toss of a coin for each item.
random_subseq([], [], []).
random_subseq([X|Xs], Taken, Left) :-
    (   maybe -> Taken = [X|More], random_subseq(Xs, More, Left)
    ;   Left = [X|More], random_subseq(Xs, Taken, More)
    ).

% random_numlist(+Chance, +Low, +High, -List): each integer from Low to High, with this chance.
random_numlist(Chance, Low, High, List) :- findall(N, ( between(Low, High, N), maybe(Chance) ), List).

% randseq(+Count, +Max, -List): Count distinct integers from 1 to Max.
randseq(Count, Max, List) :- randset(Count, Max, Set), shuffled(Set, List).

% randset(+Count, +Max, -Set): as randseq/3, sorted.
randset(Count, Max, Set) :-
    must_be(nonneg, Count),
    Count =< Max,
    First is Max-Count+1,
    sample(First, Max, t, Chosen),
    assoc_to_keys(Chosen, Set).

% Floyd's sampling, whose time does not depend on Max.
sample(Bound, Max, Chosen0, Chosen) :-
    (   Bound > Max -> Chosen = Chosen0
    ;   Drawn is 1+random(Bound),
        (   get_assoc(Drawn, Chosen0, _) -> New = Bound ; New = Drawn ),
        put_assoc(New, Chosen0, true, Chosen1),
        Next is Bound+1,
        sample(Next, Max, Chosen1, Chosen)
    ).

% maybe: succeeds half of the time, with this chance, or K times in N.
maybe :- random(2) =:= 0.

% maybe(+Chance): succeeds half of the time, with this chance, or K times in N.
maybe(Chance) :- must_be(between(0.0, 1.0), Chance), random_float < Chance.

% maybe(+K, +N): succeeds half of the time, with this chance, or K times in N.
maybe(K, N) :- must_be(nonneg, K), must_be(positive_integer, N), random(N) < K.

% set_random(+Option): seed(Integer) starts the request's generator again.
set_random(Option) :-
    (   Option = seed(Seed) -> must_be(nonvar, Seed), ( Seed == random -> true ; '$seed_random'(Seed) )
    ;   domain_error(random_option, Option)
    ).

% random_perm2(?A, ?B, ?X, ?Y): X and Y are A and B, in some order.
random_perm2(A, B, X, Y) :- ( maybe -> X-Y = A-B ; X-Y = B-A ).
