% Tables, on SWI-Prolog's own. They last until the request ends or the program changes, so none is stale.

:- dynamic has_tables/0, uses_tables/0, looped/1.
:- table memo/1, best(_, lattice(better/3)).

note_table(marks(_, _, Table, _)) :- ( Table == none -> true ; note_tables ).

note_tables :- ( has_tables -> true ; assertz(has_tables) ).

drop_tables :- ( retract(uses_tables) -> abolish_all_tables ; true ).

unwrap(Any) :- functor(Any, Long, Arity), ignore(unwrap_predicate(Long/Arity, cell)).

% SWI-Prolog settles at a predicate's first call whether its rules are written with =>. This makes it look again.
reconsider(Any) :- '$set_predicate_attribute'(Any, det, true), '$set_predicate_attribute'(Any, det, false).

% Gives a predicate its table, or has the Datalog recursion that it is part of watched.
arrange(Name/Arity) :-
    stored_head('p ', Name/Arity, Head),
    reconsider(Head),
    (   known(Name, Arity, marks(_, _, table(Modes), _))
    ->  table_goal(Modes, Head, Clauses, Goal),
        wrap_predicate(user:Head, cell, Clauses, Goal)
    ;   predicate_property(Head, number_of_rules(Rules)), Rules > 0
    ->  ask(recursion(Name/Arity), Members),
        forall(( member(Other/Count, Members), loaded(Other, Count), known(Other, Count, marks(_, _, none, _)) ),
               (   stored_head('p ', Other/Count, Any),
                   wrap_predicate(user:Any, cell, Clauses, watched(Members, Any, Clauses))
               )),
        ( Members == [] -> unwrap(Head) ; true )
    ;   true
    ).

table_goal(Modes, Head, Clauses, Goal) :-
    Modes =.. [_|Kinds],
    Head =.. [_|Arguments],
    pairs_keys_values(Pairs, Kinds, Arguments),
    exclude(is_indexed, Pairs, Moded),
    pairs_keys_values(Moded, Joins, Values),
    (   Moded == [] -> Goal = tabled(memo(Clauses), Head) ; Goal = moded(Joins, Values, Clauses, Head) ).

is_indexed(Kind-_) :- var(Kind).

memo(Clauses) :- b_setval(negated, false), call(Clauses), settle_doubts.

% The moded arguments are left open, and the key holds them as numbered holes.
moded(Joins, Values, Clauses, Head) :-
    Clauses = call(Closure),
    compound_name_arguments(Closure, Name, Arguments),
    Head =.. [Long|_],
    atom_concat('p ', Plain, Long),
    length(Arguments, Arity),
    known(Plain, Arity, marks(_, _, table(Modes), _)),
    Modes =.. [_|Kinds],
    maplist(indexed_only, Kinds, Arguments, Key),
    Order =.. [Long|Key],
    tabled(best(key(Name, Kinds, Key), Joins-Found), Order),
    Values = Found.

indexed_only(Kind, Argument, Key) :- ( var(Kind) -> Key = Argument ; Key = moded ).

best(key(Name, Kinds, Key), Joins-Values) :-
    foldl(opened, Kinds, Key, Arguments, Pairs, []),
    pairs_keys_values(Pairs, Joins, Values),
    compound_name_arguments(Closure, Name, Arguments),
    b_setval(negated, false),
    call(Closure),
    settle_doubts.

opened(Kind, Key, Argument, Pairs, Rest) :-
    ( var(Kind) -> Argument = Key, Pairs = Rest ; Pairs = [Kind-Argument|Rest] ).

better(Joins-Old, _-New, Joins-Best) :- maplist(joined, Joins, Old, New, Best).

joined(Join, Old, New, Best) :-
    (   Join == first -> Best = Old
    ;   Join == last -> Best = New
    ;   Join == min -> ( New @< Old -> Best = New ; Best = Old )
    ;   Join == max -> ( New @> Old -> Best = New ; Best = Old )
    ;   once('l table_merged'(Join, Old, New, Best))
    ).

% tabled(+Call, ?Order): a complete table gives its answers in the standard order. One that is still being
% filled, because its caller is part of it, gives them as they come.
tabled(Call, Order) :-
    term_attvars(Call, [_|_]), !, copy_term_nat(Call-Order, Copy-Key), tabled(Copy, Key), Call = Copy.
