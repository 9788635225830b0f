% Lists of Key-Value pairs.

% pairs_keys_values(?Pairs, ?Keys, ?Values): the keys and the values of Key-Value pairs.
pairs_keys_values(Pairs, Keys, Values) :-
    (   nonvar(Pairs) -> unzip(Pairs, Keys, Values)
    ;   nonvar(Keys) -> zip(Keys, Values, Pairs)
    ;   zip_by_values(Values, Keys, Pairs)
    ).

unzip([], [], []).
unzip([K-V|Pairs], [K|Ks], [V|Vs]) :- unzip(Pairs, Ks, Vs).

zip([], [], []).
zip([K|Ks], [V|Vs], [K-V|Pairs]) :- zip(Ks, Vs, Pairs).

zip_by_values([], [], []).
zip_by_values([V|Vs], [K|Ks], [K-V|Pairs]) :- zip_by_values(Vs, Ks, Pairs).

% pairs_keys(?Pairs, ?Keys): the keys of pairs.
pairs_keys([], []).
pairs_keys([K-_|Pairs], [K|Ks]) :- pairs_keys(Pairs, Ks).

% pairs_values(?Pairs, ?Values): the values of pairs.
pairs_values([], []).
pairs_values([_-V|Pairs], [V|Vs]) :- pairs_values(Pairs, Vs).

% group_pairs_by_key(+Pairs, -Groups): Key-Values for each run of pairs with one key.
group_pairs_by_key([], []).
group_pairs_by_key([K-V|Pairs], [K-[V|Vs]|Groups]) :-
    run_of_key(Pairs, K, Vs, Rest),
    group_pairs_by_key(Rest, Groups).

run_of_key(Pairs, Key, Values, Rest) :-
    (   Pairs = [K-V|More], K == Key
    ->  Values = [V|Vs], run_of_key(More, Key, Vs, Rest)
    ;   Values = [], Rest = Pairs
    ).

% transpose_pairs(+Pairs, -Transposed): swaps keys with values, and sorts by the new key.
transpose_pairs(Pairs, Transposed) :-
    unzip(Pairs, Keys, Values),
    zip(Values, Keys, Swapped),
    keysort(Swapped, Transposed).

% map_list_to_pairs(:KeyOf, +List, -Pairs): Pairs each item with the key that KeyOf gives it.
map_list_to_pairs(KeyOf, List, Pairs) :- keyed_by(List, KeyOf, Pairs).

keyed_by([], _, []).
keyed_by([X|Xs], KeyOf, [K-X|Pairs]) :- call(KeyOf, X, K), keyed_by(Xs, KeyOf, Pairs).
