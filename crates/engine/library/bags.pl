% All solutions, in groups or in batches.

% bagof(?Template, :Goal, -List): the solutions for each binding of Goal's free variables; fails if none.
bagof(Template, Goal, List) :-
    must_be_list_result(List),
    free_witness(Template, Goal, Witness, Plain),
    (   Witness == v
    ->  findall(Template, Plain, Found), Found \== [], List = Found
    ;   grouped_solutions(Witness, Template, Plain, Groups), member(Witness-List, Groups)
    ).

% setof(?Template, :Goal, -Set): as bagof/3, sorted and without duplicates.
setof(Template, Goal, Set) :-
    must_be_list_result(Set),
    bagof(Template, Goal, List),
    sort(List, Set).

must_be_list_result(List) :-
    (   nonvar(List), current_prolog_flag(iso, true) -> must_be(list_or_partial_list, List) ; true ).

% Witness is v(Free...), for the variables of Goal that are neither in Template nor before a ^.
free_witness(Template, Goal, Witness, Plain) :-
    unquantified(Goal, Plain, Template, Bound),
    '$other_variables'(Plain, Bound, Free),
    Witness =.. [v|Free].

unquantified(Goal, Plain, Bound0, Bound) :- unquantified(Goal, 0, Plain, Bound0, Bound).

% Only a chain of ^ that is longer than anyone writes is checked for a cycle.
unquantified(Goal, Depth, Plain, Bound0, Bound) :-
    Next is Depth+1,
    (   Depth =:= 1000, cyclic_term(Goal)
    ->  throw(error(representation_error(acyclic_term), _))
    ;   nonvar(Goal), Goal = Variables^Inner
    ->  unquantified(Inner, Next, Plain, Variables-Bound0, Bound)
    ;   nonvar(Goal), Goal = Cell:Quantified, nonvar(Quantified), Quantified = Variables^Inner
    ->  unquantified(Cell:Inner, Next, Plain, Variables-Bound0, Bound)
    ;   Plain = Goal, Bound = Bound0
    ).

grouped_solutions(Witness, Template, Goal, Groups) :-
    findall(Witness-Template, Goal, Pairs),
    share_key_variables(Pairs, _),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups).

% Gives every key the same variables in the same order, which makes variants identical.
share_key_variables([], _).
share_key_variables([Key-_|Pairs], Shared) :-
    (   ground(Key) -> true ; term_variables(Key, Variables), append(Variables, _, Shared) ),
    share_key_variables(Pairs, Shared).

% findnsols(+Count, ?Template, :Goal, -List): as findall, at most Count solutions at a time.
findnsols(Count, Template, Goal, List) :- findnsols(Count, Template, Goal, List, []).

% findnsols(+Count, ?Template, :Goal, -List, ?Tail): as findall, at most Count solutions at a time.
findnsols(Count, Template, Goal, List, Tail) :-
    (   nonvar(Count), Count = count(_) -> Limit = Count ; Limit = count(Count) ),
    arg(1, Limit, Size),
    must_be(nonneg, Size),
    (   Size =:= 0 -> List = Tail
    ;   copy_term(Template-Goal, Item-Copy),
        duplicate_term(batch(0, slots(_)), Batch),
        batches(Limit, Item, Copy, Batch, Found, Tail),
        List = Found
    ).

batches(Limit, Item, Goal, Batch, List, Tail) :-
    call_cleanup(Goal, Last = true),
    add_to_batch(Item, Batch, Size),
    (   Last == true -> ! ; arg(1, Limit, Size) ),
    take_batch(Batch, List, Tail).
batches(_, _, _, Batch, List, Tail) :- take_batch(Batch, List, Tail).

add_to_batch(Item, Batch, Size) :-
    Batch = batch(Used, Full),
    Size is Used+1,
    (   functor(Full, _, Used)
    ->  Full =.. [_|Items], length(Room, Used), append(Items, Room, All), Larger =.. [slots|All],
        nb_setarg(2, Batch, Larger)
    ;   true
    ),
    arg(2, Batch, Slots),
    nb_setarg(Size, Slots, item(Item)),
    nb_setarg(1, Batch, Size).

take_batch(Batch, List, Tail) :-
    Batch = batch(Used, Slots),
    findall(Item, ( between(1, Used, Index), arg(Index, Slots, item(Item)) ), List, Tail),
    nb_setarg(1, Batch, 0).