tabled(Call, Order) :-
    (   uses_tables -> true ; assertz(uses_tables) ),
    (   Call = best(Key, _) -> Open = best(Key, _) ; Open = Call ),
    fill(Open),
    (   is_complete(Open)
    ->  findall(Order-Call-Truth, truth((Open, Open = Call), Truth), Answers),
        msort(Answers, Sorted),
        member(Order-Call-Truth, Sorted),
        ( Truth == true -> true ; undefined, doubt(Order) )
    ;   b_getval(negated, true) -> renamed('p ', Goal, Order), negates_itself(Goal)
    ;   call(Open), Open = Call, doubt(Order)
    ).

% Takes a new table as far as it can go before its caller is finished.
fill(Call) :- ( \+ table_status(Call, _), b_setval(negated, false), call(Call), fail ; true ).

is_complete(Call) :- \+ ( table_status(Call, Status), Status \== complete ).

negates_itself(Goal) :- functor(Goal, Name, Arity), permission_error(recurse_through, negation, Name/Arity).

table_status(Call, Status) :- current_table(user:Call, Table), '$tbl_table_status'(Table, Status).

negate(Goal, Written) :-
    (   uses_tables -> true ; assertz(uses_tables) ),
    copy_term_nat(Goal, Plain),
    (   b_getval(negated, false) -> true
    ;   fill(memo(Plain)), ( is_complete(memo(Plain)) -> true ; negates_itself(Written) )
    ),
    tnot(memo(Plain)),
    doubt(tnot(Written)).

% An answer that is neither true nor false leaves a choice point, whose cleanup tells of any cut, condition or
% negation that commits to it. A program without such answers pays nothing.
doubt(Goal) :-
    (   '$tbl_delay_list'([]) -> true
    ;   b_getval(doubts, Doubts),
        setup_call_catcher_cleanup(true, ( true ; fail ), Cause, committed(Cause, Doubts, Goal))
    ).

committed(Cause, doubts(State), Stored) :-
    (   Cause == !, var(State), \+ stopped(_)
    ->  ( renamed('p ', Goal, Stored) -> true ; Goal = Stored ), undecided(Goal)
    ;   true
    ).

% A table or call_delays/2 keeps the truth of what it called, so a later cut loses nothing.
settle_doubts :- b_getval(doubts, doubts(settled)).

% No catch/3 may turn this into an answer.
undecided(What) :- sendable(What), stop(error(error(undefined_answer(What), _))).

% The call itself is true, whatever Goal is.
truth(Goal, Truth) :-
    '$tbl_delay_list'(Outer),
    '$tbl_set_delay_list'([]),
    b_getval(doubts, Doubts),
    b_setval(doubts, doubts(_)),
    call(Goal),
    settle_doubts,
    b_setval(doubts, Doubts),
    '$tbl_delay_list'(Delays),
    '$tbl_set_delay_list'(Outer),
    (   Delays == [] -> Truth = true ; Truth = undefined ).

% A reply has no way to say that an answer is neither true nor false.
check_defined(Answer) :- ( '$tbl_delay_list'([]) -> true ; Answer =.. [_|Values], undecided(Values) ).

% Nor has what backtracking leaves in place.
check_certain(Effect) :- ( '$tbl_delay_list'([]) -> true ; undecided(before(Effect)) ).

call_decided(Goal, Caller) :-
    '$tbl_delay_list'(Before),
    call(Goal),
    ( '$tbl_delay_list'(Before) -> true ; undecided(Caller) ).

% Datalog runs as plain Prolog until a call meets itself among its ancestors. The outermost call then gives the
% rest of its answers from a table.
watched(Members, Head, Clauses) :-
    b_getval(ancestors, Outer),
    (   looped(Members) -> tabled(memo(Clauses), Head)
    ;   Outer = Members-Above -> descend(Members, Head, Clauses, Above, Outer)
    ;   trie_new(Given),
        empty_assoc(None),
        catch(( descend(Members, Head, Clauses, None, Outer), ancestor_key(Head, Key), trie_update(Given, Key, true) ),
              '$looped'(Members),
              ( tabled(memo(Clauses), Head), ancestor_key(Head, Key), \+ trie_lookup(Given, Key, _) ))
    ).

descend(Members, Head, Clauses, Above, Outer) :-
    ancestor_key(Head, Key),
    (   get_assoc(Key, Above, _) -> assertz(looped(Members)), throw('$looped'(Members)) ; true ),
    put_assoc(Key, Above, true, Below),
    b_setval(ancestors, Members-Below),
    call(Clauses),
    b_setval(ancestors, Outer).

ancestor_key(Head, Key) :- ( ground(Head) -> Key = Head ; copy_term_nat(Head, Key), numbervars(Key, 0, _) ).
